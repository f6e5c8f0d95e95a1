//! Clips, and the behaviours that move and turn their actors.

mod ambient;
mod animator;
mod clip;
mod motion;
mod playing;

pub use ambient::AmbientClip;
pub(crate) use animator::Posed;
pub use animator::{Animator, Tint};
pub use clip::Clip;
pub use motion::{Jump, MoveBy, MoveTo, TurnBy, TurnTo};
pub use playing::Animate;
#[cfg(any(feature = "net", feature = "render"))]
pub(crate) use playing::ModelClips;
