//! Joins a module and its bindings to an app.

use std::any::{TypeId, type_name};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::binding_state::BindingState;
use super::classes::Classes;
use super::family::Object;
use super::loops::Loops;
#[cfg(feature = "net")]
use super::rollback;
use super::steps::Steps;
use crate::Result;
use crate::app::{App, Module};
use crate::ecs::{Entity, Side, When, World};
use crate::registry::{ComponentType, Rewind};

impl App {
    /// Adds a module with its bindings. Its step runs after those of the modules added before it.
    ///
    /// A module of the same type is replaced: its objects are destroyed, and made again in the new one.
    pub fn add_module<M: Module>(&mut self, module: M) -> &mut Self {
        let world = self.world_mut();
        if world.has_resource::<Driver<M>>() {
            if world.has_resource::<M>() {
                drive::<M>(world, |steps, _| destroy_all(steps));
            }
            world.insert_resource(module);
        } else {
            self.add_module_step(module, step::<M>);
            Driver::<M>::install(self.world_mut());
            M::install(self);
        }
        self
    }
}

impl World {
    /// Makes the module's new objects and applies its changed properties now, as its next step would begin by doing.
    pub fn apply_bindings<M: Module>(&mut self) {
        drive::<M>(self, |steps, loops| loops.begin(steps));
    }

    /// Makes a client's rollbacks replay the module without copying it. Use it if restoring the components is enough to
    /// restore the module.
    pub fn spare_module_from_rollbacks<M: Module>(&mut self) {
        self.spare_from_rollbacks::<M>();
        self.spare_from_rollbacks::<Driver<M>>();
    }
}

pub(crate) fn step<M: Module>(world: &mut World) {
    if !M::OUTSIDE {
        run_phases::<M>(world);
    } else if !world.is_replaying() {
        let was_predicting = world.set_predicting(false);
        run_phases::<M>(world);
        world.set_predicting(was_predicting);
    }
}

fn run_phases<M: Module>(world: &mut World) {
    let begin = |world: &mut World| {
        drive::<M>(world, |steps, loops| loops.begin(steps));
        Ok(())
    };
    let work = |world: &mut World| {
        let dt = world.dt();
        world.resource_mut::<M>().map(|module| module.work(dt))
    };
    let end = |world: &mut World| {
        drive::<M>(world, |steps, loops| loops.end::<M>(steps.world, steps.module, steps.state));
        Ok(())
    };
    for phase in [begin, M::begin, work, end, M::end] {
        if let Err(error) = phase(world) {
            world.report(error.context(type_name::<M>()));
        }
        world.flush();
    }
}

/// The bindings of `M`, as a resource that rewinds if `M` does.
pub(super) struct Driver<M> {
    pub state: BindingState,
    /// The loops hold no game state, so all copies share them.
    loops: Rc<RefCell<Loops>>,
    /// For a module that stays outside, the world's count of restores when the module was last synced with it.
    restores: u64,
    module: PhantomData<M>,
}

/// How many objects a module that stays outside has made. This count does rewind, so it shows which objects were made
/// after the checkpoint.
struct Made<M>(u64, PhantomData<M>);

impl<M: Module> Driver<M> {
    const REWIND: Rewind<Self> = Rewind {
        clone: Some(|from| Self { state: from.state.clone(), loops: from.loops.clone(), ..*from }),
        clone_from: Some(|to, from| to.state.clone_from(&from.state)),
        outside: M::OUTSIDE,
        ..Rewind::NEVER
    };

    fn install(world: &mut World) {
        let classes = Classes::of(TypeId::of::<M>());
        let loops = Loops::new(classes, world).unwrap_or_else(|error| {
            world.report(error);
            Loops::default()
        });
        let (mut state, loops) = (BindingState::new(classes), Rc::new(RefCell::new(loops)));
        state.adopt_all(world);
        world.insert_resource(Self { state, loops, restores: world.restores(), module: PhantomData });
        world.set_snapshot_strategy::<Self>(Rc::new(Self::REWIND));
        if M::OUTSIDE {
            world.insert_resource(Made::<M>(0, PhantomData));
            world.set_snapshot_strategy::<Made<M>>(Rc::new(Made::<M>::REWIND));
        }
        Self::add_hooks(world, classes);
        // Objects follow their components, whichever code adds those, so both resources count as predicted.
        [TypeId::of::<M>(), TypeId::of::<Self>()].into_iter().for_each(|it| world.mark_resource_predicted(it));
        #[cfg(feature = "net")]
        rollback::follow_rollbacks::<M>(world);
    }

    fn add_hooks(world: &mut World, classes: &Classes) {
        for (family, &root) in classes.roots.iter().enumerate() {
            let pool = classes.all[root].binding.main.pool();
            world.add_tracking_hook(When::Add, pool, Self::main_added);
            world.add_tracking_hook(When::Remove, pool, move |world, entity, _| {
                Self::main_leaving(world, family, entity)
            });
        }
        for (index, property) in classes.properties.iter().enumerate() {
            world.add_tracking_hook(When::Remove, property.component.pool(), move |world, entity, _| {
                Self::note(world, |state| state.property_leaving(entity, index));
            });
        }
    }

    fn note(world: &mut World, note: impl FnOnce(&mut BindingState)) {
        if let Ok(driver) = world.resource_mut::<Self>() {
            note(&mut driver.state);
        }
    }

    fn main_added(world: &mut World, entity: Entity, main: &'static ComponentType) {
        #[cfg(feature = "net")]
        if rollback::in_replay::<M>(world, |world, state| rollback::main_returns(world, state, entity, main)) {
            return;
        }
        Self::note(world, |state| state.main_added(entity, main));
    }

    fn main_leaving(world: &mut World, family: usize, entity: Entity) {
        #[cfg(feature = "net")]
        if rollback::in_replay::<M>(world, |world, state| rollback::main_absent(world, state, family, entity)) {
            return;
        }
        if world.has_resource::<M>() {
            return drive::<M>(world, |steps, _| {
                steps.destroy_orphans();
                if let Some(object) = steps.state.main_leaving(family, entity) {
                    steps.destroy(entity, &object);
                }
                Ok(())
            });
        }
        // The module is out of the world, so the object waits for it. Without a driver there is no object.
        let _ = world.resource_scope::<Self, _>(|world, Self { state, .. }| {
            if let Some(object) = state.main_leaving(family, entity) {
                let copy = object.copy.or_else(|| state.classes.all[object.class].copy_main(world, entity));
                state.orphans.push((entity, Object { copy, ..object }));
            }
        });
    }
}

impl<M> Made<M> {
    const REWIND: Rewind<Self> = Rewind {
        clone: Some(|from| Self(from.0, PhantomData)),
        clone_from: Some(|to, from| to.0 = from.0),
        ..Rewind::NEVER
    };
}

/// Runs `work` with the module and its bindings. It does nothing if the module is missing, which the module's step
/// reports.
pub(super) fn drive<M: Module>(world: &mut World, work: impl FnOnce(&mut Steps<'_>, &mut Loops) -> Result<()>) {
    let outcome = world.resource_scope::<Driver<M>, _>(|world, driver| {
        world.resource_scope::<M, _>(|world, module| {
            let keeps_copies =
                M::OUTSIDE || world.side() == Side::Client && world.is_replayed_resource(TypeId::of::<M>());
            let mut steps = Steps { world, module, state: &mut driver.state, keeps_copies };
            #[cfg(feature = "net")]
            rollback::give_up_absent(&mut steps);
            if M::OUTSIDE && std::mem::replace(&mut driver.restores, steps.world.restores()) != steps.world.restores() {
                let made_by_then = steps.world.resource::<Made<M>>().map_or(0, |made| made.0);
                follow_restore(&mut steps, made_by_then);
            }
            let outcome = work(&mut steps, &mut driver.loops.borrow_mut());
            if M::OUTSIDE {
                match world.resource_mut::<Made<M>>() {
                    Ok(made) => made.0 = driver.state.made,
                    Err(_) => world.insert_resource(Made::<M>(driver.state.made, PhantomData)),
                }
            }
            outcome
        })
    });
    if let Ok(Ok(Err(error))) = outcome {
        world.report(error);
    }
}

/// Syncs a module that stays outside with a world that has been restored.
fn follow_restore(steps: &mut Steps<'_>, made_by_then: u64) {
    let classes = steps.state.classes;
    let stayed = |entity, object: &Object| {
        let mut mains = steps.world.types_in(entity, classes.all[object.class].binding.main.pool());
        object.serial < made_by_then || mains.any(|main| main.is_outside())
    };
    let objects: Vec<_> =
        steps.state.objects().map(|(family, entity, it)| (family, entity, it.class, stayed(entity, it))).collect();
    for &(family, entity, ..) in objects.iter().filter(|(.., stayed)| !stayed) {
        steps.state.orphan(family, entity);
    }
    steps.destroy_orphans();
    steps.state.adopt_all(steps.world);
    // Change detection has rewound too, so it does not know what this module has seen since.
    for &(_, entity, class, _) in objects.iter().filter(|(.., stayed)| *stayed) {
        classes.all[class].properties.iter().for_each(|property| steps.recheck(entity, property.index));
    }
}

fn destroy_all(steps: &mut Steps<'_>) -> Result<()> {
    steps.destroy_orphans();
    for (family, entity) in steps.state.objects().map(|(family, entity, _)| (family, entity)).collect::<Vec<_>>() {
        if let Some(object) = steps.state.remove_object(family, entity) {
            steps.destroy(entity, &object);
        }
    }
    steps.state.adopt_all(steps.world);
    Ok(())
}
