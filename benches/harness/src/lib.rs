//! Times contestants in interleaved rounds, checks that they did the same work, and reports.

pub mod game;
mod meter;
mod options;
mod race;
mod report;
pub mod task;

use std::process::ExitCode;

pub use meter::{Meter, PASSES};
use options::Options;
pub use race::{BUDGET, Contestant, OURS, Race, Run, Unit, Workload};

/// Runs the races that the command line selects.
pub fn main(races: &[Race]) -> ExitCode {
    match Options::parse(std::env::args().skip(1)).and_then(|options| run(races, &options)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run(races: &[Race], options: &Options) -> Result<(), String> {
    let selected = options.select(races)?;
    meter::keep_freed_memory();
    let mut rows = Vec::new();
    for race in selected {
        let figures = race.run(options.rounds, options.only.as_deref())?;
        eprintln!("{}", report::details(&race.workload, &figures));
        rows.extend(report::Row::new(&race.workload, &figures));
    }
    if options.json {
        println!("{}", report::json(&rows));
    } else if !rows.is_empty() {
        println!("{}", report::table(&rows));
    }
    Ok(())
}
