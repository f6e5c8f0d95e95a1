//! Moves the characters, before each step.
//!
//! A character's state is all in its components, so it rewinds, saves and replicates as they do.

mod scene;
mod surroundings;
mod walker;

use std::collections::VecDeque;

use glam::{Quat, Vec3};
use rapier3d::dynamics::RigidBodyHandle;
use scene::{CollisionScene, Movers, offset_of};
pub(super) use surroundings::GROUND_REACH;
use walker::{Neighbour, Walker};

use super::bodies::Motion;
use super::contacts::Impact;
use super::module::entity_in;
use super::{CharacterController, Physics};
use crate::ecs::{Entity, World};

/// How fast the ground slows a character that was knocked back, in metres a second squared.
const BRAKING: f32 = 10.0;
/// A dynamic body that comes at a character more slowly than this, in metres a second, only leans on it.
const LEANING: f32 = 0.05;
/// How often in a tick each character may give way to another, on average. A crowd that needs more takes more ticks.
const YIELDS: usize = 8;

impl Physics {
    pub(super) fn move_characters(&mut self, world: &mut World) {
        if self.characters.is_empty() {
            return;
        }
        self.index_changed_colliders();
        let dt = world.dt();
        let mut walkers: Vec<_> = self.characters.iter().filter_map(|(entity, _)| self.walker(world, entity)).collect();
        // Unlike their ids, the order of their handles is the same on a server and its clients.
        walkers.sort_unstable_by_key(|walker| walker.body.into_raw_parts());
        let none = Movers::default();
        for walker in &mut walkers {
            for neighbour in walker.find_footing(&CollisionScene { physics: self, movers: &none, dt }) {
                self.note_contact(walker, neighbour.0, None);
                self.take_blow(walker, neighbour, dt);
            }
        }
        let reach = |walker: &Walker| (walker.body, walker.carry.length() + walker.pace().length() * dt + 1.0);
        let movers = Movers::find(self, dt, walkers.iter().map(reach));
        // Until it has walked, the others expect each character to be where its ground carries it.
        for walker in &walkers {
            let mut pose = walker.pose();
            pose.translation += walker.carry + walker.controller.carried * dt;
            self.rapier.bodies[walker.body].set_next_kinematic_position(pose);
        }
        for walker in &mut walkers {
            walker.walk(&CollisionScene { physics: self, movers: &movers, dt });
            self.rapier.bodies[walker.body].set_next_kinematic_position(walker.pose());
        }
        self.separate_characters(&mut walkers, &movers, dt);
        for mut walker in walkers {
            for (body, direction) in std::mem::take(&mut walker.bumps) {
                self.exchange(&walker, body, direction, walker.pace() + walker.carry / dt);
            }
            if let Some(ground) = walker.ridden.filter(|_| !walker.is_airborne) {
                let fall = self.characters.get(walker.entity).map_or(Vec3::ZERO, |it| it.velocity.linear);
                self.note_contact(&walker, ground, Some((-walker.up, fall)));
            }
            self.finish(world, walker);
        }
    }

    fn walker(&self, world: &World, entity: Entity) -> Option<Walker> {
        let handle = self.bodies.get(entity).filter(|state| state.motion == Motion::Walking)?.handle?;
        let body = self.rapier.bodies.get(handle).filter(|body| body.is_enabled())?;
        let (mut velocity, dt) = (self.walking_velocity(world, entity)?, world.dt());
        velocity.linear += self.gravity() * body.gravity_scale() * dt;
        let rotation = if velocity.angular == Vec3::ZERO {
            *body.rotation()
        } else {
            (Quat::from_scaled_axis(velocity.angular * dt) * *body.rotation()).normalize()
        };
        let controller = self.controller(world, entity)?;
        Some(Walker {
            entity,
            body: handle,
            collider: self.colliders_of(handle).find_map(|(_, state)| Some(state.solid_density()?.0)),
            controller,
            velocity,
            // A new character looks for ground first, so that it rides what it was put on.
            is_airborne: controller.grounded == Some(false),
            mass: body.mass(),
            up: self.up(),
            start: body.translation(),
            rotation,
            at: Vec3::ZERO,
            ridden: None,
            carry: Vec3::ZERO,
            bumps: Vec::new(),
            is_crowded: false,
        })
    }

    /// A dynamic body that runs into a character shares its momentum with it.
    fn take_blow(&mut self, walker: &mut Walker, (body, direction): Neighbour, dt: f32) {
        let CharacterController { knockback, carried, .. } = walker.controller;
        let drift = knockback + carried + walker.carry / dt;
        let point = self.point_of_impact(walker, body);
        if (self.rapier.bodies[body].velocity_at_point(point) - drift).dot(direction) > LEANING {
            let impulse = self.exchange(walker, body, -direction, drift);
            walker.controller.knockback -= impulse / walker.mass;
        }
    }

    /// Gives `body` the impulse of a collision without bounce with a character at `velocity`, and returns it.
    fn exchange(&mut self, walker: &Walker, body: RigidBodyHandle, direction: Vec3, velocity: Vec3) -> Vec3 {
        self.note_contact(walker, body, Some((direction, velocity)));
        let point = self.point_of_impact(walker, body);
        let body = &mut self.rapier.bodies[body];
        let closing = (velocity - body.velocity_at_point(point)).dot(direction).max(0.0);
        let impulse = direction * closing * body.mass() * (walker.mass / (body.mass() + walker.mass));
        body.apply_impulse_at_point(impulse, point, true);
        impulse
    }

    /// If `body` is dynamic, keeps up their contact. One begins only with a `meeting`: the direction into the body, and
    /// the character's velocity.
    fn note_contact(&mut self, walker: &Walker, body: RigidBodyHandle, meeting: Option<(Vec3, Vec3)>) {
        let is_dynamic = |entity: &Entity| self.bodies.get(*entity).is_some_and(|it| it.motion == Motion::Dynamic);
        let Some(other) = entity_in(self.rapier.bodies[body].user_data).filter(is_dynamic) else { return };
        let impact = meeting.map(|(normal, velocity)| {
            let point = self.point_of_impact(walker, body);
            let speed = (velocity - self.rapier.bodies[body].velocity_at_point(point)).dot(normal).max(0.0);
            Impact { point, normal, speed }
        });
        self.contacts.hold(walker.entity, other, impact);
    }

    /// The character's nearest point to the body's centre of mass. Their contact is often a line, and its ends would
    /// topple the body.
    fn point_of_impact(&self, walker: &Walker, body: RigidBodyHandle) -> Vec3 {
        let centre = self.rapier.bodies[body].center_of_mass();
        let collider = walker.collider.and_then(|handle| self.rapier.colliders.get(handle));
        collider.map_or(centre, |it| it.shape().project_point(&(walker.pose() * offset_of(it)), centre, true).point)
    }

    /// Pushes overlapping characters apart. They block each other, so they overlap only where one was pushed, carried
    /// or put there. The one that has moved last stands firm, which passes a push down a row.
    fn separate_characters(&mut self, walkers: &mut [Walker], movers: &Movers, dt: f32) {
        let mut moved: VecDeque<_> = (0..walkers.len()).filter(|index| walkers[*index].is_crowded).collect();
        let mut yields = YIELDS * walkers.len();
        while let Some(firm) = moved.pop_front().filter(|_| yields > 0) {
            walkers[firm].is_crowded = false;
            for (body, way) in walkers[firm].find_overlaps(&CollisionScene { physics: self, movers, dt }) {
                let found = walkers.binary_search_by_key(&body.into_raw_parts(), |it| it.body.into_raw_parts());
                let Ok(index) = found else { continue };
                let other = &mut walkers[index];
                other.yield_by(&CollisionScene { physics: self, movers, dt }, way);
                self.rapier.bodies[body].set_next_kinematic_position(other.pose());
                yields = yields.saturating_sub(1);
                if !std::mem::replace(&mut other.is_crowded, true) {
                    moved.push_back(index);
                }
            }
        }
    }

    fn finish(&mut self, world: &mut World, Walker { entity, mut controller, velocity, is_airborne, .. }: Walker) {
        controller.grounded = Some(!is_airborne);
        if !is_airborne {
            controller.knockback = controller.knockback.move_towards(Vec3::ZERO, BRAKING * world.dt());
        }
        if let Some(character) = self.characters.get_mut(entity) {
            (character.velocity, character.kick) = (velocity, Vec3::ZERO);
        }
        self.store_controller(world, entity, controller);
    }
}
