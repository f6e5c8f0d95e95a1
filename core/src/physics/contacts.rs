//! Turns rapier's events about pairs of colliders into contacts between entities.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use rapier3d::dynamics::{RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use rapier3d::geometry::{self, ColliderHandle, ColliderSet, CollisionEvent, ContactPair};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::query;
use rapier3d::pipeline::EventHandler;

use super::bodies::Motion;
use super::ghosts::Hooks;
use super::pair::Pair;
use super::{Contact, ContactState, Physics};
use crate::ecs::{Entity, World};
use crate::message::To;

#[derive(Clone, Default)]
pub(super) struct Contacts {
    /// The owners of each pair of touching colliders. They are stored, since a removed collider cannot be looked up.
    touching: BTreeMap<[(u32, u32); 2], Pair>,
    /// How many pairs of colliders touch for each pair of owners. An entry lasts from a `Begin` until its `End`.
    counts: BTreeMap<Pair, u32>,
    /// The contacts that began in this step. The normal pushes the pair's second entity.
    begun: Vec<(Pair, Impact)>,
    /// The pairs that may have ended, such as those whose count fell in this step.
    loosened: Vec<Pair>,
    /// The pairs that rapier sees as apart only because one of their bodies is frozen at rest. Each is here both
    /// ways round, with the second entity as its bits.
    dormant: BTreeSet<(Entity, u64)>,
    /// The pairs in which a character touches the other in this step. It keeps a gap, so rapier may see them as apart.
    held: Vec<Pair>,
    log: Vec<(CollisionEvent, Impact)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Impact {
    pub point: Vec3,
    pub normal: Vec3,
    pub speed: f32,
}

impl Physics {
    pub(super) fn step_noting_contacts(&mut self) {
        let log = CollisionLog(Mutex::new(std::mem::take(&mut self.contacts.log)));
        let hooks = Hooks { dt: self.rapier.integration_parameters.dt };
        self.rapier.step_with_events(&hooks, &log);
        let mut log = log.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        for (event, impact) in log.drain(..) {
            let mut key = [event.collider1(), event.collider2()].map(ColliderHandle::into_raw_parts);
            key.sort_unstable();
            let owner = |handle| self.bound_collider(handle).map(|(entity, state)| state.owner(entity));
            if event.stopped() {
                self.contacts.stop(key);
            } else if let (Some(first), Some(second)) = (owner(event.collider1()), owner(event.collider2())) {
                let normal = if first < second { impact.normal } else { -impact.normal };
                self.contacts.start(key, Pair::new(first, second), Impact { normal, ..impact });
            }
        }
        self.contacts.log = log;
    }

    /// Notes what a dynamic body touches, with no `Begin`.
    pub(super) fn adopt_contacts(&mut self, body: Entity) {
        let is_dynamic = self.bodies.get(body).is_some_and(|state| state.motion == Motion::Dynamic);
        let Some(handle) = self.body_handle(body).filter(|_| is_dynamic) else { return };
        let (colliders, reach) = (&self.rapier.colliders, self.rapier.integration_parameters.prediction_distance());
        let is_solid = |collider: &&geometry::Collider| collider.is_enabled() && !collider.is_sensor();
        let may_collide = |other| {
            other != handle
                && self.rapier.impulse_joints.joints_between(handle, other).all(|(_, it)| it.data.contacts_enabled)
        };
        let mut pairs = Vec::new();
        for own in self.colliders_of(handle).filter_map(|(_, state)| colliders.get(state.handle?)).filter(is_solid) {
            let touches = |other: &geometry::Collider| {
                is_solid(&other)
                    && other.parent().is_none_or(may_collide)
                    && own.collision_groups().test(other.collision_groups())
                    && query::contact(own.position(), own.shape(), other.position(), other.shape(), reach)
                        .is_ok_and(|contact| contact.is_some())
            };
            let bounds = own.compute_aabb().loosened(reach);
            let near = self.rapier.query_pipeline().bvh.intersect_aabb(&bounds);
            let touched = near.filter_map(|leaf| colliders.get_unknown_gen(leaf)).filter(|(other, _)| touches(other));
            let owners = touched.filter_map(|(_, other)| self.bound_collider(other).map(|(it, state)| state.owner(it)));
            pairs.extend(owners.map(|owner| Pair::new(body, owner)));
        }
        self.contacts.adopt(pairs.into_iter());
    }

    pub(super) fn send_contacts(&mut self, world: &mut World) {
        let is_frozen = |entity| self.bodies.get(entity).is_some_and(|body| body.rest.frozen);
        let stays = |entity| match self.bodies.get(entity) {
            Some(body) => body.rest.frozen || body.motion != Motion::Dynamic,
            None => self.colliders.contains(entity),
        };
        self.contacts.send(world, |Pair(a, b)| (is_frozen(a) || is_frozen(b)) && stays(a) && stays(b));
    }
}

impl Contacts {
    fn start(&mut self, key: [(u32, u32); 2], pair: Pair, impact: Impact) {
        if self.touching.insert(key, pair).is_none() {
            *self.counts.entry(pair).or_insert_with(|| {
                self.begun.push((pair, impact));
                0
            }) += 1;
        }
    }

    fn stop(&mut self, key: [(u32, u32); 2]) {
        if let Some(pair) = self.touching.remove(&key) {
            self.counts.entry(pair).and_modify(|count| *count -= 1);
            self.loosened.push(pair);
        }
    }

    /// Keeps a character in contact with `other` for this step. A new contact needs an `impact`, whose normal pushes
    /// `other`.
    pub fn hold(&mut self, character: Entity, other: Entity, impact: Option<Impact>) {
        let pair = Pair::new(character, other);
        if let Some(impact) = impact.filter(|_| !self.counts.contains_key(&pair)) {
            let normal = if character < other { impact.normal } else { -impact.normal };
            self.counts.insert(pair, 0);
            self.begun.push((pair, Impact { normal, ..impact }));
        }
        self.held.push(pair);
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.counts.keys().copied()
    }

    /// Call this when rapier has forgotten every contact. Those that it finds again in the next step have not ended.
    pub fn loosen_all(&mut self) {
        while let Some(&key) = self.touching.keys().next() {
            self.stop(key);
        }
    }

    /// Has the next step judge the entity's dormant pairs again.
    pub fn recheck_dormant(&mut self, entity: Entity) {
        while let Some(&(_, bits)) = self.dormant.range((entity, 0)..=(entity, u64::MAX)).next() {
            self.dormant.remove(&(entity, bits));
            if let Some(other) = Entity::from_bits(bits) {
                self.dormant.remove(&(other, entity.to_bits()));
                self.loosened.push(Pair::new(entity, other));
            }
        }
    }

    /// Adds these to the pairs in contact, with no `Begin`. The next step ends those that it does not find.
    pub fn adopt(&mut self, pairs: impl Iterator<Item = Pair>) {
        for pair in pairs {
            self.counts.entry(pair).or_insert(0);
            self.loosened.push(pair);
        }
    }

    /// Replaces the pairs in contact. No colliders may be recorded as touching when this is called.
    pub fn load(&mut self, pairs: &[Pair]) {
        self.counts = pairs.iter().map(|pair| (*pair, 0)).collect();
        pairs.clone_into(&mut self.loosened);
        self.dormant.clear();
    }

    /// Sends every `Begin`, then every `End`, in order of entity. Neither is sent if one collider takes over from
    /// another.
    fn send(&mut self, world: &mut World, is_dormant: impl Fn(Pair) -> bool) {
        self.begun.sort_unstable_by_key(|(pair, _)| *pair);
        for (pair, impact) in self.begun.drain(..) {
            send_to_both(world, pair, ContactState::Begin, impact);
        }
        self.loosened.sort_unstable();
        self.loosened.dedup();
        self.held.sort_unstable();
        self.loosened.retain(|pair| self.held.binary_search(pair).is_err());
        for pair in self.loosened.drain(..).filter(|pair| self.counts.get(pair) == Some(&0)).collect::<Vec<_>>() {
            if is_dormant(pair) {
                self.dormant.extend(pair.both_ways().map(|(one, other)| (one, other.to_bits())));
            } else {
                self.counts.remove(&pair);
                send_to_both(world, pair, ContactState::End, Impact::default());
            }
        }
        self.loosened.append(&mut self.held);
    }
}

fn send_to_both(world: &mut World, pair: Pair, state: ContactState, Impact { point, normal, speed }: Impact) {
    for ((receiver, other), normal) in pair.both_ways().into_iter().zip([-normal, normal]) {
        if world.contains(receiver) {
            world.send(other, To::Entity(receiver), Contact { other, state, point, normal, speed });
        }
    }
}

/// Collects a step's collision events. Rapier wants its handler to be `Sync`, though it calls it from one thread.
struct CollisionLog(Mutex<Vec<(CollisionEvent, Impact)>>);

impl EventHandler for CollisionLog {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        if !event.sensor() {
            let impact = pair.filter(|_| event.started()).and_then(|pair| measure(bodies, colliders, pair));
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push((event, impact.unwrap_or_default()));
        }
    }

    fn handle_contact_force_event(&self, _: f32, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: f32) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}

/// Runs before the solver, so the bodies still have the speed that they arrived with.
fn measure(bodies: &RigidBodySet, colliders: &ColliderSet, pair: &ContactPair) -> Option<Impact> {
    let (first, second) = (colliders.get(pair.collider1)?, colliders.get(pair.collider2)?);
    let (manifold, contact) = pair.find_deepest_contact()?;
    let pose = manifold.subshape_pos1().map_or(*first.position(), |part| first.position() * part);
    let (point, normal) = (pose * contact.local_p1, pose.rotation * manifold.local_n1);
    let velocity = |collider: &geometry::Collider| {
        collider.parent().and_then(|body| bodies.get(body)).map_or(Vec3::ZERO, |body| body.velocity_at_point(point))
    };
    Some(Impact { point, normal, speed: (velocity(first) - velocity(second)).dot(normal).max(0.0) })
}
