//! Finds the shortest way to a collectible, by waypoints and teleports.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use graftwork::net::Player;
use graftwork::physics::{CastFilter, Physics};
use graftwork::prelude::*;

use crate::collectibles::Collectible;
use crate::teleports::{Arrived, Teleport};

/// The scene puts on this collision layer what a bot cannot run through: high walls, and teleports.
const OBSTACLES: u32 = 2;
/// A collectible that a rival is nearer to counts as this many metres further away.
const RIVALRY: f32 = 25.0;

/// Marks a place from which bots can get around an obstacle.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Waypoint;

/// The first stop of a route, and what lies at its end.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    pub position: Vec3,
    pub collectible: Entity,
}

/// A place that the search has reached.
#[derive(Clone, Copy)]
struct Stop {
    position: Vec3,
    /// The teleport that it lies in, which is no obstacle from there.
    inside: Option<Entity>,
    metres: f32,
    first_stop: Option<Vec3>,
}

/// Dijkstra's search. Only the step that is next in line is checked for obstacles, so most searches cast one ray.
pub fn choose(world: &World, me: Entity, position: Vec3) -> Option<Goal> {
    if world.view::<&Collectible>().is_empty() {
        return None;
    }
    let physics = world.resource::<Physics>().ok()?;
    let place = |entity| Some(world.world_transform(entity).ok()?.position);
    let places = world.view_filtered::<Entity, Or<(With<Collectible>, With<Teleport>, With<Waypoint>)>>();
    let mut places: Vec<_> = places.iter().map(|entity| Some((entity, place(entity)?))).collect();
    let rivals = world.view_filtered::<(Entity, &Transform), With<Player>>();

    let inside = world.get_optional::<Arrived>(me).map(|arrived| arrived.0);
    let mut stops = vec![Stop { position, inside, metres: 0.0, first_stop: None }];
    let mut steps = BinaryHeap::from_iter(steps_from(&stops, &places));
    let (mut best, mut least) = (None, f32::INFINITY);
    while let Some(Reverse((centimetres, from, to))) = steps.pop() {
        let (from, metres) = (stops[from], centimetres as f32 / 100.0);
        if metres >= least {
            break;
        }
        let Some((entity, position)) = places[to] else { continue };
        if obstacle(physics, &from, position).is_some_and(|obstacle| obstacle != entity) || from.inside == Some(entity)
        {
            continue;
        }
        places[to] = None;
        let first_stop = from.first_stop.unwrap_or(position);
        if world.has::<Collectible>(entity) {
            let has_rival = rivals.iter().any(|(rival, at)| rival != me && at.position.distance(position) < metres);
            let cost = if has_rival { metres + RIVALRY } else { metres };
            if cost < least {
                (best, least) = (Some(Goal { position: first_stop, collectible: entity }), cost);
            }
        } else {
            let exit = world.get_optional::<Teleport>(entity).map(|teleport| teleport.exit);
            let position = exit.and_then(place).unwrap_or(position);
            stops.push(Stop { position, inside: exit, metres, first_stop: Some(first_stop) });
            steps.extend(steps_from(&stops, &places));
        }
    }
    best
}

/// From the newest stop to each place that is not yet reached: the length of the whole route, and both their indices.
fn steps_from(stops: &[Stop], places: &[Option<(Entity, Vec3)>]) -> impl Iterator<Item = Reverse<(u32, usize, usize)>> {
    let from = stops.len() - 1;
    places.iter().enumerate().filter_map(move |(to, place)| {
        // One metre more for each step, so that a waypoint that lies on a straight way is passed over.
        let metres = stops[from].metres + stops[from].position.distance(place.as_ref()?.1) + 1.0;
        Some(Reverse(((metres * 100.0) as u32, from, to)))
    })
}

fn obstacle(physics: &Physics, from: &Stop, to: Vec3) -> Option<Entity> {
    let filter = CastFilter::default().on_layers(OBSTACLES).with_sensors();
    let filter = from.inside.map_or(filter, |teleport| filter.without(teleport));
    Some(physics.cast_ray(from.position, to - from.position, from.position.distance(to), filter)?.entity)
}
