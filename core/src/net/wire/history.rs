//! The server's recent states of every replicated entity, kept once for all clients.

use std::collections::VecDeque;

use super::bits::BitWriter;
use super::{KEPT_STATES, MAX_STATE_BYTES, MAX_STATE_WORDS, Word, delta};

/// Tells clients apart, and is never used twice by one server.
pub(in crate::net) type Viewer = u64;

/// What is in a slot. No words: nothing is.
#[derive(Default, PartialEq)]
pub(in crate::net) struct State {
    pub words: Vec<Word>,
    /// The client that is sent `owner_words` instead.
    pub owner: Option<Viewer>,
    pub owner_words: Vec<Word>,
}

impl State {
    pub fn clear(&mut self) {
        self.words.clear();
        self.owner = None;
        self.owner_words.clear();
    }

    pub(super) fn seen_by(&self, viewer: Viewer) -> &[Word] {
        if self.owner == Some(viewer) { &self.owner_words } else { &self.words }
    }
}

/// The place of one entity. Version 0 is what a client has before any snapshot: the scene's entity, or nothing.
pub(super) struct Slot {
    pub version: u64,
    /// Newest first, and never empty.
    states: VecDeque<State>,
}

impl Slot {
    fn new(first: State) -> Self {
        Self { version: 0, states: VecDeque::from([first]) }
    }

    pub fn current(&self) -> &State {
        &self.states[0]
    }

    pub fn at(&self, version: u64) -> Option<&State> {
        self.states.get(usize::try_from(self.version - version).ok()?)
    }
}

/// A state that would not fit in a snapshot.
#[derive(Debug)]
pub(in crate::net) struct TooLarge;

#[derive(Default)]
pub(in crate::net) struct History {
    pub(super) slots: Vec<Slot>,
    /// The slots below this one start out with an entity of the scene.
    pub(super) scene_slots: usize,
    ruler: BitWriter,
}

impl History {
    /// A history whose clients make the `scene` themselves, so that it is never sent.
    pub fn new(scene: impl IntoIterator<Item = State>) -> Self {
        let slots: Vec<_> = scene.into_iter().map(Slot::new).collect();
        Self { scene_slots: slots.len(), slots, ruler: BitWriter::default() }
    }

    /// Makes `state` the slot's next version if it differs, and leaves spare buffers in its place.
    pub fn publish(&mut self, slot: usize, state: &mut State) -> Result<(), TooLarge> {
        if slot >= self.slots.len() {
            self.slots.resize_with(slot + 1, || Slot::new(State::default()));
        }
        if self.slots[slot].current() == state {
            return Ok(());
        }
        if !self.fits(&state.words) || !self.fits(&state.owner_words) {
            return Err(TooLarge);
        }
        let slot = &mut self.slots[slot];
        let spare = if slot.states.len() == KEPT_STATES { slot.states.pop_back() } else { None };
        slot.states.push_front(std::mem::replace(state, spare.unwrap_or_default()));
        slot.version += 1;
        Ok(())
    }

    fn fits(&mut self, words: &[Word]) -> bool {
        const WORST_BYTES_A_WORD: usize = 12;
        if words.len() * WORST_BYTES_A_WORD <= MAX_STATE_BYTES {
            return true;
        }
        self.ruler.rewind(0);
        delta::write(&mut self.ruler, &[], words);
        words.len() <= MAX_STATE_WORDS && self.ruler.bytes().len() <= MAX_STATE_BYTES
    }
}
