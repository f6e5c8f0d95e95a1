//! A cap on memory, for the tests of limits.

/// Runs `work`, and asserts that this thread's heap never grew by more than `mebibytes` meanwhile.
#[track_caller]
pub fn within_mib<T>(mebibytes: u64, work: impl FnOnce() -> T) -> T {
    let mut outcome = None;
    let peak = allocation_counter::measure(|| outcome = Some(work())).bytes_max;
    assert!(peak <= mebibytes << 20, "it took {peak} bytes, and the cap is {mebibytes} MiB");
    outcome.unwrap()
}
