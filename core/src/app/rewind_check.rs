//! Finds the state that does not rewind.

use super::App;
use crate::ecs::Checkpoint;
use crate::{Error, ErrorKind, Result};

/// Ticks an app twice over, to prove that a rollback would not change its course.
///
/// Call it in a test in place of [`App::tick`]. It catches state that checkpoints miss, and code that reads the
/// wall clock, a hash map's order or an unseeded random number.
#[derive(Debug, Default)]
pub struct RewindCheck {
    checkpoint: Checkpoint,
}

impl RewindCheck {
    /// A check that has seen no tick.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs a tick, restores, and runs it again. An error names the tick and the types that came out differently.
    pub fn tick(&mut self, app: &mut App) -> Result<()> {
        let tick = app.time().tick();
        app.checkpoint_into(&mut self.checkpoint)?;
        app.tick()?;
        let first = app.world().digests();
        app.restore(&self.checkpoint)?;
        app.tick()?;

        let second = app.world().digests();
        let differing: Vec<_> = first.differences(&second).collect();
        if differing.is_empty() {
            return Ok(());
        }
        let message = format!("tick {tick} went differently when run again, in `{}`", differing.join("`, `"));
        Err(Error::new(ErrorKind::NotRewindable, message))
    }
}
