//! Finds what the user's manifest calls the runtime.
//!
//! A TOML library would add a fifth to every user's clean build. Cargo has already accepted the file, so this need
//! only find its keys.

use std::cell::RefCell;
use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

const RUNTIME: &str = "graftwork";

/// The runtime's name in the crate that is being compiled.
pub fn runtime_name() -> String {
    thread_local! {
        /// An editor expands the macros of many crates in one process, while their manifests change.
        static KNOWN: RefCell<Option<(PathBuf, Option<SystemTime>, String)>> = const { RefCell::new(None) };
    }
    let Some(folder) = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from) else { return RUNTIME.to_owned() };
    let modified = folder.join("Cargo.toml").metadata().and_then(|file| file.modified()).ok();
    KNOWN.with_borrow_mut(|known| {
        known.take_if(|known| known.0 != folder || known.1 != modified);
        known.get_or_insert_with(|| (folder.clone(), modified, look_up(&folder))).2.clone()
    })
}

fn look_up(folder: &Path) -> String {
    let read = |folder: &Path| entries(&fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default());
    let own = read(folder);
    let named_root = own.iter().find(|(keys, _)| keys == &["package", "workspace"]).map(|(_, root)| folder.join(root));
    let is_root = |manifest: &Vec<Entry>| manifest.iter().any(|(keys, _)| keys[0] == "workspace");
    let workspace = named_root.as_deref().unwrap_or(folder).ancestors().map(read).find(is_root);
    rename(&own, &workspace.unwrap_or_default()).unwrap_or(RUNTIME).replace('-', "_")
}

fn rename<'a>(own: &'a [Entry], workspace: &[Entry]) -> Option<&'a str> {
    let is_inherited = |name: &str| {
        workspace
            .iter()
            .any(|(keys, value)| keys == &["workspace", "dependencies", name, "package"] && value == RUNTIME)
    };
    own.iter().find_map(|(keys, value)| {
        let (([table, name, key], true) | ([_, _, table, name, key], false)) = (&keys[..], keys[0] != "target") else {
            return None;
        };
        let is_runtime = (key == "package" && value == RUNTIME) || (key == "workspace" && is_inherited(name));
        (is_runtime && table.ends_with("dependencies")).then_some(name.as_str())
    })
}

/// A value that is in no list, with the keys that lead to it.
type Entry = (Vec<String>, String);

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Mark(char),
    /// A bare word, or a string without its quotes.
    Text(&'a str),
}

fn entries(manifest: &str) -> Vec<Entry> {
    let (mut tokens, mut table, mut entries) = (tokens(manifest).peekable(), Vec::new(), Vec::new());
    while tokens.peek().is_some() {
        if tokens.next_if_eq(&Token::Mark('[')).is_some() {
            table = keys(&mut tokens, &[], ']');
            tokens.next_if_eq(&Token::Mark(']'));
        } else {
            assignment(&mut tokens, &table, &mut entries);
        }
    }
    entries
}

/// Those of `table`, and those before the mark `end`.
fn keys<'a>(tokens: &mut impl Iterator<Item = Token<'a>>, table: &[String], end: char) -> Vec<String> {
    let written = tokens.take_while(|&token| token != Token::Mark(end));
    let texts = written.filter_map(|token| if let Token::Text(key) = token { Some(key.to_owned()) } else { None });
    table.iter().cloned().chain(texts).collect()
}

fn assignment<'a>(tokens: &mut Peekable<impl Iterator<Item = Token<'a>>>, table: &[String], entries: &mut Vec<Entry>) {
    let keys = keys(tokens, table, '=');
    match tokens.next() {
        Some(Token::Text(value)) if !keys.is_empty() => {
            entries.push((keys, value.to_owned()));
            // The rest of a number such as 1.5.
            if tokens.next_if_eq(&Token::Mark('.')).is_some() {
                tokens.next();
            }
        }
        Some(Token::Mark('{')) => {
            while tokens.next_if_eq(&Token::Mark('}')).is_none() && tokens.peek().is_some() {
                assignment(tokens, &keys, entries);
            }
        }
        Some(Token::Mark('[')) => {
            let mut depth = 1;
            tokens.find(|&token| {
                depth += i32::from(token == Token::Mark('[')) - i32::from(token == Token::Mark(']'));
                depth == 0
            });
        }
        _ => {}
    }
}

/// Without comments, spaces and commas.
fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    let is_gap = |letter: char| letter.is_whitespace() || ",\u{feff}".contains(letter);
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_gap);
        while rest.starts_with('#') {
            rest = rest.split_once('\n')?.1.trim_start_matches(is_gap);
        }
        let (token, length) = match rest.chars().next()? {
            mark @ ('[' | ']' | '{' | '}' | '=' | '.') => (Token::Mark(mark), 1),
            '"' | '\'' => string(rest)?,
            _ => {
                let length = rest.find(|letter| is_gap(letter) || "[]{}=.#".contains(letter)).unwrap_or(rest.len());
                (Token::Text(&rest[..length]), length)
            }
        };
        rest = &rest[length..];
        Some(token)
    })
}

/// The string that `text` starts with, and its length with the quotes.
fn string(text: &str) -> Option<(Token<'_>, usize)> {
    let quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quotes| text.starts_with(quotes))?;
    let (bytes, mut end) = (text.as_bytes(), quotes.len());
    while !bytes.get(end..)?.starts_with(quotes.as_bytes()) {
        end += if bytes[0] == b'"' && bytes.get(end) == Some(&b'\\') { 2 } else { 1 };
    }
    // A string of several lines may end with quotes of its own.
    while quotes.len() == 3 && bytes.get(end + 3) == Some(&bytes[0]) {
        end += 1;
    }
    Some((Token::Text(&text[quotes.len()..end]), end + quotes.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKSPACE: &str = "[workspace.dependencies]\nshared = { package = 'graftwork', path = 'core' }\nserde = '1'";

    fn found(manifest: &str) -> Option<String> {
        rename(&entries(manifest), &entries(WORKSPACE)).map(str::to_owned)
    }

    #[test]
    fn a_rename_is_found_however_it_is_spelt() {
        for manifest in [
            "[dependencies]\ngw = { version = \"0.1\", features = [\"net\"], package = \"graftwork\" }",
            "[dependencies.gw] # the runtime\npackage = 'graftwork'",
            "\u{feff}[dev-dependencies]\r\n\"gw\" . package = \"graftwork\"\r\n",
            "dependencies = {\n other = '1',\n gw = { package = 'graftwork', },\n}",
            "[target.'cfg(target_os = \"linux\")'.dependencies]\ngw.package = 'graftwork'",
            "[[bin]]\nx = 1.5\ny = [[1], { z = ']' }]\nw = \"\"\"\\\"é\"\"\"\"\n[dependencies]\ngw.package = 'graftwork'",
        ] {
            assert_eq!(found(manifest).as_deref(), Some("gw"), "{manifest}");
        }
        assert_eq!(found("[dependencies]\nserde.workspace = true\nshared.workspace = true").as_deref(), Some("shared"));
    }

    #[test]
    fn what_only_looks_like_a_rename_is_none() {
        for manifest in [
            WORKSPACE,
            "[dependencies]\ngraftwork = '0.1'\n# gw.package = 'graftwork'",
            "[package]\ndescription = '''\n[dependencies]\ngw.package = 'graftwork'\n'''",
            "[package.metadata.dependencies]\ngw.package = 'graftwork'",
            "[patch.crates-io]\ngw.package = 'graftwork'",
            "= = [ { \"unfinished",
        ] {
            assert_eq!(found(manifest), None, "{manifest}");
        }
    }
}
