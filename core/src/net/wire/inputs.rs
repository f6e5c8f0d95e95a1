//! Inputs: stamped with their tick, and repeated until the server acknowledges them.

use std::collections::VecDeque;

use super::ack::Ack;
use super::bits::{BitReader, BitWriter};
use super::{MAX_TICK, SNAPSHOT_BYTES, Word, delta};

/// The most words in one input.
pub(in crate::net) const MAX_INPUT_WORDS: usize = 64;

/// After them comes one more: how far behind that tick the client showed the others, in this many steps a tick.
pub(in crate::net) const LAG_STEPS: f64 = 4.0;

/// The most changes of one player's input that a snapshot tells in advance.
const MAX_UPCOMING: usize = 4;

/// The most inputs in one packet. Older ones would come too late to be used.
const MAX_REPEATED: usize = 32;

/// How many ticks ahead of the server an input may be.
const MAX_LEAD: u64 = 64;

/// For how many ticks the last input stands in for ones that have not arrived.
const EXPIRY: u64 = 15;

/// A reading of the client's clock, which the server sends back.
pub(in crate::net) type Stamp = u16;

/// The server's answer to inputs, at the head of each snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Receipt {
    /// The tick of the newest input that has arrived.
    pub newest: u64,
    /// The latest packet's stamp, and the first tick that the server ran after it arrived.
    pub echo: Option<(Stamp, u64)>,
}

impl Receipt {
    pub fn write(self, out: &mut BitWriter) {
        out.unsigned(self.newest);
        out.flag(self.echo.is_some());
        if let Some((stamp, tick)) = self.echo {
            out.fixed(stamp.into(), Stamp::BITS);
            out.near(self.newest, tick);
        }
    }

    pub fn read(from: &mut BitReader<'_>) -> Option<Self> {
        let newest = from.at_most(MAX_TICK)?;
        let echo =
            if from.flag()? { Some((from.fixed(Stamp::BITS)? as Stamp, from.near(newest, MAX_TICK)?)) } else { None };
        Some(Self { newest, echo })
    }
}

/// Inputs in tick order, in recycled buffers.
#[derive(Default)]
struct Queue {
    inputs: VecDeque<(u64, Vec<Word>)>,
    spare: Vec<Vec<Word>>,
}

impl Queue {
    fn push(&mut self, tick: u64, words: &[Word]) {
        let mut buffer = self.spare.pop().unwrap_or_default();
        words.clone_into(&mut buffer);
        self.inputs.push_back((tick, buffer));
    }

    fn drop_oldest(&mut self, count: usize) {
        self.spare.extend(self.inputs.drain(..count).map(|(_, buffer)| buffer));
    }

    fn count_up_to(&self, tick: u64) -> usize {
        self.inputs.partition_point(|input| input.0 <= tick)
    }
}

/// The client's inputs that the server has not acknowledged, for consecutive ticks.
#[derive(Default)]
pub(in crate::net) struct InputSender(Queue);

impl InputSender {
    pub fn push(&mut self, tick: u64, words: &[Word]) {
        let waiting = self.0.inputs.len();
        let clock_jumped = self.0.inputs.back().is_some_and(|last| last.0 + 1 != tick);
        self.0.drop_oldest(if clock_jumped { waiting } else { (waiting + 1).saturating_sub(MAX_REPEATED) });
        self.0.push(tick, words);
    }

    pub fn acknowledge(&mut self, tick: u64) {
        self.0.drop_oldest(self.0.count_up_to(tick));
    }

    /// Replaces the contents of `out` with a packet. The oldest inputs are given up if they do not all fit.
    /// Returns the bits that the inputs took.
    pub fn write(&mut self, stamp: Stamp, ack: Ack, out: &mut BitWriter) -> usize {
        loop {
            out.rewind(0);
            out.fixed(stamp.into(), Stamp::BITS);
            ack.write(out);
            out.unsigned(self.0.inputs.len() as u64);
            out.unsigned(self.0.inputs.front().map_or(0, |first| first.0));
            let (start, mut base) = (out.position(), &[][..]);
            for (_, words) in &self.0.inputs {
                delta::write(out, base, words);
                base = words;
            }
            if out.bytes().len() <= SNAPSHOT_BYTES {
                return out.position() - start;
            }
            self.0.drop_oldest(1);
        }
    }
}

/// Why a packet of inputs was not taken.
#[derive(Debug, PartialEq)]
pub(in crate::net) enum Rejected {
    Malformed,
    /// The rest of the packet is sound, so that a client whose clock is off can still put it right.
    TooEarly(Ack),
}

/// One client's inputs on the server, waiting for their ticks.
#[derive(Default)]
pub(in crate::net) struct InputReceiver {
    queue: Queue,
    receipt: Receipt,
    staged: Queue,
    words: Vec<Word>,
}

impl InputReceiver {
    /// Takes all of a packet's new inputs, or none. `next_tick` is the one that the server runs next.
    pub fn read(&mut self, packet: &[u8], next_tick: u64) -> Result<Ack, Rejected> {
        let (stamp, ack, end) = self.stage(&mut BitReader::new(packet), next_tick).ok_or(Rejected::Malformed)?;
        self.receipt.echo = Some((stamp, next_tick));
        if end > next_tick + MAX_LEAD + 1 {
            return Err(Rejected::TooEarly(ack));
        }
        for (tick, words) in &self.staged.inputs {
            self.queue.push(*tick, words);
            self.receipt.newest = *tick;
        }
        Ok(ack)
    }

    /// Keeps the inputs that are new and not too old. Also returns the tick after the packet's last.
    fn stage(&mut self, from: &mut BitReader<'_>, next_tick: u64) -> Option<(Stamp, Ack, u64)> {
        self.staged.drop_oldest(self.staged.inputs.len());
        let (stamp, ack) = (from.fixed(Stamp::BITS)? as Stamp, Ack::read(from)?);
        let (count, first) = (from.at_most(MAX_REPEATED as u64)?, from.at_most(MAX_TICK)?);
        self.words.clear();
        for tick in first..first + count {
            delta::apply(from, &mut self.words, MAX_INPUT_WORDS + 1, |_, _| ())?;
            if tick > self.receipt.newest && tick + EXPIRY >= next_tick {
                self.staged.push(tick, &self.words);
            }
        }
        Some((stamp, ack, if count == 0 { 0 } else { first + count }))
    }

    /// Appends the changes of input that have arrived for after `tick`: each as its offset and its counted words.
    pub fn upcoming(&self, tick: u64, out: &mut Vec<Word>) {
        let input = |words| <[Word]>::split_last(words).map(|(_lag, input)| input);
        let pairs = self.queue.inputs.iter().zip(self.queue.inputs.iter().skip(1));
        let changes = pairs.filter(|(before, after)| after.0 > tick && input(&before.1) != input(&after.1));
        for (_, (meant_for, words)) in changes.take(MAX_UPCOMING) {
            let words = input(words).unwrap_or_default();
            out.extend([(meant_for - tick) as Word, words.len() as Word]);
            out.extend_from_slice(words);
        }
    }

    /// The receipt for the next snapshot. Each stamp is echoed once.
    pub fn receipt(&mut self) -> Receipt {
        Receipt { newest: self.receipt.newest, echo: self.receipt.echo.take() }
    }

    /// Whether the client has given an input for `tick` or for one before it.
    pub fn has_begun(&self, tick: u64) -> bool {
        self.queue.count_up_to(tick) > 0
    }

    /// The input for `tick`, or else the latest before it unless that has expired; with the tick it was meant for.
    pub fn at(&mut self, tick: u64) -> Option<(u64, &[Word])> {
        self.queue.drop_oldest(self.queue.count_up_to(tick).saturating_sub(1));
        let (meant_for, words) = self.queue.inputs.front()?;
        (tick.checked_sub(*meant_for)? <= EXPIRY).then_some((*meant_for, words))
    }
}
