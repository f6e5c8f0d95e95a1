//! `cargo xtask api`: the listing of all that users can name, so that no change to it goes unseen.

use std::collections::BTreeSet;
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::cargo::{self, Workspace};

const LISTING: &str = "core/api.txt";

/// Set when Cargo is to take this program for rustdoc.
const AS_RUSTDOC: &str = "XTASK_AS_RUSTDOC";

/// Of the traits that the compiler implements by itself, only `Send` and `Sync` are promised.
const UNPROMISED: [&str; 5] =
    ["::Freeze for", "::Unpin for", "::UnsafeUnpin for", "UnwindSafe for", "::StructuralPartialEq for"];

pub fn write() -> Result<()> {
    let workspace = Workspace::current()?;
    fs::write(workspace.root.join(LISTING), list(&workspace)?)?;
    println!("wrote {LISTING}");
    Ok(())
}

pub fn check() -> Result<()> {
    let workspace = Workspace::current()?;
    let changes = changes(&fs::read_to_string(workspace.root.join(LISTING))?, &list(&workspace)?);
    ensure!(changes.is_empty(), "the public API has changed; if that is meant, run `cargo xtask api`:\n{changes}");
    Ok(())
}

/// Rustdoc's JSON is unstable. Unlocking it for all of Cargo would rebuild every dependency, so only rustdoc is told.
pub fn stand_in_for_rustdoc() -> Option<ExitCode> {
    env::var_os(AS_RUSTDOC)?;
    let status = Command::new("rustdoc").args(env::args_os().skip(1)).env("RUSTC_BOOTSTRAP", "1").status();
    Some(if status.is_ok_and(|status| status.success()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn list(workspace: &Workspace) -> Result<String> {
    let line = "rustdoc --profile quick --package graftwork --all-features -- -Z unstable-options --output-format json";
    let mut command = cargo::command();
    cargo::run(command.args(line.split(' ')).env("RUSTDOC", env::current_exe()?).env(AS_RUSTDOC, "1"))?;
    let json = public_api::Builder::from_rustdoc_json(workspace.target_directory.join("doc/graftwork.json"));
    let api = json.omit_blanket_impls(true).build().context("this Rust may need another version of `public-api`")?;
    let is_promised = |line: &String| !UNPROMISED.iter().any(|name| line.contains(name));
    Ok(api.items().map(|item| format!("{item}\n")).filter(is_promised).collect())
}

fn changes(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<BTreeSet<_>>());
    let removed = old.difference(&new).map(|line| format!("- {line}\n"));
    removed.chain(new.difference(&old).map(|line| format!("+ {line}\n"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_line_is_shown_as_it_was_and_as_it_is() {
        assert_eq!(changes("fn a()\r\nfn b()\r\n", "fn a()\nfn b(u8)\n"), "- fn b()\n+ fn b(u8)\n");
    }
}
