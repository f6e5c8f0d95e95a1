//! Pushes. They wait for the step, so they add to a `Velocity` written in the same tick and reach a new body.

use glam::Vec3;

use super::bodies::Motion;
use super::module::fault;
use super::{Physics, limits};
use crate::ecs::{Entity, World};
use crate::{Authoring, Error, ErrorKind, Result};

#[derive(Authoring, Clone, Copy)]
pub(super) struct Impulse {
    pub entity: Entity,
    amount: Vec3,
    kind: Kind,
}

#[derive(Authoring, Clone, Copy)]
enum Kind {
    Central,
    At(Vec3),
    Angular,
}

impl Physics {
    /// Changes the speed of a dynamic body or a character by `impulse / mass` at the next step. For a steady force,
    /// apply `force * dt` every tick.
    pub fn apply_impulse(&mut self, entity: Entity, impulse: Vec3) {
        self.backlog.impulses.push(Impulse { entity, amount: impulse, kind: Kind::Central });
    }

    /// Like [`apply_impulse`](Self::apply_impulse), but at a point in the world, so it also spins a dynamic body.
    pub fn apply_impulse_at(&mut self, entity: Entity, impulse: Vec3, point: Vec3) {
        self.backlog.impulses.push(Impulse { entity, amount: impulse, kind: Kind::At(point) });
    }

    /// Spins a dynamic body about the axis `impulse` at the next step.
    pub fn apply_angular_impulse(&mut self, entity: Entity, impulse: Vec3) {
        self.backlog.impulses.push(Impulse { entity, amount: impulse, kind: Kind::Angular });
    }

    pub(super) fn apply_impulses(&mut self, world: &mut World) {
        for index in 0..self.backlog.impulses.len() {
            let impulse = self.backlog.impulses[index];
            if world.contains(impulse.entity)
                && let Err(error) = self.push(world, impulse)
            {
                world.report(fault("push", impulse.entity, error));
            }
        }
        self.backlog.impulses.clear();
    }

    fn push(&mut self, world: &mut World, Impulse { entity, amount, kind }: Impulse) -> Result<()> {
        limits::vector("impulse", amount)?;
        if let Kind::At(point) = kind {
            limits::vector("point", point)?;
        }
        if amount != Vec3::ZERO {
            self.wake(entity);
        }
        let Some(body) = self.body_handle(entity).and_then(|handle| self.rapier.bodies.get_mut(handle)) else {
            // Pushing a collider with no body is no error, since an explosion may well hit a wall.
            let is_wall = self.colliders.contains(entity);
            return if is_wall { Ok(()) } else { Err(Error::new(ErrorKind::Missing, "it has no `RigidBody`")) };
        };
        let walks = self.bodies.get(entity).is_some_and(|state| state.motion == Motion::Walking);
        match kind {
            Kind::Central | Kind::At(_) if walks => {
                let gain = amount / body.mass();
                self.throw_character(world, entity, gain);
            }
            Kind::Central => body.apply_impulse(amount, true),
            Kind::Angular => body.apply_torque_impulse(amount, true),
            Kind::At(point) => body.apply_impulse_at_point(amount, point, true),
        }
        Ok(())
    }
}
