//! `cargo xtask expand`.

use crate::project::Project;

fn expand(code: &str) -> Result<String, String> {
    let project = Project::new();
    project.write("loose.rs", code);
    project.xtask("expand loose.rs")
}

#[test]
fn it_shows_what_each_annotation_generates_and_nothing_else() {
    let shown = expand(
        "fn bystander() {}
        mod inner {
            #[derive(Debug, graftwork::Component)]
            struct Wind(f32);
        }
        fn main() {
            #[hybrid_component]
            struct Body { #[base] node: Node }
        }",
    )
    .unwrap();
    for expected in ["// loose.rs:3\n", "Component for Wind", "// loose.rs:7\n", "Deref for Body"] {
        assert!(shown.contains(expected), "no `{expected}` in:\n{shown}");
    }
    assert!(!shown.contains("bystander") && !shown.contains("Debug for Wind"), "{shown}");
}

#[test]
fn a_macros_complaint_is_reported_with_its_line() {
    let error = expand("#[derive(Component)]\n#[component(sprase)]\nstruct Wind;").unwrap_err();
    assert!(error.starts_with("error: loose.rs:2: ") && error.contains("sprase"), "{error}");
}

#[test]
fn a_broken_or_missing_file_is_named() {
    assert!(expand("struct Fine;\nstruct 7;").unwrap_err().starts_with("error: loose.rs:2:8: "));
    assert!(Project::new().xtask("expand nowhere.rs").unwrap_err().starts_with("error: cannot read nowhere.rs: "));
}
