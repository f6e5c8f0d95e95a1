//! `replay`: a recorded game again, in a window or as fast as the processor allows.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::time::Duration;

use super::faults::FaultLog;
use super::hosting::Hosting;
use super::local_session::LocalSession;
use super::native::cli::{ReplayArgs, SeatArgs};
use super::report::Report;
use super::system::signals;
use super::window;
use crate::app::{App, Stage, System};
use crate::ecs::{Entity, World};
use crate::net::{Game, Player, Replay, Server};
use crate::render::{Camera, FollowCamera};
use crate::{Error, Result};

pub(super) fn run(game: &Game, args: ReplayArgs) -> Result<()> {
    let seat = SeatArgs::watching(args.headless, args.screenshot.clone());
    let wants_window = window::is_wanted(&seat)?;
    let game = game.clone().before_setup(add_camera);
    let open = || {
        let file = File::open(&args.file).map_err(Error::from);
        let opened = file.and_then(|file| Replay::open(&game, BufReader::new(file)));
        opened.map_err(|error| error.context(args.file.display()))
    };
    let (mut replay, mut server, mut recorded_game) = open()?;
    if wants_window {
        let mut local_session = LocalSession::new(recorded_game);
        local_session.take_over(Hosting::replaying(replay, server, &args.file)?, Some((seat.name(), false)), 0)?;
        local_session.set_time_limit(args.end.seconds);
        let (mut local_session, shown) = window::show(&seat, local_session, window::Opening::Watching)?;
        if shown {
            local_session.disconnect_all()?;
            let report = local_session.replay().map(|(replay, server)| Report::of_replay(&game, replay, server));
            return report.map_or(Ok(()), |report| report.print(args.end.json));
        }
        (replay, server, recorded_game) = open()?;
    }
    if !seat.headless {
        tracing::warn!("{}, so replaying headless", window::ABSENT);
    }
    run_headless(&recorded_game, &mut replay, &mut server, &args.file, args.end.seconds)?.print(args.end.json)
}

/// Plays as fast as possible, to the end or for `limit` of the game's time.
pub(super) fn run_headless(
    game: &Game,
    replay: &mut Replay,
    server: &mut Server,
    path: &Path,
    limit: Option<Duration>,
) -> Result<Report> {
    let (tick_length, mut faults, mut outcome) = (server.tick_length(), FaultLog::default(), Ok(()));
    let last_tick = limit.map_or(u64::MAX, |seconds| super::ticks_in(seconds, tick_length));
    while !replay.is_over() && server.ticks() < last_tick && !signals::has_come() {
        outcome = replay.step(server);
        faults.note(tick_length.mul_f64(server.ticks() as f64), replay.take_faults());
    }
    conclude(replay, server, path, outcome).map(|()| Report::of_replay(game, replay, server))
}

/// Warns if the replay diverged or was cut short, and adds the file's name to an error.
pub(super) fn conclude(replay: &Replay, server: &Server, path: &Path, outcome: Result<()>) -> Result<()> {
    if let Some(divergence) = replay.divergence() {
        tracing::warn!("{}: {divergence}", path.display());
    }
    if replay.is_cut() {
        tracing::warn!("{}: the recording is cut short after tick {}", path.display(), server.ticks());
    }
    outcome.map_err(|error| error.context(path.display()))
}

fn add_camera(app: &mut App) {
    app.add_system(System::new(follow_a_player).stage(Stage::Draw).before(crate::render::draw_world));
}

/// A watcher owns no player, so it follows the one whose name comes last: `player` rather than a bot.
fn follow_a_player(world: &mut World) -> Result<()> {
    let players = world.view::<(Entity, &Player, &FollowCamera)>().into_iter().filter(|(.., follow)| !follow.fixed);
    let Some((entity, _, follow)) = players.max_by_key(|(_, player, _)| player.name()) else { return Ok(()) };
    let Some(pose) = world.drawn_transform(entity) else { return Ok(()) };
    let (position, target) = (pose.position + follow.offset, pose.position + follow.aim);
    let camera = world.resource_mut::<Camera>()?;
    (camera.position, camera.target) = (position, target);
    Ok(())
}
