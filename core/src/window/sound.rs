//! The window's sound.

use std::time::Duration;

use crate::Result;
use crate::ecs::World;

const ADVICE: &str = "note: this build has no sound; on Linux, install ALSA's headers (Debian: libasound2-dev \
    pkg-config) and add `--features graftwork/audio`";

#[derive(Default)]
pub(super) struct Sound {
    /// Made for the first sound.
    #[cfg(mixer)]
    playing: Option<(super::Speaker, crate::audio::Mixer)>,
    has_advised: bool,
}

impl Sound {
    /// Ends the sounds of the last game.
    pub fn change_game(&mut self) {
        *self = Self {
            has_advised: self.has_advised,
            #[cfg(mixer)]
            playing: None,
        };
    }

    #[cfg(not(mixer))]
    pub fn update(&mut self, world: &mut World, _: Duration) -> Result<()> {
        world.resource_mut::<crate::render::Sounds>().map(|sounds| self.advise(sounds.skip()))
    }

    #[cfg(mixer)]
    pub fn update(&mut self, world: &mut World, elapsed: Duration) -> Result<()> {
        use super::{HAS_SPEAKER, Speaker};
        use crate::render::{Camera, Renderer, Settings, Sounds};

        let (ears, volumes) = (world.resource::<Camera>()?.ears(), world.resource::<Settings>()?.volumes);
        if self.playing.is_none() && !world.resource::<Sounds>()?.waiting().is_empty() {
            self.advise(!HAS_SPEAKER);
            let mixer = crate::audio::Mixer::new(volumes, false);
            self.playing = Some((Speaker::start(mixer.source.clone()).map_err(crate::Error::other)?, mixer));
        }
        let Some((_, mixer)) = &mut self.playing else { return Ok(()) };
        let faults = mixer.update(world, ears, volumes, elapsed)?;
        #[cfg(browser)]
        self.playing.iter().for_each(|(speaker, _)| speaker.feed());
        faults.into_iter().try_for_each(|fault| world.resource_mut().map(|it: &mut Renderer| it.report(fault)))
    }

    fn advise(&mut self, is_unheard: bool) {
        if is_unheard && !std::mem::replace(&mut self.has_advised, true) {
            eprintln!("{ADVICE}");
        }
    }
}
