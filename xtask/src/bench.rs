//! `cargo xtask bench`: builds the benchmark's workspace and runs it.

use std::num::NonZeroUsize;
use std::process::Command;

use anyhow::Result;

use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Run only the workloads whose names contain this
    filter: Option<String>,
    /// Match the filter against the whole name
    #[arg(long, requires = "filter")]
    exact: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Compare 10,000, 100,000 and 1,000,000 entities, and 10 and 1,000 registered types
    #[arg(long, conflicts_with_all = ["chart", "entities", "only"])]
    growth: bool,
    /// Draw the speedups into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<String>,
    /// Use this many entities, where a workload can
    #[arg(long, value_name = "N")]
    entities: Option<usize>,
    /// How many rounds to take the median of [default: 9, or 3 with --growth]
    #[arg(long, value_name = "N")]
    rounds: Option<NonZeroUsize>,
    /// Run one contestant, for a profiler
    #[arg(long, value_name = "CONTESTANT", conflicts_with = "json")]
    only: Option<String>,
    /// Leave out the physics workloads, which builds sooner
    #[arg(long)]
    no_physics: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let benches = Workspace::around(&Workspace::current()?.root.join("benches"))?;
    let mut build = cargo::command();
    build.current_dir(&benches.root).args(["build", "--release"]);
    cargo::run(build.args(args.no_physics.then_some("--no-default-features")))?;

    let mut race = Command::new(benches.target_directory.join("release/benches"));
    race.args(args.json.then_some("--json")).args(args.exact.then_some("--exact"));
    race.args(args.growth.then_some("--growth")).args(args.chart.iter().flat_map(|file| ["--chart", file]));
    race.args(args.entities.iter().flat_map(|entities| ["--entities".to_owned(), entities.to_string()]));
    race.args(args.rounds.iter().flat_map(|rounds| ["--rounds".to_owned(), rounds.to_string()]));
    race.args(args.only.iter().flat_map(|name| ["--only", name]));
    cargo::run(race.args(&args.filter))
}
