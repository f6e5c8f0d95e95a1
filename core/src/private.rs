//! The items that macro-generated code names. They are not part of the stable API.

pub use graftwork_macros::HybridComponent;
pub use inventory;

#[cfg(feature = "net")]
pub use crate::__register_replicated as register_replicated;
pub use crate::app::generated::*;
pub use crate::behaviour::generated::*;
pub use crate::binding::generated::*;
pub use crate::ecs::generated::*;
#[cfg(any(feature = "render", feature = "net"))]
pub use crate::input::generated as actions;
pub use crate::message::generated::*;
#[cfg(feature = "net")]
pub use crate::net::generated as net;
pub use crate::registry::Rewind;
pub use crate::registry::generated::*;
pub use crate::scene::generated as authoring;
pub use crate::{
    __if_net as if_net, __local_form_of as local_form_of, __name as name, __needs_net as needs_net,
    __on_load_section as on_load_section, __rewind_of as rewind_of,
};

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

/// Passes its items on if the `net` feature is there, and drops them if it is not.
#[cfg(feature = "net")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_net {
    ($($items:tt)*) => { $($items)* };
}

#[cfg(not(feature = "net"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_net {
    ($($items:tt)*) => {};
}
