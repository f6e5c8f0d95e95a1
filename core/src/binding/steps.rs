//! Calls one object's `make`, `apply` and `destroy`, and reports what goes wrong.

use std::any::Any;
use std::mem;

use super::binding_state::BindingState;
use super::classes::{Class, ClassProperty};
use super::family::Object;
use super::plan::Target;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

pub(super) struct Steps<'a> {
    pub world: &'a mut World,
    pub module: &'a mut dyn Any,
    pub state: &'a mut BindingState,
    /// Whether each object keeps a copy of its main component, which a restore could take away.
    pub keeps_copies: bool,
}

impl Steps<'_> {
    pub fn make_waiting(&mut self) {
        for family in 0..self.state.families.len() {
            let mut queue = mem::take(&mut self.state.families[family].queue);
            queue.retain(|&entity| self.try_make(family, entity));
            self.state.families[family].queue = queue;
        }
    }

    /// Makes the entity's object if its required properties are there. Returns whether it must keep waiting.
    fn try_make(&mut self, family: usize, entity: Entity) -> bool {
        let (world, members) = (&mut *self.world, &mut self.state.families[family]);
        let Some(waiting) = members.waiting.get_mut(entity) else { return false };
        let (number, class) = (waiting.class, &self.state.classes.all[waiting.class]);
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
        members.objects.insert(entity, Object { class: number, serial: self.state.made, copy });
        self.state.made += 1;
        for property in &class.properties {
            self.state.values[property.index].record(self.world, entity);
            self.apply(entity, class, property);
        }
        false
    }

    /// Applies a property if it differs from the synced value.
    pub fn recheck(&mut self, entity: Entity, property: usize) {
        if self.state.values[property].record(self.world, entity) {
            self.apply_to_all(entity, property);
        }
    }

    /// Applies the synced value of a property to each of the entity's objects that has it.
    pub fn apply_to_all(&mut self, entity: Entity, property: usize) {
        for family in 0..self.state.families.len() {
            if let Some(class) =
                self.state.families[family].class_of(entity).map(|class| &self.state.classes.all[class])
                && let Some(property) = class.property(property)
            {
                self.apply(entity, class, property);
            }
        }
    }

    fn apply(&mut self, entity: Entity, class: &Class, property: &ClassProperty) {
        let (world, value) = (&mut *self.world, self.state.values[property.index].of(entity));
        if value.is_none() && !property.optional {
            // If several required properties were removed together, only the first reports, and its error names them
            // all.
            let first = class.required().find(|required| !(required.is_on)(world, entity));
            if first.is_some_and(|first| first.component == property.ty.component) {
                world.report(missing(world, class, entity));
            }
        } else if let Some(apply) = property.apply {
            let applied = apply(Target::Attached(world, entity), entity, self.module, value);
            report(world, applied, "applying", property.ty.component, entity);
            if self.keeps_copies
                && let Some(Object { copy: Some(copy), .. }) = self.state.families[class.family].objects.get_mut(entity)
            {
                copy.refresh(world, entity);
            }
        }
    }

    /// Destroys an object whose main component is still on its entity.
    pub fn destroy(&mut self, entity: Entity, object: &Object) {
        let class = &self.state.classes.all[object.class];
        let destroyed = class.destroy(Target::Attached(self.world, entity), entity, self.module);
        report(self.world, destroyed, "destroying", class.binding.main, entity);
    }

    pub fn destroy_orphans(&mut self) {
        for (entity, Object { class, copy, .. }) in self.state.orphans.drain(..) {
            let class = &self.state.classes.all[class];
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
