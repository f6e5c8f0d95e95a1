//! Finds what overlaps sensors.
//!
//! Rapier reports an overlap one step late, and not at all if a body crosses a sensor within a step. So this runs
//! after the step, along each collider's path. Only colliders that moved or changed are looked at.

use std::mem;

use glam::Vec3;
use rapier3d::geometry::{self, Aabb, ColliderHandle, InteractionGroups};
use rapier3d::math::Pose;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::query::{self, ShapeCastOptions};

use super::pair::Pair;
use super::{Physics, TriggerState};
use crate::binding::EntityMap;
use crate::ecs::Entity;

/// How far a sensor may move before its place in the tree is updated.
const TREE_MARGIN: f32 = 0.1;

#[derive(Clone, Default)]
pub(super) struct Triggers {
    /// A tree of the sensors alone, keyed by the index of their handles. It is far smaller than rapier's tree.
    sensors: Bvh,
    /// The current overlaps, sorted.
    overlaps: Vec<Overlap>,
    /// The owners of `overlaps`; sorted, without repeats.
    pairs: Vec<Pair>,
    /// The bodies and colliders that something other than the step has changed since the last step.
    changed_bodies: Vec<Entity>,
    changed_colliders: Vec<Entity>,
    pub new_sensors: Vec<Entity>,
    /// The events that this step has found, which are yet to be published.
    pub events: Vec<(Pair, TriggerState)>,
    /// The entities whose `TriggerEvents` are not empty.
    pub listed: Vec<Entity>,
    scratch: Scratch,
}

#[derive(Clone, Default)]
struct Scratch {
    /// The colliders to look at, each with the pose that its path began at.
    paths: EntityMap<Pose>,
    overlaps: Vec<Overlap>,
    pairs: Vec<Pair>,
    order: Vec<(Pair, u32)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Overlap {
    colliders: Pair,
    owners: Pair,
    /// Whether they met during the tick and are apart again.
    passing: bool,
    /// The fraction of its tick at which a new overlap began, as the bits of an `f32`, which sort as it does.
    began: u32,
}

/// What overlapped at one tick.
#[derive(Default)]
pub(super) struct Overlaps {
    overlaps: Vec<Overlap>,
    pairs: Vec<Pair>,
    listed: Vec<Entity>,
}

/// One collider's movement over one tick.
struct ColliderPath<'a> {
    entity: Entity,
    owner: Entity,
    collider: &'a geometry::Collider,
    start: Pose,
    groups: InteractionGroups,
    raises_triggers: bool,
}

impl Triggers {
    pub fn recheck_body(&mut self, entity: Entity) {
        self.changed_bodies.push(entity);
    }

    pub fn recheck_collider(&mut self, entity: Entity) {
        self.changed_colliders.push(entity);
    }

    pub fn forget(&mut self, handle: ColliderHandle) {
        self.sensors.remove(handle.into_raw_parts().0);
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.pairs.iter().copied()
    }

    /// The colliders, their owners, and whether they only passed each other.
    pub fn overlaps(&self) -> impl Iterator<Item = (Pair, Pair, bool)> {
        self.overlaps.iter().map(|overlap| (overlap.colliders, overlap.owners, overlap.passing))
    }

    /// Adds these [`overlaps`](Self::overlaps), with no event.
    pub fn adopt(&mut self, overlaps: impl Iterator<Item = (Pair, Pair, bool)>) {
        self.overlaps.extend(overlaps.map(|(colliders, owners, passing)| Overlap {
            colliders,
            owners,
            passing,
            began: 0,
        }));
        self.overlaps.sort_unstable();
        self.overlaps.dedup_by_key(|overlap| overlap.colliders);
        self.pairs.extend(self.overlaps.iter().map(|overlap| overlap.owners));
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }

    pub fn save(&self, into: &mut Overlaps) {
        into.overlaps.clone_from(&self.overlaps);
        into.pairs.clone_from(&self.pairs);
        into.listed.clone_from(&self.listed);
    }

    pub fn load(&mut self, saved: &Overlaps) {
        self.overlaps.clone_from(&saved.overlaps);
        self.pairs.clone_from(&saved.pairs);
        // Their `TriggerEvents` have been rewound too, so the next tick must clear them.
        self.listed.extend(&saved.listed);
    }

    /// Takes the new overlaps from `scratch`, and turns the difference into events: all exits, then the rest.
    fn advance(&mut self, scratch: &mut Scratch) {
        scratch.overlaps.sort_unstable();
        scratch.overlaps.dedup_by_key(|overlap| overlap.colliders);
        scratch.pairs.clear();
        scratch.pairs.extend(scratch.overlaps.iter().map(|overlap| overlap.owners));
        scratch.pairs.sort_unstable();
        scratch.pairs.dedup();
        let (old, new) = (&self.pairs, &scratch.pairs);
        let ended = old.iter().filter(|pair| new.binary_search(pair).is_err());
        self.events.extend(ended.map(|pair| (*pair, TriggerState::Exit)));
        let exits = self.events.len();
        in_order_of_time(&mut self.events, TriggerState::Exit, &self.overlaps, |it| it.passing, &mut scratch.order);
        let state = |pair| if old.binary_search(pair).is_ok() { TriggerState::Stay } else { TriggerState::Enter };
        self.events.extend(new.iter().map(|pair| (*pair, state(pair))));
        in_order_of_time(
            &mut self.events[exits..],
            TriggerState::Enter,
            &scratch.overlaps,
            |_| true,
            &mut scratch.order,
        );
        mem::swap(&mut self.overlaps, &mut scratch.overlaps);
        mem::swap(&mut self.pairs, &mut scratch.pairs);
    }
}

/// Reorders the events of one `state`, which are sorted by pair, by when their `timed` overlaps began. The other
/// events keep their places.
fn in_order_of_time(
    events: &mut [(Pair, TriggerState)],
    state: TriggerState,
    overlaps: &[Overlap],
    timed: fn(&Overlap) -> bool,
    order: &mut Vec<(Pair, u32)>,
) {
    order.clear();
    order.extend(events.iter().filter(|event| event.1 == state).map(|event| (event.0, u32::MAX)));
    if order.len() < 2 {
        return;
    }
    for overlap in overlaps.iter().filter(|overlap| timed(overlap)) {
        if let Ok(index) = order.binary_search_by_key(&overlap.owners, |(pair, _)| *pair) {
            order[index].1 = order[index].1.min(overlap.began);
        }
    }
    order.sort_unstable_by_key(|&(pair, began)| (began, pair));
    events.iter_mut().filter(|event| event.1 == state).zip(order).for_each(|(event, (pair, _))| event.0 = *pair);
}

impl Physics {
    /// The colliders that are not yet in rapier's tree, or are there in their old place.
    pub(super) fn changed_colliders(&self) -> impl Iterator<Item = Entity> {
        let bodies = self.triggers.changed_bodies.iter().filter_map(|body| self.body_handle(*body));
        let of_bodies = bodies.flat_map(|body| self.colliders_of(body)).map(|(entity, _)| entity);
        self.triggers.changed_colliders.iter().copied().chain(of_bodies)
    }

    pub(super) fn find_triggers(&mut self) {
        for entity in self.overflowed().map(|(_, entity)| entity).collect::<Vec<_>>() {
            self.triggers.recheck_body(entity);
            self.triggers.recheck_collider(entity);
        }
        let triggers = &self.triggers;
        if !(triggers.sensors.is_empty() && triggers.new_sensors.is_empty() && triggers.pairs.is_empty()) {
            let mut scratch = mem::take(&mut self.triggers.scratch);
            self.collect_paths(&mut scratch.paths);
            self.index_sensors(&scratch.paths);
            self.collect_overlaps(&scratch.paths, &mut scratch.overlaps);
            self.triggers.advance(&mut scratch);
            self.triggers.scratch = scratch;
        }
        self.triggers.changed_bodies.clear();
        self.triggers.changed_colliders.clear();
    }

    /// Notes what these bodies overlap, with no event.
    pub(super) fn adopt_overlaps(&mut self, bodies: impl Iterator<Item = Entity>) {
        let (mut paths, mut overlaps) = (EntityMap::default(), Vec::new());
        for (entity, state) in bodies.filter_map(|body| self.body_handle(body)).flat_map(|it| self.colliders_of(it)) {
            if let Some(collider) = state.handle.and_then(|handle| self.rapier.colliders.get(handle)) {
                paths.insert(entity, *collider.position());
            }
        }
        if paths.is_empty() {
            return;
        }
        self.collect_overlaps(&paths, &mut overlaps);
        let triggers = &mut self.triggers;
        triggers.pairs.extend(overlaps.iter().map(|overlap| overlap.owners));
        triggers.pairs.sort_unstable();
        triggers.pairs.dedup();
        triggers.overlaps.append(&mut overlaps);
        triggers.overlaps.sort_unstable();
        triggers.overlaps.dedup_by_key(|overlap| overlap.colliders);
    }

    fn collect_paths(&self, paths: &mut EntityMap<Pose>) {
        paths.clear();
        let awake = self.rapier.islands.active_bodies().flat_map(|body| self.colliders_of(body));
        let changed = self.changed_colliders().filter_map(|entity| Some((entity, self.colliders.get(entity)?)));
        for (entity, collider) in awake.chain(changed) {
            let body = collider.body.and_then(|body| self.bodies.get(body));
            paths.insert(entity, body.map_or(collider.offset, |body| body.start * collider.offset));
        }
    }

    fn index_sensors(&mut self, paths: &EntityMap<Pose>) {
        for (entity, start) in paths.iter() {
            let handle = self.colliders.get(entity).filter(|state| state.sensor).and_then(|state| state.handle);
            if let Some((handle, collider)) =
                handle.and_then(|handle| Some((handle, self.rapier.colliders.get(handle)?)))
            {
                let (bounds, leaf) = (swept_bounds(collider, start), handle.into_raw_parts().0);
                self.triggers.sensors.reinsert_or_update_with_change_detection(bounds, leaf, TREE_MARGIN);
            }
        }
    }

    fn collect_overlaps(&self, paths: &EntityMap<Pose>, overlaps: &mut Vec<Overlap>) {
        let unchanged = |entity| !paths.contains(entity) && self.collider_handle(entity).is_some();
        let lasts =
            |overlap: &&Overlap| !overlap.passing && unchanged(overlap.colliders.0) && unchanged(overlap.colliders.1);
        overlaps.clear();
        overlaps.extend(self.triggers.overlaps.iter().filter(lasts));
        let everything = self.rapier.query_pipeline().bvh;
        let at_leaf = |leaf| self.collider_entity(self.rapier.colliders.get_unknown_gen(leaf)?.1);
        for (entity, _) in paths.iter() {
            let Some(path) = self.path(entity, paths) else { continue };
            let bounds = swept_bounds(path.collider, &path.start);
            let mut meet =
                |other| overlaps.extend(self.path(other, paths).and_then(|other| self.overlap(&path, &other)));
            self.triggers.sensors.intersect_aabb(&bounds).filter_map(at_leaf).for_each(&mut meet);
            if path.collider.is_sensor() {
                // What has a path of its own finds this sensor by itself.
                everything
                    .intersect_aabb(&bounds)
                    .filter_map(at_leaf)
                    .filter(|other| !paths.contains(*other))
                    .for_each(meet);
            }
        }
    }

    fn path(&self, entity: Entity, paths: &EntityMap<Pose>) -> Option<ColliderPath<'_>> {
        let state = self.colliders.get(entity)?;
        let collider = self.rapier.colliders.get(state.handle?).filter(|collider| collider.is_enabled())?;
        Some(ColliderPath {
            entity,
            owner: state.owner(entity),
            collider,
            start: *paths.get(entity).unwrap_or(collider.position()),
            groups: state.groups()?,
            raises_triggers: state
                .body
                .and_then(|body| self.bodies.get(body))
                .is_some_and(|body| body.raises_triggers()),
        })
    }

    fn overlap(&self, a: &ColliderPath<'_>, b: &ColliderPath<'_>) -> Option<Overlap> {
        // Equal parents mean that neither has a body, or that they share one.
        let rigidly_joined = a.collider.parent() == b.collider.parent();
        if rigidly_joined || !a.groups.test(b.groups) || !(a.raises_triggers || b.raises_triggers) {
            return None;
        }
        // They are always tested in one order, so that a borderline case does not depend on which of them is awake.
        let (a, b) = if a.entity < b.entity { (a, b) } else { (b, a) };
        let (colliders, owners) = (Pair(a.entity, b.entity), Pair::new(a.owner, b.owner));
        let known = &self.triggers.overlaps;
        let old = known.binary_search_by_key(&colliders, |it| it.colliders).ok().map(|index| known[index]);
        let was_inside = old.is_some_and(|old| old.owners == owners && !old.passing);
        let (passing, began) = match (intersect(a, a.collider.position(), b, b.collider.position()), was_inside) {
            (true, true) => (false, 0.0),
            (true, false) => (false, first_touch(a, b).unwrap_or(1.0)),
            (false, true) => return None,
            (false, false) => (true, met_on_the_way(a, b)?),
        };
        Some(Overlap { colliders, owners, passing, began: began.abs().to_bits() })
    }
}

fn swept_bounds(collider: &geometry::Collider, start: &Pose) -> Aabb {
    collider.shape().compute_swept_aabb(start, collider.position())
}

fn intersect(a: &ColliderPath<'_>, a_pose: &Pose, b: &ColliderPath<'_>, b_pose: &Pose) -> bool {
    query::intersection_test(a_pose, a.collider.shape(), b_pose, b.collider.shape()).is_ok_and(|hit| hit.intersecting)
}

fn travel(path: &ColliderPath<'_>) -> Vec3 {
    path.collider.position().translation - path.start.translation
}

/// The fraction of the tick at which the two first touch.
fn first_touch(a: &ColliderPath<'_>, b: &ColliderPath<'_>) -> Option<f32> {
    if travel(a) == travel(b) {
        return Some(0.0);
    }
    let options = ShapeCastOptions {
        compute_impact_geometry_on_penetration: false,
        ..ShapeCastOptions::with_max_time_of_impact(1.0)
    };
    let hit =
        query::cast_shapes(&a.start, travel(a), a.collider.shape(), &b.start, travel(b), b.collider.shape(), options);
    Some(hit.ok()??.time_of_impact)
}

/// The fraction of the tick at which two colliders met, if they did, given that they end it apart.
fn met_on_the_way(a: &ColliderPath<'_>, b: &ColliderPath<'_>) -> Option<f32> {
    // A short step can skip no more than a sliver of a corner.
    let short = (a.collider.shape().ccd_thickness().min(b.collider.shape().ccd_thickness()) / 2.0).max(1e-3);
    if travel(a).distance(travel(b)) < short {
        return None;
    }
    // A cast also hits at once what it is merely next to, such as the sensor that it has just left. That counts
    // only if it goes on into it.
    let halfway_in = |path: &ColliderPath<'_>| {
        let fraction = short / travel(a).distance(travel(b));
        Pose::from_parts(path.start.translation + travel(path) * fraction, path.start.rotation)
    };
    first_touch(a, b).filter(|&time| {
        time > 1e-4 || intersect(a, &a.start, b, &b.start) || intersect(a, &halfway_in(a), b, &halfway_in(b))
    })
}
