//! A day in the arena, in which nothing may pile up.

use graftwork::Result;
use graftwork::prelude::*;

use crate::fields::{SECOND, link};
use crate::table::Table;
use crate::table::Target::AtMost;
use crate::visits::Visits;

const HOURS: u64 = 24;
const HOUR: u64 = 3600 * SECOND;

pub fn measure(table: &mut Table) -> Result<()> {
    let (mut visits, random, mut hours) = (Visits::new(capsules::game()?, link(1))?, Random::new(1), Vec::new());
    for hour in 1..=HOURS {
        while visits.ticks < hour * HOUR {
            visits.visit(1 + random.below(3), 2 + random.below(20) as u64)?;
            visits.run(random.below(120) as u64)?;
        }
        let (entities, megabytes) = (visits.entities()?, resident_megabytes());
        eprintln!(
            "hour {hour}: {megabytes:.2} MB, {entities:?} entities, {} disagreements",
            visits.disagreements.len()
        );
        hours.push((entities, megabytes));
    }
    visits.finish()?;
    visits.disagreements.iter().for_each(|line| eprintln!("{line}"));

    let ([server, client], megabytes) = hours[0];
    let most_megabytes = hours.iter().map(|hour| hour.1).fold(megabytes, f64::max);
    let drift = hours.iter().map(|(entities, _)| entities[0].abs_diff(server).max(entities[1].abs_diff(client))).max();
    table.row("memory: growth after the first hour", most_megabytes - megabytes, " MB", AtMost(1.0));
    table.row("entities: change after the first hour", drift.unwrap_or(0) as f64, "", AtMost(0.0));
    table.row("clients that did not end equal to the server", visits.disagreements.len() as f64, "", AtMost(0.0));
    table.remark("- after the first hour", format_args!("{megabytes:.1} MB; {server} entities on the server"));
    table.remark(
        format_args!("in those {} ticks", visits.ticks),
        format_args!("{} visitors, {} round restarts", visits.visitors, visits.restarts),
    );
    Ok(())
}

/// Of the server and the clients together. Only Linux tells it; elsewhere it is not a number, and so a miss.
fn resident_megabytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.split_once("VmRSS:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
    kibibytes.unwrap_or(f64::NAN) * 1024.0 / 1e6
}
