//! The tests that the table of limits names.

use std::fs;

use crate::{repository, sources};

#[test]
fn each_test_in_the_table_of_limits_exists_and_has_its_cap() {
    let page = fs::read_to_string(repository().join("docs/limits.md")).unwrap();
    let files = ["core/src", "core/tests"].into_iter().flat_map(sources);
    let code: String = files.map(|file| fs::read_to_string(repository().join(file.path)).unwrap()).collect();
    let rows = page.lines().skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let named: Vec<_> = rows
        .filter_map(|row| row.split('|').nth(4)?.strip_prefix(" `")?.split_once('`'))
        .map(|(name, _)| name)
        .collect();
    assert!(named.len() > 30, "the table was not found");
    for name in named {
        let heading = format!("fn {name}");
        let bodies: Vec<_> = code.split(&heading).skip(1).filter_map(|rest| rest.split("\n}").next()).collect();
        assert!(!bodies.is_empty(), "no test's name starts with `{name}`");
        assert!(bodies.iter().all(|it| it.contains("within_mib(")), "`{name}` has no cap");
    }
}
