//! Plays with only what a client knows.

use coop::doors::Switch;
use coop::enemies::Enemy;
use coop::exits::Exit;
use coop::health::Health;
use coop::heroes::Controls;
use coop::pickups::RepairKit;
use graftwork::glam::Vec3Swizzles;
use graftwork::prelude::*;

/// The Z of the wall between the rooms.
const WALL: f32 = -2.0;

/// Clears the room that it is in, steps on the switch, clears the other, and goes to the exit.
pub fn think(world: &mut World, me: Entity) -> Controls {
    let here = world.get::<Transform>(me).unwrap().position.xz();
    let is_in_my_room = |place: &Vec2| (place.y > WALL) == (here.y > WALL);
    let nearest = |places: Vec<Vec2>| places.into_iter().min_by(|a, b| a.distance(here).total_cmp(&b.distance(here)));
    let in_my_room = |places: Vec<Vec2>| nearest(places.into_iter().filter(is_in_my_room).collect());

    if let Some(enemy) = in_my_room(places::<Enemy>(world, |_| true)) {
        let aim = (enemy - here).normalize_or_zero();
        return Controls { walk: if enemy.distance(here) > 3.5 { aim } else { Vec2::ZERO }, aim, fire: true };
    }
    let is_hurt = world.get::<Health>(me).unwrap().lost > 0;
    let goal = in_my_room(places::<RepairKit>(world, |_| is_hurt))
        .or(nearest(places::<Switch>(world, |switch| !switch.is_pressed)))
        .or(nearest(places::<Enemy>(world, |_| true)))
        .or(nearest(places::<Exit>(world, |_| true)))
        .unwrap_or(here);
    let way = match is_in_my_room(&goal) {
        true if (here.y - WALL).abs() > 1.2 => goal - here,
        true => Vec2::Y * (here.y - WALL).signum(),
        false if here.x.abs() > 1.2 => Vec2::X * -here.x,
        false => Vec2::Y * (WALL - here.y).signum(),
    };
    Controls { walk: way.clamp_length_max(1.0), ..Controls::default() }
}

fn places<C: Component>(world: &World, wanted: impl Fn(&C) -> bool) -> Vec<Vec2> {
    let found = world.view::<(&C, &Transform)>();
    found.iter().filter(|(it, _)| wanted(it)).map(|(_, place)| place.position.xz()).collect()
}
