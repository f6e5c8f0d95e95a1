//! A log of the replicated components that leave their entities. A state alone cannot show that one left and came back.

use std::any::TypeId;

use super::catalog::{ReplicationKind, catalog, components, index_of};
use crate::Resource;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

pub(in crate::net) struct Removal {
    pub entity: Entity,
    /// The type's catalog index.
    pub ty: usize,
    /// Whether an insertion replaced the component with another.
    pub is_overwrite: bool,
}

#[derive(Resource, Default)]
#[resource(outside)]
struct Removals(Vec<Removal>);

pub(in crate::net) fn install(world: &mut World) {
    world.insert_resource(Removals::default());
    components().for_each(|(_, ty)| (ty.log_removals)(world));
}

pub(super) fn note<T: 'static>(world: &mut World, entity: Entity, instance: &'static ComponentType) {
    let is_overwrite = world.is_overwriting();
    // Without hooks, overwriting is only a change of value. A client logs only what its prediction removes.
    if is_overwrite && !world.has_hooks_for(instance) || world.has_prediction() && !world.is_predicting() {
        return;
    }
    let ty = index_of(TypeId::of::<T>()).filter(|&ty| !is_overwrite || catalog()[ty].kind == ReplicationKind::Derived);
    if let (Some(ty), Ok(Removals(log))) = (ty, world.resource_mut()) {
        log.push(Removal { entity, ty, is_overwrite });
    }
}

/// Takes the removals that have been logged since the last call.
pub(in crate::net) fn take(world: &mut World) -> Vec<Removal> {
    let log = world.has_resource::<Removals>().then(|| world.resource_mut::<Removals>().ok()).flatten();
    log.map(|Removals(log)| std::mem::take(log)).unwrap_or_default()
}
