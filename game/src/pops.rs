//! A collectible pops when it is taken. That is only for show, so it is all on the clients.

use graftwork::animation::Tint;
use graftwork::glam::Vec4;
use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::{Burst, Material, Particles};

use crate::collectibles::Collector;

/// By then the server has despawned the collectible, or else it disagrees and the collectible shows again.
const HIDDEN_SECONDS: f32 = 1.0;

/// Bursts into sparks as a predicted player touches it, or else when it is despawned.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
#[component(on_remove = Self::pop)]
pub struct Pops {
    #[authoring(skip)]
    hidden_for: f32,
}

#[listener]
impl Pops {
    /// Unlike game logic, an effect runs for entities that the client does not predict, too.
    #[on(effect)]
    fn touched(&mut self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state == TriggerState::Enter && cx.has::<Collector>(trigger.other) {
            self.pop(cx);
            self.hidden_for = HIDDEN_SECONDS;
            cx.commands().insert(cx.entity(), Tint(Vec4::ZERO));
        }
    }

    fn pop(&mut self, cx: &mut Context) {
        let (Ok(place), Ok(material)) = (cx.world_transform(cx.entity()), cx.get::<Material>(cx.entity())) else {
            return;
        };
        let burst = Burst::new(place.position, material.color);
        if let (Ok(particles), true) = (cx.resource_mut::<Particles>(), self.hidden_for <= 0.0) {
            particles.burst(burst);
        }
    }
}

#[system(side = Client)]
fn show_again(time: Res<Time>, mut hidden: Query<(Entity, &mut Pops), With<Tint>>, mut commands: Commands) {
    for (entity, pops) in hidden.iter_mut() {
        pops.hidden_for -= time.dt();
        if pops.hidden_for <= 0.0 {
            commands.remove::<Tint>(entity);
        }
    }
}
