//! Where things are: transforms, and the hierarchy that they are relative to.
//!
//! A world transform is worked out from the [`Parent`]s when it is asked for, so it is never a tick late.

mod drawn;
mod hierarchy;
mod placement;
mod transform;

#[cfg(any(feature = "net", feature = "render"))]
pub(crate) use drawn::Sockets;
#[cfg(any(feature = "net", feature = "render"))]
pub(crate) use drawn::{LONGEST_MOVE, Offset};
pub use hierarchy::{Children, Parent};
pub use placement::Placement;
pub use transform::Transform;
