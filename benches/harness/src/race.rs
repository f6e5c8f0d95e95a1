//! Workloads, their contestants, and the rounds between them.

use crate::{Meter, Scale};

/// Our name among the contestants.
pub const OURS: &str = "graftwork";

/// Stands in for the peers where there are none: its round only calls [`Meter::allow`], and has no checksum.
pub const BUDGET: &str = "budget";

/// One round: sets up from nothing, does the work under the meter, and returns a checksum of the result.
pub type Run = fn(&mut Meter) -> u64;

/// A name and its round. A library with several good idioms enters once for each.
pub type Contestant = (&'static str, Run);

/// What a workload's figures count, for each operation.
#[derive(Clone, Copy)]
pub enum Unit {
    /// Time.
    Nanoseconds,
    /// Time.
    Microseconds,
    /// Time.
    Milliseconds,
    /// Memory.
    Bytes,
}

impl Unit {
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Nanoseconds => "ns",
            Self::Microseconds => "us",
            Self::Milliseconds => "ms",
            Self::Bytes => "bytes",
        }
    }

    fn in_meter_units(self) -> f64 {
        match self {
            Self::Nanoseconds | Self::Bytes => 1.0,
            Self::Microseconds => 1e3,
            Self::Milliseconds => 1e6,
        }
    }
}

/// What becomes of a workload in a world of another size. Each number is its usual count of entities.
#[derive(Clone, Copy)]
pub enum Size {
    /// It has only one.
    Fixed,
    /// Its operations grow with the world.
    Work(usize),
    /// Its operations stay the same.
    Bystanders(usize),
}

impl Size {
    pub(crate) fn usual(self) -> Option<usize> {
        match self {
            Self::Fixed => None,
            Self::Work(entities) | Self::Bystanders(entities) => Some(entities),
        }
    }
}

/// A job, and those whom we race at it.
#[derive(Clone, Copy)]
pub struct Workload {
    /// What the filter matches and the report shows.
    pub name: &'static str,
    /// What the figures count.
    pub unit: Unit,
    /// What the meter's total is divided by, at the usual size.
    pub operations: usize,
    /// Whether it runs at other sizes.
    pub size: Size,
    /// The speedup to reach: the best peer's figure divided by ours.
    pub target: f64,
    /// Other libraries, or hand-written baselines.
    pub peers: &'static [Contestant],
}

/// A workload with our side of it.
#[derive(Clone, Copy)]
pub struct Race {
    /// The job and the peers.
    pub workload: Workload,
    /// Our round.
    pub ours: Run,
}

/// One contestant's result over all rounds.
#[derive(Debug)]
pub(crate) struct Figure {
    pub name: &'static str,
    pub median: f64,
    /// Half the interquartile range, as a fraction of the median.
    pub spread: f64,
}

impl Figure {
    fn new(name: &'static str, mut samples: Vec<f64>) -> Self {
        samples.sort_by(f64::total_cmp);
        let quartile = |n: usize| {
            let place = (samples.len() - 1) * n;
            f64::midpoint(samples[place / 4], samples[place.div_ceil(4)])
        };
        Self { name, median: quartile(2), spread: (quartile(3) - quartile(1)) / 2.0 / quartile(2) }
    }
}

impl Race {
    /// Runs a warm-up round and then `rounds` more, with everyone or `only` one contestant.
    pub(crate) fn run(&self, scale: Scale, rounds: usize, only: Option<&str>) -> Result<Vec<Figure>, String> {
        let Workload { name: workload, unit, operations, size, .. } = self.workload;
        let growth = if let Size::Work(usual) = size { scale.entities as f64 / usual as f64 } else { 1.0 };
        scale.set();
        let field = self.field(only)?;
        let mut samples = vec![Vec::new(); field.len()];
        let mut first = None;
        for round in 0..=rounds {
            // The order rotates, so that nobody always inherits the same caches and heap.
            for index in (0..field.len()).map(|turn| (turn + round) % field.len()) {
                let (name, run) = field[index];
                let mut meter = Meter::default();
                let checksum = run(&mut meter);
                let (other, expected) = *first.get_or_insert((name, checksum));
                if checksum != expected && name != BUDGET {
                    return Err(format!("{workload}: {name} has checksum {checksum:x}, but {other} has {expected:x}"));
                }
                if round > 0 {
                    samples[index].push(meter.total() / (operations as f64 * growth) / unit.in_meter_units());
                }
            }
        }
        Ok(field.iter().zip(samples).map(|(&(name, _), samples)| Figure::new(name, samples)).collect())
    }

    fn field(&self, only: Option<&str>) -> Result<Vec<Contestant>, String> {
        let everyone = [&[(OURS, self.ours)], self.workload.peers].concat();
        let Some(only) = only else { return Ok(everyone) };
        everyone.iter().find(|(name, _)| *name == only).map(|&contestant| vec![contestant]).ok_or_else(|| {
            let names: Vec<_> = everyone.iter().map(|(name, _)| *name).collect();
            format!("{} has no contestant `{only}`; it has: {}", self.workload.name, names.join(", "))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const USUAL: Scale = Scale { entities: 10, types: 0 };

    fn race(peers: &'static [Contestant]) -> Race {
        let ours = |meter: &mut Meter| {
            meter.add_bytes(40);
            7
        };
        let (unit, size) = (Unit::Bytes, Size::Work(USUAL.entities));
        Race { workload: Workload { name: "toy", unit, operations: 10, size, target: 1.0, peers }, ours }
    }

    #[test]
    fn a_larger_world_has_more_operations_unless_it_adds_bystanders() {
        let (mut race, double) = (race(&[]), Scale { entities: USUAL.entities * 2, ..USUAL });
        assert_eq!(race.run(double, 1, None).unwrap()[0].median, 2.0);
        race.workload.size = Size::Bystanders(USUAL.entities);
        assert_eq!(race.run(double, 1, None).unwrap()[0].median, 4.0);
    }

    #[test]
    fn a_budget_is_a_figure_without_a_checksum() {
        let budget: Run = |meter| {
            meter.allow(std::time::Duration::from_nanos(50));
            0
        };
        let figures = race(vec![(BUDGET, budget)].leak()).run(USUAL, 3, None).unwrap();
        assert_eq!(figures.iter().map(|figure| figure.median).collect::<Vec<_>>(), [4.0, 5.0]);
    }

    #[test]
    fn a_contestant_with_another_checksum_stops_the_race() {
        let error = race(&[("lazy", |_| 8)]).run(USUAL, 1, None).unwrap_err();
        assert_eq!(error, "toy: lazy has checksum 8, but graftwork has 7");
    }

    #[test]
    fn figures_are_per_operation() {
        assert_eq!(race(&[("peer", |_| 7)]).run(USUAL, 3, None).unwrap()[0].median, 4.0);
    }

    #[test]
    fn an_outlier_moves_neither_median_nor_spread() {
        let figure = Figure::new("noisy", vec![11.0, 900.0, 10.0, 8.0, 9.0]);
        assert_eq!((figure.median, figure.spread), (10.0, 0.1));
    }
}
