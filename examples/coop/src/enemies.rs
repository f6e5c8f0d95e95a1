//! Three enemies with one base. They bite alike, and each dies in its own way.

use std::f32::consts::FRAC_PI_2;

use graftwork::physics::{CastFilter, Contact, ContactState, Physics, Shape};
use graftwork::prelude::*;
use graftwork::render::{Burst, Material, Particles};
use graftwork::scene::Prefab;

use crate::health::{Damage, Mortal};

/// What every enemy is. A query for it finds them all, and they inherit its listener and its hook.
#[hybrid_component(on_remove = Self::shatter)]
#[derive(Authoring, Clone, Debug)]
pub struct Enemy {
    /// The damage of a touch.
    bite: u8,
}

#[listener]
impl Enemy {
    #[on]
    fn touched(&mut self, contact: &Contact, cx: &mut Context) {
        if contact.state == ContactState::Begin {
            cx.send(To::Entity(contact.other), Damage(self.bite));
        }
    }

    fn shatter(&mut self, cx: &mut Context) {
        if let (Ok(place), Ok(material)) = (cx.get::<Transform>(cx.entity()), cx.get::<Material>(cx.entity())) {
            let burst = Burst::new(place.position, material.color);
            _ = cx.resource_mut::<Particles>().map(|particles| particles.burst(burst));
        }
    }
}

#[hybrid_component]
impl Mortal for Enemy {
    fn die(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        cx.commands().despawn(cx.entity());
        Ok(())
    }
}

/// Splits in two.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Slime {
    #[base]
    enemy: Enemy,
    halves: Prefab,
}

#[hybrid_component]
impl Mortal for Slime {
    fn die(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        let place = cx.world_transform(cx.entity())?;
        for turn in [-FRAC_PI_2, FRAC_PI_2].map(Quat::from_rotation_y) {
            cx.commands().spawn_prefab_at(&self.halves, place.with_rotation(turn * place.rotation));
        }
        self.enemy.die(cx)
    }
}

/// Blows up, which hurts friend and foe.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Bomb {
    #[base]
    enemy: Enemy,
    radius: f32,
    damage: u8,
}

#[hybrid_component]
impl Mortal for Bomb {
    fn die(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        let (blast, place) = (Shape::Ball { radius: self.radius }, cx.world_transform(cx.entity())?);
        for victim in cx.resource::<Physics>()?.overlaps(&blast, &place, CastFilter::default())? {
            cx.send(To::Entity(victim), Damage(self.damage));
        }
        self.enemy.die(cx)
    }
}

/// Leaves something behind.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Sentry {
    #[base]
    enemy: Enemy,
    drops: Prefab,
}

#[hybrid_component]
impl Mortal for Sentry {
    fn die(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        let place = cx.world_transform(cx.entity())?;
        cx.commands().spawn_prefab_at(&self.drops, Transform::from_position(place.position));
        self.enemy.die(cx)
    }
}
