//! A bot is a client like any other: it sees what a player sees, and answers with controls.

use graftwork::net::Player;
use graftwork::prelude::*;

use crate::collectibles::Collectible;
use crate::controls::Controls;
use crate::seats::Seat;

/// What a bot sees is old, and its answer takes time to arrive. It steers from where it will be by then.
const FORESIGHT_SECONDS: f32 = 0.2;
/// Slower than this for a second, in m/s, means that something is in the way.
const STUCK_SPEED: f32 = 1.5;
/// With nothing to win, a bot waits on a side of its own, this many metres from the middle.
const HOME_DISTANCE: f32 = 30.0;

#[derive(Component, Clone, Copy, Debug)]
struct Memory {
    position: Vec3,
    seconds_stuck: f32,
}

/// Runs for a collectible, and jumps when stuck. Called once a tick, on the bot's own client world.
pub fn think(world: &mut World, me: Entity) -> Controls {
    steer(world, me).unwrap_or_default()
}

fn steer(world: &mut World, me: Entity) -> Option<Controls> {
    let position = world.get::<Transform>(me).ok()?.position;
    let before = world.get::<Memory>(me).copied().unwrap_or(Memory { position, seconds_stuck: 0.0 });
    let velocity = (position - before.position) / world.dt();
    let seconds_stuck = if velocity.length() < STUCK_SPEED { before.seconds_stuck + world.dt() } else { 0.0 };
    world.insert(me, Memory { position, seconds_stuck }).ok()?;

    let home = world.get::<Seat>(me).ok()?.direction() * HOME_DISTANCE;
    let way = winnable_target(world, me, position).unwrap_or(home) - (position + velocity * FORESIGHT_SECONDS);
    // Rounding picks the nearest of the eight ways that keys can give.
    let keys = (way.with_y(0.0).normalize_or_zero() * 1.3).round();
    Some(Controls { right: keys.x as i8, forward: -keys.z as i8, jump: seconds_stuck > 1.0 })
}

/// The nearest collectible that no rival is nearer to. Chasing any other means trailing that rival for ever.
fn winnable_target(world: &World, me: Entity, position: Vec3) -> Option<Vec3> {
    let players = world.view_filtered::<(Entity, &Transform), With<Player>>();
    let is_winnable = |target: &Vec3| {
        players.iter().all(|(player, at)| player == me || target.distance(at.position) >= target.distance(position))
    };
    let collectibles = world.view_filtered::<Entity, With<Collectible>>();
    let places = collectibles.iter().filter_map(|collectible| world.world_transform(collectible).ok());
    places
        .map(|place| place.position)
        .filter(is_winnable)
        .min_by(|a, b| a.distance(position).total_cmp(&b.distance(position)))
}
