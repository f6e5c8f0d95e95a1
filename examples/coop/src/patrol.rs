//! What enemies do. These behaviours derive `Authoring`, so the levels give the orders.

use std::f32::consts::PI;

use graftwork::physics::{CastFilter, Physics};
use graftwork::prelude::*;

use crate::bolts::Gun;
use crate::heroes::Hero;

/// The collision layer of walls and doors.
const WALLS: u32 = 1;

/// Walks ahead, turns round and walks back, for ever.
#[derive(Authoring, Clone, Debug)]
pub struct Patrol {
    metres: f32,
    /// In m/s.
    speed: f32,
    #[authoring(default)]
    walked: f32,
}

#[behaviour]
impl Patrol {
    fn update(&mut self, place: &mut Transform, cx: &Context) -> Status {
        let step = self.speed * cx.dt();
        place.position += place.rotation * Vec3::NEG_Z * step;
        self.walked += step;
        if self.walked >= self.metres {
            (self.walked, place.rotation) = (0.0, Quat::from_rotation_y(PI) * place.rotation);
        }
        Status::Running
    }
}

/// Waits for a hero to come in sight, turns to it, and fires once.
#[derive(Authoring, Clone, Debug)]
pub struct Ambush {
    range: f32,
}

#[behaviour(side = Server)]
impl Ambush {
    fn update(&mut self, gun: &Gun, physics: Res<Physics>, cx: &mut Context) -> graftwork::Result<Status> {
        let place = cx.world_transform(cx.entity())?;
        let is_in_sight = |hero: &Vec3| {
            let (way, walls) = (hero - place.position, CastFilter::default().on_layers(WALLS));
            way.length() < self.range && physics.cast_ray(place.position, way, way.length(), walls).is_none()
        };
        let hero = cx.view_filtered::<&Transform, With<Hero>>()?.iter().map(|hero| hero.position).find(is_in_sight);
        if let Some(hero) = hero {
            let aimed = place.looking_at(hero.with_y(place.position.y), Vec3::Y);
            *cx.get_mut::<Transform>(cx.entity())? = aimed;
            gun.fire(aimed, &mut cx.commands());
        }
        Ok(Status::done_if(hero.is_some()))
    }
}
