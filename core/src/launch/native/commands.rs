//! What each command does.

use std::process::ExitCode;
use std::time::Duration;

use super::cli::{
    self, Command, HostArgs, JoinArgs, LocalArgs, Parsed, RunArgs, SeatArgs, ServerArgs, SwarmArgs, WorldArgs,
};
use super::{address, keys, signals};
use crate::Result;
use crate::ecs::Side;
use crate::launch::local_session::LocalSession;
use crate::launch::reload::SceneWatcher;
use crate::launch::report::{self, Report};
use crate::launch::window::{self, Opening};
use crate::launch::{check, invalid, replay, simulate, usual_bots};
use crate::net::Game;
use crate::platform::log;

/// How long a headless local match lasts, unless `--seconds` is given.
const SHORT_MATCH: Duration = Duration::from_secs(10);

pub(in crate::launch) fn run(game: Game, side: Side) -> ExitCode {
    let command = match cli::parse(&game, side, std::env::args_os()) {
        Parsed::Run(command) => window::with_saved_name(*command, &game),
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
        Command::Local(args) if side == Side::Client => open_menu(game, &args),
        Command::Local(args) => play_locally(game, args),
        Command::Host(args) => host(game, &args, None),
        Command::Server(args) => serve(game, &args),
        Command::Join(args) => join(game, &args, side),
        Command::Swarm(args) => swarm(game, &args),
        Command::Simulate(args) => with_scene(game, &args.run).and_then(|game| simulate::run(&game, &args)),
        Command::Replay(args) => replay::run(&game, args),
        Command::Check { file } => check::run(game, &file),
        Command::Key { file } => keys::make_key(&file),
        Command::Token(args) => keys::print_token(&args),
    })
}

/// Sets up logging, unless the game has installed a subscriber of its own.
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
    error.to_string().lines().for_each(|line| log(format_args!("error: {line}")));
    ExitCode::FAILURE
}

fn play_locally(game: Game, args: LocalArgs) -> Result<()> {
    let bots = args.bots.unwrap_or(usual_bots(&game));
    let LocalArgs { world, seat, run, .. } = args;
    let server = ServerArgs {
        listen: address::ANY_LOOPBACK_PORT,
        bots: Some(bots),
        max_players: Some(bots + 1),
        service: cli::ServiceArgs::default(),
        world,
        run,
    };
    host(game, &HostArgs { seat, server }, Some(SHORT_MATCH))
}

/// What a build that is only a client does with no command.
fn open_menu(game: Game, LocalArgs { seat, run, .. }: &LocalArgs) -> Result<()> {
    let mut local_session = local_session(game, run, None)?;
    local_session.can_host = false;
    local_session.set_time_limit(run.end.seconds);
    match window::is_wanted(seat)?.then(|| window::show(seat, local_session, Opening::Playing)).transpose()? {
        Some((local_session, true)) => conclude(local_session, run),
        _ => Err(invalid("this build is only a client; without a window, run it with `join HOST`")),
    }
}

/// `headless_limit` is given only for a game that nobody else can join, and is its length if no window opens.
fn host(game: Game, HostArgs { seat, server }: &HostArgs, headless_limit: Option<Duration>) -> Result<()> {
    let mut local_session = local_session(game, &server.run, Some(&server.world))?;
    let wants_window = window::is_wanted(seat)?;
    if wants_window && local_session.watch.is_none() {
        local_session.watch = Some(SceneWatcher::of_assets(local_session.game.first_scene()?));
    }
    // With no display there is nobody at the keys.
    let is_bot = seat.bot || (local_session.game.bot.is_some() && !wants_window && !seat.headless);
    let seats = server.seats(&local_session.game);
    let bots = server.bots.unwrap_or(usual_bots(&local_session.game).min(seats - 1));
    local_session.serve_with(&server.service)?;
    local_session.host(server.listen, seats, Some((seat.name(), is_bot)), bots)?;
    local_session.wait_for_clients()?;
    if headless_limit.is_none() {
        tracing::info!("listening on {}", local_session.listening_address()?);
    }
    play(local_session, &server.run, seat, wants_window.then_some(Opening::Playing), headless_limit)
}

fn serve(game: Game, args: &ServerArgs) -> Result<()> {
    let mut local_session = local_session(game, &args.run, Some(&args.world))?;
    local_session.serve_with(&args.service)?;
    local_session.host(args.listen, args.seats(&local_session.game), None, args.bots.unwrap_or(0))?;
    tracing::info!("listening on {}", local_session.listening_address()?);
    run_headless(local_session, &args.run)
}

fn join(game: Game, args: &JoinArgs, build: Side) -> Result<()> {
    let mut local_session = local_session(game, &args.run, None)?;
    local_session.can_host = build != Side::Client;
    local_session.token =
        args.token.as_deref().map(keys::read_token).transpose()?.map(|token| (args.host.clone(), token));
    let wants_window = window::is_wanted(&args.seat)?;
    local_session.join(&args.host, args.seat.name(), args.seat.bot)?;
    // A window shows the progress of connecting, and any failure, by itself.
    if !wants_window {
        local_session.wait_for_clients().map_err(|error| error.context(format_args!("cannot join {}", args.host)))?;
    }
    play(local_session, &args.run, &args.seat, wants_window.then_some(Opening::Joining(&args.host)), None)
}

fn swarm(game: Game, args: &SwarmArgs) -> Result<()> {
    let mut local_session = local_session(game, &args.run, None)?;
    local_session.swarm(&args.host, args.clients)?;
    local_session.wait_for_clients().map_err(|error| error.context(format_args!("cannot join {}", args.host)))?;
    tracing::info!(bots = local_session.clients().filter(|bot| bot.has_started()).count(), "the swarm plays");
    run_headless(local_session, &args.run)
}

/// Makes a session that has yet to host or join.
fn local_session(game: Game, run: &RunArgs, world: Option<&WorldArgs>) -> Result<LocalSession> {
    let mut local_session = LocalSession::new(with_scene(game, run)?);
    if run.scene.is_some() {
        local_session.watch = SceneWatcher::new(local_session.game.first_scene()?);
    }
    if let Some(world) = world {
        (local_session.seed, local_session.record) = (world.seed, world.record.clone());
    }
    Ok(local_session)
}

/// Plays in a window if one opens. Otherwise plays headless, for `headless_limit` unless `--seconds` is given.
fn play(
    mut local_session: LocalSession,
    run: &RunArgs,
    seat: &SeatArgs,
    window: Option<Opening>,
    headless_limit: Option<Duration>,
) -> Result<()> {
    local_session.set_time_limit(run.end.seconds);
    let (mut local_session, shown) = match window {
        Some(opening) => window::show(seat, local_session, opening)?,
        None => (local_session, false),
    };
    if !shown {
        let limit = run.end.seconds.or(headless_limit);
        if !seat.headless {
            let length = limit.map(|limit| format!(" for {} seconds", limit.as_secs_f64())).unwrap_or_default();
            tracing::warn!("{}, so playing headless{length}", window::ABSENT);
        }
        local_session.set_time_limit(limit);
        local_session.run_headless()?;
    }
    conclude(local_session, run)
}

fn run_headless(mut local_session: LocalSession, run: &RunArgs) -> Result<()> {
    local_session.set_time_limit(run.end.seconds);
    local_session.run_headless()?;
    conclude(local_session, run)
}

fn conclude(mut local_session: LocalSession, run: &RunArgs) -> Result<()> {
    let recorded = local_session.disconnect_all();
    let printed = Report::of(&local_session.game, local_session.server(), local_session.clients()).print(run.end.json);
    std::mem::take(&mut local_session.service).finish(run.end.seconds.is_some());
    printed.and(recorded)
}

fn with_scene(game: Game, run: &RunArgs) -> Result<Game> {
    match &run.scene {
        Some(file) => Ok(game.clone().scene(game.load_scene(file)?)),
        None => Ok(game),
    }
}
