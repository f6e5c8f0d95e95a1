//! Pushes. They wait for the step, so they add to a `Velocity` written in the same tick and reach a new body.

use glam::Vec3;

use super::module::fault;
use super::{Physics, limits};
use crate::ecs::{Entity, World};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy)]
pub(super) struct Impulse {
    entity: Entity,
    amount: Vec3,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Central,
    At(Vec3),
    Angular,
}

impl Physics {
    /// Changes a dynamic body's velocity by `impulse / mass` at the next step. For a steady force, apply
    /// `force * dt` every tick.
    pub fn apply_impulse(&mut self, entity: Entity, impulse: Vec3) {
        self.backlog.impulses.push(Impulse { entity, amount: impulse, kind: Kind::Central });
    }

    /// The same at a point in the world, which also spins it.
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
                && let Err(error) = self.push(impulse)
            {
                world.report(fault("push", impulse.entity, error));
            }
        }
        self.backlog.impulses.clear();
    }

    fn push(&mut self, Impulse { entity, amount, kind }: Impulse) -> Result<()> {
        limits::vector("impulse", amount)?;
        if amount != Vec3::ZERO {
            self.wake(entity);
        }
        let Some(body) = self.body_handle(entity).and_then(|handle| self.rapier.bodies.get_mut(handle)) else {
            // A wall is a fair target for an explosion.
            let is_wall = self.colliders.contains(entity);
            return if is_wall { Ok(()) } else { Err(Error::new(ErrorKind::Missing, "it has no `RigidBody`")) };
        };
        match kind {
            Kind::Central => body.apply_impulse(amount, true),
            Kind::Angular => body.apply_torque_impulse(amount, true),
            Kind::At(point) => {
                limits::vector("point", point)?;
                body.apply_impulse_at_point(amount, point, true);
            }
        }
        Ok(())
    }
}
