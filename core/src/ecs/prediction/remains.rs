//! Keeps what a predicted despawn takes away and no rollback snapshot holds, in case the despawn is undone: `outside`
//! components, and the entities that only this client has. The values are moved, so they need not be `Clone`.

use crate::Result;
use crate::ecs::storage::BoxedComponent;
use crate::ecs::{Entity, Predicted, World};
use crate::registry::ComponentType;

pub(super) struct Remains {
    entity: Entity,
    returns: Returns,
    components: Vec<BoxedComponent>,
}

/// What brings a despawned entity back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Returns {
    /// It was predicted, so a rollback snapshot holds it.
    BySnapshot,
    /// A rewind to before this change clock.
    ByRewind(u64),
    /// The return of this ancestor, whose despawn took it along.
    With(Entity),
    Never,
}

impl World {
    /// [`World::despawn`] in a predicted tick. The server's entities that are not predicted are left to the server.
    #[cold]
    pub(in crate::ecs) fn despawn_undoably(&mut self, entity: Entity) -> Result<()> {
        self.locate(entity)?;
        if self.may_reshape(entity) {
            self.despawn_with_hooks(entity);
        }
        Ok(())
    }

    /// Despawns the child of a `parent` that has just been despawned.
    pub(crate) fn despawn_orphan(&mut self, child: Entity, parent: Entity) -> Result<()> {
        let ancestor = self.prediction.remains.iter().find_map(|it| match it.returns {
            Returns::With(ancestor) if it.entity == parent => Some(ancestor),
            _ => None,
        });
        self.despawn_as(
            child,
            if self.may_reshape(child) { Returns::With(ancestor.unwrap_or(parent)) } else { Returns::Never },
        )
    }

    /// Despawns the entity so that no rollback brings it back, unless it is predicted.
    pub(crate) fn despawn_for_good(&mut self, entity: Entity) -> Result<()> {
        self.despawn_as(entity, Returns::Never)
    }

    fn despawn_as(&mut self, entity: Entity, returns: Returns) -> Result<()> {
        if !self.is_logging_undo() {
            return self.despawn(entity);
        }
        self.locate(entity)?;
        self.prediction.despawning = Some((entity, returns));
        self.despawn_with_hooks(entity);
        Ok(())
    }

    /// Takes the remains of an entity whose remove hooks have run. Returns whether a rollback may bring it back.
    pub(super) fn keep_remains(&mut self, entity: Entity) -> bool {
        let despawning = self.prediction.despawning.take_if(|(own, _)| *own == entity);
        let returns = match despawning {
            _ if self.has::<Predicted>(entity) => Returns::BySnapshot,
            Some((_, returns)) => returns,
            None => Returns::ByRewind(self.storage.now()),
        };
        if returns == Returns::Never || !self.is_logging_undo() {
            return returns == Returns::BySnapshot;
        }
        // A list of children or a behaviour queue has been emptied by its hooks.
        let is_kept = |ty: &&ComponentType| match returns {
            Returns::BySnapshot => ty.is_outside(),
            _ => !(ty.is_built_in() && ty.values().skip_clone),
        };
        let types: Vec<_> = self.types_of(entity).into_iter().flatten().filter(is_kept).collect();
        self.take_remains(entity, returns, types);
        true
    }

    /// Removes the `outside` components of a spawn that is about to be undone, with their hooks.
    pub(super) fn remove_outside_components(&mut self, entity: Entity) {
        let types: Vec<_> = self.types_of(entity).into_iter().flatten().filter(|ty| ty.is_outside()).collect();
        types.iter().for_each(|ty| self.run_remove_hooks(entity, ty));
        self.take_remains(entity, Returns::BySnapshot, types);
        self.flush();
    }

    fn take_remains(&mut self, entity: Entity, returns: Returns, types: Vec<&'static ComponentType>) {
        let components: Vec<_> = types.into_iter().filter_map(|ty| self.storage.take_boxed(entity, ty)).collect();
        if returns != Returns::BySnapshot || !components.is_empty() {
            self.prediction.remains.push(Remains { entity, returns, components });
        }
    }

    /// Brings back the unpredicted entities that prediction has despawned after `clock`, but for their `outside`
    /// components. Returns whether there were any.
    pub(super) fn rewind_remains(&mut self, clock: u64) -> bool {
        let (mut all, mut has_revived) = (std::mem::take(&mut self.prediction.remains), false);
        for Remains { entity, returns, components } in &mut all {
            if matches!(*returns, Returns::ByRewind(own) if own > clock) && self.prediction.claim(*entity) {
                self.storage.spawn_empty(*entity);
                components.extract_if(.., |it| !it.ty().is_outside()).for_each(|it| _ = self.put_back(*entity, it));
                (*returns, has_revived) = (Returns::BySnapshot, true);
            }
        }
        self.prediction.remains.append(&mut all);
        has_revived
    }

    /// Gives the entities that a replay has left alive their remains, with the add hooks. Returns whether it gave any.
    pub(super) fn return_remains(&mut self) -> bool {
        let all = std::mem::take(&mut self.prediction.remains);
        let (due, waiting): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| match it.returns {
            Returns::With(ancestor) => self.contains(ancestor),
            _ => self.contains(it.entity),
        });
        self.prediction.remains = waiting;
        if due.is_empty() {
            return false;
        }
        self.postpone_hooks(|world| {
            for Remains { entity, components, .. } in due {
                if world.prediction.claim(entity) {
                    world.storage.spawn_empty(entity);
                }
                for component in components {
                    // The replay may have added one of its own.
                    if world.instance(entity, component.ty()).is_err() {
                        world.put_back(entity, component);
                    }
                }
            }
        });
        true
    }

    /// The entities whose ids must stay withheld, because an ancestor may yet return.
    pub(super) fn awaiting_ancestors(&self) -> Vec<Entity> {
        let is_waiting = |it: &&Remains| matches!(it.returns, Returns::With(ancestor) if self.may_be_alive(ancestor));
        self.prediction.remains.iter().filter(is_waiting).map(|it| it.entity).collect()
    }

    /// Drops the remains of the entities that can no longer return.
    pub(super) fn trim_remains(&mut self) {
        let mut remains = std::mem::take(&mut self.prediction.remains);
        remains.retain(|it| self.may_be_alive(it.entity));
        self.prediction.remains = remains;
    }

    fn may_be_alive(&self, entity: Entity) -> bool {
        self.contains(entity) || self.prediction.withheld.borrow().iter().any(|(_, it)| *it == entity)
    }
}
