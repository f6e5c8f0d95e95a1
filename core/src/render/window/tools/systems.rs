//! The time that each system takes.

use std::time::Duration;

use super::{LABEL, NOTE, ROW, rows};
use crate::app::{App, Timing};
use crate::render::Color;
use crate::render::window::canvas::{Canvas, Rect};

/// The figures are means over this long, so that they can be read.
const PERIOD: Duration = Duration::from_millis(500);
const BAR: Color = Color::rgb(90, 160, 255).with_alpha(70);

#[derive(Default)]
pub(super) struct Systems {
    /// The costliest first.
    timings: Vec<Timing>,
    seconds: f64,
    frames_a_second: f64,
    /// Of the period under way.
    passed: Duration,
    frames: u32,
}

impl Systems {
    pub fn update(&mut self, app: &mut App, elapsed: Duration) {
        (self.passed, self.frames) = (self.passed + elapsed, self.frames + 1);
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

    pub fn height(&self) -> f32 {
        (self.timings.len() + 1) as f32 * ROW
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let mut rows = rows(area);
        let write = |canvas: &mut Canvas, mut row: Rect, [name, stage, each, all]: [&str; 4], pen| {
            canvas.text(name, row.take_left(row.size.x - 164.0), 0.0, pen);
            row.take_left(4.0);
            canvas.text(stage, row.take_left(70.0), 0.0, NOTE);
            canvas.text(each, row.take_left(45.0), 1.0, pen);
            canvas.text(all, row, 1.0, pen);
        };
        rows.next().into_iter().for_each(|row| write(canvas, row, ["name", "stage", "µs/run", "ms/s"], NOTE));
        for (row, timing) in rows.zip(&self.timings) {
            let share = timing.spent.div_duration_f32(self.timings[0].spent.max(Duration::from_nanos(1)));
            canvas.fill(row.place(row.size * glam::Vec2::new(share, 0.85), 0.0, 0.5).grown(3.0, 0.0), 3.0, BAR);
            let spent = timing.spent.as_secs_f64();
            let (each, all) =
                (format!("{:.0}", spent * 1e6 / f64::from(timing.runs)), format!("{:.1}", spent * 1e3 / self.seconds));
            write(canvas, row, [short_name(timing.name), &format!("{:?}", timing.stage), &each, &all], LABEL);
        }
    }
}

/// The function's own name; for a closure, that of the function around it.
fn short_name(path: &str) -> &str {
    let path = path.split('<').find(|part| !part.is_empty()).unwrap_or(path);
    path.rsplit("::").find(|part| !part.is_empty() && !part.starts_with('{')).unwrap_or(path)
}
