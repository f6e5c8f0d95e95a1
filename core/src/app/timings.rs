//! Where the time goes. The figures live in the schedule, not the world, so they are never hashed or rewound.

use std::time::{Duration, Instant};

use super::{App, Stage};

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
    /// For all runs together, with its conditions and its commands.
    pub spent: Duration,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    /// By the system's position in the schedule.
    systems: Vec<Option<Timing>>,
    own_work: [Option<Timing>; OWN_WORK.len()],
    latest_end: Option<(Stage, Instant)>,
}

/// What a tick does between the systems of two stages.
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
        let start = Instant::now();
        run();
        add(crate::ecs::at_or_default(&mut self.systems, position), stage, name, start.elapsed());
    }

    pub fn end_stage(&mut self, stage: Stage) {
        self.latest_end = Some((stage, Instant::now()));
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

    /// What has run since the last call, or since [`time_systems`](Self::time_systems), by stage.
    pub fn take_timings(&mut self) -> Vec<Timing> {
        let Some(Stopwatch { systems, own_work, .. }) = self.schedule.stopwatch.as_deref_mut() else {
            return Vec::new();
        };
        let mut timings: Vec<_> = own_work.iter_mut().chain(systems).filter_map(Option::take).collect();
        timings.sort_by_key(|timing| timing.stage);
        timings
    }
}
