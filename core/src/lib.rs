//! Graftwork.

// Lets the macros, which write `::graftwork::…`, be used in this crate.
extern crate self as graftwork;

mod error;

pub use error::{Error, ErrorKind, Result};
