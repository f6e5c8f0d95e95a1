//! One name, in each spelling that Rust wants.

use anyhow::{Result, ensure};
use heck::{ToSnakeCase, ToUpperCamelCase};

/// Names that mean something else to Cargo or the compiler as a module, or as a file in `src`.
const RESERVED: &[&str] = &["alloc", "core", "lib", "main", "std", "tests"];

#[derive(Debug, PartialEq)]
pub struct Name {
    /// `HeavyShield`
    pub type_name: String,
    /// `heavy_shield`
    pub module: String,
}

impl Name {
    pub fn parse(typed: &str) -> Result<Self> {
        if let Some(odd) = typed.chars().find(|&c| !c.is_ascii_alphanumeric() && !"_- ".contains(c)) {
            anyhow::bail!("a name cannot hold {odd:?}; use ASCII letters and digits, with `_` or `-` between words");
        }
        let name = Self { type_name: typed.to_upper_camel_case(), module: typed.to_snake_case() };
        let module = &name.module;
        ensure!(module.starts_with(|c: char| c.is_ascii_alphabetic()), "a name starts with a letter, unlike `{typed}`");
        ensure!(!is_keyword(module), "`{module}` is a Rust keyword, so it cannot name the module; choose another name");
        ensure!(!RESERVED.contains(&&**module), "`{module}` already has a meaning in a crate; choose another name");
        Ok(name)
    }
}

/// Whether `word`, which is made like an identifier, cannot be one.
pub fn is_keyword(word: &str) -> bool {
    // syn accepts these two, which older editions allow.
    ["gen", "try"].contains(&word) || syn::parse_str::<syn::Ident>(word).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_the_same_name() {
        let expected = Name { type_name: "HeavyShield".into(), module: "heavy_shield".into() };
        for typed in ["HeavyShield", "heavyShield", "heavy_shield", "heavy-shield", "HEAVY_SHIELD", "heavy shield"] {
            assert_eq!(Name::parse(typed).unwrap(), expected);
        }
    }

    #[test]
    fn what_cannot_be_a_module_is_refused_with_the_reason() {
        let keywords = ["Move", "Self", "Box", "gen", "try", "async", "crate"].map(|typed| (typed, "keyword"));
        let others =
            [("", "letter"), ("_", "letter"), ("3d", "letter"), ("../up", "'.'"), ("é", "'é'"), ("Main", "meaning")];
        for (typed, reason) in keywords.into_iter().chain(others) {
            let error = Name::parse(typed).unwrap_err().to_string();
            assert!(error.contains(reason), "{typed}: {error}");
        }
    }
}
