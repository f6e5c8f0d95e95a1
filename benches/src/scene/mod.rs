//! Loading and spawning a scene, against parsing the same text with serde, and against a scene a tenth the size.

mod level;
mod plain;

use std::process::Command;

use harness::task::ENTITIES;
use harness::{Contestant, Meter, Race, Run, Size, Unit, Workload};

use level::PERIOD;

const RON: bool = false;
const JSON: bool = true;
const AT_MOST_3_TIMES: f64 = 0.334;
const AT_MOST_12_TIMES_FOR_10: f64 = 0.834;

pub const RACES: &[Race] = &[
    race("scene_load_ron", Unit::Nanoseconds, AT_MOST_3_TIMES, &[("ron", plain::parse::<RON>)], ours::<RON, ENTITIES>),
    race(
        "scene_load_json",
        Unit::Nanoseconds,
        AT_MOST_3_TIMES,
        &[("serde_json", plain::parse::<JSON>)],
        ours::<JSON, ENTITIES>,
    ),
    race(
        "scene_growth_time",
        Unit::Nanoseconds,
        AT_MOST_12_TIMES_FOR_10,
        &[("10,000 entities", ours::<RON, PERIOD>)],
        ours::<RON, ENTITIES>,
    ),
    race(
        "scene_growth_memory",
        Unit::Bytes,
        AT_MOST_12_TIMES_FOR_10,
        &[("10,000 entities", weigh::<PERIOD>)],
        weigh::<ENTITIES>,
    ),
];

const fn race(name: &'static str, unit: Unit, target: f64, peers: &'static [Contestant], ours: Run) -> Race {
    Race { workload: Workload { name, unit, operations: ENTITIES, size: Size::Fixed, target, peers }, ours }
}

/// Loads a level of `SIZE` entities as often as it takes to make 100,000.
fn ours<const IS_JSON: bool, const SIZE: usize>(meter: &mut Meter) -> u64 {
    let text = level::text(SIZE, IS_JSON);
    let loads = (0..ENTITIES / SIZE).map(|_| level::world_checksum(&meter.time(|| level::load(&text, IS_JSON)).0));
    loads.fold(0, u64::wrapping_add)
}

/// Counting allocations slows them, so it happens in a program of its own.
fn weigh<const SIZE: usize>(meter: &mut Meter) -> u64 {
    let program = std::env::current_exe().unwrap().with_file_name("weigh_scene");
    let output =
        Command::new(program).arg(SIZE.to_string()).output().expect("`cargo xtask bench` builds `weigh_scene` too");
    let printed = String::from_utf8(output.stdout).unwrap();
    let (bytes, checksum) = printed.trim().split_once(' ').unwrap();
    meter.add_bytes(bytes.parse::<usize>().unwrap() * (ENTITIES / SIZE));
    checksum.parse::<u64>().unwrap().wrapping_mul((ENTITIES / SIZE) as u64)
}
