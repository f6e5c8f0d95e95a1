//! Measures the netcode against its targets: `cargo run --release --example netcode [FILTER]`.
//!
//! Every case plays capsules at 150 ms round trip, with 15 ms of jitter and 5% loss each way.

mod ball;
mod bytes;
mod cost;
mod crowd;
mod fields;
mod lone;
mod processes;
#[path = "../../tests/command_line/relay.rs"]
mod relay;
mod smoothness;
mod soak;
mod table;
mod visits;
mod worlds;

use std::process::ExitCode;

use graftwork::Result;

use crate::table::Table;

type Case = fn(&mut Table) -> Result<()>;

const CASES: &[(&str, Case)] = &[
    ("key_press", lone::key_press),
    ("lone_player", lone::in_the_lab),
    ("two_processes", processes::measure),
    ("one_ball", ball::measure),
    ("crowd", crowd::measure),
    ("interpolation", smoothness::interpolation),
    ("bytes_spread_out", bytes::spread_out),
    ("bytes_arena", bytes::arena),
    ("bytes_bodies", bytes::among_bodies),
    ("bytes_at_rest", bytes::at_rest),
    ("server_tick", cost::server_tick),
    ("rollback", cost::rollback),
    ("world_still", worlds::still),
    ("world_late_joiner", worlds::late_joiner),
    ("world_thousand", worlds::thousand),
    ("stack", smoothness::stack),
    ("soak", soak::measure),
];

/// It takes long, so it runs only when it is asked for by its whole name.
const LONG_CASE: &str = "soak";

fn main() -> Result<ExitCode> {
    let filter = std::env::args().nth(1).unwrap_or_default();
    if processes::COMMANDS.contains(&filter.as_str()) {
        return Ok(lone::game(1)?.run());
    }
    let is_chosen = |name: &str| if name == LONG_CASE { name == filter } else { name.contains(&filter) };
    let chosen: Vec<_> = CASES.iter().filter(|(name, _)| is_chosen(name)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = CASES.iter().map(|(name, _)| *name).collect();
        eprintln!("error: no case has `{filter}` in its name; they are {}", names.join(", "));
        return Ok(ExitCode::from(2));
    }
    let mut table = Table::begin();
    chosen.into_iter().try_for_each(|(_, case)| case(&mut table))?;
    Ok(ExitCode::SUCCESS)
}
