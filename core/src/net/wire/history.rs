//! The server's recent states of every replicated entity, kept once for all clients.

use std::cell::RefCell;
use std::collections::VecDeque;

use glam::Vec3;

use super::bits::BitWriter;
use super::changes::Changes;
use super::motion::{Momentum, Pose};
use super::{KEPT_STATES, MAX_STATE_BYTES, MAX_STATE_WORDS, Word, delta};

/// Tells clients apart, and is never used twice by one server.
pub(in crate::net) type Viewer = u64;

/// What is in a slot. No words: nothing is.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::net) struct State {
    pub words: Vec<Word>,
    /// The client that is sent `owner_words` instead.
    pub owner: Option<Viewer>,
    pub owner_words: Vec<Word>,
    pub pose: Pose,
    /// These two go only to the clients that predict it.
    pub momentum: Momentum,
    pub extras: Vec<Word>,
    pub standing: Standing,
}

/// Who predicts an entity, apart from its owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::net) enum Standing {
    #[default]
    Nobody,
    ThoseNear,
    Everybody,
}

impl State {
    pub fn clear(&mut self) {
        [&mut self.words, &mut self.owner_words, &mut self.extras].into_iter().for_each(Vec::clear);
        (self.owner, self.pose, self.momentum, self.standing) = Default::default();
    }

    pub fn seen_by(&self, viewer: Viewer) -> &[Word] {
        if self.owner == Some(viewer) { &self.owner_words } else { &self.words }
    }
}

/// Where an entity counts as being. Descendants of a body or a player are where that is, and share its owner.
#[derive(Clone, Copy, Default)]
pub(in crate::net) struct Place {
    /// Without one, it is near to everybody.
    pub position: Option<Vec3>,
    pub radius: f32,
    pub owner: Option<Viewer>,
    /// Whether its owner steers it.
    pub is_steered: bool,
}

/// What is asked of every slot for every client, side by side. Version 0 is what a client has before any snapshot:
/// the scene's entity, or nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub version: u64,
    /// The latest version that differs for a client which does not predict it.
    pub plain_version: u64,
    pub place: Place,
    pub standing: Standing,
    /// Whether the latest round changed its pose, and whether it changed that or its words.
    pub has_moved: bool,
    pub has_changed: bool,
}

/// A state, and the first versions that had its words and its extras.
#[derive(Default)]
pub(super) struct Version {
    pub words_since: u64,
    pub extras_since: u64,
    pub state: State,
}

/// A state that would not fit in a snapshot.
#[derive(Debug)]
pub(in crate::net) struct TooLarge;

#[derive(Default)]
pub(in crate::net) struct History {
    pub(super) summaries: Vec<Summary>,
    /// By slot: newest first, and never empty.
    versions: Vec<VecDeque<Version>>,
    /// For the slots that start out with an entity of the scene, who predicts that.
    pub(super) scene: Vec<Standing>,
    /// Of this round: the slots that changed, and the others that someone may predict.
    pub(super) changing: Vec<usize>,
    pub(super) waiting: Vec<usize>,
    /// Of this round: where each client is.
    pub(super) foci: Vec<(Viewer, Vec3)>,
    /// Of this round: what has been encoded for one client, and may do for another.
    pub(super) changes: RefCell<Changes>,
    ruler: BitWriter,
}

impl History {
    /// A history whose clients make the `scene` themselves, so that it is never sent.
    pub fn new(scene: impl IntoIterator<Item = State>) -> Self {
        let first = |state| VecDeque::from([Version { state, ..Version::default() }]);
        let versions: Vec<_> = scene.into_iter().map(first).collect();
        let scene = versions.iter().map(|versions| versions[0].state.standing).collect();
        Self { summaries: vec![Summary::default(); versions.len()], versions, scene, ..Self::default() }
    }

    pub fn current(&self, slot: usize) -> &State {
        &self.back(slot, 0).state
    }

    /// The slot's state so many versions ago.
    #[inline]
    pub(super) fn back(&self, slot: usize, versions: usize) -> &Version {
        &self.versions[slot][versions]
    }

    /// How many versions ago that was, if it is still kept.
    #[inline]
    pub(super) fn distance_to(&self, slot: usize, version: u64) -> Option<u8> {
        let back = u8::try_from(self.summaries[slot].version - version).ok()?;
        (usize::from(back) < self.versions[slot].len()).then_some(back)
    }

    /// Starts a round, in which each slot is published once, in order.
    pub fn begin_round(&mut self) {
        self.changing.clear();
        self.waiting.clear();
        self.foci.clear();
        self.changes.get_mut().clear();
    }

    /// Makes `state` the slot's next version if it differs, and leaves spare buffers in its place.
    pub fn publish(&mut self, slot: usize, state: &mut State, place: Place) -> Result<(), TooLarge> {
        self.summaries.resize(self.summaries.len().max(slot + 1), Summary::default());
        self.versions.resize_with(self.summaries.len(), || VecDeque::from([Version::default()]));
        let summary = &mut self.summaries[slot];
        (summary.place, summary.has_moved, summary.has_changed) = (place, false, false);
        let added = if self.current(slot) == state { Ok(()) } else { self.add_version(slot, state) };

        let (standing, summary) = (self.current(slot).standing, &mut self.summaries[slot]);
        summary.standing = standing;
        if summary.has_changed {
            self.changing.push(slot);
        } else if standing != Standing::Nobody {
            self.waiting.push(slot);
        }
        self.foci.extend(place.owner.zip(place.position).filter(|_| place.is_steered));
        added
    }

    fn add_version(&mut self, slot: usize, state: &mut State) -> Result<(), TooLarge> {
        if !self.fits(&state.words, &state.extras) || !self.fits(&state.owner_words, &state.extras) {
            // Interpolating it is better than not hearing of it. Its owner still has to predict it as best it can.
            state.extras.clear();
            state.standing = if state.owner.is_some() { state.standing } else { Standing::Nobody };
            if !self.fits(&state.words, &[]) || !self.fits(&state.owner_words, &[]) {
                return Err(TooLarge);
            } else if self.current(slot) == state {
                return Ok(());
            }
        }
        let (versions, summary) = (&mut self.versions[slot], &mut self.summaries[slot]);
        let Version { state: old, words_since, extras_since } = &versions[0];
        summary.version += 1;
        let same_words = (&old.words, old.owner, &old.owner_words) == (&state.words, state.owner, &state.owner_words);
        let words_since = if same_words { *words_since } else { summary.version };
        let extras_since = if old.extras == state.extras { *extras_since } else { summary.version };
        summary.has_moved = old.pose != state.pose;
        summary.has_changed = summary.has_moved || !same_words || old.standing != state.standing;
        if summary.has_changed {
            summary.plain_version = summary.version;
        }
        let spare = if versions.len() == KEPT_STATES { versions.pop_back() } else { None };
        let state = std::mem::replace(state, spare.unwrap_or_default().state);
        versions.push_front(Version { words_since, extras_since, state });
        Ok(())
    }

    fn fits(&mut self, words: &[Word], extras: &[Word]) -> bool {
        const WORST_BYTES_A_WORD: usize = 12;
        if (words.len() + extras.len()) * WORST_BYTES_A_WORD <= MAX_STATE_BYTES {
            return true;
        }
        self.ruler.rewind(0);
        [words, extras].into_iter().for_each(|list| delta::write(&mut self.ruler, &[], list));
        words.len().max(extras.len()) <= MAX_STATE_WORDS && self.ruler.bytes().len() <= MAX_STATE_BYTES
    }
}
