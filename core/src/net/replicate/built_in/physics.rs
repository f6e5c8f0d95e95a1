//! Bodies, colliders and joints. Physics checks the values, as it does those that a game writes.

use super::{ReplicatedType, ReplicationKind, replicate_as, replicate_fields};
use crate::physics::{
    Axes, BodyKind, CharacterController, Collider, ContactState, Gravity, Joint, JointKind, Motor, RigidBody, Sensor,
    Shape, TriggerState, Velocity,
};

replicate_fields! {
    struct RigidBody { kind, mass, linear_damping, angular_damping, gravity_scale, locked, bullet, can_sleep }
    struct Collider { shape, friction, restitution, density, layers, collides_with }
    struct Sensor {}
    struct CharacterController { max_slope, step_height, snap_distance, knockback, carried, grounded }
    struct Joint { other, kind, anchor, other_anchor, rest_rotation, limits, motor, collide }
    struct Gravity { value }
    struct Motor { speed, max_force }
}

replicate_fields! {
    enum BodyKind { 0: Dynamic {}, 1: Kinematic {}, 2: Fixed {} }
    enum ContactState { 0: Begin {}, 1: End {} }
    enum TriggerState { 0: Enter {}, 1: Stay {}, 2: Exit {} }
    enum Shape {
        0: Cuboid { half_extents },
        1: Ball { radius },
        2: Capsule { height, radius },
        3: Cylinder { height, radius },
        4: ConvexHull { points },
        5: Mesh { vertices, triangles },
        6: Model { path, convex },
    }
    enum JointKind {
        0: Fixed {},
        1: Ball {},
        2: Hinge { axis },
        3: Slider { axis },
        4: Rope { length },
        5: Spring { length, stiffness, damping },
    }
}

const AXES: [Axes; 6] = [Axes::X, Axes::Y, Axes::Z, Axes::ROTATION_X, Axes::ROTATION_Y, Axes::ROTATION_Z];

replicate_as! {
    Axes: [bool; 6], |axes| AXES.map(|axis| axes.contains(axis)),
        |flags| Some(AXES.into_iter().zip(flags).filter(|it| it.1).fold(Self::NONE, |all, (axis, _)| all | axis));
}

pub(super) fn types() -> [ReplicatedType; 7] {
    // A joint may be all that its entity has.
    let mut joint = ReplicatedType::of::<Joint>(ReplicationKind::BuiltIn);
    joint.enlists = true;
    // Only the presence of a `Velocity` is a part. Its value is sent with the pose.
    let mut velocity = ReplicatedType::of_presence::<Velocity>(ReplicationKind::BuiltIn, |world, entity, _| {
        world.insert(entity, Velocity::ZERO)
    });
    velocity.announce = |_, _| ();
    [
        ReplicatedType::of::<RigidBody>(ReplicationKind::BuiltIn),
        ReplicatedType::of::<Collider>(ReplicationKind::BuiltIn),
        ReplicatedType::of::<Sensor>(ReplicationKind::BuiltIn),
        ReplicatedType::of::<CharacterController>(ReplicationKind::BuiltIn),
        joint,
        velocity,
        ReplicatedType::of_resource::<Gravity>(crate::__name!("Gravity")),
    ]
}
