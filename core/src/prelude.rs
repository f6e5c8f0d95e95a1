//! What nearly every game needs: `use graftwork::prelude::*;`.

pub use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
#[cfg(any(feature = "render", feature = "net"))]
pub use graftwork_macros::Actions;
pub use graftwork_macros::behaviour;
pub use graftwork_macros::binding;
pub use graftwork_macros::{Aspect, Component, Resource, hybrid_component, system};
#[cfg(feature = "net")]
pub use graftwork_macros::{Input, Replicate};

pub use crate::app::{App, Local, Module, Single, Stage, System, Time};
pub use crate::behaviour::Status;
pub use crate::ecs::{
    Added, All, Changed, Commands, Component, Context, Entity, Or, Query, Random, Res, ResMut, Resource, Side, With,
    Without, World,
};
pub use crate::message::{Envelope, Mailbox, Message, To};
pub use crate::scene::{Authoring, Convert, Converter, Scene};
pub use crate::spatial::Transform;
pub use graftwork_macros::{Message, listener, messages, notification};
