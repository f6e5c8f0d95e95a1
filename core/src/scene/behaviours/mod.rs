//! Behaviours, conditions and clips in scenes and saves.

mod choices;
mod library;
mod queue;

pub(super) use choices::ChoiceRole;
pub(super) use queue::{check, write};
