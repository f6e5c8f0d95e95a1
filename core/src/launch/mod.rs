//! `Game::run`: the command line, the main loop and the report at its end.

mod address;
mod cli;
mod party;
mod report;
mod window;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use cli::{Command, JoinArgs, LocalArgs, Parsed, RunArgs, SeatArgs, ServerArgs};
use party::Party;
use report::Report;

use crate::net::Game;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result, render};

/// How long a match with nobody watching lasts, unless `--seconds` says.
const SHORT_MATCH: Duration = Duration::from_secs(10);

/// The time that `join` allows for finding the server and hearing from it.
const TIME_TO_CONNECT: Duration = Duration::from_secs(4);

impl Game {
    /// Reads the command line and plays: alone with bots, as a server, or as a client. Return this from `main`.
    ///
    /// A failure is one line on stderr, and the exit code is then 1, or 2 for a wrong command line.
    pub fn run(self) -> ExitCode {
        let command = match cli::parse(&self, std::env::args_os()) {
            Parsed::Run(command) => command,
            Parsed::Help(text) => return finish(report::print(&text)),
            Parsed::Wrong(line) => {
                eprintln!("error: {line}");
                return ExitCode::from(2);
            }
        };
        // A game that has set up logging of its own keeps it.
        _ = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).without_time().try_init();
        let game = self.before_setup(render::install);
        finish(match command {
            Command::Local(args) => play_locally(game, args),
            Command::Server(args) => serve(game, args),
            Command::Join(args) => join(game, args),
            Command::Check { file } => check(game, &file),
        })
    }
}

fn finish(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    error.to_string().lines().for_each(|line| eprintln!("error: {line}"));
    ExitCode::FAILURE
}

fn play_locally(game: Game, args: LocalArgs) -> Result<()> {
    let game = with_scene(game, &args.run)?;
    let wants_window = window::is_wanted(&args.seat)?;
    let bots = args.bots.unwrap_or(if game.bot.is_some() { 3 } else { 0 });
    let mut party = Party::serve(&game, address::ANY_LOOPBACK_PORT, args.seed, bots + 1)?;
    let server = party.local_address()?;
    // With no display there is nobody at the keys.
    let is_bot = args.seat.bot || (game.bot.is_some() && !wants_window && !args.seat.headless);
    party.add_player(&game, server, &args.seat.name, is_bot, TIME_TO_CONNECT)?;
    party.add_bots(&game, bots)?;
    party.wait_for_player()?;
    play(&game, party, &args.run, &args.seat, wants_window, Some(SHORT_MATCH))
}

fn serve(game: Game, args: ServerArgs) -> Result<()> {
    let game = with_scene(game, &args.run)?;
    let mut party = Party::serve(&game, args.listen, args.seed, args.max_players)?;
    party.add_bots(&game, args.bots)?;
    tracing::info!("listening on {}", party.listening_address()?);
    party.set_time_limit(args.run.seconds);
    party.run_headless()?;
    conclude(&game, party, &args.run)
}

fn join(game: Game, args: JoinArgs) -> Result<()> {
    let game = with_scene(game, &args.run)?;
    let wants_window = window::is_wanted(&args.seat)?;
    let started = Instant::now();
    let server = address::resolve(&args.host, address::system_resolver, TIME_TO_CONNECT * 3 / 4)?;
    let mut party = Party::default();
    let patience = TIME_TO_CONNECT.saturating_sub(started.elapsed());
    party.add_player(&game, server, &args.seat.name, args.seat.bot, patience)?;
    party.wait_for_player().map_err(|error| error.context(format_args!("cannot join {}", args.host)))?;
    play(&game, party, &args.run, &args.seat, wants_window, None)
}

/// Plays in a window if one opens. Otherwise plays without, for `headless_limit` unless the command line says.
fn play(
    game: &Game,
    mut party: Party,
    run: &RunArgs,
    seat: &SeatArgs,
    wants_window: bool,
    headless_limit: Option<Duration>,
) -> Result<()> {
    party.set_time_limit(run.seconds);
    let (mut party, shown) = if wants_window { window::show(&game.name, seat, party)? } else { (party, false) };
    if !shown {
        let limit = run.seconds.or(headless_limit);
        if !seat.headless {
            let length = limit.map(|limit| format!(" for {} seconds", limit.as_secs_f64())).unwrap_or_default();
            tracing::warn!("{}, so playing headless{length}", window::ABSENT);
        }
        party.set_time_limit(limit);
        party.run_headless()?;
    }
    conclude(game, party, run)
}

fn conclude(game: &Game, mut party: Party, run: &RunArgs) -> Result<()> {
    party.disband();
    let report = Report::of(game, &party);
    report::print(&if run.json { report.json() } else { report.scoreboard() })
}

/// Loads the scene as a server would, so that what only spawning can find is found too.
fn check(game: Game, file: &Path) -> Result<()> {
    let game = game.scene(Scene::load(file)?);
    game.check_scene().map_err(|error| error.context(file.display()))?;
    report::print(&format!("{}: no faults\n", file.display()))
}

fn with_scene(game: Game, run: &RunArgs) -> Result<Game> {
    match &run.scene {
        Some(file) => Ok(game.scene(Scene::load(file)?)),
        None => Ok(game),
    }
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
