//! The protocol, which uses no world and no socket.
//!
//! Whatever travels is first turned into *words*: quantised integers. This module moves lists of words.

mod ack;
pub(super) mod backlog;
pub(super) mod bits;
mod changes;
pub(super) mod clock;
pub(super) mod control;
mod delta;
pub(super) mod forgery;
mod grid;
pub(super) mod history;
mod index;
pub(super) mod inputs;
pub(super) mod interest;
mod list;
pub(super) mod motion;
pub(super) mod pacing;
pub(super) mod patch;
mod presses;
mod priority;
pub(super) mod receiver;
pub(super) mod sender;
#[cfg(test)]
pub(super) mod tests;
pub(super) mod track;

pub(super) use list::{fit_in, whole_bits};

/// One quantised value.
pub(super) type Word = i64;

/// Compares lists of words. `==` calls `memcmp`, which on some processors is many times slower for an empty `Vec`, whose
/// address is in no page; and most lists of a state are empty.
#[inline]
fn are_equal(one: &[Word], other: &[Word]) -> bool {
    one.len() == other.len() && (one.is_empty() || one == other)
}

/// Ticks from one snapshot to the next.
pub(super) const SNAPSHOT_INTERVAL: u64 = 3;

/// The most that a snapshot takes. With the transport's overhead, 20 a second stay under 20 kB.
pub(super) const SNAPSHOT_BYTES: usize = 960;

/// The most that one entity's words take, so that it always fits in a snapshot of its own.
pub(super) const MAX_STATE_BYTES: usize = 800;

/// The most words in one entity's state. Runs of zeros cost almost no bytes, so bytes alone do not bound memory.
pub(super) const MAX_STATE_WORDS: usize = 4096;

/// The most words in one component or resource: 32 MiB.
pub(super) const MAX_VALUE_WORDS: usize = 1 << 22;

/// The most entities that a server replicates at once.
pub(super) const MAX_SLOTS: usize = 1 << 20;

/// Ticks are sent whole and never wrap. Up to here (a century) they leave an `f64` ample room for fractions.
const MAX_TICK: u64 = 1 << 38;

/// How many of an entity's past states each side keeps as bases for deltas.
const KEPT_STATES: usize = 32;
