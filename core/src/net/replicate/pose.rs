//! Converts transforms and velocities to and from the integers that they are sent as.

use glam::{Quat, Vec3};

use crate::ecs::{Entity, World};
use crate::net::wire::Word;
use crate::net::wire::motion::{POSITION_STEPS, Pose, ROTATION_STEPS};
use crate::spatial::Transform;

/// The order in which a quaternion's components are tried for leaving out. Most things only turn about Y.
const OMITTED: [usize; 4] = [3, 1, 0, 2];

pub(in crate::net) fn to_steps(vector: Vec3, steps: f32) -> [Word; 3] {
    (vector * steps).round().to_array().map(|part| part as Word)
}

pub(in crate::net) fn from_steps(words: [Word; 3], steps: f32) -> Vec3 {
    Vec3::from_array(words.map(|word| word as f32)) / steps
}

impl Pose {
    /// Quantises a transform. Quantising the result again changes nothing, so both sides arrive at the same bits.
    pub(in crate::net) fn of(transform: &Transform) -> Self {
        let position = to_steps(transform.position, POSITION_STEPS);
        let mut pose = Self { position, ..Self::turned(transform.rotation) };
        for _ in 0..4 {
            let parts = pose.quaternion().to_array();
            if omitted_of(parts) == pose.omitted {
                break;
            }
            pose = Self { position, ..Self::turned(Quat::from_array(parts)) };
        }
        pose
    }

    fn turned(rotation: Quat) -> Self {
        let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-5;
        let mut parts = if is_unit { rotation } else { rotation.normalize() }.to_array();
        let omitted = omitted_of(parts);
        parts.swap(OMITTED[usize::from(omitted)], 3);
        let rotation = to_steps(Vec3::from_slice(&parts) * parts[3].signum(), ROTATION_STEPS);
        Self { position: [0; 3], omitted, rotation }
    }

    fn quaternion(&self) -> Quat {
        let three = from_steps(self.rotation, ROTATION_STEPS).clamp_length_max(1.0);
        let mut parts = three.extend((1.0 - three.length_squared()).max(0.0).sqrt()).to_array();
        parts.swap(OMITTED[usize::from(self.omitted & 3)], 3);
        Quat::from_array(parts)
    }

    pub(in crate::net) fn point(&self) -> Vec3 {
        from_steps(self.position, POSITION_STEPS)
    }

    pub(in crate::net) fn with_scale(&self, scale: Vec3) -> Transform {
        Transform { position: self.point(), rotation: self.quaternion(), scale }
    }

    /// Moves the entity to this pose, unless its transform already rounds to it. That keeps the scene's exact numbers.
    pub(in crate::net) fn place(&self, world: &mut World, entity: Entity) {
        if world.get_optional::<Transform>(entity).is_some_and(|now| Self::of(now) != *self)
            && let Ok(transform) = world.get_mut::<Transform>(entity)
        {
            *transform = self.with_scale(transform.scale);
        }
    }
}

/// Chooses the component to omit: the first that is large enough, since one of a unit quaternion's four is at least a
/// half. The largest would not do, because for a quarter turn it would flip at every rounding.
fn omitted_of(parts: [f32; 4]) -> u8 {
    OMITTED.iter().position(|&index| parts[index].abs() >= 0.49).unwrap_or(0) as u8
}
