//! The objects of one family of bindings, and the main components that still wait for theirs.

use super::EntityMap;
use super::copies::MainCopy;
use crate::ecs::Entity;

/// The main components of one family.
#[derive(Default)]
pub(super) struct Family {
    pub objects: EntityMap<Object>,
    /// How many main components there are, with an object or without.
    pub mains: usize,
    /// The entities that wait for their objects, oldest first. Some may have lost their main component since.
    pub queue: Vec<Entity>,
    pub waiting: EntityMap<PendingObject>,
}

/// The record of one object that has been made in the module.
#[derive(Clone)]
pub(super) struct Object {
    pub class: usize,
    /// How many objects were made before this one.
    pub serial: u64,
    /// A copy of the main component, kept if `#[destroy]` may have to run after the original has gone.
    pub copy: Option<Box<dyn MainCopy>>,
}

/// A main component whose object has not been made yet.
#[derive(Clone, Copy)]
pub(super) struct PendingObject {
    pub class: usize,
    /// Whether its missing properties have been reported.
    pub reported: bool,
}

impl Family {
    /// The class of the entity's object, if that has been made.
    #[inline]
    pub fn class_of(&self, entity: Entity) -> Option<usize> {
        self.objects.get(entity).map(|object| object.class)
    }

    pub fn enqueue(&mut self, entity: Entity, class: usize) {
        self.waiting.insert(entity, PendingObject { class, reported: false });
        self.queue.push(entity);
    }
}

clone_by_field! {
    Family { objects, mains, queue, waiting }
}
