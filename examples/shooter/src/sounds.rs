//! Shots, blasts, the buggy's engine and the music, all made by code.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use graftwork::Result;
use graftwork::asset::Assets;
use graftwork::physics::Velocity;
use graftwork::prelude::*;
use graftwork::render::{Bus, Sound, SoundHandle, Sounds, synthesize};

use crate::buggy::Buggy;
use crate::grenades::{Explode, Grenade};
use crate::rifles::{Fired, Rifle};
use crate::rounds::Match;

/// The folder's files and the sounds, made once for all the apps of a process.
pub static ASSETS: LazyLock<Assets> = LazyLock::new(|| {
    // A whole number of waves, so that it loops without a click.
    let engine = synthesize(0.5, |time| 0.2 * (time * 56.0 * TAU).sin() + 0.1 * (time * 168.0 * TAU).sin());
    let assets = Assets::default().with_file("engine.wav", engine).with_file("music.wav", synthesize(16.0, tune));
    assets.with_file("shot.wav", bang(0.25, 0.5)).with_file("blast.wav", bang(1.4, 0.06))
});

/// Noise that dies away. A `brightness` of 1 leaves it white.
fn bang(seconds: f32, brightness: f32) -> Vec<u8> {
    let (mut state, mut level) = (1u32, 0.0);
    synthesize(seconds, |time| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        level += (state as i32 as f32 / i32::MAX as f32 - level) * brightness;
        level * 0.5 / brightness.sqrt() * (-6.0 * time / seconds).exp()
    })
}

/// Plucked notes over four chords.
fn tune(time: f32) -> f32 {
    let (beat, age) = ((time * 4.0) as usize, time % 0.25);
    let semitones: f32 = [0.0, -4.0, -2.0, -5.0][beat / 16 % 4] + [0.0, 7.0, 12.0, 7.0][beat % 4];
    (age * 110.0 * (semitones / 12.0).exp2() * TAU).sin() * 0.25 * (1.0 - age * 4.0).powi(2)
}

#[listener]
impl Rifle {
    #[on(Fired, effect)]
    fn crack(&self, mut sounds: ResMut<Sounds>, cx: &mut Context) -> Result<()> {
        Sound::new("shot.wav").map(|sound| sounds.play(sound.following(cx.entity())))
    }
}

#[listener]
impl Grenade {
    #[on(Explode, effect)]
    fn boom(&self, at: &Transform, mut sounds: ResMut<Sounds>) -> Result<()> {
        Sound::new("blast.wav").map(|sound| sounds.play(sound.at(at.position)))
    }
}

/// The loop of a buggy that somebody drives.
#[derive(Component, Clone)]
#[component(outside)]
struct Engine(SoundHandle);

#[system(stage = Draw)]
fn hum(
    buggies: Query<(Entity, &Buggy, &Velocity, Option<&Engine>)>,
    mut sounds: ResMut<Sounds>,
    mut commands: Commands,
) -> Result<()> {
    for (entity, buggy, velocity, engine) in buggies.iter() {
        match (buggy.driver, engine) {
            (Some(_), Some(engine)) => sounds.set_pitch(engine.0, 1.0 + velocity.linear.length() / 10.0),
            (Some(_), None) => {
                let sound = Sound::new("engine.wav")?.looping().following(entity).fading_in(0.3);
                commands.insert(entity, Engine(sounds.start(sound)));
            }
            (None, Some(engine)) => {
                sounds.stop(engine.0, 0.5);
                commands.remove::<Engine>(entity);
            }
            (None, None) => {}
        }
    }
    Ok(())
}

/// It is quieter while a round is on.
#[system(stage = Draw)]
fn music(state: Res<Match>, mut playing: Local<Option<(SoundHandle, bool)>>, mut sounds: ResMut<Sounds>) -> Result<()> {
    let (handle, is_quiet) = match &mut *playing {
        Some(playing) => playing,
        none => none.insert((sounds.start(Sound::new("music.wav")?.on(Bus::Music).looping().fading_in(2.0)), false)),
    };
    if std::mem::replace(is_quiet, state.is_playing()) != *is_quiet {
        sounds.fade(*handle, if *is_quiet { 0.3 } else { 1.0 }, 1.5);
    }
    Ok(())
}
