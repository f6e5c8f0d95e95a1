//! The `capsules` binary, run as a user would, over loopback.

mod failures;
mod playing;
mod process;
