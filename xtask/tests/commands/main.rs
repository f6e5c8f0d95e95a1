//! The commands, run as a user runs them, on a project of their own.

mod expand;
mod new_component;
mod project;
