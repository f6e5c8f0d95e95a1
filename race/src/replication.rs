//! The swarm's heats and tables.

use anyhow::Result;
use course::link::LOSS_PERCENT;
use course::swarm::{ENTITIES, Figures, measure};
use course::{SECOND, SEND_INTERVAL};

use crate::{heat, print_table};

/// The most that we aim to take of the better peer's time and bytes.
const TARGET: f64 = 0.5;

const PEERS: [&str; 2] = ["bevy_replicon", "lightyear"];

fn peers(clients: usize, interval: u32) -> Result<[Figures; 2]> {
    let name = |peer| format!("{peer}, {clients} clients, every {interval} ticks");
    Ok([
        heat(name(PEERS[0]), || measure(&mut race_replicon::Run::new(clients, interval)?, clients, interval))?,
        heat(name(PEERS[1]), || measure(&mut race_lightyear::swarm::Run::new(clients, interval)?, clients, interval))?,
    ])
}

/// The ticks between updates at which a peer delivers as many as we did.
fn matching_interval(ours: &Figures) -> u32 {
    let at_every_tick = ENTITIES as f64 * f64::from(SECOND) * (1.0 - LOSS_PERCENT / 100.0);
    (at_every_tick / ours.updates).round().max(1.0) as u32
}

fn nanos_an_update(figures: &Figures, clients: usize) -> f64 {
    figures.micros * 1e3 * f64::from(SECOND) / (figures.updates * clients as f64)
}

fn bytes_an_update(figures: &Figures) -> f64 {
    figures.bytes_down / figures.updates
}

fn row(clients: usize, name: String, figures: &Figures) -> Vec<String> {
    vec![
        clients.to_string(),
        name,
        format!("{:.0}", figures.updates),
        format!("{:.0}", figures.micros),
        figures.transport_micros.map_or(String::new(), |micros| format!("{micros:.0}")),
        format!("{:.0}", nanos_an_update(figures, clients)),
        format!("{:.1}", figures.bytes_down / 1e3),
        format!("{:.2}", bytes_an_update(figures)),
        format!("{:.1}", figures.bytes_up / 1e3),
        format!("{:.1}", figures.metres_behind),
    ]
}

/// Our cost as a share of the better peer's.
fn verdict(ours: &Figures, peers: &[Figures; 2], cost: impl Fn(&Figures) -> f64) -> String {
    let share = cost(ours) / cost(&peers[0]).min(cost(&peers[1]));
    format!("{share:.2}, {}", if share <= TARGET { "met" } else { "**missed**" })
}

pub fn race(swarms: &[usize]) -> Result<()> {
    let (mut rows, mut verdicts) = (Vec::new(), Vec::new());
    for &clients in swarms {
        let ours = heat(format!("Graftwork, {clients} clients"), || {
            measure(&mut race_ours::swarm::Run::new(clients)?, clients, SEND_INTERVAL)
        })?;
        rows.push(row(clients, "Graftwork".to_owned(), &ours));
        let mut verdict_row = vec![clients.to_string()];
        // Graftwork's rate cannot be set, so the peers run at its rate and then at their full one.
        for interval in [matching_interval(&ours), SEND_INTERVAL] {
            let figures = peers(clients, interval)?;
            let name = |peer| format!("{peer}, {:.1} Hz", f64::from(SECOND) / f64::from(interval));
            rows.extend(PEERS.iter().zip(&figures).map(|(peer, figures)| row(clients, name(peer), figures)));
            verdict_row.push(verdict(&ours, &figures, |it| nanos_an_update(it, clients)));
            verdict_row.push(verdict(&ours, &figures, bytes_an_update));
        }
        verdicts.push(verdict_row);
    }
    let headings =
        ["clients", "time, equal rate", "bytes, equal rate", "time, peers at 20 Hz", "bytes, peers at 20 Hz"];
    print_table(&headings, 1, &verdicts);
    let headings = [
        "clients",
        "contestant",
        "updates/s",
        "µs a tick",
        "transport µs",
        "ns an update",
        "kB/s down",
        "bytes an update",
        "kB/s up",
        "m behind",
    ];
    print_table(&headings, 2, &rows);
    Ok(())
}
