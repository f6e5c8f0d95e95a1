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
pub use crate::{__name as name, __needs_net as needs_net, __rewind_of as rewind_of};

/// Passes its items on if the `net` feature is there, and is one error if it is not.
#[cfg(feature = "net")]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_net {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "net"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __needs_net {
    ($($items:tt)*) => {
        ::core::compile_error!("`net` needs graftwork's `net` feature; turn it on in Cargo.toml");
    };
}
