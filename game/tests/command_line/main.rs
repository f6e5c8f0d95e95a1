//! The `capsules` binary, run as a user would, over loopback.

mod failures;
mod lag;
mod playing;
mod process;
mod recording;
mod relay;
mod reloading;
