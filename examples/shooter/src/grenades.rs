//! Grenades bounce, and then throw and hurt whoever is near.

use graftwork::physics::{CastFilter, Physics, Shape, Velocity};
use graftwork::prelude::*;
use graftwork::render::{Burst, Color, ModelAnimator, Particles};

use crate::controls::Controls;
use crate::layers;
use crate::lives::{Health, Hurt};
use crate::poses::gesture;

const THROWING_SPEED: f32 = 14.0;
const FUSE_TICKS: u8 = 80;
const BLAST_RADIUS: f32 = 4.5;
const MOST_DAMAGE: f32 = 90.0;
/// In newton-seconds; a soldier weighs 80 kg.
const MOST_IMPULSE: f32 = 900.0;

/// How many grenades a soldier has left.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Pouch(pub u8);

impl Pouch {
    pub const FULL: Self = Self(2);
}

#[derive(Component, Replicate, Clone, Debug)]
pub struct Grenade {
    thrower: Entity,
    fuse: u8,
}

#[derive(Message, Clone)]
pub struct Explode;

#[system(stage = Predict)]
fn throw(
    mut soldiers: Query<(Entity, &Controls, &Health, &Transform, &mut Pouch, &mut ModelAnimator)>,
    mut commands: Commands,
) {
    for (thrower, controls, health, at, pouch, animator) in soldiers.iter_mut() {
        if controls.throw && pouch.0 > 0 && health.is_alive() {
            pouch.0 -= 1;
            animator.restart(gesture("Throw"));
            let grenade = commands.spawn_prefab_at("grenade", Transform::from_position(at.position + Vec3::Y * 0.6));
            let velocity = Velocity::linear((controls.aim() + Vec3::Y * 0.25).normalize() * THROWING_SPEED);
            commands.insert(grenade, (Grenade { thrower, fuse: FUSE_TICKS }, velocity));
        }
    }
}

#[system(stage = Predict)]
fn burn(mut grenades: Query<(Entity, &mut Grenade)>, mut mail: Mailbox) {
    for (entity, grenade) in grenades.iter_mut() {
        grenade.fuse = grenade.fuse.saturating_sub(1);
        if grenade.fuse == 0 {
            mail.send(entity, To::Me, Explode);
        }
    }
}

#[listener]
impl Grenade {
    #[on(Explode, effect)]
    fn flash(&self, at: &Transform, mut particles: ResMut<Particles>) {
        for (color, speed) in [(Color::rgb(255, 210, 90), 13.0), (Color::rgb(255, 110, 40), 7.0)] {
            let mut burst = Burst::new(at.position, color);
            (burst.count, burst.speed) = (60, speed);
            particles.burst(burst);
        }
    }

    #[on(Explode)]
    fn blast(&self, at: &Transform, mut physics: ResMut<Physics>, cx: &mut Context) -> graftwork::Result<()> {
        let [targets, walls] = [layers::TARGETS, layers::LEVEL].map(|it| CastFilter::default().on_layers(it));
        for target in physics.overlaps(&Shape::Ball { radius: BLAST_RADIUS }, at, targets)? {
            let way = cx.world_transform(target)?.position - at.position;
            if physics.cast_ray(at.position, way, way.length(), walls).is_none() {
                let force = (1.0 - way.length() / BLAST_RADIUS).max(0.2);
                physics.apply_impulse(target, (way.normalize_or_zero() + Vec3::Y * 0.4) * force * MOST_IMPULSE);
                cx.send(To::Entity(target), Hurt { by: self.thrower, amount: (force * MOST_DAMAGE) as u8 });
            }
        }
        cx.commands().despawn(cx.entity());
        Ok(())
    }
}
