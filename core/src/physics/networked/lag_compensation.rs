//! Where bodies were, so that a server can cast against what a client saw.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;
use rapier3d::geometry::ColliderHandle;
use rapier3d::math::Pose;

use super::Networked;
use super::rest::TICKS_A_RESTART;
use crate::binding::EntityMap;
use crate::ecs::Entity;
use crate::physics::Physics;
use crate::physics::bodies::Motion;
use crate::physics::hierarchy::pose_of;
use crate::spatial::Transform;

/// How many poses are kept for each body. The slowest band is shown five seconds late, from a record that is up to five
/// seconds older still.
const KEPT_POSES: usize = 220;

/// A longer move between two restarts, in metres, is a teleport, and is not interpolated.
const LONGEST_STRIDE: f32 = 3.0;

/// How many metres further from its interpolated pose a remote player may be drawn than its speed explains. This allows
/// for a mispredicted push.
const LEAD_SLACK: f32 = 0.5;

/// For how many ticks a trail outlasts its last move.
const KEPT_TICKS: u64 = TICKS_A_RESTART as u64 * KEPT_POSES as u64;

#[derive(Clone, Default)]
pub(super) struct LagCompensation {
    /// On a server: each shooter's view time.
    view_times: EntityMap<ViewTime>,
    /// The past offsets of the colliders that have lately moved relative to their bodies, or that have no body.
    shifts: EntityMap<Trail>,
    /// The bodies that have come to rest, each with the tick at which its trail expires. Only casts look at them.
    settled: VecDeque<(u64, Entity)>,
    last_restart: u64,
    /// On a client: where it drew the other players.
    drawn: Option<Arc<[(Entity, Transform)]>>,
}

/// From `near_tick`: the tick at which a client shows a body, and the ticks of the two records that it is then between.
type SlowView = dyn Fn(Entity, f64) -> Option<(f64, Range<f64>)> + Send + Sync;

/// Which ticks one client shows bodies at.
#[derive(Clone)]
pub(crate) struct ViewTime {
    /// The bodies that it predicts, which it shows at the present.
    pub predicted: Arc<Vec<Entity>>,
    /// The bodies that are in each of its snapshots, and the tick at which it shows them.
    pub near: Arc<Vec<Entity>>,
    pub near_tick: f64,
    /// How it shows the other bodies, unless it shows them all at that tick.
    pub slow: Option<Arc<SlowView>>,
    /// How far from those poses it claims to have drawn some bodies, and how many ticks ahead that can be at most.
    pub leads: Vec<(Entity, Vec3)>,
    pub lag: f64,
}

impl ViewTime {
    /// Where on its `trail` the client shows `entity`, unless it predicts it.
    fn pose_of(&self, entity: Entity, trail: &Trail) -> Option<Pose> {
        if self.predicted.contains(&entity) {
            return None;
        }
        let slow = self.slow.as_ref().filter(|_| !self.near.contains(&entity));
        match slow.and_then(|slow| slow(entity, self.near_tick)) {
            // The client knows nothing of the path between its records, and cuts the corners.
            Some((tick, Range { start, end })) => Some(between((start, trail.at(start)?), (end, trail.at(end)?), tick)),
            None => trail.at(self.near_tick),
        }
    }

    /// The claimed lead of `entity`, clamped to how far its `trail` shows that it can have moved in `lag` ticks.
    fn lead_of(&self, entity: Entity, trail: &Trail) -> Vec3 {
        let lead = self.leads.iter().find(|it| it.0 == entity);
        lead.map_or(Vec3::ZERO, |(_, lead)| lead.clamp_length_max(trail.top_speed() * self.lag as f32 + LEAD_SLACK))
    }
}

/// A body's poses at the restarts that moved it, oldest first.
#[derive(Clone, Default)]
pub(in crate::physics) struct Trail {
    poses: VecDeque<(u64, Pose)>,
}

impl Trail {
    /// Notes the pose at a restart. `before` is the tick of the one before.
    fn note(&mut self, [before, tick]: [u64; 2], pose: Pose) {
        match self.poses.back() {
            Some(&(_, last)) if last == pose => return,
            Some(&(since, last)) if since < before => self.poses.push_back((before, last)),
            _ => {}
        }
        self.poses.push_back((tick, pose));
        self.poses.drain(..self.poses.len().saturating_sub(KEPT_POSES));
    }

    /// The highest speed in the last second of the trail, teleports aside, in metres a tick.
    fn top_speed(&self) -> f32 {
        let strides = self.poses.iter().zip(self.poses.iter().skip(1)).rev().take(20);
        let strides =
            strides.map(|((start, from), (end, to))| (to.translation.distance(from.translation), end - start));
        strides
            .filter(|it| it.0 < LONGEST_STRIDE)
            .map(|(metres, ticks)| metres / ticks.max(1) as f32)
            .fold(0.0, f32::max)
    }

    /// The pose at `tick`, interpolated between restarts as a client does it.
    fn at(&self, tick: f64) -> Option<Pose> {
        let next = self.poses.partition_point(|(noted, _)| *noted as f64 <= tick);
        let &(start, from) = self.poses.get(next.saturating_sub(1))?;
        let towards = self.poses.get(next).filter(|_| next > 0);
        Some(towards.map_or(from, |&(end, to)| between((start as f64, from), (end as f64, to), tick)))
    }
}

/// The pose at `tick`, interpolated between two others unless that is a teleport.
fn between((start, from): (f64, Pose), (end, to): (f64, Pose), tick: f64) -> Pose {
    let restarts = ((end - start) as f32 / TICKS_A_RESTART).max(1.0);
    if to.translation.distance(from.translation) >= LONGEST_STRIDE * restarts {
        return from;
    }
    let progress = ((tick - start) / (end - start)) as f32;
    Pose::from_parts(from.translation.lerp(to.translation, progress), from.rotation.lerp(to.rotation, progress))
}

impl LagCompensation {
    /// Restarts no longer look at this body, but a client may still be showing its last move.
    pub(super) fn note_settled(&mut self, entity: Entity, trail: &Trail) {
        let moved = trail.poses.back().filter(|_| trail.poses.len() > 1);
        self.settled.extend(moved.map(|(moved, _)| (moved + KEPT_TICKS, entity)));
    }
}

impl Physics {
    pub(super) fn note_trails(&mut self, tick: u64) {
        let Some(Networked { lag_compensation, unsettled, .. }) = &mut self.networked else { return };
        let ticks = [std::mem::replace(&mut lag_compensation.last_restart, tick), tick];
        for (entity, _) in unsettled.iter() {
            if let Some(state) = self.bodies.get_mut(entity).filter(|state| state.motion != Motion::Fixed)
                && let Some(body) = state.handle.and_then(|handle| self.rapier.bodies.get(handle))
            {
                state.trail.note(ticks, *body.position());
            }
        }
        while lag_compensation.settled.pop_front_if(|(expiry, _)| *expiry < tick).is_some() {}
        let mut expired = Vec::new();
        for (entity, trail) in lag_compensation.shifts.iter_mut() {
            self.colliders.get(entity).into_iter().for_each(|state| trail.note(ticks, state.offset));
            expired.extend(trail.poses.back().is_none_or(|(moved, _)| moved + KEPT_TICKS < tick).then_some(entity));
        }
        expired.into_iter().for_each(|entity| _ = lag_compensation.shifts.remove(entity));
    }

    /// Starts a trail for a collider that has just been moved from the offset `from`.
    pub(in crate::physics) fn note_shift(&mut self, entity: Entity, from: Pose) {
        if let Some(LagCompensation { view_times, shifts, last_restart, .. }) =
            self.networked.as_mut().map(|it| &mut it.lag_compensation)
            && !view_times.is_empty()
            && !shifts.contains(entity)
        {
            shifts.insert(entity, Trail { poses: [(*last_restart, from)].into() });
        }
    }

    /// Replaces what each shooter sees in the coming tick.
    pub(crate) fn set_view_times(&mut self, view_times: impl Iterator<Item = (Entity, ViewTime)>) {
        if let Some(networked) = &mut self.networked {
            networked.lag_compensation.view_times.clear();
            view_times
                .for_each(|(shooter, view_time)| networked.lag_compensation.view_times.insert(shooter, view_time));
        }
    }

    /// On a client, where there is only one shooter: sets where it drew the other players.
    pub(crate) fn set_drawn(&mut self, drawn: Option<Arc<[(Entity, Transform)]>>) {
        if let Some(networked) = &mut self.networked {
            networked.lag_compensation.drawn = drawn;
        }
    }

    /// The colliders that `shooter` sees elsewhere than they are, sorted, each with the pose that it sees.
    pub(in crate::physics) fn displaced(&self, shooter: Entity) -> Vec<(ColliderHandle, Pose)> {
        let Some(LagCompensation { view_times, shifts, settled, drawn, .. }) =
            self.networked.as_ref().map(|it| &it.lag_compensation)
        else {
            return Vec::new();
        };
        let (view_time, mut displaced) = (view_times.get(shooter), Vec::new());
        let offset = |entity| view_time?.pose_of(entity, shifts.get(entity)?);
        let mut show = |body: Entity, seen: Pose| {
            let colliders = self.body_handle(body).into_iter().flat_map(|handle| self.colliders_of(handle));
            displaced.extend(
                colliders.filter_map(|(entity, it)| Some((it.handle?, seen * offset(entity).unwrap_or(it.offset)))),
            );
        };
        drawn.iter().flat_map(|drawn| drawn.iter()).for_each(|(entity, place)| show(*entity, pose_of(place)));
        if let Some(view_time) = view_time {
            let settled = settled.iter().filter(|_| view_time.slow.is_some());
            let settled = settled.filter_map(|&(_, entity)| Some((entity, self.bodies.get(entity)?)));
            for (entity, state) in self.unsettled().chain(settled) {
                if let Some(mut seen) = view_time.pose_of(entity, &state.trail) {
                    seen.translation += view_time.lead_of(entity, &state.trail);
                    show(entity, seen);
                }
            }
            for (entity, trail) in shifts.iter() {
                let state = self.colliders.get(entity).filter(|state| state.body.is_none());
                if let Some((handle, mut seen)) = state.and_then(|it| it.handle).zip(offset(entity)) {
                    seen.translation += view_time.lead_of(entity, trail);
                    displaced.push((handle, seen));
                }
            }
        }
        displaced.retain(|(handle, seen)| self.rapier.colliders.get(*handle).is_some_and(|it| it.position() != seen));
        displaced.sort_unstable_by_key(|(handle, _)| handle.into_raw_parts());
        displaced.dedup_by_key(|(handle, _)| *handle);
        displaced
    }
}
