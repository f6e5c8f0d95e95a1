//! The states of resting entities, on the reliable channel, for a client that lacks more than snapshots can bring.
//!
//! That channel takes what the link can carry, where a snapshot has a fixed size. A message starts with [`MARK`]:
//!
//! | bits | meaning |
//! |---|---|
//! | number | of the snapshot that the states are of |
//! | 1, slot, words, pose, input | for each record, against the record before it |
//! | 0 | the end |

use std::rc::Rc;

use super::bits::{BitReader, BitWriter};
use super::history::{State, Viewer};
use super::motion::Detail;
use super::track::Sample;
use super::{MAX_SLOTS, MAX_TICK, SNAPSHOT_INTERVAL, Word, list};

/// No other reliable message starts with this byte.
const MARK: u8 = 0xfd;

/// A message ends once it is this long. RPCs share the channel, and are sent between these messages.
const MESSAGE_BYTES: usize = 6000;

pub(in crate::net) fn is_marked(message: &[u8]) -> bool {
    message.first() == Some(&MARK)
}

/// Encodes as many of `states` as fit in one message, and returns it with their count.
pub(super) fn write<'a>(
    number: u64,
    viewer: Viewer,
    states: impl Iterator<Item = (usize, &'a State)>,
) -> (Vec<u8>, usize) {
    let (mut out, empty, mut count) = (BitWriter::default(), State::default(), 0);
    out.fixed(MARK.into(), u8::BITS);
    out.unsigned(number);
    let put = |out: &mut BitWriter, base: &[Word], words: &[Word]| {
        out.flag(base != words);
        if base != words {
            list::write(out, base, words);
        }
    };
    let mut last = (0, &empty);
    for (slot, state) in states {
        out.flag(true);
        out.near(last.0 as u64, slot as u64);
        put(&mut out, last.1.seen_by(viewer), state.seen_by(viewer));
        state.pose.write(&mut out, &last.1.pose, Detail::default());
        put(&mut out, &last.1.input, &state.input);
        (last, count) = ((slot, state), count + 1);
        if out.position() >= 8 * MESSAGE_BYTES {
            break;
        }
    }
    out.flag(false);
    (out.bytes().to_vec(), count)
}

/// The slots and samples of a message; `None` if it is damaged, or they weigh more than `room`.
pub(super) fn read(message: &[u8], mut room: usize) -> Option<Vec<(usize, Sample)>> {
    let (from, mut buffer) = (&mut BitReader::new(message.get(1..)?), Vec::new());
    let tick = from.at_most(MAX_TICK / SNAPSHOT_INTERVAL).filter(|&number| number > 0)? * SNAPSHOT_INTERVAL;
    let mut take = |from: &mut BitReader<'_>, base: &Rc<[Word]>| match from.flag()? {
        true => list::read(from, base, &mut buffer, |_, _| ()).map(|()| Rc::from(&buffer[..])),
        false => Some(Rc::clone(base)),
    };
    let (mut records, first) = (Vec::new(), (0, Sample::default()));
    while from.flag()? {
        let (slot, base) = records.last().unwrap_or(&first);
        let slot = from.near(*slot as u64, MAX_SLOTS as u64 - 1)? as usize;
        let words = take(from, &base.words)?;
        let pose = super::motion::Pose::read(from, &base.pose, Detail::default())?;
        let sample = Sample { tick, words, pose, extras: take(from, &base.extras)?, ..Sample::default() };
        room = room.checked_sub(sample.weight())?;
        records.push((slot, sample));
    }
    Some(records)
}
