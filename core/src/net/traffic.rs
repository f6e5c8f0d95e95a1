//! A breakdown of a client's bandwidth.

use std::collections::BTreeMap;

use super::replicate::catalog::catalog;
use super::replicate::state::Header;
use super::wire::receiver::SnapshotReceiver;
use crate::Resource;

/// On a client: the bytes that each type has taken since it connected. What [`Stats`](super::Stats) counts beyond
/// their sum is encryption, acknowledgements and the heads of datagrams and records.
///
/// Beside the names of components, inputs and RPCs there are `motion` (poses and velocities), `entities` (spawns,
/// despawns and parents), `prediction` (other players' inputs, behaviours and clips) and `send tag`.
#[derive(Resource, Clone, Debug, Default)]
#[resource(outside)]
pub struct Traffic {
    /// Both maps count bits, by name.
    received: BTreeMap<&'static str, u64>,
    sent: BTreeMap<&'static str, u64>,
}

impl Traffic {
    /// The bytes received under each name, sorted by name.
    pub fn received(&self) -> impl Iterator<Item = (&'static str, u64)> {
        in_bytes(&self.received)
    }

    /// The bytes sent under each name, sorted by name.
    pub fn sent(&self) -> impl Iterator<Item = (&'static str, u64)> {
        in_bytes(&self.sent)
    }

    pub(super) fn add_received(&mut self, name: &'static str, bits: usize) {
        if bits > 0 {
            *self.received.entry(name).or_default() += bits as u64;
        }
    }

    pub(super) fn add_sent(&mut self, name: &'static str, bits: usize) {
        *self.sent.entry(name).or_default() += bits as u64;
    }

    /// Counts the snapshot that was read last.
    pub(super) fn add_snapshot(&mut self, snapshots: &SnapshotReceiver) {
        self.add_received("motion", snapshots.bit_usage.motion);
        self.add_received("prediction", snapshots.bit_usage.extras);
        for changes in snapshots.bit_usage.words.chunk_by(|a, b| a.0 == b.0) {
            let words = snapshots.latest(changes[0].0).map_or(&[][..], |sample| &sample.words);
            let header = Header::read(words);
            let (mut end, mut name) = (words.len() - header.as_ref().map_or(0, |it| it.all_parts().len()), "entities");
            let mut parts = header.iter().flat_map(Header::parts);
            for &(_, index, bits) in changes {
                while let Some(part) = (index >= end).then(|| parts.next()).flatten() {
                    (end, name) = (end + part.len(), catalog()[part.ty].name.short());
                }
                self.add_received(name, bits);
            }
        }
    }
}

fn in_bytes(bits: &BTreeMap<&'static str, u64>) -> impl Iterator<Item = (&'static str, u64)> {
    bits.iter().map(|(name, bits)| (*name, bits.div_ceil(8)))
}
