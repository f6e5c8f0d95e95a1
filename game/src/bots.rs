//! A bot is a client like any other: it sees what a player sees, and answers with controls.

use graftwork::net::Player;
use graftwork::prelude::*;

use crate::collectibles::Collectible;
use crate::controls::Controls;

/// What a bot sees is old, and its answer takes time to arrive. It steers from where it will be by then.
const FORESIGHT_SECONDS: f32 = 0.2;
/// Slower than this for a second, in m/s, means that something is in the way.
const STUCK_SPEED: f32 = 1.5;

#[derive(Component, Clone, Copy, Debug)]
struct Memory {
    position: Vec3,
    seconds_stuck: f32,
}

/// Runs for the best collectible, and jumps when stuck. Called once a tick, on the bot's own client world.
pub fn think(world: &mut World, me: Entity) -> Controls {
    steer(world, me).unwrap_or_default()
}

fn steer(world: &mut World, me: Entity) -> Option<Controls> {
    let position = world.get::<Transform>(me).ok()?.position;
    let before = world.get::<Memory>(me).copied().unwrap_or(Memory { position, seconds_stuck: 0.0 });
    let velocity = (position - before.position) / world.dt();
    let seconds_stuck = if velocity.length() < STUCK_SPEED { before.seconds_stuck + world.dt() } else { 0.0 };
    world.insert(me, Memory { position, seconds_stuck }).ok()?;

    let way = best_target(world, me, position)? - (position + velocity * FORESIGHT_SECONDS);
    // Rounding picks the nearest of the eight ways that keys can give.
    let keys = (way.with_y(0.0).normalize_or_zero() * 1.3).round();
    Some(Controls { right: keys.x as i8, forward: -keys.z as i8, jump: seconds_stuck > 1.0 })
}

/// The nearest collectible that no rival is nearer to, so that bots spread out; failing that, the nearest.
fn best_target(world: &World, me: Entity, position: Vec3) -> Option<Vec3> {
    let players = world.view_filtered::<(Entity, &Transform), With<Player>>();
    let rank = |target: Vec3| {
        let distance = target.distance(position);
        let lost = players.iter().any(|(player, rival)| player != me && target.distance(rival.position) < distance);
        (lost, (distance * 100.0) as u32)
    };
    let collectibles = world.view_filtered::<Entity, With<Collectible>>();
    let places = collectibles.iter().filter_map(|collectible| world.world_transform(collectible).ok());
    places.map(|place| place.position).min_by_key(|&target| rank(target))
}
