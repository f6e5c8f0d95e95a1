//! Connections and players, as a game sees them.

use super::transport::Peer;
use super::{Replicate, printable};
use crate::ecs::Entity;
use crate::{Component, Message};

/// On the server, each client that is playing is an entity with this component.
#[derive(Component, Clone, Debug)]
pub struct Connection {
    pub(super) peer: Peer,
    pub(super) name: String,
    pub(super) player: Entity,
    /// Why the game sends it away.
    pub(super) kicked: Option<String>,
}

impl Connection {
    /// The entity that was spawned for it to steer. Each scene gives it a new one.
    pub fn player(&self) -> Entity {
        self.player
    }

    /// The name under which the client asked to play. On a server with a key, it is the one in the client's token.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sends the client away within a few ticks. It still gets the messages that were sent to it up to this tick, and
    /// its player is shown the first 200 characters of `reason`.
    pub fn kick(&mut self, reason: &str) {
        self.kicked.get_or_insert_with(|| printable(reason));
    }
}

/// On each player's entity, on the server and on every client. Such an entity is despawned when its owner leaves.
#[derive(Component, Replicate, Clone, Debug, PartialEq, Eq)]
pub struct Player {
    pub(super) name: String,
}

impl Player {
    /// The player's choice: 1 to 32 characters, none of them a control character. Two players may have the same.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// On the server, names the [`Connection`] that owns this entity.
///
/// That client sees the entity as [`Mine`], is sent its `owner_only` fields, and steers it if it has the game's
/// [`Input`](trait@super::Input).
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(pub Entity);

/// On a client, marks what it owns.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mine;

/// Sent to everything on the server when a client starts to play.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Joined {
    /// The entity with the [`Connection`].
    pub connection: Entity,
    /// The entity with the [`Player`].
    pub player: Entity,
}

/// Sent to everything on the server, once, when a client has left: by goodbye, by silence or by a kick.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Left {
    /// The connection's entity. It is already despawned, as is the player's.
    pub connection: Entity,
    /// The name under which it played.
    pub name: String,
}
