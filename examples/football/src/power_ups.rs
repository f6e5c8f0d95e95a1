//! Power-ups. The base has the taking and the recharging, and each kind only its gift.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::Material;

use crate::players::Footballer;

/// A sensor that gives to the first player to touch it, and is then away for ten seconds.
#[hybrid_component]
#[derive(Authoring, Replicate, Clone, Default)]
#[authoring(default)]
pub struct PowerUp {
    taken: bool,
}

#[derive(Message, Clone)]
struct Recharged;

#[derive(Message, Clone)]
struct TakenBy(Entity);

#[listener(side = Server)]
impl PowerUp {
    #[on]
    fn touched(&mut self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state != TriggerState::Exit && !self.taken && cx.has::<Footballer>(trigger.other) {
            self.taken = true;
            cx.send(To::Me, TakenBy(trigger.other));
            cx.send_after(600, To::Me, Recharged);
        }
    }

    #[on(Recharged)]
    fn recharge(&mut self) {
        self.taken = false;
    }
}

#[system(stage = Draw)]
fn hide_taken(mut power_ups: Query<(&PowerUp, &mut Material)>) {
    for (power_up, material) in power_ups.iter_mut() {
        material.color.a = if power_up.taken { 30 } else { 255 };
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
