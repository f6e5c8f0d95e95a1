//! Matches the entities that prediction has spawned to those of the server.

use crate::ecs::{Entity, World};
use crate::net::replicate::ServerOnly;
use crate::net::replicate::catalog::catalog;
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::state::{Header, Origin};
use crate::net::replicate::words::unpack_text;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::scene::FromPrefab;
use crate::spatial::Transform;

/// Two that are further apart than this, in metres, are not the same.
const FURTHEST_TWIN: f32 = 4.0;

/// Keeps those that a server would send, and that do not come with a prefab's root.
pub(super) fn keep_replicated(world: &World, mirror: &Mirror, newborn: &mut Vec<Entity>) {
    let roots = newborn.iter().filter_map(|&entity| world.get_optional::<FromPrefab>(entity));
    let members: Vec<_> = roots.flat_map(|prefab| prefab.entities().iter().skip(1)).copied().collect();
    newborn.retain(|&entity| {
        let is_sent = world.has::<FromPrefab>(entity) || catalog().iter().any(|ty| (ty.has)(world, entity));
        is_sent && !world.has::<ServerOnly>(entity) && mirror.ids.slot(entity).is_none() && !members.contains(&entity)
    });
}

/// Gives each new entity among `slots` the nearest of its kind among `newborn`. Returns the slots that got one.
/// The world is at the tick of the latest snapshot.
pub(super) fn adopt(
    world: &World,
    mirror: &mut Mirror,
    snapshots: &SnapshotReceiver,
    slots: impl Iterator<Item = usize>,
    newborn: &mut Vec<Entity>,
) -> Vec<usize> {
    let mut pairs = Vec::new();
    for (slot, sample) in slots.filter_map(|slot| Some((slot, snapshots.latest(slot)?))) {
        let is_new = mirror.bound(slot, sample).is_none() && !newborn.is_empty();
        let Some(header) = is_new.then(|| Header::read(&sample.words)).flatten() else { continue };
        for &entity in newborn.iter().filter(|&&entity| is_of_kind(world, entity, &header)) {
            let metres =
                world.get_optional::<Transform>(entity).map_or(0.0, |it| it.position.distance(sample.pose.point()));
            pairs.extend((metres <= FURTHEST_TWIN).then_some((metres, slot, header.generation, entity)));
        }
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut adopted = Vec::new();
    for (_, slot, generation, entity) in pairs {
        if let Some(position) = newborn.iter().position(|&it| it == entity).filter(|_| !adopted.contains(&slot)) {
            mirror.adopt(slot, generation, newborn.remove(position));
            adopted.push(slot);
        }
    }
    adopted
}

/// From the same prefab, or from none and with the same replicated components.
fn is_of_kind(world: &World, entity: Entity, header: &Header<'_>) -> bool {
    match (&header.origin, world.get_optional::<FromPrefab>(entity)) {
        (Origin::Root { name, .. }, Some(prefab)) => unpack_text(*name).is_some_and(|name| name == prefab.name()),
        (Origin::Plain, None) => {
            let own =
                catalog().iter().enumerate().filter(|(_, it)| (it.has)(world, entity) && !it.is_carried(world, entity));
            own.map(|(index, _)| index).eq(header.parts().map(|(index, _)| index))
        }
        _ => false,
    }
}
