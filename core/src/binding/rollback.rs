//! Keeps a module's objects right through a client's rollback.

use std::any::TypeId;

use super::binding_state::BindingState;
use super::driver::{Driver, drive};
use super::steps::Steps;
use crate::Result;
use crate::app::Module;
use crate::ecs::{Digests, Entity, Side, Subsystem, World};
use crate::registry::ComponentType;

/// For each of a client's modules, the function that syncs it after a rollback. The modules themselves are resources.
#[derive(Default)]
struct Modules(Vec<fn(&mut World)>);

impl Subsystem for Modules {
    type Snapshot = ();

    fn copy_from(&mut self, _: &Self) -> Result<()> {
        Ok(())
    }

    fn digest(&self, _: &mut Digests) {}

    fn take_snapshot(_: &World, (): &mut ()) -> Result<()> {
        Ok(())
    }

    fn roll_back(world: &mut World, (): &()) -> Result<()> {
        (0..world.subsystem::<Self>().0.len()).for_each(|index| world.subsystem::<Self>().0[index](world));
        Ok(())
    }
}

pub(super) fn follow_rollbacks<M: Module>(world: &mut World) {
    if world.side() != Side::Client {
        return;
    }
    world.subsystem_mut::<Modules>().0.push(|world| {
        if world.is_replayed_resource(TypeId::of::<M>()) {
            drive::<M>(world, |steps, _| {
                follow_rewind(steps);
                Ok(())
            });
        }
    });
}

/// Runs `work` if a replay is under way that `M` stays outside of, and says whether it has.
pub(super) fn in_replay<M: Module>(world: &mut World, work: impl FnOnce(&mut World, &mut BindingState)) -> bool {
    let is_due = M::OUTSIDE && world.is_replaying();
    if is_due {
        _ = world.resource_scope::<Driver<M>, _>(|world, driver| work(world, &mut driver.state));
    }
    is_due
}

/// Handles a main component that a rollback removes, for a module that stays outside. The object is kept, since the
/// replay will probably add the component again.
pub(super) fn main_absent(world: &World, state: &mut BindingState, family: usize, entity: Entity) {
    let members = &mut state.families[family];
    let Some(object) = members.objects.get_mut(entity) else { return drop(state.main_leaving(family, entity)) };
    object.copy = state.classes.all[object.class].copy_main(world, entity).or(object.copy.take());
    members.mains = members.mains.saturating_sub(1);
    state.absent.push((family, entity));
}

/// Reunites a main component that the replay has added with its kept object, and restores what `make` had stored in it.
pub(super) fn main_returns(world: &mut World, state: &mut BindingState, entity: Entity, main: &'static ComponentType) {
    let Some(class) = state.classes.nearest(main) else { return };
    let family = state.classes.all[class].family;
    if let Some(position) = state.absent.iter().position(|it| *it == (family, entity))
        && let Some(object) = state.families[family].objects.get(entity).filter(|object| object.class == class)
        && let Some(copy) = &object.copy
    {
        copy.put_back(world, entity);
        state.absent.swap_remove(position);
        state.families[family].mains += 1;
    } else {
        state.main_added(entity, main);
    }
}

/// Once the replay is over, queues the objects whose components have not come back to be destroyed.
pub(super) fn give_up_absent(steps: &mut Steps<'_>) {
    if !steps.world.is_replaying() {
        while let Some((family, entity)) = steps.state.absent.pop() {
            steps.state.orphan(family, entity);
        }
    }
}

/// Syncs a module that has been rolled back with the entities that have not.
fn follow_rewind(steps: &mut Steps<'_>) {
    let classes = steps.state.classes;
    let objects: Vec<_> = steps.state.objects().map(|(family, entity, it)| (family, entity, it.class)).collect();
    for (family, entity, class) in objects {
        let class = &classes.all[class];
        if steps.world.types_in(entity, class.binding.main.pool()).next().is_some() {
            class.properties.iter().for_each(|property| steps.recheck(entity, property.index));
        } else {
            steps.state.orphan(family, entity);
        }
    }
    steps.destroy_orphans();
    steps.state.adopt_all(steps.world);
}
