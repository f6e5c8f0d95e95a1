//! What netcode needs of physics: ticks at which the simulation depends on nothing but what can be sent.
//!
//! Rapier's results depend on its contact caches, on who is asleep and on the order of its objects. At a *restart*,
//! bodies are rounded, put in an order that both sides know, and their contacts are forgotten. Sleep is our own.
#![cfg_attr(not(feature = "net"), allow(dead_code, unused_imports))]

mod hindsight;
mod order;
mod rest;

use glam::Vec3;
pub(crate) use hindsight::Sight;
pub(super) use hindsight::Trail;
use rapier3d::geometry::SolverFlags;
use rapier3d::pipeline::{PairFilterContext, PhysicsHooks};
pub(super) use rest::Rest;

use super::bodies::{Motion, valid_velocity};
use super::events::Pair;
use super::triggers::Overlaps;
use super::{Physics, Velocity};
use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::spatial::Transform;

/// Twice rapier's default. Each restart drops the impulses that hold a stack up, and with four, seven crates fall.
const SOLVER_ITERATIONS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Networked {
    /// While set, changes come from the netcode and not from the game, so they wake nothing.
    quiet: bool,
    /// By shooter.
    sights: EntityMap<Sight>,
    /// Kept for its memory.
    work: Vec<Entity>,
}

/// What a body has, at a restart, beside its `Transform`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Drift {
    pub velocity: Velocity,
    /// For how many restarts it has hardly moved.
    pub calm: u8,
}

/// A body that is simulated here.
pub(crate) struct Simulated {
    pub drift: Drift,
    /// Whether restarts round its pose. One that the game guides is left exact, or its path would wander.
    pub is_rounded: bool,
    /// How far its colliders reach from its origin.
    pub radius: f32,
}

/// How the netcode rounds and orders bodies.
pub(crate) struct Restart<'a> {
    pub tick: u64,
    pub round_pose: fn(&Transform) -> Transform,
    pub round_vector: fn(Vec3) -> Vec3,
    pub rank: &'a dyn Fn(Entity) -> u32,
}

/// All that a rollback needs of physics, beside components.
#[derive(Default)]
pub(crate) struct Recollection {
    drifts: Vec<(Entity, Drift)>,
    overlaps: Overlaps,
    contacts: Vec<Pair>,
}

impl Physics {
    /// From the next object on, keeps rapier ready for restarts. Rollbacks then leave the module alone.
    pub(crate) fn join_network(world: &mut World) {
        if let Ok(physics @ Self { networked: None, .. }) = world.resource_mut::<Self>() {
            physics.networked = Some(Networked::default());
            // Rapier renumbers its islands in its first step of any length, and then panics over the old numbers if
            // a step of no length has left gaps in them.
            if physics.rapier.bodies.is_empty() {
                physics.rapier.step();
            }
            let iterations = &mut physics.rapier.integration_parameters.num_solver_iterations;
            *iterations = SOLVER_ITERATIONS.max(*iterations);
            world.spare_module_from_rollbacks::<Self>();
        }
    }

    /// Makes this tick one from which a client can simulate on.
    pub(crate) fn restart(world: &mut World, how: &Restart<'_>) {
        Self::catch_up(world, false);
        _ = world.resource_scope::<Self, _>(|world, physics| physics.round_bodies(world, how));
        Self::catch_up(world, true);
        if let Ok(physics) = world.resource_mut::<Self>() {
            physics.note_trails(how.tick);
        }
        Self::forget_history(world, how.rank);
    }

    pub(crate) fn simulated(&self, world: &World, entity: Entity) -> Option<Simulated> {
        let state = self.bodies.get(entity).filter(|state| state.motion != Motion::Fixed)?;
        let given = || valid_velocity(world, entity);
        let velocity = match state.motion {
            Motion::Dynamic => self.velocity(entity),
            Motion::Walking => given().or(self.velocity(entity)),
            _ => given(),
        };
        let drift = Drift { velocity: velocity.unwrap_or_default(), calm: state.rest.calm };
        Some(Simulated { drift, is_rounded: state.motion != Motion::Guided, radius: state.radius })
    }

    /// To be called right after a restart.
    pub(crate) fn recollect(&self, world: &World, into: &mut Recollection) {
        let drift = |(entity, _)| Some((entity, self.simulated(world, entity)?.drift));
        into.drifts.clear();
        into.drifts.extend(self.bodies.iter().filter_map(drift));
        self.triggers.save(&mut into.overlaps);
        into.contacts.clear();
        into.contacts.extend(self.contacts.pairs());
    }

    /// Goes back to a restart whose components are in the world again. `corrections` win over what was recollected.
    pub(crate) fn resume(
        world: &mut World,
        recollection: Option<&Recollection>,
        corrections: &[(Entity, Drift)],
        rank: &dyn Fn(Entity) -> u32,
    ) {
        let remembered = recollection.map_or(&[][..], |it| &it.drifts);
        for (entity, drift) in corrections {
            write_velocity(world, *entity, drift.velocity);
        }
        Self::catch_up(world, true);
        let Ok(physics) = world.resource_mut::<Self>() else { return };
        remembered.iter().chain(corrections).for_each(|&(entity, drift)| _ = physics.set_drift(entity, drift));
        Self::forget_history(world, rank);
        let Ok(physics) = world.resource_mut::<Self>() else { return };
        if let Some(Recollection { overlaps, contacts, .. }) = recollection {
            physics.triggers.load(overlaps);
            physics.contacts.load(contacts);
        }
        // A body that comes into prediction inside a sensor entered it long ago.
        let is_new = |entity: &Entity| remembered.iter().all(|(known, _)| known != entity);
        physics.adopt_overlaps(corrections.iter().map(|(entity, _)| *entity).filter(is_new));
    }

    /// Tells rapier what has been written since the last step.
    fn catch_up(world: &mut World, quiet: bool) {
        let set_quiet = |world: &mut World, quiet| {
            if let Ok(Self { networked: Some(networked), .. }) = world.resource_mut() {
                networked.quiet = quiet;
            }
        };
        set_quiet(world, quiet);
        world.apply_bindings::<Self>();
        _ = world.resource_scope::<Self, _>(|world, physics| physics.settle(world));
        set_quiet(world, false);
    }

    fn round_bodies(&mut self, world: &mut World, how: &Restart<'_>) {
        let mut entities = self.take_work();
        let moves = self.bodies.iter().filter(|(_, state)| state.moves_itself() && !state.rest.frozen);
        entities.extend(moves.map(|(entity, _)| entity));
        for &entity in &entities {
            let (Some(body), Ok(&pose)) = (self.simulated(world, entity), world.get::<Transform>(entity)) else {
                continue;
            };
            let rounded = (how.round_pose)(&pose);
            if let Some(Ok(pose)) = (rounded != pose).then(|| world.get_mut::<Transform>(entity)) {
                *pose = rounded;
            }
            let Velocity { linear, angular } = body.drift.velocity;
            let velocity = Velocity { linear: (how.round_vector)(linear), angular: (how.round_vector)(angular) };
            let drift = self.judge_calm(entity, &rounded, velocity, world.dt());
            write_velocity(world, entity, drift.velocity);
            self.set_drift(entity, drift);
        }
        self.return_work(entities);
    }

    fn set_drift(&mut self, entity: Entity, Drift { velocity, calm }: Drift) -> Option<()> {
        let state = self.bodies.get_mut(entity).filter(|state| state.motion != Motion::Fixed)?;
        let body = self.rapier.bodies.get_mut(state.handle?)?;
        if state.motion == Motion::Guided {
            state.start = *body.next_position();
            body.set_position(state.start, true);
        }
        state.rest.set_calm(if state.motion == Motion::Dynamic { calm } else { 0 });
        match state.motion {
            Motion::Walking => self.characters.get_mut(entity)?.velocity = velocity,
            Motion::Dynamic if !state.rest.is_resting() || !state.rest.frozen => {
                self.thaw(entity);
                let body = self.rapier.bodies.get_mut(self.bodies.get(entity)?.handle?)?;
                body.set_linvel(velocity.linear, true);
                body.set_angvel(velocity.angular, true);
            }
            _ => {}
        }
        Some(())
    }

    /// A step of no length in which no pair may touch. It also files every collider where it now is, for casts.
    fn forget_history(world: &mut World, rank: &dyn Fn(Entity) -> u32) {
        _ = world.resource_scope::<Self, _>(|world, physics| {
            physics.mark_poses(world);
            physics.put_in_order(world, rank);
            let dt = std::mem::take(&mut physics.rapier.integration_parameters.dt);
            physics.rapier.step_with_events(&Apart, &());
            physics.rapier.integration_parameters.dt = dt;
            physics.contacts.loosen_all();
        });
    }

    fn take_work(&mut self) -> Vec<Entity> {
        self.networked.as_mut().map(|networked| std::mem::take(&mut networked.work)).unwrap_or_default()
    }

    fn return_work(&mut self, mut work: Vec<Entity>) {
        work.clear();
        self.networked.iter_mut().for_each(|networked| networked.work = std::mem::take(&mut work));
    }
}

fn write_velocity(world: &mut World, entity: Entity, velocity: Velocity) {
    if world.has::<Velocity>(entity)
        && world.get::<Velocity>(entity).is_ok_and(|old| *old != velocity)
        && let Ok(old) = world.get_mut::<Velocity>(entity)
    {
        *old = velocity;
    }
}

/// Rapier clears a pair that a filter refuses, which is the only public way to drop its cache.
struct Apart;

impl PhysicsHooks for Apart {
    fn filter_contact_pair(&self, _: &PairFilterContext<'_>) -> Option<SolverFlags> {
        None
    }
}

/// The filter of every other step.
pub(super) struct Together;

impl PhysicsHooks for Together {
    fn filter_contact_pair(&self, _: &PairFilterContext<'_>) -> Option<SolverFlags> {
        Some(SolverFlags::default())
    }
}
