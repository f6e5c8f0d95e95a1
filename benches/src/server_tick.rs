//! A tick of the demo game's server with 16 players: packets in, rules, physics, snapshots out.

use std::time::Duration;

use capsules::score::Score;
use graftwork::net::{Lab, Link};
use graftwork::prelude::Entity;
use harness::{BUDGET, Meter, Race, Size, Unit, Workload};

const PLAYERS: usize = 16;
const WARM_UP_TICKS: u64 = 300;
const TICKS: usize = 900;

pub const RACES: &[Race] = &[Race {
    workload: Workload {
        name: "server_tick",
        unit: Unit::Microseconds,
        operations: TICKS,
        size: Size::Fixed,
        target: 1.0,
        peers: &[(BUDGET, one_millisecond_each)],
    },
    ours,
}];

fn one_millisecond_each(meter: &mut Meter) -> u64 {
    meter.allow(Duration::from_millis(TICKS as u64));
    0
}

fn ours(meter: &mut Meter) -> u64 {
    play(meter).expect("the match runs without an error")
}

/// The mean tick, because a median would leave out the ticks that send snapshots.
fn play(meter: &mut Meter) -> graftwork::Result<u64> {
    let mut lab = Lab::new(&capsules::game()?.bot(capsules::bots::race), Link::default().rtt_ms(50))?;
    lab.join_bots(PLAYERS)?;
    let mut scorers = std::collections::BTreeSet::new();
    lab.run(WARM_UP_TICKS)?;
    for _ in 0..TICKS {
        lab.step_clients()?;
        meter.time(|| lab.step_server())?;
        let scores = lab.server().world().view::<(Entity, &Score)>();
        scorers.extend(scores.iter().filter(|(_, score)| score.0 > 0).map(|(player, _)| player));
    }
    let world = lab.server().world();
    assert_eq!(scorers.len(), PLAYERS, "every bot plays");
    Ok(world.state_hash())
}
