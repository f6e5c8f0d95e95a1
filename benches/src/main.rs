//! Races Graftwork against its peers: `cargo xtask bench [--json] [FILTER]`.

mod bindings;
mod memory;
mod ours;
#[cfg(feature = "physics")]
mod physics;
mod scene;

use std::process::ExitCode;

use harness::Race;

/// Every race, in the order of the report.
const RACES: &[&[Race]] = &[
    ours::RACES,
    bindings::RACES,
    scene::RACES,
    #[cfg(feature = "physics")]
    physics::RACES,
];

fn main() -> ExitCode {
    harness::main(&RACES.concat())
}
