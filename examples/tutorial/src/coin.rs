//! The coin, and the bot that chases it.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::{Sound, Sounds, synthesize};

use crate::player::Controls;
use crate::score::Score;

/// A sensor that pays whoever touches it, and then moves on.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Coin {
    /// What it pays.
    pub points: u32,
    /// How far from the middle it may turn up, in metres.
    pub reach: f32,
}

/// Somebody has taken the coin.
#[derive(Message, Clone)]
pub struct Taken;

#[listener]
impl Coin {
    // The server alone decides who was first. Clients are sent the new score, and the coin's new place.
    #[on(side = Server)]
    fn touched(&mut self, trigger: &Trigger, transform: &mut Transform, cx: &mut Context) {
        if trigger.state != TriggerState::Exit
            && let Ok(score) = cx.get_mut::<Score>(trigger.other)
        {
            score.0 += self.points;
            transform.position.x = cx.random().range(-self.reach..self.reach);
            transform.position.z = cx.random().range(-self.reach..self.reach);
            cx.send(To::Me, Taken);
        }
    }

    // An effect runs once on each client.
    #[on(Taken, effect)]
    fn ring(&self, mut sounds: ResMut<Sounds>) -> graftwork::Result<()> {
        Sound::new("coin.wav").map(|sound| sounds.play(sound))
    }
}

/// A note that fades. An Ogg, MP3 or WAV file in a folder `assets` would do as well.
pub fn chime() -> Vec<u8> {
    synthesize(0.4, |time| (time * 1319.0 * std::f32::consts::TAU).sin() * 0.3 * (-12.0 * time).exp())
}

/// A bot's input for this tick. It sees what any client sees.
pub fn chase(world: &mut World, me: Entity) -> Controls {
    let coin = world.view::<(&Transform, &Coin)>().iter().next().map(|(transform, _)| transform.position);
    let (Some(coin), Ok(own)) = (coin, world.get::<Transform>(me)) else { return Controls::default() };
    // Slower than a person, who can then win.
    Controls { walk: (coin - own.position).xz().normalize_or_zero() * 0.6, ..Controls::default() }
}
