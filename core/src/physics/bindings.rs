//! The bindings. A refused value changes nothing, so the object goes on with the last good one.

use super::bodies::BodyState;
use super::character::Character;
use super::colliders::ColliderState;
use super::joints::JointState;
use super::module::entity_in;
use super::{BodyKind, CharacterController, Collider, Joint, Physics, RigidBody, Sensor, Velocity, limits};
use crate::ecs::{Entity, Predicted};
use crate::spatial::Transform;
use crate::{Result, binding};

#[binding(module = Physics)]
impl RigidBody {
    #[make]
    fn make(&self, entity: Entity, physics: &mut Physics) {
        physics.bodies.insert(entity, BodyState::default());
    }

    #[apply]
    fn configure(&self, settings: &Self, entity: Entity, physics: &mut Physics) -> Result<()> {
        settings.check()?;
        if physics.bodies.get(entity).and_then(|body| body.settings).is_none_or(|old| old.kind != settings.kind) {
            physics.recheck_order(entity);
        }
        physics.edit_body(entity, |body| body.settings = Some(*settings));
        physics.backlog.masses.push(entity);
        Ok(())
    }

    #[apply]
    fn place(&self, transform: &Transform, entity: Entity, physics: &mut Physics) -> Result<()> {
        physics.stirred.push(entity);
        note_placement(transform, entity, physics)
    }

    #[apply]
    fn set_velocity(&self, velocity: Option<&Velocity>, entity: Entity, physics: &mut Physics) -> Result<()> {
        physics.stirred.push(entity);
        velocity.map_or(Ok(()), Velocity::check)?;
        physics.set_velocity(entity, velocity);
        Ok(())
    }

    #[apply]
    fn set_predicted(&self, predicted: Option<&Predicted>, entity: Entity, physics: &mut Physics) {
        physics.edit_body(entity, |body| body.predicted = predicted.is_some());
    }

    #[read]
    #[inline]
    fn transform(&self, entity: Entity, physics: &Physics) -> Option<Transform> {
        physics.root_transform(physics.bodies.get(entity)?)
    }

    #[read]
    #[inline]
    fn velocity(&self, entity: Entity, physics: &Physics) -> Option<Velocity> {
        physics.velocity(entity)
    }

    #[destroy]
    fn destroy(&self, entity: Entity, physics: &mut Physics) {
        physics.remove_body(entity);
    }
}

#[binding(module = Physics)]
impl Collider {
    #[make]
    fn make(&self, entity: Entity, physics: &mut Physics) {
        physics.colliders.insert(entity, ColliderState::default());
    }

    #[apply]
    fn configure(&self, settings: &Self, entity: Entity, physics: &mut Physics) -> Result<()> {
        settings.check()?;
        physics.edit_collider(entity, |collider| collider.configure(settings));
        Ok(())
    }

    #[apply]
    fn place(&self, transform: &Transform, entity: Entity, physics: &mut Physics) -> Result<()> {
        // If the entity has a body, the body's binding has already checked this transform.
        if physics.bodies.contains(entity) { Ok(()) } else { note_placement(transform, entity, physics) }
    }

    #[apply]
    fn set_sensor(&self, sensor: Option<&Sensor>, entity: Entity, physics: &mut Physics) {
        physics.edit_collider(entity, |collider| collider.sensor = sensor.is_some());
    }

    #[destroy]
    fn destroy(&self, entity: Entity, physics: &mut Physics) {
        physics.withdraw_collider(entity);
        physics.colliders.remove(entity);
    }
}

fn note_placement(transform: &Transform, entity: Entity, physics: &mut Physics) -> Result<()> {
    limits::transform(transform)?;
    physics.backlog.entities.push(entity);
    Ok(())
}

#[binding(module = Physics)]
impl Joint {
    #[make]
    fn make(&self, entity: Entity, physics: &mut Physics) {
        physics.joints.insert(entity, JointState::default());
    }

    #[apply]
    fn configure(&self, settings: &Self, entity: Entity, physics: &mut Physics) -> Result<()> {
        let joint = settings.build()?;
        if let Some(state) = physics.joints.get_mut(entity) {
            state.configure(settings.other, joint);
        }
        physics.backlog.joints = true;
        [entity, settings.other].into_iter().for_each(|end| physics.wake(end));
        Ok(())
    }

    #[apply]
    fn place(&self, _: Option<&Transform>, entity: Entity, physics: &mut Physics) {
        physics.note_joint_moved(entity);
    }

    #[destroy]
    fn destroy(&self, entity: Entity, physics: &mut Physics) {
        if let Some(handle) = physics.joints.remove(entity).and_then(|state| state.handle()) {
            let ends = physics.rapier.impulse_joints.get(handle).map(|joint| [joint.body1(), joint.body2()]);
            physics.rapier.remove_impulse_joint(handle);
            for end in ends.into_iter().flatten() {
                let end = physics.rapier.bodies.get(end).and_then(|body| entity_in(body.user_data));
                end.into_iter().for_each(|end| physics.wake(end));
            }
        }
    }
}

#[binding(module = Physics)]
impl CharacterController {
    #[make]
    fn make(&self, entity: Entity, physics: &mut Physics) {
        physics.characters.insert(entity, Character::default());
        physics.edit_body(entity, |_| ());
    }

    #[apply]
    fn configure(&self, settings: &Self, entity: Entity, physics: &mut Physics) -> Result<()> {
        settings.check()?;
        if let Some(character) = physics.characters.get_mut(entity) {
            character.controller = *settings;
        }
        Ok(())
    }

    #[apply]
    fn require_kinematic(&self, body: &RigidBody) -> Result<()> {
        match body.kind {
            BodyKind::Kinematic => Ok(()),
            kind => {
                Err(limits::invalid(format_args!("it is {kind:?}, but a CharacterController moves a Kinematic one")))
            }
        }
    }

    #[destroy]
    fn destroy(&self, entity: Entity, physics: &mut Physics) {
        physics.characters.remove(entity);
        physics.edit_body(entity, |_| ());
    }
}
