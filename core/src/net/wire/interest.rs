//! How closely one client follows each entity. It depends on the world alone, and not on what has arrived.

use glam::Vec3;

use super::history::{History, Standing, Summary, Viewer};
use super::motion::Level;

/// A client predicts the bodies and players within this many metres, but no more than `BRISK` moving ones.
const PREDICTED_METRES: f32 = 10.0;

/// How many of the nearest moving things are in every snapshot.
const BRISK: usize = 20;

/// What is inside a radius leaves only at this much of it, so that nothing flickers at the edge.
const SLACK: f32 = 1.15;

/// The others are in every third snapshot; players always, and the rest while that makes no more than this many each.
pub(super) const PLAYERS_PACE: u64 = 3;
const SLOW_A_SNAPSHOT: usize = 48;
pub(super) const SLOWEST_PACE: u64 = 10;

pub(in crate::net) struct Interest {
    pub(super) viewer: Viewer,
    /// By slot.
    pub(super) levels: Vec<Level>,
    /// Every how many snapshots something slow is sent.
    pub pace: u64,
    /// The slots that it predicts, and the changing ones that are brisk.
    pub exact: Vec<usize>,
    pub brisk: Vec<usize>,
    distances: Vec<f32>,
    ranking: Vec<u32>,
}

impl Interest {
    pub fn new(viewer: Viewer, history: &History) -> Self {
        let level = |standing: &Standing| if *standing == Standing::Everybody { Level::Exact } else { Level::Brisk };
        let (exact, brisk, distances, ranking) = Default::default();
        Self {
            viewer,
            levels: history.scene.iter().map(level).collect(),
            pace: PLAYERS_PACE,
            exact,
            brisk,
            distances,
            ranking,
        }
    }

    /// Follows a round of the history.
    pub fn update(&mut self, history: &History) {
        let focus = history.foci.iter().find(|(viewer, _)| *viewer == self.viewer).map(|(_, position)| *position);
        let distance = |slot: &usize| distance(focus, &history.summaries[*slot]);
        self.levels.resize(history.summaries.len(), Level::default());
        self.distances.clear();
        self.distances.extend(history.changing.iter().map(distance));
        let radius = self.brisk_radius();

        self.exact.clear();
        self.brisk.clear();
        let (mut slow, distances) = (0_usize, std::mem::take(&mut self.distances));
        for (&slot, &distance) in history.changing.iter().zip(&distances) {
            let summary = &history.summaries[slot];
            // Only so many can be brisk, even where all are equally near.
            let radius = if self.exact.len() + self.brisk.len() < 2 * BRISK { radius } else { -1.0 };
            match self.judge(slot, summary, distance, radius, focus.is_some()) {
                Level::Brisk => self.brisk.push(slot),
                Level::Slow => slow += usize::from(!summary.place.is_steered),
                Level::Exact => {}
            }
        }
        for slot in &history.waiting {
            self.judge(*slot, &history.summaries[*slot], distance(slot), radius, focus.is_some());
        }
        self.distances = distances;
        self.pace = (slow.div_ceil(SLOW_A_SNAPSHOT) as u64).clamp(PLAYERS_PACE, SLOWEST_PACE);
    }

    fn brisk_radius(&mut self) -> f32 {
        if self.distances.len() <= BRISK {
            return f32::INFINITY;
        }
        // Distances are never negative, so their bits are in the same order.
        self.ranking.clear();
        self.ranking.extend(self.distances.iter().map(|distance| distance.to_bits()));
        f32::from_bits(*self.ranking.select_nth_unstable(BRISK - 1).1)
    }

    #[inline]
    fn judge(&mut self, slot: usize, summary: &Summary, distance: f32, radius: f32, has_focus: bool) -> Level {
        let before = self.levels[slot];
        let is_within = |radius: f32, was: bool| distance <= if was { radius * SLACK } else { radius };
        let is_predicted = match summary.standing {
            Standing::Nobody => false,
            Standing::Everybody => true,
            Standing::ThoseNear => {
                summary.place.owner == Some(self.viewer)
                    || has_focus
                        && summary.place.position.is_some()
                        && is_within(radius.min(PREDICTED_METRES), before == Level::Exact)
            }
        };
        self.levels[slot] = if is_predicted {
            self.exact.push(slot);
            Level::Exact
        } else if is_within(radius, before != Level::Slow) {
            Level::Brisk
        } else {
            Level::Slow
        };
        self.levels[slot]
    }
}

#[inline]
fn distance(focus: Option<Vec3>, Summary { place, .. }: &Summary) -> f32 {
    focus.zip(place.position).map_or(0.0, |(focus, position)| (focus.distance(position) - place.radius).max(0.0))
}
