//! The time that each system takes.

use std::time::Duration;

use egui::{Color32, RichText, Ui};

use super::{ROW, faint, row};
use crate::app::{App, Stall, Timing};

/// The numbers are means over this long, so that they change slowly enough to read.
const PERIOD: Duration = Duration::from_millis(500);
const BAR: Color32 = Color32::from_rgba_unmultiplied_const(90, 160, 255, 70);

#[derive(Default)]
pub(super) struct Systems {
    /// Each system's time in the last period, the costliest first.
    timings: Vec<Timing>,
    stalls: Vec<Stall>,
    seconds: f64,
    frames_a_second: f64,
    /// The time and the frames of the period that is under way.
    passed: Duration,
    frames: u32,
}

impl Systems {
    pub fn update(&mut self, app: &mut App, elapsed: Duration) {
        (self.passed, self.frames) = (self.passed + elapsed, self.frames + 1);
        self.stalls = app.stalls().cloned().collect();
        if self.passed >= PERIOD {
            self.seconds = std::mem::take(&mut self.passed).as_secs_f64();
            self.frames_a_second = f64::from(std::mem::take(&mut self.frames)) / self.seconds;
            self.timings = app.take_timings();
            self.timings.retain(|timing| !timing.name.starts_with(module_path!().trim_end_matches("systems")));
            self.timings.sort_by_key(|timing| std::cmp::Reverse(timing.spent));
        }
    }

    pub fn frame_rate(&self) -> String {
        if self.seconds > 0.0 { format!("{:.0} frames/s", self.frames_a_second) } else { String::new() }
    }

    /// Draws at most so many rows.
    pub fn draw(&self, ui: &mut Ui, rows: usize) {
        for stall in self.stalls.iter().take(rows) {
            let entities: Vec<_> = stall.entities.iter().map(ToString::to_string).collect();
            let text = format!("{} waits: Single has {}", short_name(stall.system), entities.join(", "));
            ui.colored_label(ui.visuals().warn_fg_color, text);
        }
        let write = |ui: &mut Ui, [name, stage, each, all]: [RichText; 4]| {
            row(ui, [(name, 0.0), (stage.weak(), 74.0), (each, -48.0), (all, -45.0)]);
        };
        write(ui, ["name", "stage", "µs/run", "ms/s"].map(faint));
        for timing in self.timings.iter().take(rows.saturating_sub(self.stalls.len() + 1)) {
            let share = timing.spent.div_duration_f32(self.timings[0].spent.max(Duration::from_nanos(1)));
            let bar = egui::Rect::from_min_size(ui.cursor().min, egui::vec2(share * ui.available_width(), ROW));
            ui.painter().rect_filled(bar.expand2(egui::vec2(3.0, -1.0)), 3, BAR);
            let spent = timing.spent.as_secs_f64();
            let (each, all) =
                (format!("{:.0}", spent * 1e6 / f64::from(timing.runs)), format!("{:.1}", spent * 1e3 / self.seconds));
            write(ui, [short_name(timing.name), &format!("{:?}", timing.stage), &each, &all].map(RichText::new));
        }
    }
}

/// The function's own name; for a closure, that of the function around it.
fn short_name(path: &str) -> &str {
    let path = path.split('<').find(|part| !part.is_empty()).unwrap_or(path);
    path.rsplit("::").find(|part| !part.is_empty() && !part.starts_with('{')).unwrap_or(path)
}
