//! The server's recent states of every replicated entity, kept once for all clients.

use std::cell::RefCell;
use std::collections::VecDeque;

use glam::Vec3;

use super::changes::BodyCache;
use super::index::SlotIndex;
use super::motion::{Momentum, Pose};
use super::pacing::Spot;
use super::{KEPT_STATES, MAX_STATE_BYTES, Word, are_equal, fit_in};

/// A move of more metres than this in one round is a teleport.
const LONGEST_STRIDE: f32 = 10.0;

/// Tells clients apart, and is never used twice by one server.
pub(in crate::net) type Viewer = u64;

/// The contents of a slot. The slot is empty if there are no words.
#[derive(Clone, Debug, Default)]
pub(in crate::net) struct State {
    pub words: Vec<Word>,
    /// The client that is sent `owner_words` instead.
    pub owner: Option<Viewer>,
    pub owner_words: Vec<Word>,
    pub pose: Pose,
    /// The momentum and the extras go only to the clients that predict the entity.
    pub momentum: Momentum,
    pub extras: Vec<Word>,
    /// The entity's input, which the clients that do not predict it get in place of the extras.
    pub input: Vec<Word>,
    pub prediction_target: PredictionTarget,
}

/// Who predicts an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::net) enum PredictionTarget {
    #[default]
    Nobody,
    /// Its owner, and the client whose predicted code spawned it. Those two also predict it in the next two variants.
    Owner,
    /// The nearby clients whose player could soon touch it, so that nobody predicts a remote player needlessly.
    ThoseInTouch,
    ThoseNear,
    Everybody,
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        let Self { words: _, owner_words: _, owner, pose, momentum, extras, input, prediction_target } = self;
        (pose, momentum, owner, prediction_target)
            == (&other.pose, &other.momentum, &other.owner, &other.prediction_target)
            && self.has_words_of(other)
            && are_equal(extras, &other.extras)
            && are_equal(input, &other.input)
    }
}

impl State {
    fn has_words_of(&self, other: &Self) -> bool {
        are_equal(&self.words, &other.words) && are_equal(&self.owner_words, &other.owner_words)
    }

    pub fn clear(&mut self) {
        [&mut self.words, &mut self.owner_words, &mut self.extras, &mut self.input].into_iter().for_each(Vec::clear);
        (self.owner, self.pose, self.momentum, self.prediction_target) = Default::default();
    }

    /// A copy in the buffers of `spare`, unless they are far too large. If buffers were handed on instead, each would
    /// in time grow to the size of the largest state.
    fn copy_into(&self, spare: Self) -> Self {
        let copy = |words: &Vec<Word>, mut buffer: Vec<Word>| {
            if buffer.capacity() > 2 * words.len() + 16 {
                return words.clone();
            }
            buffer.clone_from(words);
            buffer
        };
        Self {
            words: copy(&self.words, spare.words),
            owner_words: copy(&self.owner_words, spare.owner_words),
            extras: copy(&self.extras, spare.extras),
            input: copy(&self.input, spare.input),
            ..*self
        }
    }

    pub fn seen_by(&self, viewer: Viewer) -> &[Word] {
        if self.owner == Some(viewer) { &self.owner_words } else { &self.words }
    }
}

/// Where an entity counts as being. Descendants of a body or a player are where that is, and share its owner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Placement {
    /// An entity without a position counts as near to everybody.
    pub position: Option<Vec3>,
    pub radius: f32,
    pub owner: Option<Viewer>,
    /// Whether its owner steers it.
    pub is_steered: bool,
    /// Whether it moves with something that is steered, or is that.
    pub is_aboard: bool,
    /// The client whose predicted code spawned it.
    pub spawned_by: Option<Viewer>,
    /// Its distances are divided by one more than this when choosing what is sent often.
    pub priority: f32,
    /// Its velocity in metres a round, which [`History::publish`] fills in.
    pub velocity: Vec3,
}

/// The facts about a slot that are read for every client, kept contiguous for speed. Version 0 is what a client has
/// before any snapshot: the scene's entity, or nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Summary {
    pub version: u64,
    /// The latest version that differs for a client which does not predict it.
    pub plain_version: u64,
    pub placement: Placement,
    pub prediction_target: PredictionTarget,
    /// Whether the latest round changed its pose, and whether it changed that or its words.
    pub has_moved: bool,
    pub has_changed: bool,
    /// Whether its latest version has another rotation than the one before.
    pub has_turned: bool,
    pub is_filled: bool,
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
    /// The kept versions of each slot, newest first. No list is empty.
    versions: Vec<VecDeque<Version>>,
    /// For the slots that start out with an entity of the scene, who predicts that.
    pub(super) scene: Vec<PredictionTarget>,
    /// How many rounds have ended.
    pub(super) rounds: u64,
    /// The slots that changed in this round, and those of them that gained or lost their entity.
    pub(super) changing: Vec<usize>,
    pub(super) renewed: Vec<usize>,
    pub(super) index: SlotIndex,
    /// The record bodies that were encoded for one client in this round, and may serve for another.
    pub(super) changes: RefCell<BodyCache>,
}

impl History {
    /// A history whose clients make the `scene` themselves, so that it is never sent.
    pub fn new(scene: impl IntoIterator<Item = State>) -> Self {
        let first = |state| VecDeque::from([Version { state, ..Version::default() }]);
        let versions: Vec<_> = scene.into_iter().map(first).collect();
        let scene = versions.iter().map(|versions| versions[0].state.prediction_target).collect();
        Self { summaries: vec![Summary::default(); versions.len()], versions, scene, ..Self::default() }
    }

    pub fn current(&self, slot: usize) -> &State {
        &self.back(slot, 0).state
    }

    /// Who predicts the slot's entity and where it is, as of the last round.
    pub fn predictors(&self, slot: usize) -> Option<(PredictionTarget, Placement)> {
        self.summaries.get(slot).map(|summary| (summary.prediction_target, summary.placement))
    }

    /// Whether the slot's current state has these words.
    pub fn has_words(&self, slot: usize, state: &State) -> bool {
        let current = self.versions.get(slot).map(|versions| &versions[0].state);
        current.is_some_and(|it| it.has_words_of(state))
    }

    /// The slot's state so many versions ago.
    #[inline]
    pub(super) fn back(&self, slot: usize, versions: usize) -> &Version {
        &self.versions[slot][versions]
    }

    /// How many versions back `version` is, if it is still kept.
    #[inline]
    pub(super) fn distance_to(&self, slot: usize, version: u64) -> Option<u8> {
        let back = u8::try_from(self.summaries[slot].version - version).ok()?;
        (usize::from(back) < self.versions[slot].len()).then_some(back)
    }

    /// Whether the slot need not be published again until its state or its placement changes.
    pub fn is_still(&self, slot: usize) -> bool {
        let Summary { has_changed, placement, .. } = &self.summaries[slot];
        !has_changed && !placement.is_steered && placement.velocity == Vec3::ZERO
    }

    /// Each slot that has lately changed, where it is, and whether it has changed in this round.
    pub fn lively(&self) -> impl Iterator<Item = (usize, Spot, bool)> {
        let summaries = self.index.lively.iter().map(|&slot| (slot, &self.summaries[slot]));
        summaries.map(|(slot, summary)| (slot, Spot::of(&summary.placement), summary.has_changed))
    }

    /// The slot's phase in the last round: it has its turn whenever that is a multiple of its pace.
    pub fn phase(&self, slot: usize) -> u64 {
        slot as u64 + self.rounds.saturating_sub(1)
    }

    /// Starts a round, in which slots are published in order, each at most once. Only those that are
    /// [still](Self::is_still) may be left out.
    pub fn begin_round(&mut self) {
        self.changing.clear();
        self.renewed.clear();
        self.index.begin_round();
        self.changes.get_mut().clear();
    }

    pub fn end_round(&mut self) {
        self.index.end_round(&self.summaries, self.rounds);
        self.rounds += 1;
    }

    /// Makes `state` the slot's next version if it differs.
    pub fn publish(&mut self, slot: usize, state: &mut State, mut placement: Placement) -> Result<(), TooLarge> {
        self.summaries.resize(self.summaries.len().max(slot + 1), Summary::default());
        self.versions.resize_with(self.summaries.len(), || VecDeque::from([Version::default()]));
        let summary = &mut self.summaries[slot];
        let way = placement.position.zip(summary.placement.position).map(|(to, from)| to - from);
        placement.velocity = way.filter(|way| way.length_squared() < LONGEST_STRIDE.powi(2)).unwrap_or_default();
        (summary.placement, summary.has_moved, summary.has_changed) = (placement, false, false);
        let added = if self.current(slot) == state { Ok(()) } else { self.add_version(slot, state) };

        let (State { prediction_target, words, .. }, summary) =
            (&self.versions[slot][0].state, &mut self.summaries[slot]);
        let prediction_target = *prediction_target;
        (summary.prediction_target, summary.is_filled) = (prediction_target, !words.is_empty());
        self.changing.extend(summary.has_changed.then_some(slot));
        self.index.file(slot, summary, self.rounds);
        added
    }

    fn add_version(&mut self, slot: usize, state: &mut State) -> Result<(), TooLarge> {
        if !state.input.is_empty() && !fits(&state.words, &state.input) {
            state.input.clear();
            if self.current(slot) == state {
                return Ok(());
            }
        }
        if !fits(&state.words, &state.extras) || !fits(&state.owner_words, &state.extras) {
            // Drop the extras: interpolating the entity is better than not sending it. An owner still predicts it as
            // best it can.
            state.extras.clear();
            state.prediction_target =
                if state.owner.is_some() { state.prediction_target } else { PredictionTarget::Nobody };
            if !fits(&state.words, &[]) || !fits(&state.owner_words, &[]) {
                // The words do not fit even alone. The entity keeps its previous words, so that it still moves.
                let last = self.current(slot);
                if !last.words.is_empty() && last.words.first() == state.words.first() && last.pose != state.pose {
                    self.add_version(slot, &mut State { pose: state.pose, ..last.clone() })?;
                }
                return Err(TooLarge);
            } else if self.current(slot) == state {
                return Ok(());
            }
        }
        let (versions, summary) = (&mut self.versions[slot], &mut self.summaries[slot]);
        let Version { state: old, words_since, extras_since } = &versions[0];
        summary.version += 1;
        let same_words = old.owner == state.owner && old.has_words_of(state);
        let words_since = if same_words { *words_since } else { summary.version };
        let extras_since = if are_equal(&old.extras, &state.extras) { *extras_since } else { summary.version };
        (summary.has_moved, summary.has_turned) = (old.pose != state.pose, old.pose.rotation != state.pose.rotation);
        summary.has_changed = summary.has_moved
            || !same_words
            || old.prediction_target != state.prediction_target
            || !are_equal(&old.input, &state.input);
        self.renewed.extend((old.words.first() != state.words.first()).then_some(slot));
        if summary.has_changed {
            summary.plain_version = summary.version;
        }
        let spare = if versions.len() == KEPT_STATES { versions.pop_back() } else { None };
        let state = state.copy_into(spare.unwrap_or_default().state);
        versions.push_front(Version { words_since, extras_since, state });
        Ok(())
    }
}

fn fits(words: &[Word], extras: &[Word]) -> bool {
    fit_in(MAX_STATE_BYTES, [words, extras])
}

#[test]
fn one_large_state_does_not_swell_the_buffers_of_the_others() {
    let (mut history, mut state) = (History::default(), State::default());
    for round in 0..20 * KEPT_STATES as Word {
        for slot in 0..4 {
            state.clear();
            state.words.extend([1, round]);
            state.extras.resize(if slot == 0 || round == 0 { 200 } else { 2 }, 1);
            history.publish(slot, &mut state, Placement::default()).unwrap();
        }
    }
    let largest = history.versions[1..].iter().flatten().map(|version| version.state.extras.capacity()).max();
    assert!(largest.is_some_and(|words| words <= 20), "{largest:?}");
}
