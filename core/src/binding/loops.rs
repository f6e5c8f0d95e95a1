//! Begin and End: the passes over all of a module's objects.

use std::any::Any;

use super::classes::{Class, ClassProperty, Classes};
use super::ledger::Ledger;
use super::property::{Reader, Watch};
use super::steps::Steps;
use crate::Result;
use crate::ecs::{Entity, World};

#[derive(Default)]
pub(super) struct Loops {
    watches: Vec<Loop<Watch>>,
    readers: Vec<Loop<Reader>>,
    changed: Vec<Entity>,
}

/// A pass over one property of one class and its descendants.
struct Loop<F> {
    class: usize,
    property: usize,
    run: F,
}

impl Loops {
    pub fn new(classes: &Classes, world: &mut World) -> Result<Self> {
        let mut loops = Self::default();
        for (class, properties) in classes.all.iter().map(|class| &class.properties).enumerate() {
            for &ClassProperty { index: property, ty, read, origin, .. } in properties {
                if origin == class {
                    loops.watches.push(Loop { class, property, run: (ty.new_watch)(world)? });
                }
                if let Some((_, new_reader)) = read.filter(|(owner, _)| *owner == class) {
                    loops.readers.push(Loop { class, property, run: new_reader(world)? });
                }
            }
        }
        Ok(loops)
    }

    /// Changes come before new objects, which then find the values that they share up to date.
    pub fn begin(&mut self, steps: &mut Steps<'_>) -> Result<()> {
        steps.destroy_orphans();
        for position in 0..steps.ledger.removed.len() {
            let (entity, property) = steps.ledger.removed[position];
            // One that is there again was overwritten, which the watches apply in its turn.
            let is_gone = !(steps.ledger.classes.properties[property].is_on)(steps.world, entity);
            if is_gone {
                steps.recheck(entity, property);
            }
        }
        steps.ledger.removed.clear();
        for Loop { class, property, run } in &mut self.watches {
            let Ledger { classes, families, values, .. } = steps.ledger;
            let family = &families[classes.all[*class].family];
            if !family.objects.is_empty() {
                run(steps.world, family, &mut *values[*property], &mut self.changed)?;
            }
            self.changed.drain(..).for_each(|entity| steps.apply_to_all(entity, *property));
        }
        steps.make_waiting();
        Ok(())
    }

    pub fn end(&mut self, world: &mut World, module: &dyn Any, ledger: &mut Ledger) -> Result<()> {
        for Loop { class, property, run } in &mut self.readers {
            let (classes, owner) = (&ledger.classes.all, &ledger.classes.all[*class]);
            let family = &ledger.families[owner.family];
            if family.objects.is_empty() {
                continue;
            }
            let reads =
                |other: &Class| other.property(*property).and_then(|it| it.read).is_some_and(|it| it.0 == *class);
            let descends = |other: &&Class| other.binding.main.is_in(owner.binding.main.pool());
            let readable = |entity| family.class_of(entity).is_some_and(|class| reads(&classes[class]));
            // The usual case needs no test for each entity: all are made, and no type overrides this read.
            let all_readable = family.objects.len() == family.mains && classes.iter().filter(descends).all(reads);
            run(world, module, &mut *ledger.values[*property], (!all_readable).then_some(&readable))?;
        }
        Ok(())
    }
}
