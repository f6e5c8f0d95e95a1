//! The results as text and as JSON.

use serde::Serialize;

use crate::race::Figure;
use crate::{OURS, Size, Workload};

/// Our figure beside the best peer's.
#[derive(Serialize)]
pub(crate) struct Row {
    pub workload: &'static str,
    pub ours: f64,
    pub best_peer: f64,
    peer: &'static str,
    unit: &'static str,
    pub speedup: f64,
    pub target: f64,
    #[serde(skip)]
    spreads: [f64; 2],
    /// Whether the peers are other libraries, and not a baseline or a budget.
    #[serde(skip)]
    pub is_charted: bool,
}

impl Row {
    /// `None` unless both we and a peer ran.
    pub fn new(workload: &Workload, figures: &[Figure]) -> Option<Self> {
        let ours = figures.iter().find(|figure| figure.name == OURS)?;
        let best = figures.iter().filter(|figure| figure.name != OURS).min_by(|a, b| a.median.total_cmp(&b.median))?;
        Some(Self {
            workload: workload.name,
            ours: ours.median,
            best_peer: best.median,
            peer: best.name,
            unit: workload.unit.symbol(),
            speedup: best.median / ours.median,
            target: workload.target,
            spreads: [ours.spread, best.spread],
            is_charted: matches!(workload.size, Size::Work(_)),
        })
    }

    fn markdown(&self) -> String {
        let Self { workload, peer, unit, speedup, target, .. } = self;
        let (ours, best) = (with_spread(self.ours, self.spreads[0]), with_spread(self.best_peer, self.spreads[1]));
        let target = format!("{target}{}", if speedup < target { ", missed" } else { "" });
        format!("| {workload:<19} | {unit:<5} | {ours:>11} | {best:>11} | {peer:<20} | {speedup:>7.2} | {target:<12} |")
    }
}

/// Every contestant's figure on one line.
pub(crate) fn details(workload: &Workload, figures: &[Figure]) -> String {
    let figures: Vec<_> = figures.iter().map(|f| format!("{} {}", f.name, with_spread(f.median, f.spread))).collect();
    format!("{} ({}): {}", workload.name, workload.unit.symbol(), figures.join(", "))
}

/// A Markdown table, ready for the manual.
pub(crate) fn table(rows: &[Row]) -> String {
    let head = [
        "| workload            | unit  |   Graftwork |   best peer | which                | speedup | target       |",
        "|---------------------|-------|------------:|------------:|----------------------|--------:|--------------|",
    ];
    head.map(String::from).into_iter().chain(rows.iter().map(Row::markdown)).collect::<Vec<_>>().join("\n")
}

pub(crate) fn json(rows: &[impl Serialize]) -> String {
    serde_json::to_string_pretty(rows).expect("rows hold only text and numbers")
}

fn with_spread(median: f64, spread: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().filter(|&&limit| median < limit).count();
    format!("{median:.decimals$} ±{:.0}%", spread * 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Unit;

    #[test]
    fn a_row_compares_with_the_fastest_peer_and_admits_a_miss() {
        let workload = Workload {
            name: "toy",
            unit: Unit::Nanoseconds,
            operations: 1,
            size: Size::Fixed,
            target: 2.0,
            peers: &[],
        };
        let figures =
            [(OURS, 2.0), ("slow", 9.0), ("fast", 3.0)].map(|(name, median)| Figure { name, median, spread: 0.0 });
        let row = Row::new(&workload, &figures).unwrap();
        let expected = serde_json::json!({
            "workload": "toy", "ours": 2.0, "best_peer": 3.0, "peer": "fast", "unit": "ns", "speedup": 1.5, "target": 2.0
        });
        assert_eq!(serde_json::to_value(&row).unwrap(), expected);
        assert!(row.markdown().contains("2, missed"));
    }
}
