//! Rigid bodies, triggers and casts, by [rapier](https://rapier.rs).
//!
//! Add the [`Physics`] module to an app, then give entities a [`RigidBody`], a [`Collider`] or both. The
//! components are plain data, and may be written at any time. They reach rapier through `#[binding]` and
//! [`Module`](crate::app::Module), as any other library would.

mod bindings;
mod bodies;
mod body;
mod casts;
mod character;
mod collider;
mod colliders;
mod contacts;
mod convex;
mod events;
mod ghosts;
mod hierarchy;
mod impulses;
mod joint;
mod joints;
mod limits;
mod model_shapes;
mod module;
mod networked;
mod pair;
mod saving;
mod shape;
mod sweeps;
mod triggers;
mod walking;

pub use body::{Axes, BodyKind, RigidBody, Velocity};
pub use casts::{CastFilter, Hit};
pub use character::CharacterController;
pub use collider::{Collider, Sensor};
pub use events::{Contact, ContactState, Trigger, TriggerEvents, TriggerState};
pub use joint::{Joint, JointKind, Motor};
pub use module::Physics;
#[cfg(feature = "net")]
pub(crate) use networked::{Drift, Gravity, PhysicsSnapshot, Ranking, Restart, ViewTime};
/// The version of rapier that [`Physics::rapier`] belongs to.
pub use rapier3d;
pub use shape::Shape;
