//! What a module has been told about each entity. It rewinds with the module.

use super::EntityMap;
use super::classes::Classes;
use super::copies::MainCopy;
use super::property::Values;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

pub(super) struct Ledger {
    pub classes: &'static Classes,
    pub families: Vec<Family>,
    /// By property. Shared by all the module's bindings, so that what one reads is no write to another.
    pub values: Vec<Box<dyn Values>>,
    /// Properties that have left their entities since the last Begin.
    pub removed: Vec<(Entity, usize)>,
    /// Objects to destroy whose main components are gone.
    pub orphans: Vec<(Entity, Object)>,
    /// By family and entity: objects whose main components a rollback has taken, and may yet bring back.
    pub absent: Vec<(usize, Entity)>,
    /// How many objects have been made.
    pub made: u64,
}

/// The main components of one family.
#[derive(Default)]
pub(super) struct Family {
    pub objects: EntityMap<Object>,
    /// How many main components there are, with an object or without.
    pub mains: usize,
    /// Those that wait for their objects, oldest first. Some may have left since.
    pub queue: Vec<Entity>,
    pub waiting: EntityMap<Waiting>,
}

#[derive(Clone)]
pub(super) struct Object {
    pub class: usize,
    /// How many were made before it.
    pub serial: u64,
    /// Of its main component, if `#[destroy]` may have to do without the original.
    pub copy: Option<Box<dyn MainCopy>>,
}

#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub class: usize,
    /// Its missing properties have been reported.
    pub reported: bool,
}

impl Ledger {
    pub fn new(classes: &'static Classes) -> Self {
        let families = classes.roots.iter().map(|_| Family::default()).collect();
        let values = classes.properties.iter().map(|property| (property.new_values)()).collect();
        Self { classes, families, values, removed: Vec::new(), orphans: Vec::new(), absent: Vec::new(), made: 0 }
    }

    /// Queues every main component that has no object, for when no hook has told of them.
    pub fn adopt_all(&mut self, world: &World) {
        for (&root, family) in self.classes.roots.iter().zip(&mut self.families) {
            let binding = self.classes.all[root].binding;
            let holders = (binding.holders)(world);
            family.mains = holders.len();
            family.queue.clear();
            family.waiting.clear();
            for entity in holders {
                if !family.objects.contains(entity)
                    && let Some(class) = self.classes.nearest(binding.concrete_type(world, entity))
                {
                    family.enqueue(entity, class);
                }
            }
        }
    }

    pub fn main_added(&mut self, entity: Entity, main: &'static ComponentType) {
        let Some(class) = self.classes.nearest(main) else { return };
        let family = &mut self.families[self.classes.all[class].family];
        family.mains += 1;
        family.enqueue(entity, class);
    }

    /// Returns its object, for the caller to destroy.
    pub fn main_leaving(&mut self, family: usize, entity: Entity) -> Option<Object> {
        let members = &mut self.families[family];
        members.mains = members.mains.saturating_sub(1);
        members.waiting.remove(entity);
        self.strike(family, entity)
    }

    pub fn property_leaving(&mut self, entity: Entity, property: usize) {
        if self.values[property].of(entity).is_some() {
            self.removed.push((entity, property));
        }
    }

    /// Every object, with its family.
    pub fn objects(&self) -> impl Iterator<Item = (usize, Entity, &Object)> {
        let families = self.families.iter().enumerate();
        families
            .flat_map(|(number, family)| family.objects.iter().map(move |(entity, object)| (number, entity, object)))
    }

    /// Strikes out an entity's object, and the values that no other object of it uses.
    pub fn strike(&mut self, family: usize, entity: Entity) -> Option<Object> {
        let classes = self.classes;
        let object = self.families[family].objects.remove(entity)?;
        for property in &classes.all[object.class].properties {
            let mut others = self.families.iter().filter_map(|family| family.class_of(entity));
            if !others.any(|class| classes.all[class].property(property.index).is_some()) {
                self.values[property.index].forget(entity);
            }
        }
        Some(object)
    }
}

impl Family {
    /// The class of the entity's object, if that has been made.
    #[inline]
    pub fn class_of(&self, entity: Entity) -> Option<usize> {
        self.objects.get(entity).map(|object| object.class)
    }

    pub fn enqueue(&mut self, entity: Entity, class: usize) {
        self.waiting.insert(entity, Waiting { class, reported: false });
        self.queue.push(entity);
    }
}

/// Derived, `clone_from` would allocate in every checkpoint.
macro_rules! clone_by_field {
    ($($type:ident { $($field:ident),* })*) => {$(
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(Clone::clone_from(&mut self.$field, &source.$field);)*
            }
        }
    )*};
}

clone_by_field! {
    Ledger { classes, families, values, removed, orphans, absent, made }
    Family { objects, mains, queue, waiting }
}
