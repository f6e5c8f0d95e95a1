//! What a save needs from the ECS besides values: ids, the order of iteration, and change ticks.

use std::any::{Any, TypeId};

use super::storage::BoxedComponent;
use super::{Component, Entity, PlanId, World};
use crate::registry::ComponentType;

/// A component that is on no entity, and whose type is known only at run time.
pub(crate) struct Boxed {
    pub(super) ty: &'static ComponentType,
    pub(super) value: Box<dyn Any + Send + Sync>,
}

impl Boxed {
    pub fn new<T: Component>(value: T) -> Self {
        Self { ty: ComponentType::of::<T>(), value: Box::new(value) }
    }

    pub fn ty(&self) -> &'static ComponentType {
        self.ty
    }

    pub fn value(&self) -> &dyn Any {
        &*self.value
    }

    pub fn downcast<T: Component>(self) -> Option<T> {
        self.value.downcast().ok().map(|value| *value)
    }
}

impl World {
    /// The ids that the next spawns will get, until new indices are needed.
    pub(crate) fn vacant_ids(&self) -> impl Iterator<Item = Entity> {
        self.storage.entities.vacant()
    }

    /// Makes the next spawns get these ids, in a world that has never had an entity.
    pub(crate) fn hand_out_ids(&mut self, ids: &[Entity]) {
        self.storage.entities.hand_out(ids);
    }

    /// Creates the table for `types`, unless they conflict. Queries visit tables in order of creation, so a load
    /// recreates them in the saved order.
    pub(crate) fn add_table(&mut self, types: &[&'static ComponentType]) {
        types.iter().for_each(|ty| self.set_up_pools(ty));
        _ = self.storage.listed_bundle(types).and_then(|bundle| self.storage.add_table_of(bundle));
    }

    /// Gives the entity this value: in place and with no hook, if it has one of the type.
    pub(crate) fn overwrite(&mut self, entity: Entity, Boxed { ty, value }: Boxed) {
        BoxedComponent::from_box(ty, value).into_iter().for_each(|boxed| _ = self.put_back(entity, boxed));
    }

    /// The ticks at which the instance was added and last changed, if its type is tracked.
    pub(crate) fn change_ticks_of(&self, entity: Entity, ty: &ComponentType) -> Option<(u64, u64)> {
        self.storage.change_ticks(entity, ty).map(|ticks| (ticks.added.get(), ticks.changed.get()))
    }

    pub(crate) fn set_change_ticks(&self, entity: Entity, ty: &ComponentType, (added, changed): (u64, u64)) {
        let at = self.storage.entities.locate(entity);
        if let Some(instance) = at.and_then(|at| self.storage.instance(at, ty)) {
            // `mark_added` also raises the column's newest change tick, and never lowers it.
            instance.column.mark_added(instance.row, changed);
            instance.column.change_ticks(instance.row).into_iter().for_each(|ticks| ticks.added.set(added));
        }
    }

    /// When the query last looked for changes.
    pub(crate) fn last_run(&self, plan: PlanId) -> Option<&std::cell::Cell<u64>> {
        self.plan(plan).ok().map(|plan| &plan.last_run)
    }

    /// The type and name of each resource that is there or lent, unless it stays outside or says `skip_save`.
    pub(crate) fn resources_with_state(&self) -> impl Iterator<Item = (TypeId, &'static str)> {
        let entries = self.resources.entries.iter().filter(|entry| entry.is_shared_state() && !entry.skips_saves());
        entries.map(|entry| (entry.type_id, entry.name))
    }
}
