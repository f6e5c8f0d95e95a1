//! Times contestants in interleaved rounds, checks that they did the same work, and reports.

mod chart;
pub mod game;
mod growth;
pub mod mail;
mod meter;
mod options;
mod race;
mod report;
mod scale;
pub mod task;

use std::process::ExitCode;

pub use meter::Meter;
use options::Options;
pub use race::{BUDGET, Contestant, OURS, Race, Run, Size, Unit, Workload};
pub use scale::Scale;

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
    if options.growth {
        let rows = growth::measure(&selected, options.rounds.unwrap_or(3))?;
        println!("{}", if options.json { report::json(&rows) } else { growth::table(&rows) });
        return Ok(());
    }
    let mut rows = Vec::new();
    for race in selected {
        let entities = race.workload.size.usual().map_or(0, |usual| options.entities.unwrap_or(usual));
        let scale = Scale { entities, types: 0 };
        let figures = race.run(scale, options.rounds.unwrap_or(9), options.only.as_deref())?;
        eprintln!("{}", report::details(&race.workload, &figures));
        rows.extend(report::Row::new(&race.workload, &figures));
    }
    if options.json {
        println!("{}", report::json(&rows));
    } else if !rows.is_empty() {
        println!("{}", report::table(&rows));
    }
    let write = |file: &String| std::fs::write(file, chart::svg(&rows)).map_err(|error| format!("{file}: {error}"));
    options.chart.iter().try_for_each(write)
}
