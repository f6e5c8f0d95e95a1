//! Every misuse in `tests/ui` gives exactly the error that stands beside it.

#[test]
fn misuses_give_their_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
