//! Finds the slots that concern one client, without looking at the others.

use std::collections::BTreeSet;

use super::grid::{Cell, Grid};
use super::history::{Placement, PredictionTarget, Summary, Viewer};
use super::pacing::{self, SLOWEST_PACE, Spot};

/// Where the index has one slot.
#[derive(Clone, Copy, Default)]
struct Filing {
    moving: Option<Cell>,
    resting: Option<Cell>,
    predictors: [Option<Viewer>; 2],
    is_shared: bool,
    /// The last round in which it is lively, or 0.
    lively_until: u64,
}

/// A lively slot whose turn it is, for the clients that have it in one of the bands up to `band`.
pub(super) struct Turn {
    pub slot: usize,
    pub band: u8,
    pub spot: Spot,
}

#[derive(Default)]
pub(super) struct SlotIndex {
    filings: Vec<Filing>,
    /// The slots that have changed in this round.
    pub moving: Grid<48>,
    /// The others, if a client predicts them by being near.
    pub resting: Grid<16>,
    /// The slots that everybody predicts, and those that one client does at any distance.
    pub shared: BTreeSet<usize>,
    owned: BTreeSet<(Viewer, usize)>,
    /// The slots that have changed so lately that some client's turn for them may be yet to come.
    pub lively: Vec<usize>,
    pub turns: Vec<Turn>,
    /// Where each of this round's changing slots is, and whether it has turned.
    pub movers: Vec<(Spot, bool)>,
    /// Where each client's player is in this round, sorted by client.
    foci: Vec<(Viewer, Placement)>,
}

impl SlotIndex {
    pub fn begin_round(&mut self) {
        self.movers.clear();
        self.foci.clear();
    }

    pub fn file(&mut self, slot: usize, summary: &Summary, round: u64) {
        let Summary { placement, prediction_target: target, has_changed, .. } = summary;
        let is_predicted_near = matches!(target, PredictionTarget::ThoseNear | PredictionTarget::ThoseInTouch);
        let filing = crate::ecs::at_or_default(&mut self.filings, slot);
        let old = *filing;
        *filing = Filing {
            moving: has_changed.then(|| Grid::<48>::cell_of(placement)),
            resting: (!has_changed && is_predicted_near).then(|| Grid::<16>::cell_of(placement)),
            predictors: [placement.owner, placement.spawned_by]
                .map(|it| it.filter(|_| *target != PredictionTarget::Nobody)),
            is_shared: *target == PredictionTarget::Everybody,
            lively_until: if *has_changed { round + SLOWEST_PACE } else { old.lively_until },
        };
        self.moving.refile(slot, old.moving, filing.moving);
        self.resting.refile(slot, old.resting, filing.resting);
        if old.predictors != filing.predictors {
            old.predictors.into_iter().flatten().for_each(|viewer| _ = self.owned.remove(&(viewer, slot)));
            self.owned.extend(filing.predictors.into_iter().flatten().map(|viewer| (viewer, slot)));
        }
        if old.is_shared != filing.is_shared && !self.shared.remove(&slot) {
            self.shared.insert(slot);
        }
        if *has_changed {
            self.movers.push((Spot::of(placement), summary.has_turned));
            self.lively.extend((old.lively_until == 0).then_some(slot));
        }
        let steerer = placement.owner.filter(|_| placement.is_steered && placement.position.is_some());
        self.foci.extend(steerer.map(|viewer| (viewer, *placement)));
    }

    pub fn end_round(&mut self, summaries: &[Summary], round: u64) {
        self.foci.sort_by_key(|(viewer, _)| *viewer);
        self.turns.clear();
        self.lively.retain(|&slot| {
            let until = &mut self.filings[slot].lively_until;
            *until = if round <= *until { *until } else { 0 };
            let band = pacing::slowest_turn(slot, round).filter(|_| *until > 0);
            self.turns.extend(band.map(|band| Turn { slot, band, spot: Spot::of(&summaries[slot].placement) }));
            *until > 0
        });
    }

    pub fn focus(&self, viewer: Viewer) -> Option<&Placement> {
        let first = self.foci.get(self.foci.partition_point(|(other, _)| *other < viewer));
        first.filter(|(other, _)| *other == viewer).map(|(_, placement)| placement)
    }

    pub fn owned_by(&self, viewer: Viewer) -> impl Iterator<Item = usize> {
        self.owned.range((viewer, 0)..=(viewer, usize::MAX)).map(|(_, slot)| *slot)
    }
}
