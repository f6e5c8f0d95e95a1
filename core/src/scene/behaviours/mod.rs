//! Behaviours, conditions and clips in scenes and saves.

mod choices;
mod library;
mod queue;
#[cfg(feature = "net")]
mod transcript;

pub(super) use choices::{ChoiceRole, copy_of_message};
pub(super) use queue::{Behaviours, check, is_saved, write};
#[cfg(feature = "net")]
pub(crate) use transcript::Transcript;
