//! Connections and players, as a game sees them.

use super::transport::Peer;
use super::{Replicate, printable};
use crate::ecs::{Context, Entity, World};
use crate::{Component, Message};

/// On the server, each client that is playing is an entity with this component.
#[derive(Component, Clone, Debug)]
pub struct Connection {
    pub(super) peer: Peer,
    pub(super) name: String,
    pub(super) player: Entity,
    /// The reason, once the game has kicked this client.
    pub(super) kicked: Option<String>,
    pub(super) is_away: bool,
}

impl Connection {
    /// The player's current body: the latest entity to have both this connection's [`Owner`] and a [`Player`], or else
    /// one that the client steers. While there is neither, as between two lives, it is the previous body.
    pub fn player(&self) -> Entity {
        self.player
    }

    /// The name under which the client asked to play. On a server with a key, it is the one in the client's token.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the client has dropped, and may yet [come back](super::Game::reconnect_within).
    pub fn is_away(&self) -> bool {
        self.is_away
    }

    /// Sends the client away within a few ticks. It still gets the messages that were sent to it up to this tick, and
    /// its player is shown the first 200 characters of `reason`.
    pub fn kick(&mut self, reason: &str) {
        self.kicked.get_or_insert_with(|| printable(reason));
    }
}

/// Adds the hooks that keep [`Connection::player`] on the player's current body.
pub(super) fn install(world: &mut World) {
    fn claim(cx: &mut Context<'_>, owner: Owner) {
        let body = cx.entity();
        if let Ok(connection) = cx.get_mut::<Connection>(owner.0) {
            connection.player = body;
        }
    }
    world.on_add::<Owner>(|owner, cx| {
        if cx.has::<Player>(cx.entity()) {
            claim(cx, *owner);
        }
    });
    world.on_add::<Player>(|_, cx| {
        if let Ok(&owner) = cx.get::<Owner>(cx.entity()) {
            claim(cx, owner);
        }
    });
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
    /// The entity with the [`Connection`]. It is despawned at the end of this tick.
    pub connection: Entity,
    /// Its player's body, which goes then too.
    pub player: Entity,
    /// The name under which it played.
    pub name: String,
}
