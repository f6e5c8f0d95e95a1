//! Which end of a networked game a world is.

use graftwork_macros::Component;

/// Where a world is, or where a system, listener or behaviour runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Side {
    /// The authority.
    Server,
    /// A player's view of the server's world.
    Client,
    /// A world on this side stands alone and runs all code. Code for this side runs in every world.
    #[default]
    Both,
}

impl Side {
    /// Whether code for this side runs in a world that is on `side`.
    pub fn runs_on(self, side: Side) -> bool {
        self == side || self == Side::Both || side == Side::Both
    }
}

/// Marks an entity that a client simulates itself. On a client, game logic leaves all others to the server.
///
/// A client adds it to what it owns and to the bodies near its player. Put it in a scene or a prefab, or add it on
/// the server, to have every client predict the entity at any distance.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Predicted;
