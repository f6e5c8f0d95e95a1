//! What a game sounds like, with no device.

use std::time::Duration;

use super::Camera;
use crate::audio::Mixer;
use crate::ecs::World;
use crate::settings::Settings;
use crate::{Error, Result};

/// Mixes a world's [`Sounds`](super::Sounds) as a window does, and gives a test the samples. On Linux it needs the
/// `mixer` feature.
#[derive(Default)]
pub struct Mixdown(Option<Mixer>);

impl Mixdown {
    /// Samples a second, in each channel.
    pub const RATE: u32 = 48_000;

    /// The left and right samples of the next `seconds`, rounded to hundredths.
    ///
    /// A streamed sound is decoded on a thread, and has gaps where this outruns that.
    ///
    /// # Errors
    /// If a sound's file cannot be played, or [`install`](super::install) has not been called.
    pub fn mix(&mut self, world: &mut World, seconds: f32) -> Result<Vec<[f32; 2]>> {
        const STEP: usize = Mixdown::RATE as usize / 100;
        let (ears, volumes) = (world.resource::<Camera>()?.ears(), world.resource::<Settings>()?.volumes);
        let mixer = self.0.get_or_insert_with(|| Mixer::new(volumes, true));
        let mut samples = vec![[0.0; 2]; (seconds * 100.0).round() as usize * STEP];
        for step in samples.chunks_mut(STEP) {
            Error::all(mixer.update(world, ears, volumes, Duration::from_millis(10))?)?;
            (mixer.source)(step.as_flattened_mut(), 2, Self::RATE);
        }
        Ok(samples)
    }
}
