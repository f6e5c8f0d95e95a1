//! Inputs: stamped with their tick, and repeated until the server acknowledges them.

use std::collections::VecDeque;

use glam::Vec3;
use smallvec::SmallVec;

use super::ack::Ack;
use super::bits::{BitReader, BitWriter};
use super::presses::{Choice, LATEST, Presses};
use super::{MAX_SLOTS, MAX_TICK, SNAPSHOT_BYTES, SNAPSHOT_INTERVAL, Word, delta};

/// The most words in one input.
pub(in crate::net) const MAX_INPUT_WORDS: usize = 64;

/// An input's words are followed by its lag: how far behind that tick the client showed remote entities, in this many
/// steps a tick.
pub(in crate::net) const LAG_STEPS: f64 = 4.0;

/// The most changes of one player's input that a snapshot tells in advance.
const MAX_UPCOMING: usize = 4;

/// The most inputs in one packet. Older ones would come too late to be used.
const MAX_REPEATED: usize = 32;

/// How many ticks ahead of the server an input may be.
const MAX_LEAD: u64 = 64;

/// The most ticks by which an honest client's interpolation is behind the newest snapshot that it has.
const MOST_BUFFERED: u64 = 24;

/// The most remote players whose leads one packet reports.
pub(in crate::net) const MAX_LEADS: usize = 4;

/// How far ahead of its interpolated position a client draws the remote player in a slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) struct Lead {
    pub slot: usize,
    steps: [Word; 3],
}

impl Lead {
    const STEPS_A_METRE: f32 = 32.0;

    pub fn new(slot: usize, metres: Vec3) -> Self {
        Self { slot, steps: (metres * Self::STEPS_A_METRE).round().to_array().map(|it| it as Word) }
    }

    pub fn metres(&self) -> Vec3 {
        Vec3::from_array(self.steps.map(|it| it as f32)) / Self::STEPS_A_METRE
    }
}

/// A client's report of what it drew as it gave an input. For the game, it follows the input's words: each lead's slot
/// and steps, and then a word with the lag in its low 16 bits and the count of leads above.
#[derive(Clone, Default)]
pub(in crate::net) struct ViewReport {
    /// The lag, in [`LAG_STEPS`] a tick.
    pub lag: Word,
    pub leads: SmallVec<[Lead; MAX_LEADS]>,
}

impl ViewReport {
    const LAG_BITS: u32 = 16;

    fn write(&self, out: &mut Vec<Word>) {
        self.leads.iter().for_each(|Lead { slot, steps: [x, y, z] }| out.extend([*slot as Word, *x, *y, *z]));
        out.push(self.lag.clamp(0, (1 << Self::LAG_BITS) - 1) | (self.leads.len() as Word) << Self::LAG_BITS);
    }

    /// Splits `words` into the input's own words and the report.
    pub fn split(words: &[Word]) -> Option<(&[Word], Self)> {
        let (last, rest) = words.split_last().map(|(last, rest)| (*last.max(&0), rest))?;
        let count = (last >> Self::LAG_BITS).min(MAX_LEADS as Word) as usize;
        let (input, leads) = rest.split_at(rest.len().checked_sub(4 * count)?);
        let leads = leads.as_chunks().0.iter().map(|&[slot, x, y, z]| Lead { slot: slot as usize, steps: [x, y, z] });
        Some((input, Self { lag: last % (1 << Self::LAG_BITS), leads: leads.collect() }))
    }
}

/// A reading of the client's clock, which the server sends back.
pub(in crate::net) type Timestamp = u16;

/// The server's answer to inputs, at the head of each snapshot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Receipt {
    /// The tick of the newest input that has arrived.
    pub newest: u64,
    /// The latest packet's stamp, and the first tick that the server ran after it arrived.
    pub echo: Option<(Timestamp, u64)>,
}

impl Receipt {
    pub fn write(self, out: &mut BitWriter) {
        out.unsigned(self.newest);
        out.flag(self.echo.is_some());
        if let Some((stamp, tick)) = self.echo {
            out.fixed(stamp.into(), Timestamp::BITS);
            out.near(self.newest, tick);
        }
    }

    pub fn read(from: &mut BitReader<'_>) -> Option<Self> {
        let newest = from.at_most(MAX_TICK)?;
        let echo = if from.flag()? {
            Some((from.fixed(Timestamp::BITS)? as Timestamp, from.near(newest, MAX_TICK)?))
        } else {
            None
        };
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
pub(in crate::net) struct InputSender {
    queue: Queue,
    /// Leads change with each frame, so a packet holds only its own and those of the previous packet. The server uses
    /// the latter for all older inputs too.
    pub leads: Vec<Lead>,
    earlier_leads: Vec<Lead>,
    /// How many inputs have been pushed since the last packet.
    fresh: u64,
}

impl InputSender {
    pub fn push(&mut self, tick: u64, words: &[Word]) {
        let waiting = self.queue.inputs.len();
        self.fresh += 1;
        let clock_jumped = self.queue.inputs.back().is_some_and(|last| last.0 + 1 != tick);
        self.queue.drop_oldest(if clock_jumped { waiting } else { (waiting + 1).saturating_sub(MAX_REPEATED) });
        self.queue.push(tick, words);
    }

    pub fn acknowledge(&mut self, tick: u64) {
        self.queue.drop_oldest(self.queue.count_up_to(tick));
    }

    /// Replaces the contents of `out` with a packet. The oldest inputs are given up if they do not all fit.
    /// Returns the bits that the inputs took.
    pub fn write(&mut self, stamp: Timestamp, ack: Ack, out: &mut BitWriter) -> usize {
        loop {
            out.rewind(0);
            out.fixed(stamp.into(), Timestamp::BITS);
            ack.write(out);
            out.unsigned(self.queue.inputs.len() as u64);
            out.unsigned(self.queue.inputs.front().map_or(0, |first| first.0));
            let (start, mut base) = (out.position(), &[][..]);
            for (_, words) in &self.queue.inputs {
                delta::write(out, base, words);
                base = words;
            }
            out.unsigned(self.leads.len() as u64);
            for lead in &self.leads {
                out.unsigned(lead.slot as u64);
                out.triple(lead.steps);
                let earlier = self.earlier_leads.iter().find(|it| it.slot == lead.slot).map_or([0; 3], |it| it.steps);
                out.triple(std::array::from_fn(|axis| earlier[axis].wrapping_sub(lead.steps[axis])));
            }
            if !self.leads.is_empty() {
                out.unsigned(self.fresh.min(MAX_REPEATED as u64));
            }
            if out.bytes().len() <= SNAPSHOT_BYTES {
                self.earlier_leads.clone_from(&self.leads);
                self.fresh = 0;
                return out.position() - start;
            }
            self.queue.drop_oldest(1);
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
    /// The latest packet's leads for its repeated inputs and for its fresh ones, and the tick of its first fresh input.
    leads: [SmallVec<[Lead; MAX_LEADS]>; 2],
    fresh_from: u64,
    /// Beside each input of the queue: its packet's leads, and the most lag that its acknowledgement makes credible.
    reports: VecDeque<ViewReport>,
    presses: Presses,
    /// The latest tick that was asked for, the tick that its input was meant for, and that input with its report.
    acting: (u64, Option<u64>, Vec<Word>),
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
            self.presses.note(words, self.queue.inputs.back().map_or(&[], |(_, previous)| previous));
            self.queue.push(*tick, words);
            let most_ticks = (tick + MOST_BUFFERED).saturating_sub(ack.newest.saturating_mul(SNAPSHOT_INTERVAL));
            self.reports.push_back(ViewReport {
                lag: (most_ticks as f64 * LAG_STEPS) as Word,
                leads: self.leads[usize::from(*tick >= self.fresh_from)].clone(),
            });
            self.receipt.newest = *tick;
        }
        Ok(ack)
    }

    /// Keeps the inputs that are new and not too old. Also returns the tick after the packet's last.
    fn stage(&mut self, from: &mut BitReader<'_>, next_tick: u64) -> Option<(Timestamp, Ack, u64)> {
        self.staged.drop_oldest(self.staged.inputs.len());
        let (stamp, ack) = (from.fixed(Timestamp::BITS)? as Timestamp, Ack::read(from)?);
        let (count, first) = (from.at_most(MAX_REPEATED as u64)?, from.at_most(MAX_TICK)?);
        self.words.clear();
        for tick in first..first + count {
            delta::apply(from, &mut self.words, MAX_INPUT_WORDS + 1, |_, _| ())?;
            if tick > self.receipt.newest && tick + LATEST >= next_tick {
                self.staged.push(tick, &self.words);
            }
        }
        self.leads = Default::default();
        for _ in 0..from.at_most(MAX_LEADS as u64)? {
            let (slot, steps, change) = (from.at_most(MAX_SLOTS as u64)? as usize, from.triple()?, from.triple()?);
            self.leads[0]
                .push(Lead { slot, steps: std::array::from_fn(|axis| steps[axis].wrapping_add(change[axis])) });
            self.leads[1].push(Lead { slot, steps });
        }
        if !self.leads[0].is_empty() {
            self.fresh_from = (first + count).saturating_sub(from.at_most(MAX_REPEATED as u64)?);
        }
        Some((stamp, ack, if count == 0 { 0 } else { first + count }))
    }

    /// Appends the changes of input that have arrived for after `tick`, and the likely end of a tap: each as its offset
    /// and its counted words.
    pub fn upcoming(&self, tick: u64, out: &mut Vec<Word>) {
        let input = |words| <[Word]>::split_last(words).map(|(_lag, input)| input);
        let pairs = self.queue.inputs.iter().zip(self.queue.inputs.iter().skip(1));
        let changes = pairs.filter(|(before, after)| after.0 > tick && input(&before.1) != input(&after.1));
        let release =
            self.queue.inputs.back().map(|(newest, _)| tick.max(*newest) + 1).zip(self.presses.likely_release());
        let changes = changes.map(|(_, (meant_for, words))| (*meant_for, &words[..]));
        for (meant_for, words) in changes.chain(release).take(MAX_UPCOMING) {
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

    /// The input that acts in `tick`, with its [`ViewReport`], and the tick that it was meant for. `tick` must never
    /// decrease.
    pub fn at(&mut self, tick: u64) -> Option<(u64, &[Word])> {
        if std::mem::replace(&mut self.acting.0, tick) != tick {
            self.acting.1 = self.choose(tick);
        }
        Some((self.acting.1?, &self.acting.2))
    }

    fn choose(&mut self, tick: u64) -> Option<u64> {
        let due = self.queue.count_up_to(tick);
        let choice = self.presses.choose(&self.queue.inputs, due, tick);
        let done = if let Choice::Queued(position) = choice { position } else { due.saturating_sub(1) };
        self.queue.drop_oldest(done);
        self.reports.drain(..done);
        let (meant_for, queued) = self.queue.inputs.front()?;
        let (lag, input) = match choice {
            Choice::Queued(_) => queued.split_last()?,
            Choice::StandIn(words) => words.split_last()?,
            Choice::Neutral => return None,
        };
        // A press that is late was still aimed at what was drawn then.
        let late = if due - done > 1 { (tick - meant_for) as f64 * LAG_STEPS } else { 0.0 };
        let ViewReport { lag: most, leads } = self.reports.front()?.clone();
        input.clone_into(&mut self.acting.2);
        ViewReport { lag: most.min(*lag).saturating_add(late as Word), leads }.write(&mut self.acting.2);
        Some(*meant_for)
    }
}
