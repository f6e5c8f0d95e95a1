//! Has kira play what a world's [`Sounds`] ask for.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use graftwork_devices::kira::backend::{Backend, Renderer};
use graftwork_devices::kira::track::{TrackBuilder, TrackHandle};
use graftwork_devices::kira::{AudioManager, AudioManagerSettings, Tween};
use graftwork_devices::speaker::Source;

use super::loader::Loader;
use super::sounds::MAX_SOUNDS;
use super::voice::{Ears, Voice, decibels};
use super::{Sound, SoundHandle, Sounds, Volumes};
use crate::asset::Assets;
use crate::ecs::World;
use crate::{Error, Result};

const FIRST_RATE: u32 = 48_000;

/// Keeps kira's renderer, for whoever asks for samples.
struct Tap(Option<Renderer>);

impl Backend for Tap {
    type Settings = ();
    type Error = Infallible;

    fn setup((): (), _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), FIRST_RATE))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

pub(crate) struct Mixer {
    pub source: Source,
    manager: AudioManager<Tap>,
    buses: [TrackHandle; 3],
    voices: BTreeMap<SoundHandle, Voice>,
    loader: Loader,
}

impl Mixer {
    /// With `waits`, an update reads the files that it needs. Otherwise a sound starts once its file has been read.
    pub fn new(volumes: Volumes, waits: bool) -> Self {
        let [master, buses @ ..] = volumes.all().map(decibels);
        let mut settings = AudioManagerSettings::<Tap>::default();
        settings.main_track_builder = settings.main_track_builder.volume(master);
        let Ok(mut manager) = AudioManager::new(settings);
        let buses = buses.map(|volume| {
            // Those that have been stopped keep their places until the device next asks for sound.
            let bus = TrackBuilder::new().sound_capacity(8 * MAX_SOUNDS).volume(volume);
            manager.add_sub_track(bus).expect("kira has room for three tracks")
        });
        let renderer = Mutex::new((manager.backend_mut().0.take().expect("kira has started it"), FIRST_RATE));
        let source = Arc::new(move |samples: &mut [f32], channels, rate| {
            let Ok(mut locked) = renderer.lock() else { return samples.fill(0.0) };
            let (renderer, last_rate) = &mut *locked;
            if std::mem::replace(last_rate, rate) != rate {
                renderer.on_change_sample_rate(rate);
            }
            renderer.on_start_processing();
            renderer.process(samples, channels);
        });
        let loader = if waits { Loader::waiting() } else { Loader::threaded() };
        Self { source, manager, buses, voices: BTreeMap::new(), loader }
    }

    /// Starts, moves and ends sounds for a frame that is `elapsed` long. Returns the faults of their files.
    pub fn update(&mut self, world: &mut World, ears: Ears, volumes: Volumes, elapsed: Duration) -> Result<Vec<Error>> {
        let [master, buses @ ..] = volumes.all().map(decibels);
        self.manager.main_track().set_volume(master, Tween::default());
        self.buses.iter_mut().zip(buses).for_each(|(bus, volume)| bus.set_volume(volume, Tween::default()));
        world.resource_scope(|world, sounds: &mut Sounds| {
            for (handle, mut sound) in sounds.take_waiting() {
                follow(&mut sound, world);
                self.loader.request(handle, sound, Assets::of(world));
            }
            let mut faults = self.start_loaded(sounds, ears);
            self.voices.retain(|&handle, voice| {
                let Some(wish) = sounds.wishes.get_mut(&handle) else { return false };
                if !follow(&mut voice.sound, world) && wish.is_looping && !wish.is_stopping {
                    (wish.volume, wish.seconds, wish.is_stopping) = (0.0, 0.1, true);
                }
                let goes_on = voice.update(wish, ears, elapsed.as_secs_f32()).unwrap_or_else(|fault| {
                    faults.push(fault.context(format_args!("cannot play the sound `{}`", voice.sound.path)));
                    false
                });
                if !goes_on {
                    sounds.forget(handle);
                }
                goes_on
            });
            faults
        })
    }

    fn start_loaded(&mut self, sounds: &mut Sounds, ears: Ears) -> Vec<Error> {
        let mut faults = Vec::new();
        for (handle, sound, track) in self.loader.loaded.try_iter() {
            let Some(wish) = sounds.wishes.get(&handle) else { continue };
            let bus = &mut self.buses[sound.bus as usize];
            match track.and_then(|track| Voice::start(sound, track, wish, ears, bus)) {
                Ok(voice) => _ = self.voices.insert(handle, voice),
                Err(fault) => {
                    sounds.forget(handle);
                    faults.push(fault);
                }
            }
        }
        faults
    }
}

/// Moves the sound to its entity, and says false if that is gone.
fn follow(sound: &mut Sound, world: &World) -> bool {
    let Some(entity) = sound.follows else { return true };
    sound.position = world.drawn_transform(entity).map(|it| it.position).or(sound.position);
    world.contains(entity)
}
