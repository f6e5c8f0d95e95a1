//! The order that systems run in.

use super::Stall;
use super::spans::in_span;
use super::system::{Options, Prepared, System};
use super::timings::Stopwatch;
use crate::ecs::{Side, World};
use crate::{Error, ErrorKind, Result};

/// When in a tick a system runs. The stages run in the order listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Once, before the first tick.
    Startup,
    /// Reads the player's devices. Never on a server.
    Input,
    /// What inputs do. A client replays the stages from here to `Deliver` after a rollback, and their queries that
    /// write reach only `Predicted` entities.
    Predict,
    /// Right after the behaviours have been updated.
    Behaviours,
    /// Right before the modules.
    Begin,
    /// Right after the modules.
    End,
    /// Right after the messages have been delivered.
    Deliver,
    /// The default.
    #[default]
    Update,
    /// The end of the tick.
    Late,
    /// Once a frame, outside the tick. Never on a server.
    Draw,
}

impl Stage {
    /// Whether the state of this stage's systems is included in checkpoints.
    pub(super) fn is_simulated(self) -> bool {
        !matches!(self, Self::Input | Self::Draw)
    }

    pub(super) fn is_replayed(self) -> bool {
        (Self::Predict..=Self::Deliver).contains(&self)
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    /// In the order they were added.
    systems: Vec<Prepared>,
    /// For each stage, the positions in `systems` of its systems, in running order.
    order: [Vec<usize>; Stage::Draw as usize + 1],
    /// How many systems there were when `order` was last computed.
    sorted: usize,
    pub stopwatch: Option<Box<Stopwatch>>,
}

impl Schedule {
    pub fn len(&self) -> usize {
        self.systems.len()
    }

    pub fn stalls(&self) -> impl Iterator<Item = &Stall> {
        self.systems.iter().flat_map(Prepared::stalls)
    }

    pub fn add(&mut self, system: System, world: &mut World) {
        let Options { id, is_function, stage, side, .. } = system.options;
        let is_here = side.runs_on(world.side()) && (stage.is_simulated() || world.side() != Side::Server);
        let is_known = is_function && self.systems.iter().any(|it| it.options.id == id && it.options.stage == stage);
        if is_here && !is_known {
            self.systems.push(system.prepare(world));
        }
    }

    /// Runs the `Startup` systems, except the first `started` that were added. A game that is resumed from a save runs
    /// only the client-side ones, which set up its window.
    pub fn start(&mut self, started: usize, is_resumed: bool, world: &mut World) {
        let is_due = |position, side| position >= started && (!is_resumed || side == Side::Client);
        self.run(Stage::Startup, is_due, world);
    }

    /// Runs each system of the stage whose position and side `is_due` accepts.
    pub fn run(&mut self, stage: Stage, is_due: impl Fn(usize, Side) -> bool, world: &mut World) {
        let mut run = |system: &mut Prepared| in_span!(system.run(world), "system", name = system.options.name);
        let Some(stopwatch) = &mut self.stopwatch else {
            for &position in &self.order[stage as usize] {
                let system = &mut self.systems[position];
                if is_due(position, system.options.side) {
                    run(system);
                }
            }
            return;
        };
        stopwatch.begin_stage(stage);
        for &position in &self.order[stage as usize] {
            let system = &mut self.systems[position];
            if is_due(position, system.options.side) {
                stopwatch.time(position, stage, system.options.name, || run(system));
            }
        }
        stopwatch.end_stage(stage);
    }

    /// Orders the systems as they were added, except where `first`, `after` or `before` asks otherwise.
    #[inline]
    pub fn sort(&mut self) -> Result<()> {
        if self.sorted != self.len() {
            let mut order = Vec::new();
            let (first, rest): (Vec<_>, Vec<_>) = (0..self.len()).partition(|&it| self.systems[it].options.is_first);
            first.into_iter().chain(rest).try_for_each(|position| self.visit(position, &mut Vec::new(), &mut order))?;
            self.order = Default::default();
            order.into_iter().for_each(|it| self.order[self.systems[it].options.stage as usize].push(it));
            self.sorted = self.len();
        }
        Ok(())
    }

    /// Appends a system to `order`, after all that must precede it. `path` holds the systems that are waiting for this
    /// one, and reveals a cycle.
    fn visit(&self, position: usize, path: &mut Vec<usize>, order: &mut Vec<usize>) -> Result<()> {
        let system = &self.systems[position].options;
        if let Some(start) = path.iter().position(|&waiting| waiting == position) {
            let cycle = path[start..].iter().chain([&position]).map(|&it| self.systems[it].options.name);
            let cycle = cycle.collect::<Vec<_>>().join("` runs after `");
            return Err(Error::new(ErrorKind::Conflict, format!("the systems are ordered in a cycle: `{cycle}`")));
        } else if order.contains(&position) {
            return Ok(());
        }
        path.push(position);
        for (earlier, other) in self.systems.iter().map(|it| &it.options).enumerate() {
            if !system.after.contains(&other.id) && !other.before.contains(&system.id) {
                continue;
            } else if other.stage > system.stage {
                let (name, stage, other, later) = (system.name, system.stage, other.name, other.stage);
                let message =
                    format!("`{name}` must run after `{other}`, but its stage {stage:?} comes before {later:?}");
                return Err(Error::new(ErrorKind::Conflict, message));
            } else if other.stage == system.stage {
                self.visit(earlier, path, order)?;
            }
        }
        path.pop();
        order.push(position);
        Ok(())
    }
}
