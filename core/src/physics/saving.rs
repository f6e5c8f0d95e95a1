//! What a save keeps of physics besides the components. The solver's caches are not among it.

use glam::Vec3;

use super::impulses::Impulse;
use super::pair::Pair;
use super::{Physics, TriggerEvents, Velocity};
use crate::Authoring;
use crate::ecs::{Entity, Side, World};
use crate::scene::ModuleState;

#[derive(Authoring)]
struct SavedPhysics {
    gravity: Vec3,
    /// Each pair of colliders of which one is a sensor, the pair that owns them, and whether they only passed.
    overlaps: Vec<([Entity; 2], [Entity; 2], bool)>,
    contacts: Vec<[Entity; 2]>,
    /// The velocities of the moving bodies that have no `Velocity`.
    velocities: Vec<(Entity, Velocity)>,
    /// The impulses that wait for the next step.
    impulses: Vec<Impulse>,
}

crate::module_state!(SavedPhysics);

impl ModuleState for SavedPhysics {
    const NAME: &'static str = "physics";

    fn of(world: &World) -> Option<Self> {
        let physics = world.resource::<Physics>().ok()?;
        let ends = |Pair(a, b)| [a, b];
        let unlisted = physics.bodies.iter().map(|(entity, _)| entity).filter(|&it| !world.has::<Velocity>(it));
        let moving = unlisted.filter_map(|it| Some((it, physics.velocity(it).filter(|it| *it != Velocity::ZERO)?)));
        let mut velocities: Vec<_> = moving.chain(physics.backlog.velocities.iter().copied()).collect();
        velocities.sort_by_key(|(entity, _)| *entity);
        Some(Self {
            gravity: physics.gravity(),
            overlaps: physics.triggers.overlaps().map(|(a, b, passing)| (ends(a), ends(b), passing)).collect(),
            contacts: physics.contacts.pairs().map(ends).collect(),
            velocities,
            impulses: physics.backlog.impulses.clone(),
        })
    }

    fn restore(self, world: &mut World) {
        #[cfg(feature = "net")]
        if world.is_silent() {
            return;
        }
        let lists = world.view::<(Entity, &TriggerEvents)>().into_iter().filter(|(_, events)| !events.is_empty());
        let listed: Vec<_> = lists.map(|(entity, _)| entity).collect();
        let Ok(physics) = world.resource_mut::<Physics>() else { return };
        let pair = |[a, b]: [Entity; 2]| Pair::new(a, b);
        physics.triggers.adopt(self.overlaps.into_iter().map(|(a, b, passing)| (pair(a), pair(b), passing)));
        physics.triggers.listed.extend(listed);
        physics.contacts.adopt(self.contacts.into_iter().map(pair));
        physics.backlog.velocities.extend(self.velocities);
        physics.backlog.impulses.extend(self.impulses);
        physics.set_gravity(self.gravity).unwrap_or_else(|error| world.report(error));
        // The next tick's casts come before its step, and must find what was there.
        if world.side() != Side::Both {
            Physics::join_network(world);
        }
        world.apply_bindings::<Physics>();
        _ = world.resource_scope::<Physics, _>(|world, physics| {
            physics.sync(world);
            physics.index_changed_colliders();
        });
    }
}

impl Physics {
    /// Applies the velocities from a save. Call this once its bodies have been made.
    pub(super) fn apply_saved_velocities(&mut self) {
        while let Some((entity, velocity)) = self.backlog.velocities.pop() {
            if velocity.check().is_ok() {
                self.set_velocity(entity, Some(&velocity));
                self.characters.get_mut(entity).into_iter().for_each(|character| character.velocity = velocity);
            }
        }
    }
}
