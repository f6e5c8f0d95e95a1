//! The same races in smaller and larger worlds, and with more types.

use serde::Serialize;

use crate::report::{self, Row};
use crate::{Race, Scale};

/// The one with many types is last, since our registry keeps a type for the rest of the process.
const SCALES: [Scale; 4] = [
    Scale { entities: 10_000, types: 10 },
    Scale { entities: 100_000, types: 10 },
    Scale { entities: 1_000_000, types: 10 },
    Scale { entities: 100_000, types: 1000 },
];

/// One workload at each of [`SCALES`].
#[derive(Serialize)]
pub(crate) struct Growth {
    workload: &'static str,
    ours: [f64; 4],
    best_peer: [f64; 4],
}

pub(crate) fn measure(races: &[&Race], rounds: usize) -> Result<Vec<Growth>, String> {
    let races: Vec<_> = races.iter().filter(|race| race.workload.size.usual().is_some()).collect();
    let empty = |race: &&&Race| Growth { workload: race.workload.name, ours: [0.0; 4], best_peer: [0.0; 4] };
    let mut rows: Vec<_> = races.iter().map(empty).collect();
    for (column, scale) in SCALES.into_iter().enumerate() {
        eprintln!("{} entities, {} types", scale.entities, scale.types);
        for (race, growth) in races.iter().zip(&mut rows) {
            let figures = race.run(scale, rounds, None)?;
            eprintln!("{}", report::details(&race.workload, &figures));
            let row = Row::new(&race.workload, &figures).ok_or("a workload needs a peer")?;
            (growth.ours[column], growth.best_peer[column]) = (row.ours, row.best_peer);
        }
    }
    Ok(rows)
}

impl Growth {
    fn markdown(&self) -> String {
        let speedups = [0, 1, 2, 3].map(|scale| format!("{:.2}", self.best_peer[scale] / self.ours[scale]));
        let growth = |from: usize, to: usize| {
            format!("{:.2} / {:.2}", self.ours[to] / self.ours[from], self.best_peer[to] / self.best_peer[from])
        };
        format!("| {} | {} | {} | {} |", self.workload, speedups.join(" | "), growth(0, 2), growth(1, 3))
    }
}

/// A Markdown table, ready for the manual.
pub(crate) fn table(rows: &[Growth]) -> String {
    let head = [
        "| workload | speedup at 10,000 | 100,000 | 1,000,000 | with 1,000 types | growth with entities | with types |",
        "|---|--:|--:|--:|--:|--:|--:|",
    ];
    head.map(String::from).into_iter().chain(rows.iter().map(Growth::markdown)).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_has_the_speedups_and_then_our_growth_beside_the_peers() {
        let growth = Growth { workload: "toy", ours: [1.0, 2.0, 4.0, 2.0], best_peer: [2.0, 3.0, 6.0, 9.0] };
        assert_eq!(growth.markdown(), "| toy | 2.00 | 1.50 | 1.50 | 4.50 | 4.00 / 3.00 | 1.00 / 3.00 |");
    }
}
