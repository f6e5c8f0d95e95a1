//! The random numbers of a server's own code, which nothing that a client is sent gives away.

use blake2::{Blake2s256, Digest};

use crate::Resource;
use crate::ecs::{Random, World};

#[derive(Resource)]
#[resource(outside)]
pub(super) struct Secret(pub u64);

/// Reseeds the world's random numbers from a keyed hash of their next value. A few outputs of a PCG reveal all its
/// later ones, so a server does this each tick. Any other world is left alone.
pub(in crate::net) fn reseed(world: &mut World) {
    if let Some(&Secret(secret)) = world.optional_resource::<Secret>() {
        let hash = Blake2s256::digest([secret, world.random().u64()].map(u64::to_le_bytes).as_flattened());
        world.set_random(Random::from_state(std::array::from_fn(|position| hash[position])));
    }
}
