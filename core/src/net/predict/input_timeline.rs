//! A player's inputs over time.

use crate::net::replicate::ids::NetIds;
use crate::net::replicate::words::Reader;
use crate::net::wire::Word;

/// Each input with the tick from which it holds, in order. The last one holds for ever.
#[derive(Default)]
pub(super) struct InputTimeline(Vec<(u64, Vec<Word>)>);

impl InputTimeline {
    /// Reads the inputs in a snapshot of `tick`. The words are an offset in ticks and a counted input, repeated.
    pub fn read(words: &[Word], tick: u64) -> Self {
        let mut from = Reader::new(words, NetIds::NONE);
        let mut next = || Some((tick + u64::from(u8::try_from(from.index()?).ok()?), from.counted()?.to_vec()));
        Self(std::iter::from_fn(&mut next).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn at(&self, tick: u64) -> Option<&[Word]> {
        self.0.iter().rfind(|(from, _)| *from <= tick).map(|(_, words)| &words[..])
    }

    pub fn set(&mut self, tick: u64, words: &[Word]) {
        self.0.retain(|(from, _)| *from < tick);
        if self.at(tick) != Some(words) {
            self.0.push((tick, words.to_vec()));
        }
    }

    pub fn forget_before(&mut self, tick: u64) {
        self.0.drain(..self.0.iter().rposition(|(from, _)| *from <= tick).unwrap_or(0));
    }
}
