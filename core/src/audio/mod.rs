//! Sounds as plain data, and where the build has kira, the mixer that plays them.

#[cfg(mixer)]
mod loader;
#[cfg(mixer)]
mod mixer;
mod predicted;
mod sound;
mod sounds;
#[cfg(mixer)]
mod stream;
mod synthesis;
#[cfg(mixer)]
mod voice;

pub use sound::{Bus, Sound, Volumes};
pub use sounds::{SoundHandle, Sounds};
pub use synthesis::synthesize;
#[cfg(mixer)]
pub(crate) use {mixer::Mixer, voice::Ears};
