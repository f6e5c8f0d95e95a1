//! How closely one client follows each entity. It depends on the world alone, and not on what has arrived.

use smallvec::SmallVec;

use super::history::{History, Placement, PredictionTarget, Summary, Viewer};
use super::motion::UpdateTier;
use super::pacing::{Pacing, Spot};
use crate::ecs::at_or_default;

/// A client predicts the bodies within this many metres, but no more than `MAX_FREQUENT` moving ones.
const PREDICTED_METRES: f32 = 10.0;

/// Two things can touch if, at their current velocities, they come within reach in `FORESIGHT` rounds. `OWN_REACH` is
/// the metres for the client's player and what that can touch, and `OTHERS_REACH` for remote players.
const FORESIGHT: f32 = 8.0;
const OWN_REACH: f32 = 1.5;
const OTHERS_REACH: f32 = 0.25;

/// What is in touch stays so for this many metres more, so that it does not flicker between tiers.
const GRIP: f32 = 0.75;

/// How many of the nearest moving things are in every snapshot.
const MAX_FREQUENT: usize = 20;

/// What is inside a radius leaves only at this much of it, so that nothing flickers at the edge.
const SLACK: f32 = 1.15;

/// Among more moving things than this, only those within `CROWDED_METRES` can be in every snapshot.
const CROWD: usize = 128;
const CROWDED_METRES: f32 = 32.0;

/// The bands are fitted anew once in this many rounds, and whenever the count of moving things changes by a quarter.
const ROUNDS_A_FIT: u64 = 8;

pub(in crate::net) struct Interest {
    pub(super) viewer: Viewer,
    /// The update tier of each slot in `judged`. All others are slow here, and [`Self::tier`] works them out.
    tiers: Vec<UpdateTier>,
    pub pacing: Pacing,
    /// How many things moved when the bands were last fitted.
    fitted_to: usize,
    /// The slots that the client predicts, and the changing or nearby ones in the frequent tier.
    pub exact: Vec<usize>,
    pub frequent: Vec<usize>,
    /// The hidden slots, as a flag per slot and as a list. Both are empty in a game that hides nothing.
    is_hidden: Vec<bool>,
    hidden: Vec<usize>,
    /// Whether `update` has run. Until then it is unknown what the client must not see.
    pub has_updated: bool,
    /// The slots that are near enough to be predicted, if they are in touch.
    nearby: Vec<usize>,
    /// The slots that this round has judged and those that the last has, in order, each with its distance.
    judged: Vec<(usize, f32)>,
    judged_before: Vec<(usize, f32)>,
    ranking: Vec<u32>,
}

impl Interest {
    pub fn new(viewer: Viewer, history: &History) -> Self {
        let level = |prediction_target: &PredictionTarget| {
            if *prediction_target == PredictionTarget::Everybody { UpdateTier::Exact } else { UpdateTier::Slow }
        };
        let tiers: Vec<_> = history.scene.iter().map(level).collect();
        Self {
            viewer,
            judged: (0..tiers.len()).filter(|&slot| tiers[slot] == UpdateTier::Exact).map(|slot| (slot, 0.0)).collect(),
            tiers,
            pacing: Pacing::default(),
            fitted_to: 0,
            exact: Vec::new(),
            frequent: Vec::new(),
            is_hidden: Vec::new(),
            hidden: Vec::new(),
            has_updated: false,
            nearby: Vec::new(),
            judged_before: Vec::new(),
            ranking: Vec::new(),
        }
    }

    #[inline]
    pub fn is_hidden(&self, slot: usize) -> bool {
        self.is_hidden.get(slot) == Some(&true)
    }

    /// Whether the last round knew the slot, and did not hide it.
    pub fn was_shown(&self, slot: usize) -> bool {
        self.has_updated && slot < self.tiers.len() && !self.is_hidden(slot)
    }

    pub fn hidden(&self) -> impl Iterator<Item = usize> {
        self.hidden.iter().copied()
    }

    /// Replaces the hidden slots. Call it just before [`update`](Self::update).
    pub fn hide(&mut self, slots: Vec<usize>) {
        self.hidden.drain(..).for_each(|slot| self.is_hidden[slot] = false);
        for slot in slots {
            self.hidden.extend((!std::mem::replace(at_or_default(&mut self.is_hidden, slot), true)).then_some(slot));
            self.tiers.get_mut(slot).into_iter().for_each(|level| *level = UpdateTier::Slow);
        }
    }

    #[inline]
    pub(super) fn tier(&self, slot: usize, summary: &Summary) -> UpdateTier {
        match self.tiers.get(slot).copied().unwrap_or(UpdateTier::Slow) {
            _ if self.is_hidden(slot) => UpdateTier::Hidden,
            UpdateTier::Slow if !summary.has_changed && self.pacing.is_within_radius(&Spot::of(&summary.placement)) => {
                UpdateTier::Frequent
            }
            tier => tier,
        }
    }

    /// Assigns the slots their tiers. Call it after each round of the history.
    pub fn update(&mut self, history: &History) {
        let focus = history.index.focus(self.viewer);
        self.pacing.focus = focus.and_then(|focus| focus.position);
        self.tiers.resize(history.summaries.len(), UpdateTier::Slow);
        let mut judged = std::mem::take(&mut self.judged_before);
        self.find_candidates(history, &mut judged);
        let radius = self.pacing.radius;

        [&mut self.exact, &mut self.frequent, &mut self.nearby].into_iter().for_each(Vec::clear);
        for &(slot, distance) in judged.iter().filter(|it| history.summaries[it.0].has_changed) {
            // The number of frequent slots is capped, even where all are equally near.
            let has_room = self.exact.len() + self.frequent.len() + self.nearby.len() < 2 * MAX_FREQUENT;
            let radius = if has_room { radius } else { -1.0 };
            let tier = self.judge(slot, &history.summaries[slot], distance, radius, focus.is_some());
            self.frequent.extend((tier == Some(UpdateTier::Frequent)).then_some(slot));
        }
        for &(slot, distance) in judged.iter().filter(|it| !history.summaries[it.0].has_changed) {
            self.judge(slot, &history.summaries[slot], distance, radius, focus.is_some());
        }
        focus.into_iter().for_each(|focus| self.judge_nearby(history, focus));
        for &(slot, _) in self.judged.iter().filter(|old| judged.binary_search_by_key(&old.0, |it| it.0).is_err()) {
            self.tiers[slot] = UpdateTier::Slow;
        }
        (self.judged_before, self.has_updated) = (std::mem::replace(&mut self.judged, judged), true);

        let movers = history.changing.len();
        if history.rounds.wrapping_add(self.viewer).is_multiple_of(ROUNDS_A_FIT)
            || 4 * movers.abs_diff(self.fitted_to) > self.fitted_to
        {
            self.pacing.fit(if radius.is_finite() { &history.index.movers } else { &[] });
            self.fitted_to = movers;
        }
    }

    /// Lists the slots that may be predicted or frequent, in order, and sets the radius of the frequent ones.
    fn find_candidates(&mut self, history: &History, found: &mut Vec<(usize, f32)>) {
        let (index, focus) = (&history.index, self.pacing.focus);
        let measured =
            |slot: usize| (slot, Spot::of(&history.summaries[slot].placement).distance(focus).unwrap_or(0.0));
        found.clear();
        let mut add = |slot| found.extend((!self.is_hidden(slot)).then(|| measured(slot)));
        let crowded_focus = focus.filter(|_| history.changing.len() > CROWD);
        match crowded_focus {
            Some(focus) => index.moving.near(focus, CROWDED_METRES * SLACK, add),
            None => history.changing.iter().copied().for_each(&mut add),
        }
        let radius = self.frequent_radius(found).min(crowded_focus.map_or(f32::INFINITY, |_| CROWDED_METRES));
        found.retain(|(_, distance)| *distance <= radius * SLACK);
        if let Some(focus) = focus {
            index.resting.near(focus, PREDICTED_METRES * SLACK, |slot| {
                let (_, distance) = measured(slot);
                let metres = distance * (1.0 + history.summaries[slot].placement.priority);
                found.extend((metres <= PREDICTED_METRES * SLACK).then_some((slot, distance)));
            });
        }
        found.extend(index.shared.iter().copied().chain(index.owned_by(self.viewer)).map(measured));
        found.sort_unstable_by_key(|(slot, _)| *slot);
        found.dedup_by_key(|(slot, _)| *slot);
        self.pacing.radius = radius;
    }

    /// A remote player's entity is predicted if it can touch the client's player, or a body that this player can touch.
    /// A body is predicted unless a remote player who is not predicted is moving it: those two are interpolated
    /// together.
    fn judge_nearby(&mut self, history: &History, focus: &Placement) {
        let placement = |slot: usize| &history.summaries[slot].placement;
        let slack = |slot: usize| if self.tiers[slot] == UpdateTier::Exact { GRIP } else { 0.0 };
        let (remote_players, bodies): (Slots, Slots) =
            self.nearby.iter().copied().partition(|&slot| placement(slot).owner.is_some());
        let (close, far): (Slots, Slots) =
            bodies.iter().copied().partition(|&it| can_touch(focus, placement(it), OWN_REACH + slack(it)));
        let (in_touch, apart): (Slots, Slots) = remote_players.iter().copied().partition(|&remote_player| {
            let mut others = close.iter().map(|&body| placement(body)).chain([focus]);
            others.any(|other| can_touch(other, placement(remote_player), OWN_REACH + slack(remote_player)))
        });
        let (theirs, free): (Slots, Slots) = far.iter().copied().partition(|&body| {
            let is_held = |&remote_player: &usize| {
                can_touch(placement(remote_player), placement(body), OTHERS_REACH + GRIP - slack(body))
            };
            history.summaries[body].has_changed && apart.iter().any(is_held)
        });
        for slot in close.into_iter().chain(in_touch).chain(free) {
            self.tiers[slot] = UpdateTier::Exact;
            self.exact.push(slot);
        }
        for slot in apart.into_iter().chain(theirs) {
            self.tiers[slot] = UpdateTier::Frequent;
            self.frequent.push(slot);
        }
    }

    fn frequent_radius(&mut self, distances: &[(usize, f32)]) -> f32 {
        if distances.len() <= MAX_FREQUENT {
            return f32::INFINITY;
        }
        // Distances are never negative, so their bits are in the same order.
        self.ranking.clear();
        self.ranking.extend(distances.iter().map(|(_, distance)| distance.to_bits()));
        f32::from_bits(*self.ranking.select_nth_unstable(MAX_FREQUENT - 1).1)
    }

    /// Assigns the slot its tier and returns it, or returns `None` if the slot is hidden or left for `judge_nearby`.
    #[inline]
    fn judge(
        &mut self,
        slot: usize,
        summary: &Summary,
        distance: f32,
        radius: f32,
        has_focus: bool,
    ) -> Option<UpdateTier> {
        if self.is_hidden(slot) {
            return None;
        }
        let (before, Summary { prediction_target, placement, .. }) = (self.tiers[slot], summary);
        let is_within = |distance: f32, radius: f32, was: bool| distance <= if was { radius * SLACK } else { radius };
        let is_frequent = is_within(distance, radius, before != UpdateTier::Slow);
        let is_near = || {
            let metres = distance * (1.0 + placement.priority);
            has_focus
                && placement.position.is_some()
                && is_within(metres, radius.min(PREDICTED_METRES), before == UpdateTier::Exact)
        };
        let is_predicted = match prediction_target {
            PredictionTarget::Nobody => false,
            PredictionTarget::Everybody => true,
            _ if placement.owner == Some(self.viewer) || placement.spawned_by == Some(self.viewer) => true,
            PredictionTarget::Owner => false,
            PredictionTarget::ThoseNear => is_near(),
            PredictionTarget::ThoseInTouch if is_frequent && is_near() => {
                self.nearby.push(slot);
                return None;
            }
            PredictionTarget::ThoseInTouch => false,
        };
        self.exact.extend(is_predicted.then_some(slot));
        self.tiers[slot] = if is_predicted {
            UpdateTier::Exact
        } else if is_frequent {
            UpdateTier::Frequent
        } else {
            UpdateTier::Slow
        };
        Some(self.tiers[slot])
    }
}

type Slots = SmallVec<[usize; 32]>;

fn can_touch(one: &Placement, other: &Placement, reach: f32) -> bool {
    let (way, velocity) =
        (other.position.unwrap_or_default() - one.position.unwrap_or_default(), other.velocity - one.velocity);
    let nearest = (-way.dot(velocity) / velocity.length_squared().max(f32::EPSILON)).clamp(0.0, FORESIGHT);
    (way + velocity * nearest).length_squared() <= (one.radius + other.radius + reach).powi(2)
}
