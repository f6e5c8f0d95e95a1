//! What one client sees, and when: the server's side of lag compensation.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::net::bodies::{SlowView, ViewTime};
use crate::net::replicate::capture::Capture;
use crate::net::wire::SNAPSHOT_INTERVAL;
use crate::net::wire::history::PredictionTarget;
use crate::net::wire::inputs::{LAG_STEPS, ViewReport};
use crate::net::wire::interest::Interest;
use crate::net::wire::pacing::{Spot, pace_of};
use crate::net::wire::track::lag_at;

/// The longest round trip that lag compensation makes up for. A slower client has to lead its target.
const LONGEST_ROUND_TRIP: Duration = Duration::from_millis(250);

/// The lag that a client adds to its round trip, by sending inputs early and showing snapshots late.
const BUFFERED_TICKS: f64 = 24.0;

/// For how many ticks after predicting a remote player a client may still draw them ahead of interpolation.
const LEAD_TICKS: u64 = 120;

/// The entities that have lately changed. All views of a round share them.
pub(super) type Spots = OnceCell<Arc<EntityMap<Lively>>>;

pub(super) struct Lively {
    spot: Spot,
    has_changed: bool,
    phase: u64,
}

/// Which entities one client predicts and which it interpolates, as the server knows it.
pub(super) struct ClientView {
    pub interest: Interest,
    predicted: Arc<Vec<Entity>>,
    near: Arc<Vec<Entity>>,
    /// How it shows the other entities, unless it shows them all like `near`.
    slow: Option<SlowView>,
    /// The remote players that the client has lately predicted, each with the latest tick at which it did.
    touched: Vec<(Entity, u64)>,
}

impl ClientView {
    pub fn new(connection: Entity, capture: &Capture) -> Self {
        let mut interest = Interest::new(connection.to_bits(), &capture.history);
        // Vacant slots are hidden: their last states may be secret, and are of no use to a client that joins later.
        interest.hide((0..capture.ids.slots()).filter(|&slot| capture.is_vacant(slot)).collect());
        Self { interest, predicted: Arc::default(), near: Arc::default(), slow: None, touched: Vec::new() }
    }

    /// Call it after each round of the capture.
    pub fn update(&mut self, connection: Entity, capture: &Capture, spots: &Spots, tick: u64) {
        self.interest.update(&capture.history);
        let pacing = self.interest.pacing;
        self.slow = pacing.radius.is_finite().then(|| {
            let spots = Arc::clone(spots.get_or_init(|| find_spots(capture)));
            Arc::new(move |entity, near_tick: f64| {
                let slow = spots.get(entity).filter(|it| it.has_changed || !pacing.is_within_radius(&it.spot))?;
                let pace = pace_of(pacing.band(&slow.spot));
                let last_turn = tick as f64 - (slow.phase % pace * SNAPSHOT_INTERVAL) as f64;
                let (shown, interval) = (near_tick - lag_at(pace), (pace * SNAPSHOT_INTERVAL) as f64);
                let start = shown - (shown - last_turn).rem_euclid(interval);
                Some((shown, start..start + interval))
            }) as _
        });
        let (predicted, near) = (Arc::make_mut(&mut self.predicted), Arc::make_mut(&mut self.near));
        predicted.clear();
        near.clear();
        near.extend(self.interest.frequent.iter().filter_map(|&slot| capture.ids.entity(slot)));
        for &slot in &self.interest.exact {
            let Some((entity, (prediction_target, placement))) =
                capture.ids.entity(slot).zip(capture.history.predictors(slot))
            else {
                continue;
            };
            // The client still draws such a remote player by interpolation, and reports how far ahead of that it does.
            if prediction_target == PredictionTarget::ThoseInTouch
                && placement.is_aboard
                && placement.owner != Some(connection.to_bits())
            {
                near.push(entity);
                self.touched.retain(|(other, _)| *other != entity);
                self.touched.extend(placement.is_steered.then_some((entity, tick)));
            } else {
                predicted.push(entity);
            }
        }
        self.touched.retain(|(_, since)| since + LEAD_TICKS > tick);
    }

    /// `report` is the client's own claim of what it drew as it gave its input for `tick`.
    pub fn view_time(&self, world: &World, capture: &Capture, tick: u64, report: &ViewReport) -> ViewTime {
        let longest = LONGEST_ROUND_TRIP.as_secs_f64() / f64::from(world.dt()) + BUFFERED_TICKS;
        let lag = (report.lag as f64 / LAG_STEPS).clamp(0.0, longest);
        let mut leads = Vec::new();
        for lead in &report.leads {
            let remote_player = capture
                .ids
                .entity(lead.slot)
                .filter(|&remote_player| self.touched.iter().any(|it| it.0 == remote_player));
            let frame = remote_player.and_then(|it| world.world_transform(world.parent(it)?).ok()).unwrap_or_default();
            let mut family = Vec::from_iter(remote_player);
            while let Some(entity) = family.pop() {
                leads.push((entity, frame.rotation * lead.metres()));
                family.extend(world.children(entity));
            }
        }
        let (predicted, near) = (Arc::clone(&self.predicted), Arc::clone(&self.near));
        ViewTime { predicted, near, near_tick: tick as f64 - lag, slow: self.slow.clone(), leads, lag }
    }
}

fn find_spots(capture: &Capture) -> Arc<EntityMap<Lively>> {
    let mut spots = EntityMap::default();
    for (slot, spot, has_changed) in capture.history.lively() {
        if let Some(entity) = capture.ids.entity(slot) {
            spots.insert(entity, Lively { spot, has_changed, phase: capture.history.phase(slot) });
        }
    }
    Arc::new(spots)
}
