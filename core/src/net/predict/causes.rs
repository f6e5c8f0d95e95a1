//! Why a client has rolled back.

use std::collections::{BTreeMap, VecDeque};

use crate::Resource;
use crate::net::replicate::activity;
use crate::net::replicate::catalog::ReplicatedType;
use crate::net::wire::Word;

/// How many of the latest causes are kept.
const LATEST: usize = 32;

/// A rank and a name. The lowest rank is the likeliest root cause: a wrong value makes a body go astray more often than
/// the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cause(u8, &'static str);

impl Cause {
    pub(super) const OWNER: Self = Self(0, "owner");
    pub(super) const PARENT: Self = Self(0, "parent");
    pub(super) const INPUT: Self = Self(1, "another's input");
    pub(super) const SPAWN: Self = Self(3, "spawn");
    pub(super) const DESPAWN: Self = Self(3, "despawn");
    pub(super) const MOTION: Self = Self(5, "motion");
    pub(super) const ARRIVAL: Self = Self(6, "came or went");
    pub(super) const CLOCK: Self = Self(7, "clock");

    pub(super) fn of_type(ty: &ReplicatedType) -> Self {
        Self(2, ty.name.short())
    }

    pub(super) fn of_activity(own: &[Word], sent: &[Word]) -> Self {
        if activity::differ_only_in_transform(own, sent) { Self::MOTION } else { Self(4, "behaviours") }
    }
}

/// On a client: the causes of its rollbacks. F3 shows the latest.
///
/// A cause is the name of a component or resource whose value differed on the server, or one of these:
///
/// | cause | meaning |
/// |---|---|
/// | `another's input` | a player whom this client predicts pressed or released something |
/// | `motion` | a pose or a velocity |
/// | `behaviours` | a queue of behaviours, a clip, or the input of something with no owner |
/// | `spawn`, `despawn`, `parent`, `owner` | one side made that change, or a predicted spawn was matched |
/// | `came or went` | an entity entered or left prediction |
/// | `clock` | the client had not predicted the snapshot's tick |
#[derive(Resource, Clone, Debug, Default)]
#[resource(outside)]
pub struct Rollbacks {
    counts: BTreeMap<&'static str, u64>,
    latest: VecDeque<&'static str>,
}

impl Rollbacks {
    /// Each cause with its count since the client connected, by name.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        self.counts.iter().map(|(name, count)| (*name, *count))
    }

    /// The causes of the last 32, the newest first.
    pub fn latest(&self) -> impl Iterator<Item = &'static str> {
        self.latest.iter().copied()
    }

    pub(super) fn add(&mut self, Cause(_, name): Cause) {
        *self.counts.entry(name).or_default() += 1;
        self.latest.truncate(LATEST - 1);
        self.latest.push_front(name);
    }
}
