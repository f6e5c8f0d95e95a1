//! Power-ups. The base has the taking and the recharging, and each kind only its gift.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::Material;

use crate::players::Footballer;

/// A sensor that gives to the first player to touch it, and is then away for ten seconds.
#[hybrid_component]
#[derive(Authoring, Replicate, Clone)]
struct PowerUp {
    #[authoring(default)]
    back_at: u64,
}

#[derive(Message, Authoring, Clone)]
struct TakenBy(Entity);

#[listener(side = Server)]
impl PowerUp {
    #[on]
    fn touched(&mut self, trigger: &Trigger, time: Res<Time>, cx: &mut Context) {
        if trigger.state != TriggerState::Exit && time.tick() >= self.back_at && cx.has::<Footballer>(trigger.other) {
            self.back_at = time.tick() + 600;
            cx.send(To::Me, TakenBy(trigger.other));
        }
    }
}

#[system(stage = Draw)]
fn fade_taken(time: Res<Time>, mut power_ups: Query<(&PowerUp, &mut Material)>) {
    for (power_up, material) in power_ups.iter_mut() {
        material.color.a = if time.tick() < power_up.back_at { 30 } else { 255 };
    }
}

#[hybrid_component]
#[derive(Authoring, Clone)]
struct Boots {
    #[base]
    power_up: PowerUp,
    speed: f32,
}

#[listener]
impl Boots {
    #[on]
    fn give(&mut self, taker: &TakenBy, cx: &mut Context) -> graftwork::Result<()> {
        cx.get_mut::<Footballer>(taker.0).map(|footballer| footballer.speed = self.speed)
    }
}

#[hybrid_component]
#[derive(Authoring, Clone)]
struct Battery {
    #[base]
    power_up: PowerUp,
    dashes: u8,
}

#[listener]
impl Battery {
    #[on]
    fn give(&mut self, taker: &TakenBy, cx: &mut Context) -> graftwork::Result<()> {
        cx.get_mut::<Footballer>(taker.0).map(|footballer| footballer.dashes = self.dashes)
    }
}
