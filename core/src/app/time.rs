//! Simulated time.

use std::rc::Rc;

use crate::ecs::World;
use crate::registry::generated::Probe;

/// The app's clock, as a resource. It counts ticks and never reads the wall clock.
#[derive(Clone, Debug)]
pub struct Time {
    /// The number of ticks that this app has finished. A client counts in its server's ticks.
    pub(crate) tick: u64,
    /// The wrapping offset from `tick` to the count that the game sees, which loading a save sets.
    pub(crate) lead: u64,
    pub(super) rate: u32,
    pub(crate) blend: f32,
    /// On a client, the server's tick that this frame shows of what is not predicted.
    #[cfg(feature = "net")]
    pub(crate) interpolated: Option<f64>,
    /// How many systems there were when `Startup` last ran. Kept here so that it rewinds.
    pub(super) started: usize,
    /// Whether the game comes from a save, and so has been through `Startup`.
    pub(super) is_resumed: bool,
}

impl Time {
    pub(crate) fn of(world: &mut World) -> &mut Self {
        if !world.has_resource::<Self>() {
            let rate = world.dt().recip().round() as u32;
            world.insert_resource(Self {
                tick: 0,
                lead: 0,
                rate,
                blend: 0.0,
                #[cfg(feature = "net")]
                interpolated: None,
                started: 0,
                is_resumed: false,
            });
            // The blend depends on frames, so it stays out of the hash.
            let rewind = Probe::<Self>::REWIND.with_fields(|time, visitor| visitor.field("tick", &time.tick()));
            world.set_snapshot_strategy::<Self>(Rc::new(rewind));
        }
        world.resource_mut().expect("just seen")
    }

    /// The tick count to write to a save, or `None` if the game has not been through `Startup`.
    pub(crate) fn to_save(world: &World) -> Option<u64> {
        let time = world.resource::<Self>().ok()?;
        (time.tick() > 0 || time.started > 0 || time.is_resumed).then(|| time.tick())
    }

    pub(crate) fn resume(world: &mut World, tick: u64) {
        let time = Self::of(world);
        (time.lead, time.is_resumed) = (tick.wrapping_sub(time.tick), true);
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

    /// The number of finished ticks: 0 during the first. A save keeps it.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick.wrapping_add(self.lead)
    }

    /// [`tick`](Self::tick), in seconds.
    pub fn elapsed(&self) -> f64 {
        self.tick() as f64 / f64::from(self.rate)
    }

    /// For `Draw` systems: how far this frame lies from the last tick to the next, from 0 to 1.
    pub fn blend(&self) -> f32 {
        self.blend
    }
}
