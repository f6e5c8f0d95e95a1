//! The fixed tick, and the systems and modules that it runs.

mod memories;
mod module;
mod param;
mod rewind_check;
mod schedule;
mod spans;
mod stalls;
mod system;
mod time;
mod timings;

use std::time::Duration;

pub(crate) use memories::{LocalForm, Memories};
pub use module::Module;
pub use param::{Local, Single, SystemParam};
pub use rewind_check::RewindCheck;
pub use schedule::Stage;
pub use stalls::Stall;
pub use system::{IntoSystem, System};
pub use time::Time;
pub use timings::Timing;

use self::module::ModuleStep;
use self::schedule::Schedule;
use self::spans::in_span;
use crate::Result;
use crate::ecs::{Checkpoint, Side, World};

/// The items of this module that macro-generated code names.
pub(crate) mod generated {
    pub use super::param::system_param;
    pub use super::system::{SystemEntry, type_id_of};
}

/// The most time that one call of [`App::advance`] catches up on. After a longer stall the game slows instead.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);

/// A world, and the systems and modules that move it on, one fixed tick at a time.
pub struct App {
    world: World,
    schedule: Schedule,
    modules: Vec<ModuleStep>,
    tick_length: Duration,
    /// Elapsed time that no tick has consumed yet.
    behind: Duration,
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for App {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("App").field("world", &self.world).finish_non_exhaustive()
    }
}

impl App {
    /// An app that stands alone, at 60 ticks a second.
    pub fn new() -> Self {
        Self::with_side(Side::Both)
    }

    /// An app that runs only what is meant for `side`.
    pub fn with_side(side: Side) -> Self {
        let mut app = Self {
            world: World::on(side),
            schedule: Schedule::default(),
            modules: Vec::new(),
            tick_length: Duration::ZERO,
            behind: Duration::ZERO,
        };
        app.set_tick_rate(60);
        app
    }

    /// Sets the number of ticks a second.
    ///
    /// # Panics
    ///
    /// Unless it is from 1 to 10,000.
    pub fn set_tick_rate(&mut self, ticks_a_second: u32) -> &mut Self {
        assert!((1..=10_000).contains(&ticks_a_second), "a tick rate is from 1 to 10000, not {ticks_a_second}");
        self.tick_length = Duration::from_secs(1) / ticks_a_second;
        self.world.set_dt(1.0 / ticks_a_second as f32);
        self.time().rate = ticks_a_second;
        self
    }

    /// The world.
    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, mutably.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Adds a `#[system]` with its options, any other function of system parameters, or a [`System`].
    /// A function that is already in that stage is not added again.
    pub fn add_system<M>(&mut self, system: impl IntoSystem<M>) -> &mut Self {
        self.schedule.add(system.into_system(), &mut self.world);
        self
    }

    /// Adds every `#[system]` in the module at `path` and below it, by module and then in the order written.
    pub fn discover(&mut self, path: &str) -> &mut Self {
        for system in system::declared_in(path) {
            self.schedule.add(system, &mut self.world);
        }
        self
    }

    /// Runs one tick, and before the first the `Startup` systems.
    ///
    /// An error in a system, a handler or a command does not stop the tick: all are returned at its end. Only if
    /// the systems cannot be put in order does nothing run.
    pub fn tick(&mut self) -> Result<()> {
        self.begin_tick()?;
        self.simulate();
        self.end_tick()
    }

    pub(crate) fn begin_tick(&mut self) -> Result<()> {
        self.start().map(|()| self.run_stage(Stage::Input))
    }

    /// The part of a tick that a client replays.
    pub(crate) fn simulate(&mut self) {
        self.simulate_to_delivery();
        self.deliver();
    }

    pub(crate) fn simulate_to_delivery(&mut self) {
        for stage in [Stage::Predict, Stage::Behaviours, Stage::Begin] {
            self.run_stage(stage);
        }
        in_span!(self.modules.iter().for_each(|step| step(&mut self.world)), "modules");
        self.run_stage(Stage::End);
    }

    pub(crate) fn deliver(&mut self) {
        self.run_stage(Stage::Deliver);
    }

    pub(crate) fn end_tick(&mut self) -> Result<()> {
        for stage in [Stage::Update, Stage::Late] {
            self.run_stage(stage);
        }
        self.time().tick += 1;
        self.world.take_errors()
    }

    /// Runs as many ticks as fit into the time that has passed, at most a quarter of a second's worth (or one),
    /// and returns how many. The remainder is kept for the next call, and sets [`Time::blend`].
    pub fn advance(&mut self, elapsed: Duration) -> Result<u32> {
        self.behind += elapsed.min(LONGEST_CATCH_UP.max(self.tick_length));
        let mut ticks = 0;
        while let Some(rest) = self.behind.checked_sub(self.tick_length) {
            self.behind = rest;
            self.tick()?;
            ticks += 1;
        }
        self.time().blend = self.behind.div_duration_f32(self.tick_length);
        Ok(ticks)
    }

    /// Runs the `Draw` systems, for a frame that lies `blend` of the way from the last tick to the next.
    pub fn draw(&mut self, blend: f32) -> Result<()> {
        self.start()?;
        self.time().blend = blend;
        self.run_stage(Stage::Draw);
        self.world.take_errors()
    }

    /// [`World::checkpoint`]. Modules, [`Time`] and systems' [`Local`]s are resources, so they are in it.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.world.checkpoint()
    }

    /// [`World::checkpoint_into`].
    pub fn checkpoint_into(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        self.world.checkpoint_into(checkpoint)
    }

    /// [`World::restore`].
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.world.restore(checkpoint)
    }

    /// Puts the systems in order, and runs the `Startup` systems that have not run.
    pub(crate) fn start(&mut self) -> Result<()> {
        self.schedule.sort()?;
        self.world.flush();
        let added = self.schedule.len();
        let time = self.time();
        let (started, is_resumed) = (std::mem::replace(&mut time.started, added), std::mem::take(&mut time.is_resumed));
        if started < added {
            in_span!(self.schedule.start(started, is_resumed, &mut self.world), "stage", name = ?Stage::Startup);
        }
        Ok(())
    }

    fn run_stage(&mut self, stage: Stage) {
        in_span!(self.work_through(stage), "stage", name = ?stage);
    }

    /// Runs the stage's built-in work, if it has any, and then its systems.
    fn work_through(&mut self, stage: Stage) {
        match stage {
            Stage::Behaviours => self.world.update_behaviours(),
            Stage::Deliver => self.world.deliver(),
            _ => {}
        }
        self.schedule.run(stage, |_, _| true, &mut self.world);
    }

    pub(crate) fn time(&mut self) -> &mut Time {
        Time::of(&mut self.world)
    }
}

/// Despawns everything while the modules are still there, so that remove hooks can release what they hold.
impl Drop for App {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.world.despawn_hooked();
        }
    }
}
