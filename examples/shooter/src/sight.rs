//! An enemy behind a wall is not sent at all, so no changed client can show him.

use graftwork::physics::{CastFilter, Physics};
use graftwork::prelude::*;

use crate::layers;
use crate::rounds::Match;
use crate::teams::Team;

/// A client is ahead of what it is sent. So each end is tried this many metres to either side too, and nobody pops up
/// in the open.
const MARGIN: f32 = 1.5;

/// Whether the client of the player `me` is sent the player `other`.
pub fn sees(world: &World, me: Entity, other: Entity) -> bool {
    let (Ok(here), Ok(there)) = (world.world_transform(me), world.world_transform(other)) else { return false };
    let aside = (there.position - here.position).cross(Vec3::Y).normalize_or_zero() * MARGIN;
    let ends = [(0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)];
    world.get_optional::<Team>(me) == world.get_optional(other)
        || !world.resource().is_ok_and(Match::is_playing)
        || ends.iter().any(|(near, far)| is_clear(world, here.position + aside * *near, there.position + aside * *far))
}

/// Whether no wall lies between the two.
pub fn is_clear(world: &World, from: Vec3, to: Vec3) -> bool {
    let walls = CastFilter::default().on_layers(layers::LEVEL);
    world
        .resource::<Physics>()
        .is_ok_and(|physics| physics.cast_ray(from, to - from, from.distance(to), walls).is_none())
}
