//! What keeps a peer's parcels in bounds, and holds them until they can be understood.

use std::collections::VecDeque;

use super::tag::SendTo;
use super::{Admission, Parcel};
use crate::ecs::World;
use crate::net::replicate::ids::NetIds;

/// On a server: how much more one client may send.
pub(in crate::net) struct Throttle(usize);

impl Throttle {
    const BURST: usize = 256;
    const EACH_TICK: usize = 4;
    /// A parcel counts once, and once more for each so many words.
    const WORDS: usize = 64;

    pub fn new() -> Self {
        Self(Self::BURST)
    }

    pub fn tick(&mut self) {
        self.0 = Self::BURST.min(self.0 + Self::EACH_TICK);
    }

    pub fn allows(&mut self, parcel: &Parcel) -> bool {
        self.0.checked_sub(1 + parcel.weight() / Self::WORDS).map(|left| self.0 = left).is_some()
    }
}

/// On a client: the server's parcels, in order. One that mentions an entity waits until that has been shown.
#[derive(Default)]
pub(in crate::net) struct Inbox {
    /// Each with the tick at which it stops waiting.
    parcels: VecDeque<(u64, Parcel)>,
    weight: usize,
    tick: u64,
}

impl Inbox {
    /// 8 MiB.
    const MAX_WEIGHT: usize = 1 << 20;
    const PATIENCE_TICKS: u64 = 120;

    /// Takes a reliable message if it is a parcel for which there is room, and returns its label.
    pub fn push(&mut self, message: &[u8]) -> Option<&'static str> {
        let parcel = Parcel::from_bytes(message).filter(|parcel| self.weight + parcel.weight() <= Self::MAX_WEIGHT)?;
        let label = parcel.label();
        self.weight += parcel.weight();
        self.parcels.push_back((self.tick + Self::PATIENCE_TICKS, parcel));
        Some(label)
    }

    /// Lets in what is ready. Call it once before each tick.
    pub fn admit(&mut self, world: &mut World, ids: &NetIds, scene: u64) {
        self.tick += 1;
        let mut admission = Admission::new(world, ids, scene);
        let is_ready = |(due, parcel): &mut (u64, Parcel)| {
            *due <= self.tick || parcel.scene != scene || !parcel.mentions_stranger(ids)
        };
        while let Some((_, parcel)) = self.parcels.pop_front_if(is_ready) {
            self.weight -= parcel.weight();
            admission.admit(&parcel, SendTo::SERVER.0);
        }
    }
}
