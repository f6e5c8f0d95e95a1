//! Keeps an entity that has left a client's view, in case the server sends it again.

use crate::ecs::storage::BoxedComponent;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

/// Replaces the tick of a withheld id that belongs to a stowed entity, so that the id never expires.
const STOWED: u64 = u64::MAX;

pub(crate) struct Stowed {
    entity: Entity,
    /// Each component, or its type if it cannot be copied.
    components: Vec<Result<BoxedComponent, &'static ComponentType>>,
}

impl World {
    /// Despawns the entity, and keeps its id and a copy of its components. The world is not predicting.
    pub(crate) fn stow(&mut self, entity: Entity) -> Option<Stowed> {
        let types = self.types_of(entity).ok()?.into_iter().filter(|ty| !ty.values().skip_clone);
        let components = types.map(|ty| self.boxed_clone(entity, ty).ok_or(ty)).collect();
        self.prediction.stowing = Some(entity);
        self.despawn_with_hooks(entity);
        self.prediction.stowing = None;
        Some(Stowed { entity, components })
    }

    /// Keeps the index of an entity that has just been despawned, if it is being stowed.
    pub(super) fn withhold_if_stowed(&mut self, entity: Entity) {
        if self.prediction.stowing == Some(entity) && self.storage.entities.withhold(entity.index()) {
            self.prediction.withheld.get_mut().push((STOWED, entity));
        }
    }

    /// Spawns a stowed entity again, under its old id if that could be kept.
    pub(crate) fn unstow(&mut self, Stowed { mut entity, components }: Stowed) -> Entity {
        if self.prediction.claim(entity) {
            self.storage.spawn_empty(entity);
        } else {
            entity = self.spawn(());
        }
        for component in components {
            match component {
                Ok(boxed) => _ = self.put_back(entity, boxed),
                Err(ty) => {
                    let message =
                        format!("entity {entity} is back in view without its `{ty}`; derive `Clone` for that");
                    self.report(Error::new(ErrorKind::NotRewindable, message));
                }
            }
        }
        entity
    }

    /// Frees the ids of all that has been stowed.
    pub(super) fn forget_stowed(&mut self) {
        for (_, entity) in self.prediction.withheld.get_mut().extract_if(.., |(tick, _)| *tick == STOWED) {
            self.storage.entities.give_back(entity.index());
        }
    }
}
