//! Lets a game choose who predicts an entity.

use crate::net::replicate::built_in::replicate_fields;
use crate::{Authoring, Component};

/// In a prefab or a scene, or on the server: which clients predict this entity and its descendants.
///
/// Without it, a client predicts what it owns or has spawned, the loose bodies near its player, and another player
/// only while the two can touch.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq, Eq)]
pub enum PredictedBy {
    /// Its owner, or the client whose predicted code spawned it. All others interpolate it.
    Owner,
    /// That client, and those whose players are within 10 m. They draw it in their present, even if it is a player.
    Near,
    /// Every client, at any distance, as with [`Predicted`](crate::net::Predicted).
    Everyone,
    /// No client: even its owner sees it a round trip late.
    Nobody,
}

replicate_fields! {
    enum PredictedBy { 0: Owner {}, 1: Near {}, 2: Everyone {}, 3: Nobody {} }
}
