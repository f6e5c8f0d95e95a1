//! The files that `docs/architecture.md` sends a reader to.

use std::fs;

use crate::repository;

#[test]
fn each_file_that_the_architecture_names_exists() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let named: Vec<_> = page.split('`').skip(1).step_by(2).filter(|code| code.ends_with(".rs")).collect();
    let missing: Vec<_> = named.iter().filter(|path| !repository().join("core/src").join(path).is_file()).collect();
    assert!(named.len() > 30 && missing.is_empty(), "{missing:?}");
}
