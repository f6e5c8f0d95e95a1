//! The procedural macros of Graftwork. Depend on `graftwork`, which re-exports and documents them.
//!
//! Each macro parses its input into a model, checks the model and expands it. The entry points here only
//! convert tokens.

mod support;
