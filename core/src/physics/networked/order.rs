//! Rapier solves contacts in the order of its handles' indices. This makes that order the same on both sides.

use rapier3d::dynamics::RigidBodyHandle;
use rapier3d::geometry::{ColliderHandle, InteractionGroups};

use crate::ecs::{Entity, World};
use crate::physics::bodies::Motion;
use crate::physics::colliders::ColliderState;
use crate::physics::module::entity_in;
use crate::physics::{BodyKind, Physics};

/// The sort key: whether the body can move, its rank, its entity, and the collider's rank. What never moves comes
/// first, so that a new body displaces little.
type Key = (bool, u32, Entity, u32);

/// A collider or a body: the index of its handle, its key and its entity.
type Object = (u32, Key, Entity);

/// A number for each entity that a server and its clients agree on.
pub(crate) trait Ranking {
    fn rank(&self, entity: Entity) -> u32;

    /// Changes whenever a rank does.
    fn version(&self) -> u64;

    /// The entities whose ranks have changed since that version, if that is still known.
    fn changes_since(&self, version: u64) -> Option<Vec<Entity>>;
}

/// Where the order may have been disturbed since it was last made right.
#[derive(Clone, Default)]
pub(super) struct Order {
    ranking_version: Option<u64>,
    /// The entities whose objects are new, or have new keys.
    suspects: Vec<Entity>,
    /// Above every index that a bound collider has had, and a bound body.
    ends: [u32; 2],
}

/// One of rapier's two sets of objects, by index.
struct Objects<'a> {
    at: &'a dyn Fn(u32) -> Option<Object>,
    end: u32,
}

impl Objects<'_> {
    fn below(&self, index: u32) -> impl Iterator<Item = Object> {
        (0..index).rev().filter_map(self.at)
    }

    fn from(&self, index: u32) -> impl Iterator<Item = Object> {
        (index..self.end).filter_map(self.at)
    }

    /// The least key that comes after a greater one. All objects but the `suspects` are in order among themselves.
    fn first_misplaced(&self, suspects: &mut [u32]) -> Option<Key> {
        suspects.sort_unstable();
        let start = suspects.iter().filter_map(|&index| (self.at)(index)).find_map(|(index, key, _)| {
            let before = self.below(index).next().filter(|before| before.1 > key);
            before.map(|before| before.0).or_else(|| (self.from(index + 1).next()?.1 < key).then_some(index))
        })?;
        let mut greatest = None;
        let is_misplaced = |&key: &Key| {
            greatest = greatest.max(Some(key));
            greatest != Some(key)
        };
        self.from(start).map(|(_, key, _)| key).filter(is_misplaced).min()
    }

    /// The objects whose keys are at least `least`, by index. Those below the lowest suspect are in order.
    fn with_keys_from(&self, least: Key, suspects: &[u32]) -> Vec<Object> {
        let lowest = suspects.iter().copied().min().unwrap_or(self.end);
        let mut objects: Vec<_> = self.below(lowest).take_while(|(_, key, _)| *key >= least).collect();
        objects.reverse();
        objects.extend(self.from(lowest).filter(|(_, key, _)| *key >= least));
        objects
    }
}

impl Physics {
    pub(in crate::physics) fn recheck_order(&mut self, entity: Entity) {
        self.networked.iter_mut().for_each(|networked| networked.order.suspects.push(entity));
    }

    /// The indices of the colliders and of the bodies that may be out of place, and the ends of the two sets.
    fn take_suspects(&mut self, ranking: &dyn Ranking) -> ([Vec<u32>; 2], [u32; 2]) {
        let Some(order) = self.networked.as_mut().map(|networked| &mut networked.order) else {
            return Default::default();
        };
        match order.ranking_version.replace(ranking.version()).and_then(|seen| ranking.changes_since(seen)) {
            Some(reranked) => order.suspects.extend(reranked),
            None => {
                order.suspects.extend(self.colliders.iter().map(|it| it.0).chain(self.bodies.iter().map(|it| it.0)))
            }
        }
        let (mut colliders, mut bodies) = (Vec::new(), Vec::new());
        for entity in order.suspects.drain(..) {
            let (collider, body) = (self.colliders.get(entity), self.bodies.get(entity).and_then(|it| it.handle));
            let attached = body.and_then(|body| self.rapier.bodies.get(body)).map_or(&[][..], |body| body.colliders());
            let handles = attached.iter().copied().chain(collider.and_then(|state| state.handle));
            colliders.extend(handles.map(|handle| handle.into_raw_parts().0));
            bodies.extend(body.into_iter().chain(collider.and_then(|it| it.anchor)).map(|it| it.into_raw_parts().0));
        }
        for (end, indices) in order.ends.iter_mut().zip([&colliders, &bodies]) {
            *end = indices.iter().fold(*end, |end, index| end.max(index + 1));
        }
        ([colliders, bodies], order.ends)
    }

    /// Inserts again whatever comes at or after the first object that is out of place, and every joint.
    pub(super) fn put_in_order(&mut self, world: &mut World, ranking: &dyn Ranking) {
        let ([mut suspect_colliders, mut suspect_bodies], ends) = self.take_suspects(ranking);
        let rank = &|entity| ranking.rank(entity);
        let moves =
            |body| self.bodies.get(body).and_then(|it| it.settings).is_some_and(|it| it.kind != BodyKind::Fixed);
        let key = |owner: Entity, own: u32| (moves(owner), rank(owner), owner, own);
        // A sensor with no body touches nothing, so its place does not matter.
        let bound = |handle| self.bound_collider(handle).filter(|(_, state)| !state.sensor || state.body.is_some());
        let collider_at = |index| {
            let (entity, state) = bound(self.rapier.colliders.get_unknown_gen(index)?.1)?;
            Some((index, key(state.body.unwrap_or(entity), rank(entity)), entity))
        };
        let body_at = |index| {
            let (body, handle) = self.rapier.bodies.get_unknown_gen(index)?;
            let anchored = || Some(bound(*body.colliders().first()?).filter(|it| it.1.anchor == Some(handle))?.0);
            let entity =
                entity_in(body.user_data).filter(|&it| self.body_handle(it) == Some(handle)).or_else(anchored)?;
            Some((index, key(entity, 0), entity))
        };
        let (colliders, bodies) = (Objects { at: &collider_at, end: ends[0] }, Objects { at: &body_at, end: ends[1] });
        let misplaced =
            [colliders.first_misplaced(&mut suspect_colliders), bodies.first_misplaced(&mut suspect_bodies)];
        let first = misplaced.into_iter().flatten().min();
        if let Some((moves, rank, owner, _)) = first {
            let colliders = colliders.with_keys_from((moves, rank, owner, 0), &suspect_colliders);
            let bodies = bodies.with_keys_from((moves, rank, owner, 0), &suspect_bodies);
            // With no contacts, no collider has to be retired, and each frees its index at once.
            self.clear_contacts();
            self.rearrange(colliders, bodies);
        }
        let simulated = |body: RigidBodyHandle| !self.rapier.bodies[body].is_fixed();
        if self.rapier.impulse_joints().any(|(_, joint)| simulated(joint.body1()) || simulated(joint.body2())) {
            self.withdraw_joints();
        }
        self.sync_joints_by(world, rank);
    }

    /// Rapier hands out the index that was freed last, so removing from the top down frees them in rising order.
    /// Both lists are in the order of their indices.
    fn rearrange(&mut self, mut colliders: Vec<Object>, mut bodies: Vec<Object>) {
        for &(_, _, entity) in colliders.iter().rev() {
            self.remove_collider_alone(entity);
        }
        let mut removed: Vec<_> = bodies.drain(..).rev().map(|(_, key, it)| (key, it, self.take_body(it))).collect();
        removed.sort_by_key(|(key, ..)| *key);
        for (_, entity, body) in removed {
            let handle = body.map(|body| self.rapier.insert_body(body));
            match self.bodies.get_mut(entity) {
                Some(state) => state.handle = handle,
                None => self.colliders.get_mut(entity).into_iter().for_each(|state| state.anchor = handle),
            }
        }
        colliders.sort_by_key(|(_, key, _)| *key);
        for (_, _, entity) in colliders {
            if let Some((body, offset)) = self.colliders.get(entity).map(|state| (state.body, state.offset)) {
                self.insert_collider(entity, body, offset);
            }
        }
        self.sync_masses();
    }

    /// Takes a collider out of rapier.
    ///
    /// Each contact holds a place in its bodies' order of solving, which rapier never frees if a collider is removed
    /// while it touches. The two sides would then solve in different orders for good. So such a collider stays for one
    /// more step, in which it meets nothing.
    pub(in crate::physics) fn retire(&mut self, handle: ColliderHandle) {
        let rapier = &mut *self.rapier;
        if let Some(networked) = &mut self.networked
            && rapier.narrow_phase.contact_pairs_with(handle).any(|pair| pair.has_any_active_contact())
            && let Some(collider) = rapier.colliders.get_mut(handle)
        {
            collider.user_data = 0;
            collider.set_collision_groups(InteractionGroups::none());
            rapier.colliders.set_parent(handle, None, &mut rapier.bodies);
            networked.retired.push(handle);
        } else {
            rapier.remove_collider(handle);
        }
    }

    /// Removes the retired colliders for good. Call this after a step.
    pub(in crate::physics) fn remove_retired(&mut self) {
        for handle in self.networked.iter_mut().flat_map(|networked| networked.retired.drain(..)) {
            self.rapier.remove_collider(handle);
        }
    }

    /// Removes the entity's body, or the anchor of its collider, from rapier and returns it.
    fn take_body(&mut self, entity: Entity) -> Option<rapier3d::dynamics::RigidBody> {
        let handle = self.body_handle(entity).or_else(|| self.colliders.get(entity)?.anchor)?;
        self.backlog.joints = true;
        self.rapier.remove_body_with_colliders(handle, false)
    }

    /// Takes each body out of rapier and puts it back at the same index, with the same colliders.
    pub(super) fn reinsert_bodies(&mut self, entities: &[Entity]) {
        for &entity in entities {
            let Some(old) = self.body_handle(entity) else { continue };
            let offset = |(_, state): (Entity, &ColliderState)| Some((state.handle?, state.offset));
            let colliders: Vec<_> = self.colliders_of(old).filter_map(offset).collect();
            let Some(body) = self.take_body(entity) else { continue };
            let handle = self.rapier.insert_body(body);
            let rapier = &mut *self.rapier;
            for (collider, offset) in colliders {
                rapier.colliders.set_parent(collider, Some(handle), &mut rapier.bodies);
                rapier.colliders[collider].set_position_wrt_parent(offset);
            }
            if let Some(state) = self.bodies.get_mut(entity) {
                state.handle = Some(handle);
                if state.motion != Motion::Fixed {
                    rapier.bodies[handle].recompute_mass_properties_from_colliders(&rapier.colliders);
                }
            }
        }
    }
}
