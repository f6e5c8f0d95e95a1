//! Assertions that several test binaries share.
#![allow(dead_code)]

/// The message of the panic that `work` ends in.
pub fn panic_of(work: impl FnOnce()) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).expect_err("it should panic");
    payload.downcast_ref::<String>().cloned().unwrap_or_else(|| payload.downcast_ref::<&str>().unwrap().to_string())
}

/// Asserts that the result is an error whose message has each of the parts.
#[track_caller]
pub fn assert_names<T>(result: graftwork::Result<T>, parts: &[&str]) {
    let message = result.err().expect("it should fail").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} should name {parts:?}");
}
