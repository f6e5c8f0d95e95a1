//! What generated code calls. None of it is promised.

pub use graftwork_macros::HybridComponent;
pub use inventory;

pub use crate::app::generated::*;
pub use crate::behaviour::generated::*;
pub use crate::binding::generated::*;
pub use crate::ecs::generated::*;
pub use crate::message::generated::*;
#[cfg(feature = "net")]
pub use crate::net::generated as net;
pub use crate::registry::Rewind;
pub use crate::registry::generated::*;
pub use crate::scene::generated as authoring;
pub use crate::{__name as name, __rewind_of as rewind_of};
