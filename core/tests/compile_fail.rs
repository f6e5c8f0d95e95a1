//! Every misuse in `tests/ui` gives exactly the error that stands beside it.

#[test]
fn misuses_give_their_errors() {
    let cases = trybuild::TestCases::new();
    for folder in std::fs::read_dir("tests/ui").unwrap() {
        let folder = folder.unwrap().path();
        let needs_net = folder.ends_with("input") || folder.ends_with("replicate");
        if cfg!(feature = "net") || !needs_net {
            cases.compile_fail(folder.join("*.rs"));
        }
    }
}
