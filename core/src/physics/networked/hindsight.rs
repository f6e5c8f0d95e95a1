//! Where bodies were, so that a server can cast against what a client saw.

use std::collections::VecDeque;
use std::sync::Arc;

use rapier3d::geometry::ColliderHandle;
use rapier3d::math::Pose;

use crate::ecs::Entity;
use crate::physics::Physics;
use crate::physics::bodies::Motion;

/// Poses kept for each body: over a second's worth.
const KEPT_POSES: usize = 24;

/// A longer way between two restarts, in metres, was a teleport, and nobody saw the body on it.
const LONGEST_STRIDE: f32 = 3.0;

/// Which ticks one client shows bodies at.
#[derive(Clone)]
pub(crate) struct Sight {
    /// The bodies that it predicts, which it shows at the present.
    pub predicted: Arc<Vec<Entity>>,
    /// Those that it hears of in every snapshot, and their tick.
    pub near: Arc<Vec<Entity>>,
    pub near_tick: f64,
    /// The tick of all others.
    pub far_tick: f64,
}

/// A body's poses at the restarts that moved it, oldest first.
#[derive(Clone, Default)]
pub(in crate::physics) struct Trail {
    poses: VecDeque<(u64, Pose)>,
    /// The last restart, whether or not it had moved.
    noted: u64,
}

impl Trail {
    fn note(&mut self, tick: u64, pose: Pose) {
        let before = std::mem::replace(&mut self.noted, tick);
        match self.poses.back() {
            Some(&(_, last)) if last == pose => return,
            Some(&(since, last)) if since < before => self.poses.push_back((before, last)),
            _ => {}
        }
        self.poses.push_back((tick, pose));
        self.poses.drain(..self.poses.len().saturating_sub(KEPT_POSES));
    }

    /// Blended between restarts, as a client does it.
    fn at(&self, tick: f64) -> Option<Pose> {
        let next = self.poses.partition_point(|(noted, _)| *noted as f64 <= tick);
        let &(start, from) = self.poses.get(next.saturating_sub(1))?;
        let towards = self.poses.get(next).filter(|(_, to)| to.translation.distance(from.translation) < LONGEST_STRIDE);
        let Some(&(end, to)) = towards.filter(|_| next > 0) else { return Some(from) };
        let progress = ((tick - start as f64) / (end - start) as f64) as f32;
        Some(Pose::from_parts(
            from.translation.lerp(to.translation, progress),
            from.rotation.lerp(to.rotation, progress),
        ))
    }
}

impl Physics {
    pub(super) fn note_trails(&mut self, tick: u64) {
        if self.networked.as_ref().is_none_or(|networked| networked.sights.is_empty()) {
            return;
        }
        for (_, state) in self.bodies.iter_mut().filter(|(_, state)| state.motion != Motion::Fixed) {
            if let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get(handle)) {
                state.trail.note(tick, *body.position());
            }
        }
    }

    /// Replaces what each shooter sees in the coming tick.
    pub(crate) fn set_sights(&mut self, sights: impl Iterator<Item = (Entity, Sight)>) {
        if let Some(networked) = &mut self.networked {
            networked.sights.clear();
            sights.for_each(|(shooter, sight)| networked.sights.insert(shooter, sight));
        }
    }

    /// The colliders that `shooter` sees elsewhere than they are, sorted, each with the pose that it sees.
    pub(in crate::physics) fn displaced(&self, shooter: Entity) -> Vec<(ColliderHandle, Pose)> {
        let Some(sight) = self.networked.as_ref().and_then(|it| it.sights.get(shooter)) else { return Vec::new() };
        let mut displaced = Vec::new();
        for (entity, state) in self.bodies.iter().filter(|(entity, _)| !sight.predicted.contains(entity)) {
            let tick = if sight.near.contains(&entity) { sight.near_tick } else { sight.far_tick };
            if let Some((handle, seen)) = state.handle.zip(state.trail.at(tick))
                && self.rapier.bodies.get(handle).is_some_and(|body| *body.position() != seen)
            {
                let colliders = self.colliders_of(handle);
                displaced.extend(colliders.filter_map(|(_, it)| Some((it.handle?, seen * it.offset))));
            }
        }
        displaced.sort_unstable_by_key(|(handle, _)| handle.into_raw_parts());
        displaced
    }
}
