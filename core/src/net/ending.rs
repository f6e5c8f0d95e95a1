//! Lets a game end itself.

use super::printable;
use crate::ecs::{Commands, Side, World};
use crate::{Error, ErrorKind, Resource, Result};

/// Why a server's game has asked to end.
#[derive(Resource)]
#[resource(outside)]
pub(super) struct Ending(pub String);

impl World {
    /// Ends the server's game after the next tick. Clients get the messages that were sent up to this one, and their
    /// players are shown the first 200 characters of `reason`. On a client it does nothing.
    ///
    /// A `server` then exits with 0, or asks Agones to shut it down.
    ///
    /// # Errors
    /// In a world that stands alone.
    pub fn end_game(&mut self, reason: &str) -> Result<()> {
        match self.side() {
            Side::Server if !self.has_resource::<Ending>() => self.insert_resource(Ending(printable(reason))),
            Side::Server | Side::Client => {}
            _ => return Err(Error::new(ErrorKind::Invalid, "only a game's server can end it")),
        }
        Ok(())
    }
}

impl Commands<'_> {
    /// Queues [`World::end_game`].
    pub fn end_game(&mut self, reason: &str) {
        let reason = reason.to_owned();
        self.run(move |world| world.end_game(&reason));
    }
}
