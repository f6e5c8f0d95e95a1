//! Races Graftwork's netcode against lightyear and bevy_replicon. The Markdown tables go to stdout, and progress to stderr.

mod corrections;
mod replication;

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use course::physics::Level;

const SWARMS: [(&str, usize); 3] = [("swarm-01", 1), ("swarm-16", 16), ("swarm-64", 64)];
const LEVELS: [(&str, Level); 3] =
    [("physics-floor", Level::Floor), ("physics-crates", Level::Crates), ("physics-ball", Level::Ball)];

fn main() -> Result<()> {
    let filter = std::env::args().nth(1).unwrap_or_default();
    let swarms: Vec<_> = SWARMS.into_iter().filter(|(name, _)| name.contains(&filter)).map(|it| it.1).collect();
    let levels: Vec<_> = LEVELS.into_iter().filter(|(name, _)| name.contains(&filter)).map(|it| it.1).collect();
    let names = [SWARMS.map(|it| it.0), LEVELS.map(|it| it.0)].concat().join(", ");
    ensure!(swarms.len() + levels.len() > 0, "no case's name contains `{filter}`; the cases are {names}");
    if !swarms.is_empty() {
        replication::race(&swarms)?;
    }
    if !levels.is_empty() {
        corrections::race(&levels)?;
    }
    Ok(())
}

/// Runs one contestant through one case, and names it in the progress and in any error.
fn heat<T>(name: String, run: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let figures = run().with_context(|| name.clone())?;
    eprintln!("{name}: {:.1?}", start.elapsed());
    Ok(figures)
}

/// Prints a table whose first `labels` columns are text, and the rest figures.
fn print_table(headings: &[&str], labels: usize, rows: &[Vec<String>]) {
    println!("| {} |", headings.join(" | "));
    println!("|{}{}", "---|".repeat(labels), "---:|".repeat(headings.len() - labels));
    rows.iter().for_each(|row| println!("| {} |", row.join(" | ")));
    println!();
}
