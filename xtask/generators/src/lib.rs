//! `cargo xtask new`: writes a component, a message, a listener, a behaviour, a system, actions or a whole game.
//! `cargo xtask dist`: packs a game for its players.
//!
//! A game's `xtask` package is one call to [`main`]. A file in the `templates` folder of its workspace takes the place
//! of the `graftwork-templates` file of the same name.

#[doc(hidden)]
pub mod cargo;
#[doc(hidden)]
pub mod dist;
mod game;
mod item;
mod name;
#[doc(hidden)]
pub mod source;
mod template;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use item::Kind;

/// This game's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write a new source file or a new game from a template
    #[command(subcommand)]
    New(New),
    /// Pack the game for its players, as an archive or a page
    Dist(dist::Args),
}

/// Carries out the process's command line, `new KIND NAME` or `dist`, in the workspace around the current folder.
pub fn main() -> ExitCode {
    report(match Task::parse() {
        Task::New(new) => new.run(),
        Task::Dist(args) => dist::run(&args),
    })
}

#[doc(hidden)]
#[derive(clap::Subcommand)]
pub enum New {
    /// A component that others can inherit from
    Component(item::Args),
    /// A message
    Message(item::Args),
    /// A component that handles a message
    Listener(item::Args),
    /// An action that takes ticks
    #[command(alias = "behavior")]
    Behaviour(item::Args),
    /// A function that runs each tick
    System(item::Args),
    /// What a player can do with keys, the mouse or a gamepad
    Actions(item::Args),
    /// A small networked game, in a workspace of its own
    Game(game::Args),
}

impl New {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Component(args) => item::run(Kind::Component, args),
            Self::Message(args) => item::run(Kind::Message, args),
            Self::Listener(args) => item::run(Kind::Listener, args),
            Self::Behaviour(args) => item::run(Kind::Behaviour, args),
            Self::System(args) => item::run(Kind::System, args),
            Self::Actions(args) => item::run(Kind::Actions, args),
            Self::Game(args) => game::run(args),
        }
    }
}

/// Prints a chore's error, with its causes, as one line.
#[doc(hidden)]
pub fn report(outcome: Result<()>) -> ExitCode {
    outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
