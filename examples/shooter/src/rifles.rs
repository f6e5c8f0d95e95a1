//! Hitscan: one system serves the server and the shooter's client.

use graftwork::physics::{CastFilter, Physics};
use graftwork::prelude::*;
use graftwork::render::{Color, Material, Mesh, ModelAnimator};

use crate::controls::{Controls, EYES};
use crate::layers;
use crate::lives::{Health, Hurt};
use crate::poses::gesture;

const RANGE: f32 = 60.0;
const DAMAGE: u8 = 20;
const COOLING_TICKS: u8 = 12;
/// Where a streak starts, from the middle of a soldier.
const MUZZLE: Vec3 = Vec3::new(0.2, 0.35, -0.9);
const TRACER_SECONDS: f32 = 0.08;

#[derive(Component, Authoring, Replicate, Clone, Debug)]
pub struct Rifle {
    /// The most that a shot strays to either side, in radians.
    spread: f32,
    #[authoring(default)]
    cooling: u8,
}

#[derive(Message, Clone)]
pub struct Fired {
    end: Vec3,
}

#[system(stage = Predict)]
fn fire(
    physics: Res<Physics>,
    mut soldiers: Query<(Entity, &Controls, &Health, &Transform, &mut Rifle, &mut ModelAnimator)>,
    random: &Random,
    mut mail: Mailbox,
) {
    for (me, controls, health, at, rifle, animator) in soldiers.iter_mut() {
        rifle.cooling = rifle.cooling.saturating_sub(1);
        if !controls.fire || rifle.cooling > 0 || !health.is_alive() {
            continue;
        }
        rifle.cooling = COOLING_TICKS;
        animator.restart(gesture("Recoil"));
        let way = Quat::from_rotation_y(random.range(-rifle.spread..rifle.spread)) * controls.aim();
        let filter = CastFilter::default().on_layers(layers::LEVEL | layers::TARGETS).without(me).as_seen_by(me);
        let eyes = at.position + EYES;
        let hit = physics.cast_ray(eyes, way, RANGE, filter);
        mail.send(me, To::Me, Fired { end: hit.map_or(eyes + way * RANGE, |hit| hit.point) });
        if let Some(hit) = hit {
            mail.send(me, To::Entity(hit.entity), Hurt { by: me, amount: DAMAGE });
        }
    }
}

/// The streak of a shot, which only clients have.
#[derive(Component, Clone)]
pub struct Tracer(f32);

#[listener]
impl Rifle {
    #[on(effect)]
    fn streak(&self, fired: &Fired, at: &Transform, cx: &mut Context) {
        let way = fired.end - at.transform_point(MUZZLE);
        let (length, rotation) = (way.length().max(0.01), Quat::from_rotation_arc(Vec3::Y, way.normalize_or(Vec3::Y)));
        let place = Transform {
            position: fired.end - way.normalize_or_zero() * length / 2.0,
            rotation,
            scale: Vec3::new(1.0, length, 1.0),
        };
        let material = Material::new(Color::rgb(255, 235, 150)).with_glow(1.0).without_shadow();
        cx.commands().spawn((place, Mesh::Cylinder { height: 1.0, radius: 0.015 }, material, Tracer(TRACER_SECONDS)));
    }
}

#[system(side = Client)]
fn fade(time: Res<Time>, mut tracers: Query<(Entity, &mut Tracer)>, mut commands: Commands) {
    for (entity, tracer) in tracers.iter_mut() {
        tracer.0 -= time.dt();
        if tracer.0 <= 0.0 {
            commands.despawn(entity);
        }
    }
}
