//! Lets the network layer keep some messages from the listeners on some entities.

use std::any::TypeId;

use super::kind::MessageKind;
use super::mail::Mail;
use crate::ecs::{Entity, World};

#[derive(Clone, Copy)]
pub(crate) struct Guard {
    /// Whether messages of this type are checked. It is asked as routes are worked out, so other types pay nothing.
    pub covers: fn(TypeId) -> bool,
    /// Whether a message from this sender may reach this entity, asked just before each handler.
    pub allows: fn(&World, Option<Entity>, Entity) -> bool,
}

impl World {
    /// Installs the guard. It must be called before the first delivery, since routes cache what it covers.
    #[cfg(feature = "net")]
    pub(crate) fn guard_deliveries(&mut self, guard: Guard) {
        self.subsystem_mut::<Mail>().guard = Some(guard);
    }

    pub(super) fn is_guarded(&self, kind: &MessageKind) -> bool {
        self.subsystem::<Mail>().guard.is_some_and(|guard| (guard.covers)(kind.type_id))
    }

    pub(super) fn guard_allows(&self, sender: Option<Entity>, entity: Entity) -> bool {
        self.subsystem::<Mail>().guard.is_none_or(|guard| (guard.allows)(self, sender, entity))
    }
}
