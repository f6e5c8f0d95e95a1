//! What a module has been told about each entity. It rewinds with the module.

use super::classes::Classes;
use super::family::{Family, Object};
use super::property::SyncedValues;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

pub(super) struct BindingState {
    pub classes: &'static Classes,
    pub families: Vec<Family>,
    /// The synced values, by property. All the module's bindings share them, so that a value that one reads back is not
    /// a change for another.
    pub values: Vec<Box<dyn SyncedValues>>,
    /// Properties that have left their entities since the last Begin.
    pub removed: Vec<(Entity, usize)>,
    /// Objects to destroy whose main components are gone.
    pub orphans: Vec<(Entity, Object)>,
    /// The family and entity of each object whose main component a rollback has removed, and the replay may add again.
    pub absent: Vec<(usize, Entity)>,
    /// How many objects have been made.
    pub made: u64,
}

impl BindingState {
    pub fn new(classes: &'static Classes) -> Self {
        let families = classes.roots.iter().map(|_| Family::default()).collect();
        let values = classes.properties.iter().map(|property| (property.new_values)()).collect();
        Self { classes, families, values, removed: Vec::new(), orphans: Vec::new(), absent: Vec::new(), made: 0 }
    }

    /// Queues every main component that has no object. It is needed when components have appeared without their add
    /// hooks running.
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

    /// Notes that a main component is being removed, and returns its object for the caller to destroy.
    pub fn main_leaving(&mut self, family: usize, entity: Entity) -> Option<Object> {
        let members = &mut self.families[family];
        members.mains = members.mains.saturating_sub(1);
        members.waiting.remove(entity);
        self.remove_object(family, entity)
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

    /// Removes the record of an entity's object, and the values that none of the entity's other objects use.
    pub fn remove_object(&mut self, family: usize, entity: Entity) -> Option<Object> {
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

    /// Removes the record of the entity's object, and queues the object to be destroyed.
    pub fn orphan(&mut self, family: usize, entity: Entity) {
        let object = self.remove_object(family, entity);
        self.orphans.extend(object.map(|object| (entity, object)));
    }
}

clone_by_field! {
    BindingState { classes, families, values, removed, orphans, absent, made }
}
