//! `Game::run`: the command line, the main loop and the report at its end.

#[cfg(browser)]
mod browser;
mod check;
mod client_socket;
mod faults;
mod hosting;
mod local_session;
#[cfg(feature = "render")]
mod menu;
mod native;
mod record;
mod reload;
mod replay;
mod report;
mod service;
mod simulate;
mod window;

use std::process::ExitCode;
use std::time::Duration;

#[cfg(browser)]
use browser as system;
#[cfg(not(browser))]
use native as system;

use crate::app::App;
use crate::ecs::Side;
use crate::net::Game;
use crate::{Error, ErrorKind, render};

impl Game {
    /// `setup` adds systems, modules and resources. It is called for the server's app and for each client's, which
    /// already have the keyboard, the HUD and the rest of [`render::install`], with or without a window.
    pub fn new(name: impl Into<String>, setup: impl Fn(&mut App) + 'static) -> Self {
        Self::bare(name.into(), setup).before_setup(render::install)
    }

    /// Reads the command line and plays: alone with bots, as a server, or as a client. Return this from `main`.
    ///
    /// A failure is one line on stderr, and the exit code is then 1, or 2 for a wrong command line. In a browser the
    /// link takes the command line's place, and this returns while the game goes on.
    pub fn run(self) -> ExitCode {
        self.run_as(Side::Both)
    }

    /// [`run`](Self::run), for a build that is only a server or only a client: it has just that side's commands.
    pub fn run_as(self, side: Side) -> ExitCode {
        system::run(self, side)
    }
}

fn usual_bots(game: &Game) -> usize {
    if game.bot.is_some() { game.seats(4) - 1 } else { 0 }
}

fn usual_seats(game: &Game) -> usize {
    game.max_players.unwrap_or(256)
}

fn ticks_in(length: Duration, tick_length: Duration) -> u64 {
    length.div_duration_f64(tick_length).round() as u64
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
