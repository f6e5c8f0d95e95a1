//! What one client sees, and when: the server's side of lag compensation.

use std::sync::Arc;
use std::time::Duration;

use crate::ecs::Entity;
use crate::net::bodies::Sight;
use crate::net::replicate::capture::Capture;
use crate::net::wire::Word;
use crate::net::wire::inputs::LAG_STEPS;
use crate::net::wire::interest::Interest;
use crate::net::wire::track::lag_at;

/// The longest round trip that a cast makes up for. A slower client has to lead its target.
const LONGEST_ROUND_TRIP: Duration = Duration::from_millis(250);

/// What a client adds to that, by giving its inputs early and showing snapshots late.
const BUFFERED_TICKS: f64 = 12.0;

pub(super) struct View {
    pub interest: Interest,
    predicted: Arc<Vec<Entity>>,
    near: Arc<Vec<Entity>>,
}

impl View {
    pub fn new(connection: Entity, capture: &Capture) -> Self {
        Self {
            interest: Interest::new(connection.to_bits(), &capture.history),
            predicted: Arc::default(),
            near: Arc::default(),
        }
    }

    /// Follows a round of the capture.
    pub fn update(&mut self, capture: &Capture) {
        self.interest.update(&capture.history);
        for (entities, slots) in [(&mut self.predicted, &self.interest.exact), (&mut self.near, &self.interest.brisk)] {
            let entities = Arc::make_mut(entities);
            entities.clear();
            entities.extend(slots.iter().filter_map(|&slot| capture.ids.entity(slot)));
        }
    }

    /// `lag` is the client's own word on how far behind its input for `tick` it showed the others.
    pub fn sight(&self, tick: u64, lag: Word, dt: f32) -> Sight {
        let longest = LONGEST_ROUND_TRIP.as_secs_f64() / f64::from(dt) + BUFFERED_TICKS;
        let near_tick = tick as f64 - (lag as f64 / LAG_STEPS).clamp(0.0, longest);
        let (predicted, near) = (Arc::clone(&self.predicted), Arc::clone(&self.near));
        Sight { predicted, near, near_tick, far_tick: near_tick - lag_at(self.interest.pace) }
    }
}
