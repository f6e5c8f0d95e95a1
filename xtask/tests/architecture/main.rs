//! The rules of `docs/architecture.md` that the compiler does not hold.

mod builds;
mod fences;
mod floors;
mod limits;
mod paths;

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::TokenStream;

/// A file's tokens, so that comments and strings never count.
struct Source {
    /// From the repository's root, with `/` between folders.
    path: String,
    tokens: TokenStream,
}

impl Source {
    fn new(path: &str, code: &str) -> Self {
        Self { path: path.to_owned(), tokens: code.parse().unwrap_or_else(|error| panic!("{path}: {error}")) }
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Every Rust file below `folder`.
fn sources(folder: &str) -> Vec<Source> {
    let mut found = Vec::new();
    for entry in fs::read_dir(repository().join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            found.extend(sources(&path));
        } else if path.ends_with(".rs") {
            found.push(Source::new(&path, &fs::read_to_string(entry.path()).unwrap()));
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    found
}
