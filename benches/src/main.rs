//! Races Graftwork against its peers: `cargo xtask bench [--json] [FILTER]`.

mod bindings;
mod memory;
mod ours;
#[cfg(feature = "physics")]
mod physics;
mod scene;
#[cfg(feature = "physics")]
mod server_tick;

use std::process::ExitCode;

use harness::Race;

/// Every race, in the order of the report.
const RACES: &[&[Race]] = &[
    ours::RACES,
    bindings::RACES,
    scene::RACES,
    #[cfg(feature = "physics")]
    physics::RACES,
    #[cfg(feature = "physics")]
    server_tick::RACES,
];

fn main() -> ExitCode {
    harness::main(&RACES.concat())
}
