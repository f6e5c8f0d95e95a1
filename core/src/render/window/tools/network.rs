//! Graphs of the connection, and the switch that makes it worse.

use std::collections::VecDeque;
use std::time::Duration;

use glam::Vec2;

use super::{LABEL, NOTE, ROW};
use crate::ecs::World;
use crate::net::{Link, Stats};
use crate::render::Color;
use crate::render::window::canvas::{Canvas, Pen, Rect};
use crate::render::window::frames::Host;
use crate::render::window::widgets::RAISED;

const PERIOD: Duration = Duration::from_millis(250);
const MAX_SAMPLES: usize = 120;
const PLOT: f32 = 32.0;
pub(super) const HEIGHT: f32 = GRAPHS.len() as f32 * (ROW + PLOT + 4.0);

/// Each with its name, its milliseconds there and back, and its percentage of loss.
const LAGS: [(&str, u32, f64); 4] =
    [("off", 0, 0.0), ("50 ms", 50, 0.0), ("150 ms, 5%", 150, 5.0), ("300 ms, 10%", 300, 10.0)];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sample {
    ping_ms: f32,
    loss_percent: f32,
    /// A second.
    kilobytes_down: f32,
    kilobytes_up: f32,
    rollbacks: f32,
}

struct Graph {
    title: &'static str,
    remark: Option<fn(&Sample) -> String>,
    unit: &'static str,
    /// The top of the plot, until a value is higher.
    least_top: f32,
    curves: &'static [Curve],
}

type Curve = (&'static str, Color, fn(&Sample) -> f32);

const GRAPHS: [Graph; 3] = [
    Graph {
        title: "Ping",
        remark: Some(|it| format!("{:.0}% lost", it.loss_percent)),
        unit: "ms",
        least_top: 50.0,
        curves: &[("", Color::rgb(120, 225, 150), |it| it.ping_ms)],
    },
    Graph {
        title: "Bytes",
        remark: None,
        unit: "kB/s",
        least_top: 5.0,
        curves: &[
            ("↑ ", Color::rgb(255, 205, 84), |it| it.kilobytes_up),
            ("↓ ", Color::rgb(110, 180, 255), |it| it.kilobytes_down),
        ],
    },
    Graph {
        title: "Rollbacks",
        remark: None,
        unit: "a second",
        least_top: 10.0,
        curves: &[("", Color::rgb(255, 128, 160), |it| it.rollbacks)],
    },
];

#[derive(Default)]
pub(super) struct Network {
    /// Oldest first. They are taken while the tools are closed too, so that F3 can explain a hitch that has passed.
    samples: VecDeque<Sample>,
    /// The counters when this period began.
    counted: Option<[u64; 3]>,
    passed: Duration,
    lag: usize,
}

impl Network {
    pub fn has_samples(&self) -> bool {
        self.counted.is_some()
    }

    pub fn lag_name(&self) -> &'static str {
        LAGS[self.lag].0
    }

    pub fn next_lag(&mut self, host: &mut dyn Host) {
        self.lag = (self.lag + 1) % LAGS.len();
        let (_, rtt_ms, loss_percent) = LAGS[self.lag];
        host.add_lag(Link::default().rtt_ms(rtt_ms).loss_percent(loss_percent));
    }

    pub fn update(&mut self, world: &World, elapsed: Duration) {
        let Some(stats) = world.has_resource::<Stats>().then(|| world.resource::<Stats>().ok()).flatten() else {
            return;
        };
        let counters = [stats.bytes_received, stats.bytes_sent, stats.rollbacks];
        let before = *self.counted.get_or_insert(counters);
        self.passed += elapsed;
        if self.passed < PERIOD {
            return;
        }
        let seconds = std::mem::take(&mut self.passed).as_secs_f32();
        let [down, up, rollbacks] = [0, 1, 2].map(|it| counters[it].saturating_sub(before[it]) as f32 / seconds);
        let ping_ms = stats.round_trip.as_secs_f32() * 1e3;
        if self.samples.len() == MAX_SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(Sample {
            ping_ms,
            loss_percent: stats.loss_percent,
            kilobytes_down: down / 1e3,
            kilobytes_up: up / 1e3,
            rollbacks,
        });
        self.counted = Some(counters);
    }

    pub fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        for graph in &GRAPHS {
            self.draw_figures(canvas, area.take_top(ROW), graph);
            self.plot(canvas, area.take_top(PLOT), graph);
            area.take_top(4.0);
        }
    }

    /// The means of the last second.
    fn draw_figures(&self, canvas: &mut Canvas, mut row: Rect, graph: &Graph) {
        canvas.text(graph.title, row.take_left(canvas.width(graph.title, LABEL) + 8.0), 0.0, LABEL);
        if let Some((remark, sample)) = graph.remark.zip(self.samples.back()) {
            canvas.text(&remark(sample), row, 0.0, NOTE);
        }
        let mut prepend = |text: &str, pen| {
            canvas.text(text, row, 1.0, pen);
            row.size.x -= canvas.width(text, pen) + 6.0;
        };
        prepend(graph.unit, NOTE);
        let latest = self.samples.iter().rev().take(4);
        for &(sign, color, value) in graph.curves {
            let mean = latest.clone().map(value).sum::<f32>() / latest.len().max(1) as f32 + 0.0;
            let decimals = usize::from(!sign.is_empty());
            prepend(&format!("{sign}{mean:.decimals$}"), Pen::bold(LABEL.size, color));
        }
    }

    fn plot(&self, canvas: &mut Canvas, area: Rect, graph: &Graph) {
        canvas.fill(area, 4.0, RAISED.with_alpha(16));
        let highest = graph.curves.iter().flat_map(|curve| self.samples.iter().map(curve.2)).fold(0.0, f32::max);
        let top = graph.least_top * (highest / graph.least_top).max(1.0).log2().ceil().exp2();
        canvas.text(&format!("{top:.0}"), area.grown(-4.0, 0.0).take_top(14.0), 0.0, Pen::regular(10.0, NOTE.color));
        let (area, skipped) = (area.grown(-2.0, -2.0), MAX_SAMPLES - self.samples.len());
        for &(_, color, value) in graph.curves {
            let point = |(number, sample)| -> Vec2 {
                area.at((skipped + number) as f32 / (MAX_SAMPLES - 1) as f32, 1.0 - value(sample) / top)
            };
            let points: Vec<_> = self.samples.iter().enumerate().map(point).collect();
            points.windows(2).for_each(|ends| canvas.line(ends[0], ends[1], 1.5, color));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_become_rates_and_only_the_latest_are_kept() {
        let (mut world, mut network) = (World::new(), Network::default());
        for frame in 0..1000 {
            let counters =
                Stats { bytes_received: 500 * frame, bytes_sent: 125 * frame, rollbacks: frame, ..Stats::default() };
            world.insert_resource(Stats { round_trip: Duration::from_millis(125), loss_percent: 2.0, ..counters });
            network.update(&world, PERIOD / 2);
        }
        let sample =
            Sample { ping_ms: 125.0, loss_percent: 2.0, kilobytes_down: 4.0, kilobytes_up: 1.0, rollbacks: 8.0 };
        assert_eq!(network.samples, [sample; 120]);
    }
}
