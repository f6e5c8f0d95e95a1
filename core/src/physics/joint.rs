//! The component that describes a joint.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use rapier3d::dynamics::{GenericJoint, JointAxesMask, JointAxis, MotorModel, RopeJoint, SpringJoint};
use rapier3d::math::Pose;

use super::limits::{self, LARGEST};
use crate::ecs::Entity;
use crate::scene::Authoring;
use crate::{Result, hybrid_component};

/// Joins this entity's body to another. For a second joint on one body, put it on a child.
///
/// A joint is all in its fields, never in where the bodies stood when it was made, so it is the same after a save.
#[hybrid_component]
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[authoring(check = Self::check)]
#[non_exhaustive]
pub struct Joint {
    /// The other body, or a descendant of it. The joint lets go when that is despawned.
    pub other: Entity,
    /// How the two may move.
    pub kind: JointKind,
    /// Where it holds this entity, in its own space.
    #[authoring(default)]
    pub anchor: Vec3,
    /// Where it holds `other`, in that one's space.
    #[authoring(default)]
    pub other_anchor: Vec3,
    /// This entity's rotation at rest, in the space of `other`.
    #[authoring(default)]
    pub rest_rotation: Quat,
    /// How far a hinge may turn from rest, in radians, or a slider slide, in metres: the least and the most.
    pub limits: Option<(f32, f32)>,
    /// Drives a hinge or a slider.
    pub motor: Option<Motor>,
    /// Whether the two bodies still collide with each other.
    #[authoring(default)]
    pub collide: bool,
}

/// How the bodies of a [`Joint`] may move.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// As one.
    Fixed,
    /// Turning freely about the anchors.
    Ball,
    /// Turning about one axis.
    Hinge {
        /// In the space of the joint's entity.
        axis: Vec3,
    },
    /// Sliding along one axis.
    Slider {
        /// In the space of the joint's entity.
        axis: Vec3,
    },
    /// Freely, until the rope is taut.
    Rope {
        /// The greatest distance between the anchors.
        length: f32,
    },
    /// Freely, pulled or pushed towards a distance.
    Spring {
        /// The distance between the anchors at rest.
        length: f32,
        /// Newtons for each metre of stretch.
        stiffness: f32,
        /// Newtons for each metre a second.
        damping: f32,
    },
}

/// Drives a [`Joint`] at a speed.
#[derive(Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Motor {
    /// In radians a second for a hinge, metres a second for a slider.
    pub speed: f32,
    /// The most torque or force that it uses.
    pub max_force: f32,
}

impl Joint {
    /// A joint of any kind, between the two entities' origins.
    pub const fn new(other: Entity, kind: JointKind) -> Self {
        Self {
            other,
            kind,
            anchor: Vec3::ZERO,
            other_anchor: Vec3::ZERO,
            rest_rotation: Quat::IDENTITY,
            limits: None,
            motor: None,
            collide: false,
        }
    }

    /// A [`JointKind::Fixed`].
    pub const fn fixed(other: Entity) -> Self {
        Self::new(other, JointKind::Fixed)
    }

    /// A [`JointKind::Ball`].
    pub const fn ball(other: Entity) -> Self {
        Self::new(other, JointKind::Ball)
    }

    /// A [`JointKind::Hinge`].
    pub const fn hinge(other: Entity, axis: Vec3) -> Self {
        Self::new(other, JointKind::Hinge { axis })
    }

    /// A [`JointKind::Slider`].
    pub const fn slider(other: Entity, axis: Vec3) -> Self {
        Self::new(other, JointKind::Slider { axis })
    }

    /// A [`JointKind::Rope`].
    pub const fn rope(other: Entity, length: f32) -> Self {
        Self::new(other, JointKind::Rope { length })
    }

    /// A [`JointKind::Spring`].
    pub const fn spring(other: Entity, length: f32, stiffness: f32, damping: f32) -> Self {
        Self::new(other, JointKind::Spring { length, stiffness, damping })
    }

    /// Sets [`anchor`](Self::anchor) and [`other_anchor`](Self::other_anchor).
    #[must_use]
    pub const fn with_anchors(self, anchor: Vec3, other_anchor: Vec3) -> Self {
        Self { anchor, other_anchor, ..self }
    }

    /// Sets [`rest_rotation`](Self::rest_rotation).
    #[must_use]
    pub const fn with_rest_rotation(self, rest_rotation: Quat) -> Self {
        Self { rest_rotation, ..self }
    }

    /// Sets [`limits`](Self::limits).
    #[must_use]
    pub const fn with_limits(self, least: f32, most: f32) -> Self {
        Self { limits: Some((least, most)), ..self }
    }

    /// Sets [`motor`](Self::motor).
    #[must_use]
    pub const fn with_motor(self, speed: f32, max_force: f32) -> Self {
        Self { motor: Some(Motor { speed, max_force }), ..self }
    }

    /// Sets [`collide`](Self::collide).
    #[must_use]
    pub const fn with_collide(self, collide: bool) -> Self {
        Self { collide, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.build().map(drop)
    }

    /// Rapier's form, in the spaces of the two entities. Its first body is `other`, so that a positive angle or
    /// speed moves this entity forwards.
    pub(super) fn build(&self) -> Result<GenericJoint> {
        limits::vector("anchor", self.anchor)?;
        limits::vector("other_anchor", self.other_anchor)?;
        let (mut joint, free) = self.kind.build()?;
        let turn = free.map_or(Quat::IDENTITY, |(_, axis)| GenericJoint::complete_ang_frame(axis));
        let rest = limits::rotation("rest_rotation", self.rest_rotation)?;
        joint.local_frame1 = Pose::from_parts(self.other_anchor, rest * turn);
        joint.local_frame2 = Pose::from_parts(self.anchor, turn);
        joint.contacts_enabled = self.collide;
        match free {
            Some((free, _)) => self.drive(&mut joint, free)?,
            None if self.limits.is_none() && self.motor.is_none() => {}
            None => return Err(limits::invalid("only a Hinge or a Slider takes `limits` or a `motor`")),
        }
        Ok(joint)
    }

    fn drive(&self, joint: &mut GenericJoint, free: JointAxis) -> Result<()> {
        if let Some((least, most)) = self.limits {
            let reach = if free == JointAxis::AngX { PI } else { LARGEST };
            limits::within("limits.0", least, -reach, reach)?;
            limits::within("limits.1", most, least, reach)?;
            joint.set_limits(free, [least, most]);
        }
        if let Some(Motor { speed, max_force }) = self.motor {
            limits::bounded("speed", speed)?;
            limits::not_negative("max_force", max_force)?;
            // The motor is so stiff that `max_force` alone decides how soon the speed is reached.
            joint.set_motor_model(free, MotorModel::AccelerationBased);
            joint.set_motor_velocity(free, speed, 1e4).set_motor_max_force(free, max_force);
        }
        Ok(())
    }
}

impl JointKind {
    /// Also returns the one free axis of a hinge or slider, and its direction.
    fn build(self) -> Result<(GenericJoint, Option<(JointAxis, Vec3)>)> {
        let with_axis =
            |locked, free, axis| Ok((GenericJoint::new(locked), Some((free, limits::direction("axis", axis)?))));
        let joint = match self {
            Self::Hinge { axis } => return with_axis(JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX, axis),
            Self::Slider { axis } => return with_axis(JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX, axis),
            Self::Fixed => GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES),
            Self::Ball => GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES),
            Self::Rope { length } => {
                limits::positive("length", length)?;
                RopeJoint::new(length).data
            }
            Self::Spring { length, stiffness, damping } => {
                limits::not_negative("length", length)?;
                limits::not_negative("stiffness", stiffness)?;
                limits::not_negative("damping", damping)?;
                SpringJoint::new(length, stiffness, damping).data
            }
        };
        Ok((joint, None))
    }
}
