//! Finding a template, and filling it in.

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, bail};

use crate::cargo::Workspace;

pub struct Template {
    /// Its path below a `templates` folder.
    name: String,
    text: String,
}

impl Template {
    /// The workspace's own `templates/NAME`, or else the one that is built in.
    pub fn load(name: &str, workspace: &Workspace) -> Result<Self> {
        let text = match fs::read_to_string(workspace.root.join("templates").join(name)) {
            Ok(text) => text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let built_in = graftwork_templates::ALL.iter().find(|(other, _)| *other == name);
                built_in.with_context(|| format!("there is no template {name}"))?.1.replace("\r\n", "\n")
            }
            Err(error) => bail!("cannot read templates/{name}: {error}"),
        };
        Ok(Self { name: name.to_owned(), text })
    }

    /// Replaces each `{{key}}`. Double braces around anything but one word are left, as format strings have those.
    pub fn fill(&self, values: &[(&str, &str)]) -> Result<String> {
        let mut filled = String::new();
        for (line, number) in self.text.split_inclusive('\n').zip(1..) {
            let mut rest = line;
            while let Some(start) = rest.find("{{") {
                let key = rest[start + 2..].split_once("}}").map(|(key, _)| key.trim_matches(' ')).filter(is_word);
                let Some(key) = key else {
                    filled += &rest[..=start];
                    rest = &rest[start + 1..];
                    continue;
                };
                let Some((_, value)) = values.iter().find(|(known, _)| *known == key) else {
                    let known = values.iter().map(|(key, _)| *key).collect::<Vec<_>>().join(", ");
                    bail!("templates/{}:{number}: unknown placeholder `{key}`; this template has: {known}", self.name);
                };
                filled.extend([&rest[..start], value]);
                rest = rest[start..].split_once("}}").map_or("", |(_, after)| after);
            }
            filled += rest;
        }
        Ok(filled)
    }
}

fn is_word(text: &&str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(text: &str) -> Result<String> {
        Template { name: "t".into(), text: text.into() }.fill(&[("a", "{{b}}"), ("b", "2")])
    }

    #[test]
    fn a_value_is_not_filled_in_again() {
        assert_eq!(fill("{{a}} {{ b }}").unwrap(), "{{b}} 2");
    }

    #[test]
    fn other_braces_stay() {
        assert_eq!(fill("use x::{{{b}}}; \"{{}} {{{0}}} {{\"").unwrap(), "use x::{2}; \"{{}} {{{0}}} {{\"");
    }
}
