//! The `memory` workload. Counting allocations slows them, so it happens in a program of its own, `weigh`.

use std::process::Command;

use harness::task::{self, ENTITIES};
use harness::{Meter, OURS, Race, Size, Unit, Workload};

pub const RACE: Race = Race {
    workload: Workload {
        name: "memory",
        unit: Unit::Bytes,
        operations: ENTITIES,
        size: Size::Work(ENTITIES),
        target: 1.0,
        peers: &[
            ("bevy_ecs", |meter| weigh(meter, "bevy_ecs")),
            ("hecs", |meter| weigh(meter, "hecs")),
            ("shipyard", |meter| weigh(meter, "shipyard")),
        ],
    },
    ours: |meter| weigh(meter, OURS),
};

fn weigh(meter: &mut Meter, contestant: &str) -> u64 {
    let program = std::env::current_exe().unwrap().with_file_name("weigh");
    let arguments = [contestant, &task::count().to_string(), &task::types().to_string()];
    let output = Command::new(program).args(arguments).output().expect("`cargo xtask bench` builds `weigh` too");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let (bytes, checksum) = printed.trim().split_once(' ').unwrap();
    meter.add_bytes(bytes.parse().unwrap());
    checksum.parse().unwrap()
}
