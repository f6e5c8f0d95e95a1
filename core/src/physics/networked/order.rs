//! Rapier solves contacts in the order of its handles' indices. This makes that order the same on both sides.

use rapier3d::dynamics::RigidBodyHandle;

use crate::ecs::{Entity, World};
use crate::physics::bodies::Motion;
use crate::physics::colliders::ColliderState;
use crate::physics::{BodyKind, Physics};

/// What never moves comes first, so that a new body displaces little. Then the body's rank, and the collider's.
type Key = (bool, u32, Entity, u32);

impl Physics {
    /// Inserts again whatever comes at or after the first object that is out of place, and every joint.
    pub(super) fn put_in_order(&mut self, world: &mut World, rank: &dyn Fn(Entity) -> u32) {
        let moves =
            |body| self.bodies.get(body).and_then(|it| it.settings).is_some_and(|it| it.kind != BodyKind::Fixed);
        let key = |owner: Entity, own: u32| (moves(owner), rank(owner), owner, own);
        let collider_key = |entity, state: &ColliderState| key(state.body.unwrap_or(entity), rank(entity));
        // A sensor of its own touches nothing, so its place does not matter.
        let matters = |state: &ColliderState| !state.sensor || state.body.is_some();

        let mut colliders: Vec<(u32, Key, Entity)> = Vec::new();
        let mut bodies: Vec<(u32, Key, Entity)> = Vec::new();
        for (entity, state) in self.colliders.iter().filter(|(_, state)| matters(state)) {
            colliders.extend(state.handle.map(|it| (it.into_raw_parts().0, collider_key(entity, state), entity)));
            bodies.extend(state.anchor.map(|anchor| (anchor.into_raw_parts().0, key(entity, 0), entity)));
        }
        for (entity, state) in self.bodies.iter() {
            bodies.extend(state.handle.map(|handle| (handle.into_raw_parts().0, key(entity, 0), entity)));
        }
        let first = [first_misplaced(&mut colliders), first_misplaced(&mut bodies)].into_iter().flatten().min();
        if let Some((moves, rank, owner, _)) = first {
            colliders.retain(|(_, key, _)| *key >= (moves, rank, owner, 0));
            bodies.retain(|(_, key, _)| *key >= (moves, rank, owner, 0));
            self.rearrange(colliders, bodies);
        }
        let simulated = |body: RigidBodyHandle| !self.rapier.bodies[body].is_fixed();
        if self.rapier.impulse_joints().any(|(_, joint)| simulated(joint.body1()) || simulated(joint.body2())) {
            self.withdraw_joints();
        }
        self.settle_joints_by(world, rank);
    }

    /// Rapier hands out the index that was freed last, so removing from the top down frees them in rising order.
    /// Both lists are in the order of their indices.
    fn rearrange(&mut self, mut colliders: Vec<(u32, Key, Entity)>, mut bodies: Vec<(u32, Key, Entity)>) {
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
        self.settle_masses();
    }

    /// The entity's body, or the anchor of its collider.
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

/// Sorts by index, and returns the least key that comes after a greater one.
fn first_misplaced(objects: &mut [(u32, Key, Entity)]) -> Option<Key> {
    objects.sort_unstable_by_key(|(index, ..)| *index);
    let mut greatest = None;
    let keys = objects.iter().map(|(_, key, _)| *key);
    keys.filter(|&key| {
        greatest = greatest.max(Some(key));
        greatest != Some(key)
    })
    .min()
}
