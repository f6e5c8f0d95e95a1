//! Position, rotation and scale.

use std::ops::Mul;

use glam::{Mat3, Mat4, Quat, Vec3};

use crate::Component;

/// An entity's place relative to its [`Parent`](super::Parent), or to the world if it has none.
///
/// Y is up, and an entity faces along its -Z.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In metres.
    pub position: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the entity's own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// At a position, unturned and unscaled.
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_position(Vec3::new(x, y, z))
    }

    /// At a position, unturned and unscaled.
    pub const fn from_position(position: Vec3) -> Self {
        Self::IDENTITY.with_position(position)
    }

    /// At the origin, turned and unscaled.
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self::IDENTITY.with_rotation(rotation)
    }

    /// This transform with another position.
    #[must_use]
    pub const fn with_position(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// This transform with another rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// This transform with another scale.
    #[must_use]
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// Turned to face `target`, with its Y as near to `up` as can be. Unchanged if it stands on the target.
    #[must_use]
    pub fn looking_at(self, target: Vec3, up: Vec3) -> Self {
        let Some(back) = (self.position - target).try_normalize() else { return self };
        let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        self.with_rotation(Quat::from_mat3(&Mat3::from_cols(right, back.cross(right), back)))
    }

    /// Takes a point from this transform's own space to its parent's.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (self.scale * point)
    }

    /// Takes a point from the parent's space to this transform's own.
    #[inline]
    pub fn inverse_transform_point(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.position) / self.scale
    }

    /// The matrix that scales, then turns, then moves.
    pub fn to_matrix(&self) -> Mat4 {
        Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    /// The transform that a child of `parent` needs to stand where this one does: `parent * result == self`.
    #[must_use]
    pub fn relative_to(&self, parent: &Self) -> Self {
        let rotation = parent.rotation.inverse() * self.rotation;
        let position = parent.inverse_transform_point(self.position);
        Self { position, rotation, scale: self.scale / parent.stretch(rotation) }
    }

    /// How much this transform's scale lengthens each axis of a child with `rotation`.
    #[inline]
    fn stretch(&self, rotation: Quat) -> Vec3 {
        if self.scale == Vec3::splat(self.scale.x) || rotation == Quat::IDENTITY {
            return self.scale;
        }
        Vec3::from_array(Vec3::AXES.map(|axis| (self.scale * (rotation * axis)).length())).copysign(self.scale)
    }
}

/// `parent * child` is the child in the parent's own frame.
///
/// An unevenly scaled parent would shear a child that is turned by other than right angles. The child's position and
/// the lengths of its axes are kept, and the shear is dropped.
impl Mul for Transform {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self {
            position: self.transform_point(child.position),
            rotation: self.rotation * child.rotation,
            scale: self.stretch(child.rotation) * child.scale,
        }
    }
}
