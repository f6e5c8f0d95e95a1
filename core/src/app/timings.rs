//! Per-system timings. They live in the schedule, not in the world, so they are never hashed or rewound.

use std::time::Duration;

use super::{App, Stage};
use crate::platform::Timer;

/// The wall time that one system has taken. See [`App::time_systems`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The stage that it runs in.
    pub stage: Stage,
    /// The function's path; or `behaviours`, `modules` or `messages` for the work that a tick does itself.
    pub name: &'static str,
    /// How often it was run, replays included.
    pub runs: u32,
    /// The total of all its runs, including its run conditions and its commands.
    pub spent: Duration,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    /// Indexed by the system's position in the schedule.
    systems: Vec<Option<Timing>>,
    own_work: [Option<Timing>; OWN_WORK.len()],
    /// The stage that ended last, and a timer that started at its end.
    latest_end: Option<(Stage, Timer)>,
}

/// The tick's built-in work, as the stage before it, its name, and the stage after it.
const OWN_WORK: [(Stage, &str, Stage); 3] = [
    (Stage::Predict, "behaviours", Stage::Behaviours),
    (Stage::Begin, "modules", Stage::End),
    (Stage::End, "messages", Stage::Deliver),
];

impl Stopwatch {
    pub fn begin_stage(&mut self, stage: Stage) {
        let Some((ended, at)) = self.latest_end.take() else { return };
        if let Some(gap) = OWN_WORK.iter().position(|&(before, _, after)| (before, after) == (ended, stage)) {
            add(&mut self.own_work[gap], stage, OWN_WORK[gap].1, at.elapsed());
        }
    }

    pub fn time(&mut self, position: usize, stage: Stage, name: &'static str, run: impl FnOnce()) {
        let start = Timer::start();
        run();
        add(crate::ecs::at_or_default(&mut self.systems, position), stage, name, start.elapsed());
    }

    pub fn end_stage(&mut self, stage: Stage) {
        self.latest_end = Some((stage, Timer::start()));
    }
}

fn add(timing: &mut Option<Timing>, stage: Stage, name: &'static str, spent: Duration) {
    let timing = timing.get_or_insert(Timing { stage, name, runs: 0, spent: Duration::ZERO });
    timing.runs = timing.runs.saturating_add(1);
    timing.spent += spent;
}

impl App {
    /// Starts or stops timing each system. It is off at first, and then the clock is never read.
    pub fn time_systems(&mut self, on: bool) -> &mut Self {
        self.schedule.stopwatch = on.then(|| self.schedule.stopwatch.take().unwrap_or_default());
        self
    }

    /// The timings since the last call, or since [`time_systems`](Self::time_systems), sorted by stage.
    pub fn take_timings(&mut self) -> Vec<Timing> {
        let Some(Stopwatch { systems, own_work, .. }) = self.schedule.stopwatch.as_deref_mut() else {
            return Vec::new();
        };
        let mut timings: Vec<_> = own_work.iter_mut().chain(systems).filter_map(Option::take).collect();
        timings.sort_by_key(|timing| timing.stage);
        timings
    }
}
