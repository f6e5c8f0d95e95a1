//! Limits the RPC payloads that a peer sends, and holds them until the entities that they mention exist.

use std::collections::{BTreeSet, VecDeque};

use super::tag::SendTo;
use super::{Admission, EffectCopies, RpcPayload, effects};
use crate::ecs::World;
use crate::net::predict::Predictor;
use crate::net::replicate::mirror::{Mirror, Presence};

/// On a server: how much more one client may send.
pub(in crate::net) struct Throttle(usize);

impl Throttle {
    const BURST: usize = 256;
    const EACH_TICK: usize = 4;
    /// A payload costs one unit, and one more for each this many words.
    const WORDS: usize = 64;

    pub fn new() -> Self {
        Self(Self::BURST)
    }

    pub fn tick(&mut self) {
        self.0 = Self::BURST.min(self.0 + Self::EACH_TICK);
    }

    pub fn allows(&mut self, payload: &RpcPayload) -> bool {
        self.0.checked_sub(1 + payload.weight() / Self::WORDS).map(|left| self.0 = left).is_some()
    }
}

/// On a client: the server's RPC payloads, in order. One that mentions an entity waits until that entity is shown.
#[derive(Default)]
pub(in crate::net) struct Inbox {
    /// The waiting payloads, each with the tick at which it stops waiting.
    payloads: VecDeque<(u64, RpcPayload)>,
    /// Effects leave the ordered queue, and wait here until their tick is drawn.
    effects: VecDeque<(u64, RpcPayload)>,
    /// How many effects the reliable channel has delivered, and the numbers of those that came first with a snapshot.
    counted: u64,
    copied: BTreeSet<u64>,
    /// The tick of the latest [mark](RpcPayload::mark) to have reached the front of the queue.
    marked: u64,
    weight: usize,
    tick: u64,
}

impl Inbox {
    /// 8 MiB.
    const MAX_WEIGHT: usize = 1 << 20;
    const PATIENCE_TICKS: u64 = 120;
    /// How many effects the copies may be ahead of the reliable channel.
    const MOST_COPIED: u64 = 4096;

    /// Takes a reliable message if it is an RPC payload for which there is room, and returns its label.
    pub fn push(&mut self, message: &[u8]) -> Option<&'static str> {
        let payload = RpcPayload::from_bytes(message)?;
        let label = payload.label();
        self.counted += u64::from(payload.is_effect());
        if !(payload.is_effect() && self.copied.remove(&(self.counted - 1))) {
            let entry = self.make_room(payload)?;
            self.payloads.push_back(entry);
        }
        Some(label)
    }

    /// Takes the [`EffectCopies`] that follow a snapshot.
    pub fn push_copies(&mut self, bytes: &[u8]) {
        for (number, bytes) in EffectCopies::read(bytes) {
            let is_new =
                (self.counted..self.counted + Self::MOST_COPIED).contains(&number) && !self.copied.contains(&number);
            let payload = RpcPayload::from_bytes(bytes).filter(|payload| is_new && payload.is_effect());
            if let Some(entry) = payload.and_then(|payload| self.make_room(payload)) {
                self.copied.insert(number);
                self.effects.push_back(entry);
            }
        }
    }

    fn make_room(&mut self, payload: RpcPayload) -> Option<(u64, RpcPayload)> {
        self.weight = Some(self.weight + payload.weight()).filter(|&weight| weight <= Self::MAX_WEIGHT)?;
        Some((self.tick + Self::PATIENCE_TICKS, payload))
    }

    /// Makes every waiting payload due, and returns whether any of them is more than a mark.
    pub fn stop_waiting(&mut self) -> bool {
        self.payloads.iter_mut().chain(&mut self.effects).for_each(|(due, _)| *due = 0);
        self.payloads.iter().chain(&self.effects).any(|(_, payload)| !payload.words.is_empty())
    }

    /// Admits the payloads that are ready. Call it once before each tick, and [`Mirror::despawn_delivered`] after the
    /// tick.
    pub fn admit(&mut self, world: &mut World, mirror: &mut Mirror, predictor: &Predictor, scene: u64) {
        self.tick += 1;
        let is_awaited = |mirror: &Mirror, payload: &RpcPayload| {
            let is_awaited = |&it| mirror.presence(world, it, payload.tick) == Presence::Awaited;
            payload.scene == scene && payload.mentioned.iter().any(is_awaited)
        };
        let mut ready = Vec::new();
        let may_leave =
            |(due, it): &mut (u64, RpcPayload)| it.is_effect() || *due <= self.tick || !is_awaited(mirror, it);
        while let Some(entry) = self.payloads.pop_front_if(may_leave) {
            if entry.1.is_effect() { self.effects.push_back(entry) } else { ready.push(entry.1) }
        }
        for (due, payload) in std::mem::take(&mut self.effects) {
            let is_drawn =
                effects::timing(&payload.words).is_none_or(|(tick, subject)| mirror.has_drawn(subject, tick));
            if due <= self.tick || payload.scene != scene || is_drawn && !is_awaited(mirror, &payload) {
                ready.push(payload);
            } else {
                self.effects.push_back((due, payload));
            }
        }
        self.weight -= ready.iter().map(RpcPayload::weight).sum::<usize>();
        self.marked = ready.iter().filter(|it| it.words.is_empty()).fold(self.marked, |tick, it| tick.max(it.tick));
        let undelivered =
            self.effects.iter().map(|(_, payload)| payload.tick.saturating_sub(1)).min().unwrap_or(u64::MAX);
        mirror.delivered_tick = mirror.delivered_tick.max(self.marked.min(undelivered));
        ready.retain(|payload| !payload.words.is_empty() && (payload.scene == scene || !payload.is_effect()));
        for payload in ready.iter().filter(|payload| payload.scene == scene) {
            for &reference in &payload.mentioned {
                if let Presence::Departed(slot) = mirror.presence(world, reference, payload.tick) {
                    mirror.respawn_for_tick(world, slot, predictor.predicted_despawn(mirror, slot));
                }
            }
        }
        let mut admission = Admission::new(world, &mirror.ids, scene);
        ready.iter().for_each(|payload| admission.admit(payload, SendTo::SERVER.0));
    }
}
