//! One client's RPCs and tagged entities, which wait here while it sends them faster than the game takes them.

use std::collections::VecDeque;

use crate::net::remote::{RpcPayload, Throttle};

/// About what the game takes in the ten seconds for which a link may be cut.
const MAX_WAITING: usize = 2048;
const MAX_WAITING_BYTES: usize = 256 << 10;

pub(super) struct Intake {
    throttle: Throttle,
    /// The payloads stay encoded, which takes the least memory.
    waiting: VecDeque<Vec<u8>>,
    waiting_bytes: usize,
    /// Whether a payload has been released since the last tick, and so waits for the next tick to deliver it.
    has_released: bool,
}

impl Intake {
    pub fn new() -> Self {
        Self { throttle: Throttle::new(), waiting: VecDeque::new(), waiting_bytes: 0, has_released: false }
    }

    /// Returns whether there was room.
    pub fn push(&mut self, message: Vec<u8>) -> bool {
        let has_room = self.waiting.len() < MAX_WAITING && self.waiting_bytes + message.len() <= MAX_WAITING_BYTES;
        if has_room {
            self.waiting_bytes += message.len();
            self.waiting.push_back(message);
        }
        has_room
    }

    /// Takes out the payloads that the throttle now allows. A malformed one is `None`.
    pub fn release(&mut self) -> Vec<Option<RpcPayload>> {
        let mut released = Vec::new();
        while let Some(message) = self.waiting.front() {
            let rpc_payload = RpcPayload::from_bytes(message);
            if rpc_payload.as_ref().is_some_and(|rpc_payload| !self.throttle.allows(rpc_payload)) {
                break;
            }
            self.waiting_bytes -= message.len();
            self.waiting.pop_front();
            self.has_released |= rpc_payload.is_some();
            released.push(rpc_payload);
        }
        released
    }

    /// Call it after each tick.
    pub fn tick(&mut self) {
        self.throttle.tick();
        self.has_released = false;
    }

    /// Whether any payload has yet to be delivered to the game.
    pub fn is_pending(&self) -> bool {
        self.has_released || !self.waiting.is_empty()
    }
}
