//! A bot is a client like any other: it knows only the enemies that it is sent, and aims where they are drawn.

use graftwork::prelude::*;

use crate::controls::{Controls, EYES};
use crate::lives::Health;
use crate::rounds::{Match, Phase, Ready};
use crate::sight::is_clear;
use crate::teams::{Record, Team};

/// It fires at one whom it has seen for this many ticks, and misses by up to this many metres.
const REACTION_TICKS: u32 = 30;
const WOBBLE: f32 = 1.1;
const SIGHT: f32 = 18.0;

#[derive(Component, Clone, Copy, Default)]
#[component(outside)]
struct Mind {
    goal: Vec3,
    ticks_left: u32,
    watched_for: u32,
}

pub fn think(world: &mut World, me: Entity) -> Controls {
    decide(world, me).unwrap_or_default()
}

fn decide(world: &mut World, me: Entity) -> Option<Controls> {
    let (here, team) = (world.get_optional::<Transform>(me)?.position, *world.get_optional::<Team>(me)?);
    let mut mind = world.get_optional::<Mind>(me).copied().unwrap_or_default();
    if mind.ticks_left == 0 || here.distance(mind.goal) < 1.0 {
        if world.resource::<Match>().ok()?.phase == Phase::Lobby && !world.get_optional::<Record>(me)?.is_ready {
            world.send(None, To::All, Ready(true));
        }
        let random = world.random();
        let spots = std::iter::repeat_with(|| Vec3::new(random.range(-20.0..20.0), here.y, random.range(-14.0..14.0)));
        (mind.goal, mind.ticks_left) = (spots.take(20).find(|&spot| is_clear(world, here, spot)).unwrap_or(here), 90);
    }
    mind.ticks_left -= 1;

    let soldiers = world.view::<(Entity, &Team, &Health)>();
    let enemies = soldiers.iter().filter(|(_, other, health)| **other != team && health.is_alive());
    let places = enemies.filter_map(|(enemy, ..)| Some(world.drawn_transform(enemy)?.position));
    let target = places.filter(|&there| here.distance(there) < SIGHT && is_clear(world, here, there));
    let target = target.min_by(|a, b| here.distance(*a).total_cmp(&here.distance(*b)));
    let target = target.filter(|_| world.resource().is_ok_and(Match::is_playing));
    mind.watched_for = target.map_or(0, |_| mind.watched_for + 1);

    let heading = (mind.goal - here).normalize_or_zero();
    let mut controls = Controls::default();
    let wobble = Vec3::new(1.0, 0.0, 1.0) * (mind.ticks_left as f32 / 7.0).sin() * WOBBLE;
    controls.aim_along(target.map_or(heading, |there| there + wobble - (here + EYES)));
    controls.head_along(heading);
    controls.fire = mind.watched_for > REACTION_TICKS;
    controls.throw = mind.watched_for == REACTION_TICKS && target.is_some_and(|there| here.distance(there) > 10.0);
    world.insert(me, mind).ok()?;
    Some(controls)
}
