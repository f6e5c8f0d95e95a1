//! Matches the entities that prediction has spawned to those of the server.

use crate::ecs::{Entity, World};
use crate::net::replicate::capture::has_something_to_send;
use crate::net::replicate::catalog::{catalog, derived};
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::state::{Header, SentOrigin, split_extras};
use crate::net::replicate::words::unpack_text;
use crate::net::replicate::{ServerOnly, activity};
use crate::net::wire::motion::UpdateTier;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::scene::FromPrefab;
use crate::spatial::Transform;

/// Unless their keys are equal, two entities that are further apart than this, in metres, are not matched.
const MAX_MATCH_METRES: f32 = 4.0;

/// Keeps the spawns that a server would send, and that do not come with a prefab's root.
pub(super) fn keep_replicated(world: &World, mirror: &Mirror, new_spawns: &mut Vec<Entity>) {
    let roots = new_spawns.iter().filter_map(|&entity| world.get_optional::<FromPrefab>(entity));
    let members: Vec<_> = roots.flat_map(|prefab| prefab.entities().iter().skip(1)).copied().collect();
    new_spawns.retain(|&entity| {
        let is_sent = has_something_to_send(world, entity);
        is_sent && !world.has::<ServerOnly>(entity) && mirror.ids.slot(entity).is_none() && !members.contains(&entity)
    });
}

/// Gives each new entity among `slots` the one of `new_spawns` that has its key, or else the nearest of its kind.
/// Returns the slots that got one. The world must be at the tick of the latest snapshot.
pub(super) fn adopt(
    world: &World,
    mirror: &mut Mirror,
    snapshots: &SnapshotReceiver,
    slots: impl Iterator<Item = usize>,
    new_spawns: &mut Vec<Entity>,
) -> Vec<usize> {
    let mut pairs = Vec::new();
    for (slot, sample) in slots.filter_map(|slot| Some((slot, snapshots.latest(slot)?))) {
        let is_new = mirror.bound(slot, sample).is_none() && !new_spawns.is_empty();
        let Some(header) = is_new.then(|| Header::read(&sample.words)).flatten() else { continue };
        let key = activity::key_of(split_extras(&sample.extras).0).filter(|_| sample.level == UpdateTier::Exact);
        for &entity in new_spawns.iter().filter(|&&entity| is_of_kind(world, entity, &header)) {
            let metres =
                world.get_optional::<Transform>(entity).map_or(0.0, |it| it.position.distance(sample.pose.point()));
            let has_same_key = key.is_some() && mirror.spawn_keys.get(&entity) == key.as_ref();
            let metres = if has_same_key { -1.0 } else { metres };
            pairs.extend((metres <= MAX_MATCH_METRES).then_some((metres, slot, header.generation, entity)));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut adopted = Vec::new();
    for (_, slot, generation, entity) in pairs {
        if let Some(position) = new_spawns.iter().position(|&it| it == entity).filter(|_| !adopted.contains(&slot)) {
            mirror.adopt(slot, generation, new_spawns.remove(position));
            adopted.push(slot);
        }
    }
    adopted
}

/// Whether the entity and the state are from the same prefab, or from none and have the same replicated components.
fn is_of_kind(world: &World, entity: Entity, header: &Header<'_>) -> bool {
    match (&header.origin, world.get_optional::<FromPrefab>(entity)) {
        (SentOrigin::Root { name, .. }, Some(prefab)) => unpack_text(*name).is_some_and(|name| name == prefab.name()),
        (SentOrigin::Plain, None) => {
            let own = derived().filter(|(_, ty)| ty.has_own_part(world, entity));
            let sent = header.parts().map(|part| part.ty).filter(|&ty| !catalog()[ty].is_built_in());
            own.map(|(index, _)| index).eq(sent)
        }
        _ => false,
    }
}
