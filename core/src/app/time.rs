//! Simulated time.

use std::hash::Hasher;
use std::rc::Rc;

use crate::ecs::World;
use crate::registry::generated::Probe;

/// The app's clock, as a resource. It counts ticks and never looks at the wall.
#[derive(Clone, Debug)]
pub struct Time {
    pub(crate) tick: u64,
    pub(super) rate: u32,
    pub(crate) blend: f32,
    /// How many systems there were when `Startup` last ran. Kept here so that it rewinds.
    pub(super) started: usize,
}

impl Time {
    pub(super) fn install(world: &mut World) {
        world.insert_resource(Self { tick: 0, rate: world.dt().recip().round() as u32, blend: 0.0, started: 0 });
        // The blend depends on frames, so it stays out of the hash.
        world.set_keeper::<Self>(Rc::new(Probe::<Self>::REWIND.hashed_by(|time, digest| digest.write_u64(time.tick))));
    }

    /// The length of a tick in seconds.
    #[inline]
    pub fn dt(&self) -> f32 {
        1.0 / self.rate as f32
    }

    /// How many ticks make a second.
    pub fn tick_rate(&self) -> u32 {
        self.rate
    }

    /// The number of finished ticks: 0 during the first.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// [`tick`](Self::tick), in seconds.
    pub fn elapsed(&self) -> f64 {
        self.tick as f64 / f64::from(self.rate)
    }

    /// For `Draw` systems: how far this frame lies from the last tick to the next, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.blend
    }
}
