//! What all the macros share.

mod errors;
mod options;
mod paths;
#[cfg(test)]
pub mod snapshot;

pub use errors::Errors;
pub use options::{Options, cfgs, take_attributes};
pub use paths::{private, private_at, root};
