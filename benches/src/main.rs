//! Races Graftwork against its peers: `cargo xtask bench [--json] [FILTER]`.

use std::process::ExitCode;

use harness::Race;

/// Every race, in the order of the report.
const RACES: &[&[Race]] = &[];

fn main() -> ExitCode {
    harness::main(&RACES.concat())
}
