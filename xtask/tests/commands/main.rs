//! The commands, run as a user runs them, on a project of their own.

mod expand;
mod new_game;
mod new_item;
mod project;
