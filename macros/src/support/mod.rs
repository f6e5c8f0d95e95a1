//! What all the macros share.

mod conditional;
mod errors;
mod items;
mod manifest;
mod options;
pub mod params;
mod paths;
mod rewind;
#[cfg(test)]
pub mod snapshot;

pub use conditional::settle_parameters;
pub use errors::Errors;
pub use items::{
    anonymous, argument_of, attach, bare, dictated_signatures, last_segment, name_of, one_or_tuple, remove_derive,
    spelled, text,
};
pub use options::{Options, cfgs, take_attributes};
pub use paths::{private, private_at, root};
pub use rewind::{bounded, is_packed, refuse_lifetimes, rewind, shareable};
