//! `Game::run`: the command line, the main loop and the report at its end.

mod address;
#[cfg(feature = "agones")]
mod agones;
mod check;
mod cli;
mod faults;
mod hosting;
mod keys;
#[cfg(feature = "render")]
mod menu;
mod metrics;
mod party;
mod record;
mod reload;
mod replay;
mod report;
mod service;
mod signals;
mod simulate;
mod window;

use std::process::ExitCode;
use std::time::Duration;

use cli::{Command, HostArgs, JoinArgs, LocalArgs, Parsed, RunArgs, SeatArgs, ServerArgs, SwarmArgs, WorldArgs};
use party::Party;
use reload::Watch;
use report::Report;
use service::Service;
use window::Opening;

use crate::app::App;
use crate::ecs::Side;
use crate::net::Game;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result, render};

/// How long a match with nobody watching lasts, unless `--seconds` says.
const SHORT_MATCH: Duration = Duration::from_secs(10);

impl Game {
    /// `setup` adds systems, modules and resources. It is called for the server's app and for each client's, which
    /// already have the keyboard, the HUD and the rest of [`render::install`], with or without a window.
    pub fn new(name: impl Into<String>, setup: impl Fn(&mut App) + 'static) -> Self {
        Self::bare(name.into(), setup).before_setup(render::install)
    }

    /// Reads the command line and plays: alone with bots, as a server, or as a client. Return this from `main`.
    ///
    /// A failure is one line on stderr, and the exit code is then 1, or 2 for a wrong command line.
    pub fn run(self) -> ExitCode {
        self.run_as(Side::Both)
    }

    /// [`run`](Self::run), for a build that is only a server or only a client: it has just that side's commands.
    pub fn run_as(self, side: Side) -> ExitCode {
        let command = match cli::parse(&self, side, std::env::args_os()) {
            Parsed::Run(command) => *command,
            Parsed::Help(text) => return finish(report::print(&text)),
            Parsed::Wrong(line) => {
                eprintln!("error: {line}");
                return ExitCode::from(2);
            }
        };
        start_log(&command);
        let is_brief = matches!(command, Command::Check { .. } | Command::Key { .. } | Command::Token(_));
        if !is_brief && let Err(error) = signals::listen() {
            return finish(Err(error));
        }
        finish(match command {
            Command::Local(args) if side == Side::Client => open_menu(self, &args),
            Command::Local(args) => play_locally(self, args),
            Command::Host(args) => host(self, &args, None),
            Command::Server(args) => serve(self, &args),
            Command::Join(args) => join(self, &args, side),
            Command::Swarm(args) => swarm(self, &args),
            Command::Simulate(args) => with_scene(self, &args.run).and_then(|game| simulate::run(&game, &args)),
            Command::Replay(args) => replay::run(&self, args),
            Command::Check { file } => check::run(self, &file),
            Command::Key { file } => keys::make_key(&file),
            Command::Token(args) => keys::print_token(&args),
        })
    }
}

/// A game that has set up logging of its own keeps it.
fn start_log(command: &Command) {
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    _ = match command {
        Command::Server(server) | Command::Host(HostArgs { server, .. }) if server.service.log_json => {
            log.json().flatten_event(true).try_init()
        }
        Command::Server(_) | Command::Host(_) => log.try_init(),
        _ => log.without_time().try_init(),
    };
}

fn finish(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    error.to_string().lines().for_each(|line| eprintln!("error: {line}"));
    ExitCode::FAILURE
}

fn play_locally(game: Game, args: LocalArgs) -> Result<()> {
    let bots = args.bots.unwrap_or(usual_bots(&game));
    let LocalArgs { world, seat, run, .. } = args;
    let (listen, service) = (address::ANY_LOOPBACK_PORT, Default::default());
    let server = ServerArgs { listen, bots: Some(bots), max_players: Some(bots + 1), service, world, run };
    host(game, &HostArgs { seat, server }, Some(SHORT_MATCH))
}

/// What a build that is only a client does with no command.
fn open_menu(game: Game, LocalArgs { seat, run, .. }: &LocalArgs) -> Result<()> {
    let mut party = party(game, run, None)?;
    party.can_host = false;
    party.set_time_limit(run.end.seconds);
    match window::is_wanted(seat)?.then(|| window::show(seat, party, Opening::Playing)).transpose()? {
        Some((party, true)) => conclude(party, run),
        _ => Err(invalid("this build is only a client; without a window, run it with `join HOST`")),
    }
}

fn usual_bots(game: &Game) -> usize {
    if game.bot.is_some() { game.seats(4) - 1 } else { 0 }
}

fn usual_seats(game: &Game) -> usize {
    game.max_players.unwrap_or(256)
}

impl ServerArgs {
    fn seats(&self, game: &Game) -> usize {
        self.max_players.unwrap_or(usual_seats(game))
    }
}

/// `headless_limit` is for a game that nobody else can join.
fn host(game: Game, HostArgs { seat, server }: &HostArgs, headless_limit: Option<Duration>) -> Result<()> {
    let mut party = party(game, &server.run, Some(&server.world))?;
    let wants_window = window::is_wanted(seat)?;
    // With no display there is nobody at the keys.
    let is_bot = seat.bot || (party.game.bot.is_some() && !wants_window && !seat.headless);
    let seats = server.seats(&party.game);
    let bots = server.bots.unwrap_or(usual_bots(&party.game).min(seats - 1));
    party.service = Service::start(&server.service)?;
    party.host(server.listen, seats, Some((&seat.name, is_bot)), bots)?;
    party.wait_for_clients()?;
    if headless_limit.is_none() {
        tracing::info!("listening on {}", party.listening_address()?);
    }
    play(party, &server.run, seat, wants_window.then_some(Opening::Playing), headless_limit)
}

fn serve(game: Game, args: &ServerArgs) -> Result<()> {
    let mut party = party(game, &args.run, Some(&args.world))?;
    party.service = Service::start(&args.service)?;
    party.host(args.listen, args.seats(&party.game), None, args.bots.unwrap_or(0))?;
    tracing::info!("listening on {}", party.listening_address()?);
    run_headless(party, &args.run)
}

fn join(game: Game, args: &JoinArgs, build: Side) -> Result<()> {
    let mut party = party(game, &args.run, None)?;
    party.can_host = build != Side::Client;
    party.token = args.token.as_deref().map(keys::read_token).transpose()?.map(|token| (args.host.clone(), token));
    let wants_window = window::is_wanted(&args.seat)?;
    party.join(&args.host, &args.seat.name, args.seat.bot)?;
    // A window shows the connecting, and why it fails.
    if !wants_window {
        party.wait_for_clients().map_err(|error| error.context(format_args!("cannot join {}", args.host)))?;
    }
    play(party, &args.run, &args.seat, wants_window.then_some(Opening::Joining(&args.host)), None)
}

fn swarm(game: Game, args: &SwarmArgs) -> Result<()> {
    let mut party = party(game, &args.run, None)?;
    party.swarm(&args.host, args.clients)?;
    party.wait_for_clients().map_err(|error| error.context(format_args!("cannot join {}", args.host)))?;
    tracing::info!(bots = party.clients().filter(|bot| bot.has_started()).count(), "the swarm plays");
    run_headless(party, &args.run)
}

/// A party that has yet to host or join.
fn party(game: Game, run: &RunArgs, world: Option<&WorldArgs>) -> Result<Party> {
    let mut party = Party::new(with_scene(game, run)?);
    if run.scene.is_some() {
        party.watch = Watch::new(party.game.first_scene()?);
    }
    if let Some(world) = world {
        (party.seed, party.record) = (world.seed, world.record.clone());
    }
    Ok(party)
}

/// Plays in a window if one opens. Otherwise plays without, for `headless_limit` unless the command line says.
fn play(
    mut party: Party,
    run: &RunArgs,
    seat: &SeatArgs,
    window: Option<Opening>,
    headless_limit: Option<Duration>,
) -> Result<()> {
    party.set_time_limit(run.end.seconds);
    let (mut party, shown) = match window {
        Some(opening) => window::show(seat, party, opening)?,
        None => (party, false),
    };
    if !shown {
        let limit = run.end.seconds.or(headless_limit);
        if !seat.headless {
            let length = limit.map(|limit| format!(" for {} seconds", limit.as_secs_f64())).unwrap_or_default();
            tracing::warn!("{}, so playing headless{length}", window::ABSENT);
        }
        party.set_time_limit(limit);
        party.run_headless()?;
    }
    conclude(party, run)
}

fn run_headless(mut party: Party, run: &RunArgs) -> Result<()> {
    party.set_time_limit(run.end.seconds);
    party.run_headless()?;
    conclude(party, run)
}

fn conclude(mut party: Party, run: &RunArgs) -> Result<()> {
    let recorded = party.disband();
    let printed = Report::of(&party.game, party.server(), party.clients()).print(run.end.json);
    std::mem::take(&mut party.service).finish(run.end.seconds.is_some());
    printed.and(recorded)
}

fn with_scene(game: Game, run: &RunArgs) -> Result<Game> {
    match &run.scene {
        Some(file) => Ok(game.scene(Scene::load(file)?)),
        None => Ok(game),
    }
}

fn ticks_in(length: Duration, tick_length: Duration) -> u64 {
    length.div_duration_f64(tick_length).round() as u64
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
