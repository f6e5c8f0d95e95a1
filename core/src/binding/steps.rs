//! Calls one object's `make`, `apply` and `destroy`, and reports what goes wrong.

use std::any::Any;
use std::mem;

use super::classes::{Class, ClassProperty};
use super::ledger::{Ledger, Object};
use super::plan::Target;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

pub(super) struct Steps<'a> {
    pub world: &'a mut World,
    pub module: &'a mut dyn Any,
    pub ledger: &'a mut Ledger,
    /// Whether each object keeps a copy of its main component, which a restore could take away.
    pub keeps_copies: bool,
}

impl Steps<'_> {
    pub fn make_waiting(&mut self) {
        for family in 0..self.ledger.families.len() {
            let mut queue = mem::take(&mut self.ledger.families[family].queue);
            queue.retain(|&entity| self.try_make(family, entity));
            self.ledger.families[family].queue = queue;
        }
    }

    /// Returns whether it has to wait on.
    fn try_make(&mut self, family: usize, entity: Entity) -> bool {
        let (world, members) = (&mut *self.world, &mut self.ledger.families[family]);
        let Some(waiting) = members.waiting.get_mut(entity) else { return false };
        let (number, class) = (waiting.class, &self.ledger.classes.all[waiting.class]);
        if !class.required().all(|property| (property.is_on)(world, entity)) {
            if !mem::replace(&mut waiting.reported, true) {
                world.report(missing(world, class, entity));
            }
            return true;
        }
        members.waiting.remove(entity);
        if let Some(Err(error)) = class.make.map(|make| make(Target::Attached(world, entity), entity, self.module)) {
            report(world, Err(error), "making", class.binding.main, entity);
            return false;
        }
        let copy = self.keeps_copies.then(|| class.copy_main(world, entity)).flatten();
        members.objects.insert(entity, Object { class: number, serial: self.ledger.made, copy });
        self.ledger.made += 1;
        for property in &class.properties {
            self.ledger.values[property.index].record(self.world, entity);
            self.apply(entity, class, property);
        }
        false
    }

    /// Applies a property if it differs from the ledger.
    pub fn recheck(&mut self, entity: Entity, property: usize) {
        if self.ledger.values[property].record(self.world, entity) {
            self.apply_to_all(entity, property);
        }
    }

    /// Gives the ledger's value of a property to each of the entity's objects that has it.
    pub fn apply_to_all(&mut self, entity: Entity, property: usize) {
        for family in 0..self.ledger.families.len() {
            if let Some(class) =
                self.ledger.families[family].class_of(entity).map(|class| &self.ledger.classes.all[class])
                && let Some(property) = class.property(property)
            {
                self.apply(entity, class, property);
            }
        }
    }

    fn apply(&mut self, entity: Entity, class: &Class, property: &ClassProperty) {
        let (world, value) = (&mut *self.world, self.ledger.values[property.index].of(entity));
        if value.is_none() && !property.optional {
            // Of several that left together, the first speaks for all.
            let first = class.required().find(|required| !(required.is_on)(world, entity));
            if first.is_some_and(|first| first.component == property.ty.component) {
                world.report(missing(world, class, entity));
            }
        } else if let Some(apply) = property.apply {
            let applied = apply(Target::Attached(world, entity), entity, self.module, value);
            report(world, applied, "applying", property.ty.component, entity);
            if self.keeps_copies
                && let Some(Object { copy: Some(copy), .. }) =
                    self.ledger.families[class.family].objects.get_mut(entity)
            {
                copy.refresh(world, entity);
            }
        }
    }

    /// Destroys an object whose main component is still on its entity.
    pub fn destroy(&mut self, entity: Entity, object: &Object) {
        let class = &self.ledger.classes.all[object.class];
        let destroyed = class.destroy(Target::Attached(self.world, entity), entity, self.module);
        report(self.world, destroyed, "destroying", class.binding.main, entity);
    }

    pub fn destroy_orphans(&mut self) {
        for (entity, Object { class, copy, .. }) in self.ledger.orphans.drain(..) {
            let class = &self.ledger.classes.all[class];
            let destroyed = match copy {
                Some(mut copy) => class.destroy(Target::Copied(copy.main()), entity, self.module),
                None if class.destroyer.is_none() => Ok(()),
                None => Err(Error::new(
                    ErrorKind::Aliased,
                    "it left while its module was out of the world; use a command there, or make it `Clone`",
                )),
            };
            report(self.world, destroyed, "destroying", class.binding.main, entity);
        }
    }
}

impl Class {
    fn destroy(&self, this: Target<'_>, entity: Entity, module: &mut dyn Any) -> Result<()> {
        let step = self.destroyer.and_then(|binding| binding.destroy.as_ref());
        step.map_or(Ok(()), |destroy| destroy(this, entity, module))
    }
}

#[inline]
fn report(world: &mut World, result: Result<()>, action: &str, component: &ComponentType, entity: Entity) {
    if let Err(error) = result {
        world.report(error.context(format_args!("{action} the `{component}` of entity {entity}")));
    }
}

#[cold]
fn missing(world: &World, class: &Class, entity: Entity) -> Error {
    let lacking = class.required().filter(|property| !(property.is_on)(world, entity));
    let names: Vec<_> = lacking.map(|property| format!("`{}`", property.component)).collect();
    let (main, names) = (class.binding.concrete_type(world, entity), names.join(", "));
    Error::new(
        ErrorKind::Missing,
        format_args!("entity {entity} has a `{main}`, which also needs {names}; add what is missing"),
    )
}
