//! Measures frames in the CPU time of the window's thread, which other processes hardly disturb.

use std::io::{BufReader, Read};
use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::outputs::{Output, refusal};
use crate::Result;
use crate::platform::{Instant, ThreadTime};
use crate::render::gpu::driver::DRIVER;

/// Frames in this first period, in which shaders are compiled and files loaded, are left out.
const WARM_UP: Duration = Duration::from_secs(2);
/// An hour's worth, at 300 a second.
const MAX_FRAMES: usize = 1 << 20;

pub(super) const REPORT: Output = Output {
    name: "an earlier report of frame times",
    is_one: |file| {
        let report = serde_json::from_reader::<_, serde_json::Value>(BufReader::new(file.take(1 << 16)));
        report.is_ok_and(|report| report.get("simulation_ms").is_some())
    },
};

pub(super) struct FrameTimes {
    opened: Instant,
    /// When this frame began, by the wall clock and in CPU time, and the CPU time at which its ticks and drawing ended.
    began: (Instant, ThreadTime),
    simulated: Duration,
    drawn: Duration,
    /// For each frame, the milliseconds of simulation, of drawing, in the driver, and by the wall clock.
    frames: Vec<[f64; 4]>,
}

impl FrameTimes {
    pub fn new() -> Self {
        DRIVER.set(Some(Duration::ZERO));
        Self {
            opened: Instant::now(),
            began: (Instant::now(), ThreadTime::now()),
            simulated: Duration::ZERO,
            drawn: Duration::ZERO,
            frames: Vec::new(),
        }
    }

    /// Ends one frame, after the picture has been shown, and begins the next.
    pub fn next_frame(&mut self) {
        let (wall, thread) = std::mem::replace(&mut self.began, (Instant::now(), ThreadTime::now()));
        let ours = self.drawn.saturating_sub(DRIVER.replace(Some(Duration::ZERO)).unwrap_or_default());
        if wall - self.opened >= WARM_UP && self.frames.len() < MAX_FRAMES {
            let (drawing, driver) = (ours.saturating_sub(self.simulated), thread.elapsed().saturating_sub(ours));
            self.frames.push([self.simulated, drawing, driver, wall.elapsed()].map(|time| time.as_secs_f64() * 1e3));
        }
    }

    pub fn end_simulation(&mut self) {
        self.simulated = self.began.1.elapsed();
    }

    pub fn end_drawing(&mut self) {
        self.drawn = self.began.1.elapsed();
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        if self.frames.is_empty() {
            return Err(refusal(path, format_args!("no frame came after the first {} seconds", WARM_UP.as_secs())));
        }
        let summary = |part: fn(&[f64; 4]) -> f64| {
            let mut times: Vec<_> = self.frames.iter().map(part).collect();
            times.sort_by(f64::total_cmp);
            let mean = times.iter().sum::<f64>() / times.len() as f64;
            json!({ "mean": mean, "median": times[times.len() / 2], "p99": times[times.len() * 99 / 100] })
        };
        let report = json!({
            "version": 1,
            "frames": self.frames.len(),
            "simulation_ms": summary(|frame| frame[0]),
            "drawing_ms": summary(|frame| frame[1]),
            "own_ms": summary(|frame| frame[0] + frame[1]),
            "driver_ms": summary(|frame| frame[2]),
            "wall_ms": summary(|frame| frame[3]),
        });
        REPORT.write(path, format!("{report:#}\n").as_bytes())
    }
}
