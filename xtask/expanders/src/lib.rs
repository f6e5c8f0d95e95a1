//! Graftwork's macros as plain functions.
//!
//! Only the compiler can call into a proc-macro crate, so the build script compiles the same source again as a
//! library, and lists its entry points. A new macro therefore needs no change here.

// `cargo test --lib` overrides the manifest, and the macros' tests need their own crate.
#![cfg(not(test))]
#![allow(unused, clippy::all, reason = "the source is linted in its own crate")]

use proc_macro2 as proc_macro;

/// A derive macro: takes the item, and returns what is added beside it.
pub type Derive = fn(proc_macro2::TokenStream) -> proc_macro2::TokenStream;

/// An attribute macro: takes its options and the item, and returns what replaces the item.
pub type Attribute = fn(proc_macro2::TokenStream, proc_macro2::TokenStream) -> proc_macro2::TokenStream;

include!(concat!(env!("OUT_DIR"), "/macros/lib.rs"));
