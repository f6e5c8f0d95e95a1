//! `replay`: a recorded game again, in a window or as fast as the processor allows.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use super::cli::{ReplayArgs, SeatArgs};
use super::faults::FaultLog;
use super::hosting::Hosting;
use super::party::Party;
use super::report::Report;
use super::{signals, window};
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
        let mut party = Party::new(recorded_game);
        party.attend(Hosting::replaying(replay, server, &args.file)?, Some((&seat.name, false)), 0)?;
        party.set_time_limit(args.end.seconds);
        let (mut party, shown) = window::show(&seat, party, window::Opening::Watching)?;
        if shown {
            party.disband()?;
            return Report::of(&game, party.server(), [].into_iter()).print(args.end.json);
        }
        (replay, server, recorded_game) = open()?;
    }
    if !seat.headless {
        tracing::warn!("{}, so replaying headless", window::ABSENT);
    }
    let (tick_length, mut faults, mut outcome) = (server.tick_length(), FaultLog::default(), Ok(()));
    let last_tick = args.end.seconds.map_or(u64::MAX, |seconds| super::ticks_in(seconds, tick_length));
    while !replay.is_over() && server.ticks() < last_tick && !signals::has_come() {
        outcome = replay.step(&mut server);
        faults.note(tick_length.mul_f64(server.ticks() as f64), replay.take_faults());
    }
    conclude(&replay, &server, &args.file, outcome)?;
    Report::of(&recorded_game, Some(&server), [].into_iter()).print(args.end.json)
}

/// Says how a replay has ended, if it was not as recorded.
pub(super) fn conclude(replay: &Replay, server: &Server, path: &Path, outcome: Result<()>) -> Result<()> {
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
