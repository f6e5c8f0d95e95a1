//! Keeps a module's objects right through a client's rollback.

use super::ledger::Ledger;
use super::steps::Steps;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

/// For a module that stays outside. The object waits, since the replay will probably add the component again.
pub(super) fn main_absent(world: &World, ledger: &mut Ledger, family: usize, entity: Entity) {
    let members = &mut ledger.families[family];
    let Some(object) = members.objects.get_mut(entity) else { return drop(ledger.main_leaving(family, entity)) };
    object.copy = ledger.classes.all[object.class].copy_main(world, entity).or(object.copy.take());
    members.mains = members.mains.saturating_sub(1);
    ledger.absent.push((family, entity));
}

/// Gives a main component its waiting object, and whatever `make` had stored in it.
pub(super) fn main_returns(world: &mut World, ledger: &mut Ledger, entity: Entity, main: &'static ComponentType) {
    let Some(class) = ledger.classes.nearest(main) else { return };
    let family = ledger.classes.all[class].family;
    if let Some(position) = ledger.absent.iter().position(|it| *it == (family, entity))
        && let Some(object) = ledger.families[family].objects.get(entity).filter(|object| object.class == class)
        && let Some(copy) = &object.copy
    {
        copy.put_back(world, entity);
        ledger.absent.swap_remove(position);
        ledger.families[family].mains += 1;
    } else {
        ledger.main_added(entity, main);
    }
}

/// Once the replay is over, the objects that still wait are orphans.
pub(super) fn give_up_absent(steps: &mut Steps<'_>) {
    if !steps.world.is_replaying() {
        while let Some((family, entity)) = steps.ledger.absent.pop() {
            let orphan = steps.ledger.strike(family, entity);
            steps.ledger.orphans.extend(orphan.map(|object| (entity, object)));
        }
    }
}

/// For a module that has rewound: tells it what has happened since to the entities that have not.
pub(super) fn follow_rewind(steps: &mut Steps<'_>) {
    let classes = steps.ledger.classes;
    let objects: Vec<_> = steps.ledger.objects().map(|(family, entity, it)| (family, entity, it.class)).collect();
    for (family, entity, class) in objects {
        let class = &classes.all[class];
        if steps.world.types_in(entity, class.binding.main.pool()).next().is_some() {
            class.properties.iter().for_each(|property| steps.recheck(entity, property.index));
        } else if let Some(orphan) = steps.ledger.strike(family, entity) {
            steps.ledger.orphans.push((entity, orphan));
        }
    }
    steps.destroy_orphans();
    steps.ledger.adopt_all(steps.world);
}
