//! The bodies that move, or lately have. Restarts look at no others, so what rests costs nothing.

use super::Networked;
use crate::ecs::{Entity, Side};
use crate::physics::Physics;
use crate::physics::bodies::{BodyState, Motion};

/// For how many restarts an idle body is still looked at.
const IDLE_RESTARTS: usize = 64;

impl Physics {
    pub(in crate::physics) fn note_unsettled(&mut self, entity: Entity) {
        self.networked.iter_mut().for_each(|networked| networked.unsettled.insert(entity, 0));
    }

    /// At least the bodies that are neither fixed nor frozen, and those that lately were neither.
    pub(super) fn unsettled(&self) -> impl Iterator<Item = (Entity, &BodyState)> {
        let entities = self.networked.iter().flat_map(|networked| networked.unsettled.iter());
        entities.filter_map(|(entity, _)| Some((entity, self.bodies.get(entity)?)))
    }

    /// The bodies for which [`Self::simulated`] may have changed up to the last restart, and since the one before.
    pub(crate) fn lately_changed(&self) -> impl Iterator<Item = Entity> {
        let entities = self.networked.iter().flat_map(|networked| networked.unsettled.iter());
        entities.filter(|(_, idle)| **idle <= 1).map(|(entity, _)| entity)
    }

    /// Ends a restart. A client keeps the resting bodies that it predicts, since its snapshots list them.
    pub(super) fn forget_settled(&mut self, side: Side) {
        let mut settled = self.take_work();
        if let Some(Networked { unsettled, lag_compensation, .. }) = &mut self.networked {
            for (entity, idle) in unsettled.iter_mut() {
                let state = self.bodies.get(entity);
                let is_idle = |it: &BodyState| it.motion == Motion::Fixed || it.rest.frozen && side != Side::Client;
                *idle = if state.is_none_or(is_idle) { *idle + 1 } else { 0 };
                if *idle > IDLE_RESTARTS || state.is_none() {
                    settled.push(entity);
                    state.into_iter().for_each(|state| lag_compensation.note_settled(entity, &state.trail));
                }
            }
            settled.iter().for_each(|&entity| _ = unsettled.remove(entity));
        }
        self.return_work(settled);
    }
}
