//! Begin and End: the passes over all of a module's objects.

use std::any::Any;

use super::binding_state::BindingState;
use super::classes::{Class, ClassProperty, Classes};
use super::property::{ChangeScan, PropertyReader};
use super::steps::Steps;
use crate::Result;
use crate::app::Module;
use crate::ecs::{Entity, World};

#[derive(Default)]
pub(super) struct Loops {
    change_scans: Vec<PropertyLoop<ChangeScan>>,
    readers: Vec<PropertyLoop<PropertyReader>>,
    changed: Vec<Entity>,
}

/// A pass over one property of one class and its descendants.
struct PropertyLoop<F> {
    class: usize,
    property: usize,
    run: F,
}

impl Loops {
    pub fn new(classes: &Classes, world: &mut World) -> Result<Self> {
        let mut loops = Self::default();
        for (class, properties) in classes.all.iter().map(|class| &class.properties).enumerate() {
            for &ClassProperty { index: property, ty, read, declared_by, .. } in properties {
                if declared_by == class {
                    loops.change_scans.push(PropertyLoop { class, property, run: (ty.new_change_scan)(world)? });
                }
                if let Some((_, new_reader)) = read.filter(|(owner, _)| *owner == class) {
                    loops.readers.push(PropertyLoop { class, property, run: new_reader(world)? });
                }
            }
        }
        Ok(loops)
    }

    /// Applies changed properties and then makes new objects, so that those find the shared values up to date.
    pub fn begin(&mut self, steps: &mut Steps<'_>) -> Result<()> {
        steps.destroy_orphans();
        for position in 0..steps.state.removed.len() {
            let (entity, property) = steps.state.removed[position];
            // A property that is present again was overwritten, and the change scans below apply it.
            let is_gone = !(steps.state.classes.properties[property].is_on)(steps.world, entity);
            if is_gone {
                steps.recheck(entity, property);
            }
        }
        steps.state.removed.clear();
        for PropertyLoop { class, property, run } in &mut self.change_scans {
            let BindingState { classes, families, values, .. } = steps.state;
            let family = &families[classes.all[*class].family];
            if !family.objects.is_empty() {
                run(steps.world, family, &mut *values[*property], &mut self.changed)?;
            }
            self.changed.drain(..).for_each(|entity| steps.apply_to_all(entity, *property));
        }
        steps.make_waiting();
        Ok(())
    }

    pub fn end<M: Module>(&mut self, world: &mut World, module: &dyn Any, state: &mut BindingState) -> Result<()> {
        for PropertyLoop { class, property, run } in &mut self.readers {
            let (classes, owner) = (&state.classes.all, &state.classes.all[*class]);
            let family = &state.families[owner.family];
            if family.objects.is_empty() {
                continue;
            }
            let reads =
                |other: &Class| other.property(*property).and_then(|it| it.read).is_some_and(|it| it.0 == *class);
            let descends = |other: &&Class| other.binding.main.is_in(owner.binding.main.pool());
            let readable = |entity| family.class_of(entity).is_some_and(|class| reads(&classes[class]));
            // The usual case needs no test for each entity: all are made, and no type overrides this read.
            let all_readable = family.objects.len() == family.mains && classes.iter().filter(descends).all(reads);
            let awake = module.downcast_ref::<M>().and_then(|module| module.awake(owner.binding.main.type_id()));
            run(world, module, &mut *state.values[*property], (!all_readable).then_some(&readable), awake)?;
        }
        Ok(())
    }
}
