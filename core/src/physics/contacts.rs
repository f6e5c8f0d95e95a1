//! Turns rapier's events about pairs of colliders into contacts between entities.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use rapier3d::dynamics::{RigidBodySet, SoftBodySet, SoftBodyTearEvent};
use rapier3d::geometry::{self, ColliderHandle, ColliderSet, CollisionEvent, ContactPair};
use rapier3d::pipeline::EventHandler;

use super::bodies::Motion;
use super::events::Pair;
use super::networked::Together;
use super::{Contact, ContactState, Physics};
use crate::ecs::World;
use crate::message::To;

#[derive(Clone, Default)]
pub(super) struct Contacts {
    /// The owners of each pair of touching colliders. Kept, because the handle of a removed one leads nowhere.
    touching: BTreeMap<[(u32, u32); 2], Pair>,
    /// How many pairs of their colliders touch. Present from a `Begin` until its `End`.
    counts: BTreeMap<Pair, u32>,
    /// This step's. The normal pushes the pair's second entity.
    begun: Vec<(Pair, Impact)>,
    /// Their count fell in this step.
    loosened: Vec<Pair>,
    /// Not touching for rapier only because a body of theirs is frozen at rest.
    dormant: Vec<Pair>,
    log: Vec<(CollisionEvent, Impact)>,
}

#[derive(Clone, Copy, Default)]
struct Impact {
    point: Vec3,
    normal: Vec3,
    speed: f32,
}

impl Physics {
    pub(super) fn step_noting_contacts(&mut self) {
        let log = Log(Mutex::new(std::mem::take(&mut self.contacts.log)));
        self.rapier.step_with_events(&Together, &log);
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

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.counts.keys().copied()
    }

    /// Rapier has forgotten every contact. Those that it finds again in the next step have not ended.
    pub fn loosen_all(&mut self) {
        while let Some(&key) = self.touching.keys().next() {
            self.stop(key);
        }
    }

    /// Has the next step judge the dormant pairs again.
    pub fn rouse(&mut self) {
        self.loosened.append(&mut self.dormant);
    }

    /// Takes these as the pairs in contact. Nothing may be touching.
    pub fn load(&mut self, pairs: &[Pair]) {
        self.counts = pairs.iter().map(|pair| (*pair, 0)).collect();
        pairs.clone_into(&mut self.loosened);
        self.dormant.clear();
    }

    /// Sends every `Begin`, then every `End`, each by entity. One collider taking over from another is neither.
    fn send(&mut self, world: &mut World, is_dormant: impl Fn(Pair) -> bool) {
        self.begun.sort_unstable_by_key(|(pair, _)| *pair);
        for (pair, impact) in self.begun.drain(..) {
            send_to_both(world, pair, ContactState::Begin, impact);
        }
        self.loosened.sort_unstable();
        self.loosened.dedup();
        for pair in self.loosened.drain(..).filter(|pair| self.counts.get(pair) == Some(&0)).collect::<Vec<_>>() {
            if is_dormant(pair) {
                self.dormant.push(pair);
            } else {
                self.counts.remove(&pair);
                send_to_both(world, pair, ContactState::End, Impact::default());
            }
        }
    }
}

fn send_to_both(world: &mut World, pair: Pair, state: ContactState, Impact { point, normal, speed }: Impact) {
    for ((receiver, other), normal) in pair.both_ways().into_iter().zip([-normal, normal]) {
        if world.contains(receiver) {
            world.send(other, To::Entity(receiver), Contact { other, state, point, normal, speed });
        }
    }
}

/// Rapier wants its handler to be `Sync`, though it calls it from one thread.
struct Log(Mutex<Vec<(CollisionEvent, Impact)>>);

impl EventHandler for Log {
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
