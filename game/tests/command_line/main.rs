//! The `capsules` binary, run as a user would, over loopback.

mod connections;
mod failures;
#[cfg(all(unix, feature = "agones"))]
mod fleet;
#[cfg(unix)]
mod keys;
mod lag;
#[cfg(unix)]
mod operating;
mod playing;
mod process;
mod recording;
mod relay;
mod reloading;
mod scrape;
#[cfg(unix)]
mod targets;
