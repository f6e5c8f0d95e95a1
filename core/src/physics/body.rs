//! The components that describe a body.

use std::ops::BitOr;

use glam::Vec3;

use super::limits;
use crate::scene::Authoring;
use crate::{Component, Result, hybrid_component};

/// Makes an entity a body. It needs a `Transform`, and takes its shape from the [`Collider`](super::Collider)s
/// on it and on its descendants.
#[hybrid_component]
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[authoring(default, check = Self::check)]
#[non_exhaustive]
pub struct RigidBody {
    /// What moves it.
    pub kind: BodyKind,
    /// In kilograms. `None` takes it from the colliders' volumes and densities.
    pub mass: Option<f32>,
    /// Slows its movement, like drag.
    pub linear_damping: f32,
    /// Slows its spin.
    pub angular_damping: f32,
    /// Multiplies gravity for this body.
    pub gravity_scale: f32,
    /// The world axes along or about which nothing pushes it.
    pub locked: Axes,
    /// Keeps it from passing through moving bodies at speed. Fixed ones stop every body.
    pub bullet: bool,
    /// Lets it drop out of the simulation while it is at rest.
    pub can_sleep: bool,
}

/// What moves a [`RigidBody`].
#[derive(Authoring, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, contacts and joints. Writing its `Transform` teleports it.
    #[default]
    Dynamic,
    /// The game, through its `Transform` or [`Velocity`]. It pushes and carries dynamic bodies.
    Kinematic,
    /// Nothing.
    Fixed,
}

impl RigidBody {
    /// A body that falls and is pushed about.
    pub const fn dynamic() -> Self {
        Self::of_kind(BodyKind::Dynamic)
    }

    /// A body that the game moves.
    pub const fn kinematic() -> Self {
        Self::of_kind(BodyKind::Kinematic)
    }

    /// A body that stays where it is put.
    pub const fn fixed() -> Self {
        Self::of_kind(BodyKind::Fixed)
    }

    const fn of_kind(kind: BodyKind) -> Self {
        Self {
            kind,
            mass: None,
            linear_damping: 0.0,
            angular_damping: 0.0,
            gravity_scale: 1.0,
            locked: Axes::NONE,
            bullet: false,
            can_sleep: true,
        }
    }

    /// Sets [`mass`](Self::mass).
    #[must_use]
    pub const fn with_mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets [`linear_damping`](Self::linear_damping) and [`angular_damping`](Self::angular_damping).
    #[must_use]
    pub const fn with_damping(self, linear_damping: f32, angular_damping: f32) -> Self {
        Self { linear_damping, angular_damping, ..self }
    }

    /// Sets [`gravity_scale`](Self::gravity_scale).
    #[must_use]
    pub const fn with_gravity_scale(self, gravity_scale: f32) -> Self {
        Self { gravity_scale, ..self }
    }

    /// Sets [`locked`](Self::locked).
    #[must_use]
    pub const fn with_locked(self, locked: Axes) -> Self {
        Self { locked, ..self }
    }

    /// Sets [`bullet`](Self::bullet).
    #[must_use]
    pub const fn with_bullet(self, bullet: bool) -> Self {
        Self { bullet, ..self }
    }

    /// Sets [`can_sleep`](Self::can_sleep).
    #[must_use]
    pub const fn with_can_sleep(self, can_sleep: bool) -> Self {
        Self { can_sleep, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.mass.map_or(Ok(()), |mass| limits::positive("mass", mass))?;
        limits::not_negative("linear_damping", self.linear_damping)?;
        limits::not_negative("angular_damping", self.angular_damping)?;
        limits::bounded("gravity_scale", self.gravity_scale)
    }
}

impl Default for RigidBody {
    fn default() -> Self {
        Self::dynamic()
    }
}

/// A set of ways to move, joined with `|`. In a scene it is a list: `[Y, RotationX, RotationZ]`.
#[derive(Authoring, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[authoring(via = AxisList)]
pub struct Axes(pub(super) u8);

// The bits are those of rapier's `LockedAxes`.
impl Axes {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Along X.
    pub const X: Self = Self(1);
    /// Along Y.
    pub const Y: Self = Self(1 << 1);
    /// Along Z.
    pub const Z: Self = Self(1 << 2);
    /// About X.
    pub const ROTATION_X: Self = Self(1 << 3);
    /// About Y.
    pub const ROTATION_Y: Self = Self(1 << 4);
    /// About Z.
    pub const ROTATION_Z: Self = Self(1 << 5);
    /// Along all three.
    pub const TRANSLATION: Self = Self(0b111);
    /// About all three. Locking these keeps a character upright.
    pub const ROTATION: Self = Self(0b111 << 3);

    /// Whether all of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Authoring)]
struct AxisList(Vec<Axis>);

#[derive(Authoring, Clone, Copy)]
enum Axis {
    X,
    Y,
    Z,
    RotationX,
    RotationY,
    RotationZ,
}

impl Axis {
    fn as_set(self) -> Axes {
        Axes(1 << self as u8)
    }
}

impl From<&Axes> for AxisList {
    fn from(axes: &Axes) -> Self {
        let all = [Axis::X, Axis::Y, Axis::Z, Axis::RotationX, Axis::RotationY, Axis::RotationZ];
        Self(all.into_iter().filter(|axis| axes.contains(axis.as_set())).collect())
    }
}

impl From<AxisList> for Axes {
    fn from(list: AxisList) -> Self {
        list.0.into_iter().map(Axis::as_set).fold(Self::NONE, Self::bitor)
    }
}

/// How fast a [`RigidBody`] moves, in world space. Add it to read or to set that.
#[derive(Component, Authoring, Clone, Copy, Debug, Default, PartialEq)]
#[authoring(default, check = Self::check)]
pub struct Velocity {
    /// In metres a second.
    pub linear: Vec3,
    /// The axis of spin, as long as the radians turned in a second.
    pub angular: Vec3,
}

impl Velocity {
    /// At rest.
    pub const ZERO: Self = Self { linear: Vec3::ZERO, angular: Vec3::ZERO };

    /// Moving without spin.
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, ..Self::ZERO }
    }

    /// Spinning on the spot.
    pub const fn angular(angular: Vec3) -> Self {
        Self { angular, ..Self::ZERO }
    }

    pub(super) fn check(&self) -> Result<()> {
        limits::vector("linear", self.linear)?;
        limits::vector("angular", self.angular)
    }
}
