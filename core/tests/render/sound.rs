#![cfg(mixer)]

use std::f32::consts::TAU;

use graftwork::asset::Assets;
use graftwork::prelude::*;
use graftwork::render::{Bus, Camera, Mixdown, Settings, Sound, SoundHandle, Sounds, synthesize};

use crate::memory::within_mib;

/// Half a second of 440 Hz at half volume, through `oggenc` and `lame`.
const OGG: &[u8] = include_bytes!("sound/tone.ogg");
const MP3: &[u8] = include_bytes!("sound/tone.mp3");

fn tone(seconds: f32) -> Vec<u8> {
    synthesize(seconds, |time| 0.5 * (time.fract() * 440.0 * TAU).sin())
}

struct Studio {
    app: App,
    mixdown: Mixdown,
    handle: SoundHandle,
}

impl Studio {
    /// The listener is at the origin, with +X on the right.
    fn playing(file: impl Into<Vec<u8>>, adjust: impl FnOnce(Sound, &mut World) -> Sound) -> Self {
        let mut app = crate::app();
        let world = app.world_mut();
        world.insert_resource(Assets::default().with_file("it", file.into()));
        world.insert_resource(Camera::default());
        let sound = adjust(Sound::new("it").unwrap(), world);
        let handle = world.resource_mut::<Sounds>().unwrap().start(sound);
        Self { app, mixdown: Mixdown::default(), handle }
    }

    fn mix(&mut self, seconds: f32) -> graftwork::Result<Vec<[f32; 2]>> {
        self.mixdown.mix(self.app.world_mut(), seconds)
    }

    /// The highest sample on each side, in twentieths of the tone's own, over the next hundredth after `seconds`.
    fn level_after(&mut self, seconds: f32) -> [u32; 2] {
        let samples = self.mix(seconds - 0.01).and_then(|_| self.mix(0.01)).unwrap();
        [0, 1].map(|side| (samples.iter().map(|it| it[side].abs()).fold(0.0, f32::max) * 40.0).round() as u32)
    }

    fn hertz(&mut self) -> usize {
        let samples = self.mix(0.05).and_then(|_| self.mix(0.1)).unwrap();
        samples.windows(2).filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0).count() * 10
    }

    fn sounds(&mut self) -> &mut Sounds {
        self.app.world_mut().resource_mut().unwrap()
    }

    fn is_playing(&mut self) -> bool {
        let handle = self.handle;
        self.sounds().is_playing(handle)
    }
}

#[test]
fn each_format_plays_once_at_its_own_pitch() {
    for file in [&tone(0.5), OGG, MP3] {
        let mut studio = Studio::playing(file, |sound, _| sound);
        assert!(
            studio.hertz().abs_diff(440) <= 10 && studio.level_after(0.3)[0].abs_diff(20) <= 1 && studio.is_playing()
        );
        assert!(studio.level_after(0.1) == [0, 0] && !studio.is_playing());
    }
}

#[test]
fn a_loop_has_no_seam() {
    let samples = Studio::playing(tone(0.2), |sound, _| sound.looping()).mix(1.2).unwrap();
    for (number, sample) in samples.iter().enumerate().skip(9) {
        let expected = 0.5 * (number as f32 / Mixdown::RATE as f32 * 440.0 * TAU).sin();
        assert!((sample[0] - expected).abs() < 0.005, "sample {number} is {sample:?}, not {expected}");
    }
}

#[test]
fn a_handle_fades_evenly_changes_the_pitch_and_stops() {
    let mut studio = Studio::playing(tone(0.25), |sound, _| sound.looping().fading_in(1.0));
    let handle = studio.handle;
    assert_eq!([(); 5].map(|()| studio.level_after(0.25)[0]), [5, 10, 15, 20, 20]);
    studio.sounds().fade(handle, 0.2, 2.0);
    assert_eq!([(); 3].map(|()| studio.level_after(1.0)[0]), [12, 4, 4]);
    studio.sounds().set_pitch(handle, 1.5);
    assert!(studio.hertz().abs_diff(660) <= 10);
    studio.sounds().stop(handle, 1.0);
    assert!(!studio.is_playing());
    assert_eq!([(); 3].map(|()| studio.level_after(0.5)[0]), [2, 0, 0]);
}

#[test]
fn a_sound_pans_and_fades_with_its_entity_and_a_loop_ends_with_that() {
    let mut studio = Studio::playing(tone(0.25), |it, world| it.looping().following(world.spawn(Transform::default())));
    let entity = studio.app.world().entities().next().unwrap();
    // The power stays the same from side to side, and the level halves with twice the distance beyond 10 m.
    for (x, z, level) in [(0.0, -9.0, [20, 20]), (10.0, 0.0, [6, 28]), (-20.0, 0.0, [14, 3]), (f32::NAN, 0.0, [0, 0])] {
        studio.app.world_mut().insert(entity, Transform::from_xyz(x, 0.0, z)).unwrap();
        assert_eq!(studio.level_after(0.1), level, "{x} {z}");
    }
    studio.app.world_mut().despawn(entity).unwrap();
    assert!(studio.mix(0.2).is_ok() && !studio.is_playing());
}

#[test]
fn a_bus_has_its_own_volume_and_the_master() {
    for (bus, level) in [(Bus::Effects, 10), (Bus::Music, 5), (Bus::Voices, 0)] {
        let mut studio = Studio::playing(tone(0.5), |sound, _| sound.on(bus));
        studio.mix(0.1).unwrap();
        let volumes = &mut studio.app.world_mut().resource_mut::<Settings>().unwrap().volumes;
        (volumes.master, volumes.music, volumes.voices) = (0.5, 0.5, 0.0);
        assert_eq!(studio.level_after(0.1), [level; 2]);
    }
}

#[test]
fn a_sound_that_is_long_is_streamed_and_loops_and_one_cut_short_is_named() {
    let file = tone(60.0);
    let (whole, cut) = (file.clone(), &file[..file.len() / 40]);
    let mut studio = Studio::playing(whole, |sound, _| sound.looping().with_pitch(16.0));
    // Decoded, it would take 10 MiB.
    within_mib(6, || studio.mix(0.01).unwrap());
    // At this pitch it starts again after 3.75 seconds.
    for _ in 0..9 {
        assert!(studio.level_after(1.0)[0].abs_diff(20) <= 1 && studio.is_playing());
    }
    let mut studio = Studio::playing(tone(11.0), |sound, _| sound.with_volume(0.5));
    assert!(studio.hertz().abs_diff(440) <= 10 && studio.level_after(10.0) == [10, 10] && studio.is_playing());
    assert!(studio.level_after(1.0) == [0, 0] && !studio.is_playing());
    let mut studio = Studio::playing(cut, |sound, _| sound.with_pitch(16.0));
    let fault = std::iter::repeat_with(|| (studio.mix(0.01), studio.is_playing())).find(|(_, plays)| !plays).unwrap().0;
    assert!(fault.unwrap_err().to_string().starts_with("cannot play the sound `it`: "));
}

#[test]
fn sounds_beyond_the_limit_end_the_oldest_that_is_no_loop() {
    let mut studio = Studio::playing(tone(0.25), |sound, _| sound.looping());
    let handles = within_mib(1, || [(); 200].map(|()| studio.sounds().start(Sound::new("it").unwrap())));
    studio.mix(0.05).unwrap();
    assert_eq!(handles.iter().position(|&handle| studio.sounds().is_playing(handle)), Some(200 - 63));
    assert!(studio.is_playing());
}

#[test]
fn a_damaged_file_plays_or_is_named_and_takes_little_memory() {
    for file in [&tone(0.01), OGG, MP3] {
        for (place, byte) in
            (0..file.len()).filter(|place| *place < 64 || place % 61 == 0).zip([0, 0xff, 0x80].repeat(99))
        {
            let mut damaged = file.to_vec();
            damaged[place] = byte;
            for file in [&damaged, &file[..place]] {
                // symphonia's panics are caught, but the first backtrace of each takes memory.
                _ = Studio::playing(file, |sound, _| sound).mix(0.01);
                let mut studio = Studio::playing(file, |sound, _| sound);
                match within_mib(32, || studio.mix(0.02)) {
                    Ok(samples) => assert!(samples.as_flattened().iter().all(|it| it.abs() <= 1.0)),
                    Err(fault) => assert!(fault.to_string().contains("the sound `it`: "), "{fault}"),
                }
            }
        }
    }
}
