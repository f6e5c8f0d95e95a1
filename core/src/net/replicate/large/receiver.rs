//! The client's half: keeps each value's patches until a state asks for their version.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::{MARK, ValueKey, VersionedValue};
use crate::net::replicate::catalog::catalog;
use crate::net::varint;
use crate::net::wire::bits::BitReader;
use crate::net::wire::{MAX_SLOTS, MAX_VALUE_WORDS, Word, patch};
use crate::{Error, ErrorKind, Result};

/// The most that a client holds of large values and their patches.
const MAX_HELD_BYTES: usize = 256 << 20;

/// The bytes that each patch and each value counts as, beside its own.
const OVERHEAD: usize = 256;

/// A few bytes can ask for a copy of a whole value, so a frame stops applying patches once it has made this many words.
const WORDS_A_FRAME: usize = MAX_VALUE_WORDS;

struct Patch {
    generation: u32,
    version: u64,
    follows_last: bool,
    bytes: Box<[u8]>,
}

/// One large value, and the patches that lead on from it.
#[derive(Default)]
struct Chain {
    /// The latest version that has been reconstructed, with the generation of its entity.
    reached: Option<(u32, VersionedValue)>,
    waiting: VecDeque<Patch>,
    /// The version that the world has been given.
    given: u64,
}

impl Chain {
    fn reached_bytes(&self) -> usize {
        self.reached.as_ref().map_or(0, |(_, versioned)| size_of_val(&*versioned.words) + OVERHEAD)
    }
}

#[derive(Default)]
pub(in crate::net) struct LargeReceiver {
    /// The start of a record whose rest has yet to arrive.
    partial: Vec<u8>,
    chains: BTreeMap<ValueKey, Chain>,
    /// The bytes that count towards `MAX_HELD_BYTES`.
    held: usize,
    /// The words that patches have produced in this frame.
    made: usize,
    /// The slots whose states must be applied again, because they have new patches.
    pub patched_slots: Vec<usize>,
}

impl LargeReceiver {
    pub fn is_marked(message: &[u8]) -> bool {
        message.first() == Some(&MARK)
    }

    pub fn is_empty(&self) -> bool {
        self.chains.is_empty()
    }

    pub fn has_any(&self, slot: usize) -> bool {
        self.chains.range((slot, 0)..(slot + 1, 0)).next().is_some()
    }

    /// Takes a marked message. `count` is told the type and the bytes of each record. After an error the stream is lost.
    pub fn receive(&mut self, message: &[u8], mut count: impl FnMut(usize, usize)) -> Result<()> {
        if self.held + self.partial.len() + message.len() > MAX_HELD_BYTES {
            return Err(over_limit());
        }
        let mut stream = std::mem::take(&mut self.partial);
        stream.extend_from_slice(&message[1..]);
        let mut rest = &stream[..];
        while let Some((record, after)) = split_record(rest) {
            let nonsense = || Error::new(ErrorKind::Invalid, "the server sent a large value that makes no sense");
            let (key, patch) = read_record(record).ok_or_else(nonsense)?;
            self.held += patch.bytes.len() + OVERHEAD;
            if self.held > MAX_HELD_BYTES {
                return Err(over_limit());
            }
            count(key.1, rest.len() - after.len());
            self.chains.entry(key).or_default().waiting.push_back(patch);
            self.patched_slots.push(key.0);
            rest = after;
        }
        let used = stream.len() - rest.len();
        stream.drain(..used);
        self.partial = if stream.is_empty() { Vec::new() } else { stream };
        self.patched_slots.sort_unstable();
        self.patched_slots.dedup();
        Ok(())
    }

    pub fn begin_frame(&mut self) {
        self.made = 0;
    }

    /// Brings a value as near to `version` as what has arrived allows.
    pub fn advance(
        &mut self,
        key: ValueKey,
        generation: u32,
        version: u64,
        authored: Option<&Rc<[Word]>>,
    ) -> Result<()> {
        let Some(chain) = self.chains.get_mut(&key) else { return Ok(()) };
        while chain.waiting.front().is_some_and(|next| next.version <= version) {
            if self.made > WORDS_A_FRAME {
                self.patched_slots.push(key.0);
                break;
            }
            let Some(next) = chain.waiting.pop_front() else { break };
            self.held -= next.bytes.len() + OVERHEAD + chain.reached_bytes();
            let last = chain.reached.take().map(|(_, last)| last.words);
            // Skip a patch that was for the slot's previous entity, or whose base has been dropped.
            if next.generation != generation || next.follows_last && last.is_none() {
                continue;
            }
            let base = if next.follows_last { last.as_deref() } else { authored.map(|words| &**words) };
            let (from, mut words) = (&mut BitReader::new(&next.bytes), Vec::new());
            let is_sound =
                patch::apply(from, base.unwrap_or_default(), &mut words, MAX_VALUE_WORDS, |_, _| ()).is_some();
            self.made += words.len();
            if self.held + size_of_val(&words[..]) > MAX_HELD_BYTES {
                return Err(over_limit());
            }
            chain.reached =
                is_sound.then(|| (generation, VersionedValue { version: next.version, words: words.into() }));
            self.held += chain.reached_bytes();
        }
        Ok(())
    }

    /// The version that the value has reached, and whether the world has yet to be given it.
    pub fn reached(&self, key: ValueKey, generation: u32) -> Option<(&VersionedValue, bool)> {
        let chain = self.chains.get(&key)?;
        let (_, versioned) = chain.reached.as_ref().filter(|(own, _)| *own == generation)?;
        Some((versioned, versioned.version != chain.given))
    }

    /// Notes that the world has the version that was reached. Returns whether it did not have it before.
    pub fn give(&mut self, key: ValueKey) -> bool {
        let Some(Chain { reached: Some((_, versioned)), given, .. }) = self.chains.get_mut(&key) else { return false };
        std::mem::replace(given, versioned.version) != versioned.version
    }

    /// Drops a slot's values and patches up to `tick`, except for the types that are still `wanted`.
    pub fn forget(&mut self, slot: usize, tick: u64, wanted: impl Fn(usize) -> bool) {
        let is_spent = |&(_, ty): &ValueKey, chain: &mut Chain| {
            if wanted(ty) {
                return false;
            }
            if chain.reached.as_ref().is_some_and(|(_, versioned)| versioned.version <= tick) {
                self.held -= chain.reached_bytes();
                chain.reached = None;
            }
            while let Some(old) = chain.waiting.pop_front_if(|patch| patch.version <= tick) {
                self.held -= old.bytes.len() + OVERHEAD;
            }
            chain.reached.is_none() && chain.waiting.is_empty()
        };
        self.chains.extract_if((slot, 0)..(slot + 1, 0), is_spent).for_each(drop);
    }
}

fn split_record(mut stream: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = varint::read(&mut stream)?;
    stream.split_at_checked(length.try_into().ok()?)
}

fn read_record(mut record: &[u8]) -> Option<(ValueKey, Patch)> {
    let mut below = |limit: u64| varint::read(&mut record).filter(|&number| number < limit);
    let key = (below(MAX_SLOTS as u64)? as usize, below(catalog().len() as u64)? as usize);
    let (generation, version, follows_last) = (below(1 << 32)? as u32, below(u64::MAX)?, below(2)? == 1);
    Some((key, Patch { generation, version, follows_last, bytes: record.into() }))
}

fn over_limit() -> Error {
    Error::new(ErrorKind::Limit, format!("a client holds at most {} MiB of large values", MAX_HELD_BYTES >> 20))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::memory::within_mib;
    use crate::net::wire::bits::BitWriter;

    /// A whole record, whose patch copies all of `base`.
    fn copy_of(base: &[Word], slot: u64, version: u64) -> Vec<u8> {
        let (mut record, mut message, mut out) = (Vec::new(), vec![MARK], BitWriter::default());
        [slot, 0, 1, version, 0].into_iter().for_each(|number| varint::write(&mut record, number));
        [base.len() as u64, 0, base.len() as u64, 0].into_iter().for_each(|number| out.unsigned(number));
        record.extend(out.bytes());
        varint::write(&mut message, record.len() as u64);
        [message, record].concat()
    }

    #[test]
    fn large_values_that_would_fill_the_client_are_an_error() {
        let (mut receiver, base) = (LargeReceiver::default(), Rc::from(vec![7; MAX_VALUE_WORDS]));
        let take = |slot: usize| {
            receiver.begin_frame();
            receiver.receive(&copy_of(&base, slot as u64, 3), |_, _| ())?;
            receiver.advance((slot, 0), 1, 3, Some(&base))
        };
        let error = within_mib(300, || (0..20).try_for_each(take)).unwrap_err();
        assert_eq!(error.to_string(), "a client holds at most 256 MiB of large values");
    }

    #[test]
    fn a_frame_copies_only_so_much_and_the_next_goes_on() {
        let (mut receiver, base) = (LargeReceiver::default(), Rc::from(vec![7; MAX_VALUE_WORDS / 2]));
        (1..=9).for_each(|version| receiver.receive(&copy_of(&base, 0, version), |_, _| ()).unwrap());
        let frames = [(); 3].map(|()| {
            receiver.begin_frame();
            receiver.advance((0, 0), 1, 9, Some(&base)).unwrap();
            receiver.reached((0, 0), 1).unwrap().0.version
        });
        assert_eq!(frames, [3, 6, 9]);
    }

    proptest! {
        #[test]
        fn whatever_arrives_nothing_is_held_once_it_is_forgotten(messages in vec(vec(0..6_u8, 0..40), 0..20)) {
            let mut receiver = LargeReceiver::default();
            for message in messages {
                _ = receiver.receive(&[&[MARK], &message[..]].concat(), |_, _| ());
                (0..6).for_each(|slot| _ = receiver.advance((slot, 0), 1, 3, None));
            }
            (0..6).for_each(|slot| receiver.forget(slot, u64::MAX, |_| false));
            prop_assert!(receiver.is_empty() && receiver.held == 0);
        }
    }
}
