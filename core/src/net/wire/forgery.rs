//! Snapshots as plain lists of words, in which a fuzzer can change one value without shifting the bits of the rest.

use super::bits::{BitReader, BitWriter};
use super::inputs::Receipt;
use super::motion::{Detail, Momentum, Pose, UpdateTier};
use super::pacing::LAST_BAND;
use super::receiver::SnapshotReceiver;
use super::track::Sample;
use super::{MAX_SLOTS, Word, list};

/// A record starts with its slot, its tier and band, 7 words of pose, 7 of momentum, and how many of the rest are not
/// extras.
const HEAD: usize = 17;

/// Encodes snapshot `number`, with each record whole. A record that is too short, or out of order, is left out.
pub(in crate::net) fn forge(receipt: Receipt, number: u64, records: &[Vec<Word>]) -> Vec<u8> {
    let (mut out, mut next) = (BitWriter::default(), 0);
    receipt.write(&mut out);
    out.unsigned(number);
    for (head, rest) in records.iter().filter_map(|record| record.split_first_chunk::<HEAD>()) {
        let Some(gap) = (head[0] as u64 % MAX_SLOTS as u64).checked_sub(next) else { continue };
        next += gap + 1;
        let triple = |at: usize| [head[at], head[at + 1], head[at + 2]];
        let detail = Detail {
            level: [UpdateTier::Slow, UpdateTier::Frequent, UpdateTier::Exact][head[1] as usize % 3],
            is_whole: true,
        };
        let (words, extras) = rest.split_at(rest.len().min(head[16] as usize));
        let put = |out: &mut BitWriter, words| {
            out.flag(true);
            list::write(out, &[], words);
        };
        out.unsigned(gap + 1);
        detail.write(&mut out);
        if detail.level == UpdateTier::Slow {
            out.unsigned(head[1] as u64 / 3 % u64::from(LAST_BAND + 1));
        }
        out.near(0, 0);
        put(&mut out, words);
        if detail == Detail::EXACT {
            let momentum = Momentum { linear: triple(9), angular: triple(12), calm: head[15] as u8 };
            momentum.write(&mut out, &Momentum::default());
        }
        let pose = Pose { position: triple(2), omitted: head[5] as u8 & 3, rotation: triple(6) };
        pose.write(&mut out, &Pose::default(), detail);
        put(&mut out, extras);
    }
    out.unsigned(0);
    out.flag(true);
    out.bytes().to_vec()
}

/// The records of a server's next snapshot, as [`forge`] takes them.
pub(in crate::net) fn unpack(receiver: &mut SnapshotReceiver, packet: &[u8]) -> Option<Vec<Vec<Word>>> {
    let from = &mut BitReader::new(packet);
    Receipt::read(from).and_then(|_| receiver.read(from))?;
    let record = |slot: usize, Sample { level, words, pose, momentum, extras, .. }: &Sample| {
        let motion = [&pose.position[..], &[pose.omitted.into()], &pose.rotation, &momentum.linear, &momentum.angular];
        let counts = [momentum.calm.into(), words.len() as Word];
        [&[slot as Word, *level as Word][..], &motion.concat(), &counts, words, extras].concat()
    };
    std::mem::take(&mut receiver.arrivals).into_iter().map(|slot| Some(record(slot, receiver.latest(slot)?))).collect()
}
