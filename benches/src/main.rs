//! Races Graftwork against its peers: `cargo xtask bench [--json] [FILTER]`.

mod memory;
mod ours;

use std::process::ExitCode;

use harness::Race;

/// Every race, in the order of the report.
const RACES: &[&[Race]] = &[ours::RACES];

fn main() -> ExitCode {
    harness::main(&RACES.concat())
}
