//! All that reaches a server's game from outside. The same events in the same order give the same world.

use crate::net::remote::RpcPayload;
use crate::net::transport::Peer;
use crate::net::wire::Word;
use crate::scene::Scene;

#[derive(Clone)]
pub(in crate::net) enum Event {
    Joined {
        peer: Peer,
        name: String,
    },
    Left {
        peer: Peer,
    },
    /// The player's connection was lost, and the seat is held for them.
    Dropped {
        peer: Peer,
    },
    /// The player of the seat `from` is back as `peer`.
    Returned {
        peer: Peer,
        from: Peer,
    },
    /// An RPC or a tagged entity, for the next tick.
    Sent {
        peer: Peer,
        rpc_payload: RpcPayload,
    },
    /// A change of scene that the game did not ask for itself.
    Scene(Scene),
    /// The same, for a scene that has been edited: the players stay.
    Reload(Scene),
    Tick(Inputs),
    /// The server has stopped.
    Closed,
}

/// Each peer's input for one tick, in recycled buffers.
#[derive(Clone, Default, PartialEq)]
pub(in crate::net) struct Inputs(pub Vec<Option<Vec<Word>>>);

impl Inputs {
    /// `None` stands for the neutral input.
    pub fn get(&self, peer: Peer) -> Option<&[Word]> {
        self.0.get(peer)?.as_deref()
    }

    pub fn set(&mut self, peer: Peer, words: Option<&[Word]>) {
        match (crate::ecs::at_or_default(&mut self.0, peer), words) {
            (Some(buffer), Some(words)) => words.clone_into(buffer),
            (place, words) => *place = words.map(<[Word]>::to_vec),
        }
    }
}
