//! The licences of the libraries in a program, as one text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Entry;

/// For `cargo tree`: a line for each package that is linked.
pub(super) const TREE: [&str; 6] =
    ["--edges", "normal,no-proc-macro", "--prefix", "none", "--format", "{p}\t{lib}\t{l}\t{r}\t"];

/// `folders` gives the source of a library. Many have the same text, which is then given once.
pub(super) fn gather<'a>(tree: &str, folders: impl Fn(&str) -> Vec<&'a Path>) -> Result<Entry> {
    let (mut list, mut texts) = (BTreeSet::new(), BTreeMap::<String, BTreeSet<&str>>::new());
    // The first is the game itself.
    for line in tree.lines().skip(1) {
        let [package, library, licence, source, ..] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        // What follows the version may be a path on this machine.
        let package = package.split(" (").next().unwrap_or(package);
        // The tree repeats a library for each one that depends on it.
        if !list.insert(format!("{package}: {licence}  {source}").trim_end().to_owned()) {
            continue;
        }
        // A font's own licence lies two folders down.
        for file in folders(library).into_iter().flat_map(|folder| licence_files(folder, 2)) {
            let text = String::from_utf8_lossy(&fs::read(file)?).trim().replace("\r\n", "\n");
            texts.entry(text).or_default().insert(package);
        }
    }
    let mut all =
        "This game contains the Rust standard library (MIT OR Apache-2.0), and these libraries:\n\n".to_owned();
    list.iter().try_for_each(|line| writeln!(all, "{line}"))?;
    for (text, packages) in texts {
        writeln!(all, "\n{}\nFor {}:\n\n{text}", "=".repeat(80), Vec::from_iter(packages).join(", "))?;
    }
    Ok(Entry { name: "LICENSES.txt".into(), bytes: all.into_bytes() })
}

fn licence_files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_uppercase());
        if path.is_file() && ["LICEN", "COPYING", "COPYRIGHT", "NOTICE"].iter().any(|word| name.contains(word)) {
            found.push(path);
        } else if depth > 0 && !["TARGET", "TESTS", "EXAMPLES"].contains(&&*name) {
            found.extend(licence_files(&path, depth - 1));
        }
    }
    found
}

#[test]
fn each_library_is_named_and_each_text_is_given_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("LICENSE-MIT"), "Use it freely.").unwrap();
    fs::write(folder.path().join("README.md"), "Read me.").unwrap();
    let tree = "game v1 (/home/ada/game)\tgame\t\t\t\na v1 (/home/ada/a)\ta\tMIT\t\t\nb v2\tb\tMPL-2.0\thttps://b.example\t (*)\n";
    let text = String::from_utf8(gather(tree, |_| vec![folder.path()]).unwrap().bytes).unwrap();
    assert!(text.contains("\n\na v1: MIT\nb v2: MPL-2.0  https://b.example\n\n"), "{text}");
    assert!(
        text.ends_with("For a v1, b v2:\n\nUse it freely.\n") && !text.contains("ada") && !text.contains("Read me")
    );
}
