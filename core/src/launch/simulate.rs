//! `simulate`: a server and bots over a simulated network, as fast as the processor allows.

use std::time::Duration;

use super::faults::FaultLog;
use super::native::cli::SimulateArgs;
use super::record::Recording;
use super::report::Report;
use crate::Result;
use crate::net::{Game, Lab, Link};

const LENGTH: Duration = Duration::from_secs(60);

pub(super) fn run(game: &Game, args: &SimulateArgs) -> Result<()> {
    let link = Link::default()
        .rtt_ms(args.rtt)
        .jitter_ms(args.jitter)
        .loss_percent(args.loss)
        .seed(args.world.seed.unwrap_or(0));
    let mut lab = Lab::new(game, link)?;
    for number in 1..=args.clients.unwrap_or(game.seats(4)) {
        lab.add_client(game, &format!("bot-{number}"), true)?;
    }
    let mut recording = args.world.record.as_ref().map(|path| Recording::start(path, &mut lab.server)).transpose()?;
    let (tick_length, mut faults) = (lab.server.tick_length(), FaultLog::default());
    for tick in 0..super::ticks_in(args.run.end.seconds.unwrap_or(LENGTH), tick_length) {
        if super::system::signals::has_come() || lab.server.is_closed() {
            break;
        }
        faults.note(tick_length.mul_f64(tick as f64), lab.run(1));
        if let Some(recording) = &mut recording {
            recording.catch_up(&mut lab.server);
        }
    }
    lab.server.close().unwrap_or_else(|fault| tracing::error!("server: {fault}"));
    let recorded = recording.map_or(Ok(()), |recording| recording.finish(&mut lab.server));
    Report::of(game, Some(&lab.server), lab.clients()).print(args.run.end.json).and(recorded)
}
