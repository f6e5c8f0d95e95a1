//! Clips, and the behaviours that move and turn their actors.

mod animator;
mod clip;
mod motion;
mod playing;

pub(crate) use animator::Posed;
pub use animator::{Animator, Tint};
pub use clip::Clip;
pub use motion::{Jump, MoveBy, MoveTo, TurnBy, TurnTo};
pub use playing::Animate;
