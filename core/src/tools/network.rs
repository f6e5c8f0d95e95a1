//! Graphs of the connection, and the switch that makes it worse.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use egui::{Align2, Color32, RichText, Ui, vec2};

use super::{WindowHost, faint, row};
use crate::ecs::World;
use crate::net::{Link, Rollbacks, Stats};
use crate::ui::theme::{FAINT, bold, regular};

const PERIOD: Duration = Duration::from_millis(250);
const MAX_SAMPLES: usize = 120;
const PLOT: f32 = 32.0;

/// The settings of the lag switch: a name, the round trip in milliseconds, and the percentage of loss.
const LAGS: [(&str, u32, f64); 4] =
    [("off", 0, 0.0), ("50 ms", 50, 0.0), ("150 ms, 5%", 150, 5.0), ("300 ms, 10%", 300, 10.0)];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sample {
    ping_ms: f32,
    loss_percent: f32,
    /// These three are rates, per second.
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

type Curve = (&'static str, Color32, fn(&Sample) -> f32);

const GRAPHS: [Graph; 3] = [
    Graph {
        title: "Ping",
        remark: Some(|it| format!("{:.0}% lost", it.loss_percent)),
        unit: "ms",
        least_top: 50.0,
        curves: &[("", Color32::from_rgb(120, 225, 150), |it| it.ping_ms)],
    },
    Graph {
        title: "Bytes",
        remark: None,
        unit: "kB/s",
        least_top: 5.0,
        curves: &[
            ("↑ ", Color32::from_rgb(255, 205, 84), |it| it.kilobytes_up),
            ("↓ ", Color32::from_rgb(110, 180, 255), |it| it.kilobytes_down),
        ],
    },
    Graph {
        title: "Rollbacks",
        remark: None,
        unit: "a second",
        least_top: 10.0,
        curves: &[("", Color32::from_rgb(255, 128, 160), |it| it.rollbacks)],
    },
];

#[derive(Default)]
pub(super) struct Network {
    /// The samples, oldest first. They are taken while the tools are closed too, so that F3 can explain a past hitch.
    samples: VecDeque<Sample>,
    /// The counters when this period began.
    counted: Option<[u64; 3]>,
    passed: Duration,
    lag: usize,
    /// The causes of the latest rollbacks, ready to show.
    causes: String,
}

impl Network {
    pub fn has_samples(&self) -> bool {
        self.counted.is_some()
    }

    pub fn lag_name(&self) -> &'static str {
        LAGS[self.lag].0
    }

    pub fn next_lag(&mut self, host: &mut dyn WindowHost) {
        self.lag = (self.lag + 1) % LAGS.len();
        let (_, rtt_ms, loss_percent) = LAGS[self.lag];
        host.add_lag(Link::default().rtt_ms(rtt_ms).loss_percent(loss_percent));
    }

    pub fn update(&mut self, world: &World, elapsed: Duration) {
        let Some(stats) = world.optional_resource::<Stats>() else {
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
        self.causes = world.resource::<Rollbacks>().map_or_else(|_| String::new(), |it| tally(it.latest()));
    }

    pub fn draw(&self, ui: &mut Ui) {
        for graph in &GRAPHS {
            self.draw_heading(ui, graph);
            self.plot(ui, graph);
            ui.add_space(4.0);
        }
        row(
            ui,
            [
                ("Last for".into(), 56.0),
                (faint(if self.causes.is_empty() { "nothing yet" } else { &self.causes }), 0.0),
            ],
        );
    }

    /// Draws the graph's title, and the mean of each curve over the last second.
    fn draw_heading(&self, ui: &mut Ui, graph: &Graph) {
        let title = |ui: &mut Ui| {
            ui.label(graph.title);
            graph.remark.zip(self.samples.back()).map(|(remark, sample)| ui.weak(remark(sample)));
        };
        egui::Sides::new().show(ui, title, |ui| {
            ui.weak(graph.unit);
            let latest = self.samples.iter().rev().take(4);
            for &(sign, color, value) in graph.curves {
                let mean = latest.clone().map(value).sum::<f32>() / latest.len().max(1) as f32 + 0.0;
                let decimals = usize::from(!sign.is_empty());
                ui.label(RichText::new(format!("{sign}{mean:.decimals$}")).font(bold(12.0)).color(color));
            }
        });
    }

    fn plot(&self, ui: &mut Ui, graph: &Graph) {
        let ((_, area), painter) = (ui.allocate_space(vec2(ui.available_width(), PLOT)), ui.painter());
        painter.rect_filled(area, 4, Color32::from_white_alpha(16));
        let highest = graph.curves.iter().flat_map(|curve| self.samples.iter().map(curve.2)).fold(0.0, f32::max);
        let top = graph.least_top * (highest / graph.least_top).max(1.0).log2().ceil().exp2();
        painter.text(area.min + vec2(4.0, 1.0), Align2::LEFT_TOP, format!("{top:.0}"), regular(10.0), FAINT);
        let (area, skipped) = (area.shrink(2.0), MAX_SAMPLES - self.samples.len());
        for &(_, color, value) in graph.curves {
            let point = |(number, sample)| {
                area.min
                    + area.size()
                        * vec2((skipped + number) as f32 / (MAX_SAMPLES - 1) as f32, 1.0 - value(sample) / top)
            };
            painter.line(self.samples.iter().enumerate().map(point).collect(), (1.5, color));
        }
    }
}

/// Each cause with its count, the commonest first.
fn tally<'a>(causes: impl Iterator<Item = &'a str>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    causes.for_each(|cause| *counts.entry(cause).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.iter().map(|(cause, count)| format!("{cause} ×{count}")).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commonest_cause_of_rollbacks_comes_first() {
        assert_eq!(tally(["motion", "Health", "spawn", "motion"].into_iter()), "motion ×2, Health ×1, spawn ×1");
    }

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
