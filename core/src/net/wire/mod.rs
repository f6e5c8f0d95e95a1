//! The protocol, with no world and no socket in sight.
//!
//! Whatever travels is first turned into *words*: quantised integers. This module moves lists of words.

mod ack;
pub(super) mod bits;
mod changes;
pub(super) mod clock;
pub(super) mod control;
mod delta;
pub(super) mod forgery;
pub(super) mod history;
pub(super) mod inputs;
pub(super) mod interest;
pub(super) mod motion;
mod priority;
pub(super) mod receiver;
pub(super) mod sender;
#[cfg(test)]
pub(super) mod tests;
pub(super) mod track;

/// One quantised value.
pub(super) type Word = i64;

/// Ticks from one snapshot to the next.
pub(super) const SNAPSHOT_INTERVAL: u64 = 3;

/// The most that a snapshot takes. With the transport's overhead, 20 a second stay under 20 kB.
const SNAPSHOT_BYTES: usize = 960;

/// The most that one entity's words take, so that it always fits in a snapshot of its own.
pub(super) const MAX_STATE_BYTES: usize = 800;

/// The most words in one entity's state. Runs of zeros cost almost no bytes, so bytes alone do not bound memory.
pub(super) const MAX_STATE_WORDS: usize = 4096;

/// The most entities that a server replicates at once.
pub(super) const MAX_SLOTS: usize = 1 << 20;

/// Ticks are sent whole and never wrap. Up to here (a century) they leave an `f64` ample room for fractions.
const MAX_TICK: u64 = 1 << 38;

/// How many of an entity's past states each side keeps as bases for deltas.
const KEPT_STATES: usize = 32;
