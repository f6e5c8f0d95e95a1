//! Behaviours, conditions and clips in scenes and saves.

mod choices;
mod library;
mod queue;
#[cfg(feature = "net")]
mod transcript;

pub(super) use choices::ChoiceRole;
pub(super) use queue::{check, write};
#[cfg(feature = "net")]
pub(crate) use transcript::Transcript;
