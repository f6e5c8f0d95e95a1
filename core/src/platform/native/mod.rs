//! An operating system.

pub mod files;

#[cfg(any(feature = "net", feature = "render"))]
pub use std::thread::sleep;
pub use std::time::Instant;

#[cfg(feature = "render")]
pub use cpu_time::ThreadTime;

/// Cryptographically secure random bytes, for keys and secrets.
#[cfg(feature = "net")]
pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random numbers");
    bytes
}

/// Writes a line for the developer. After a hangup there is no terminal, and `eprintln!` would panic.
#[cfg(any(feature = "render", feature = "net", not(feature = "tracing")))]
pub fn log(line: impl std::fmt::Display) {
    use std::io::Write;
    _ = writeln!(std::io::stderr(), "{line}");
}
