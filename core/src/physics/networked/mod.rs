//! What netcode needs of physics: ticks at which the simulation depends on nothing but what can be sent.
//!
//! Rapier's results depend on its contact caches, on who is asleep and on the order of its objects. At a *restart*,
//! bodies are rounded, put in an order that both sides know, and their contacts are forgotten. Sleep is our own.
#![cfg_attr(not(feature = "net"), allow(dead_code, unused_imports))]

mod gravity;
mod lag_compensation;
mod order;
mod rest;
mod unsettled;

use glam::Vec3;
pub(crate) use gravity::Gravity;
pub(super) use gravity::SharedGravity;
pub(super) use lag_compensation::Trail;
pub(crate) use lag_compensation::ViewTime;
pub(crate) use order::Ranking;
use rapier3d::geometry::{ColliderHandle, SolverFlags};
use rapier3d::pipeline::{PairFilterContext, PhysicsHooks};
pub(super) use rest::Rest;

use self::lag_compensation::LagCompensation;
use self::order::Order;
use super::bodies::{Motion, valid_velocity};
use super::pair::Pair;
use super::triggers::Overlaps;
use super::{CharacterController, Physics, Velocity};
use crate::binding::EntityMap;
use crate::ecs::{Entity, Predicted, Side, World};
use crate::spatial::Transform;

/// Twice rapier's default. Each restart drops the impulses that hold a stack up, and with four, seven crates fall.
const SOLVER_ITERATIONS: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Networked {
    /// While set, changes come from the netcode and not from the game, so they wake nothing.
    quiet: bool,
    lag_compensation: LagCompensation,
    order: Order,
    /// The bodies that move or lately have, each with the number of restarts for which it has not.
    unsettled: EntityMap<usize>,
    /// Whether any body has ever come to rest. Until then no step looks for what it would wake.
    has_any_rested: bool,
    /// Removed colliders that stay in rapier for one more step. See `retire`.
    retired: Vec<ColliderHandle>,
    /// A scratch list, kept for its allocation.
    work: Vec<Entity>,
}

/// A body's state at a restart, apart from its `Transform`.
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
    pub ranking: &'a dyn Ranking,
}

/// All that a rollback needs of physics, beside components.
#[derive(Default)]
pub(crate) struct PhysicsSnapshot {
    drifts: Vec<(Entity, Drift)>,
    overlaps: Overlaps,
    contacts: Vec<Pair>,
}

impl Physics {
    /// Keeps rapier ready for restarts, from the next object that is inserted. Rollbacks then leave the module alone.
    pub(crate) fn join_network(world: &mut World) {
        if let Ok(physics @ Self { networked: None, .. }) = world.resource_mut::<Self>() {
            let mut networked = Networked::default();
            physics.bodies.iter().for_each(|(entity, _)| networked.unsettled.insert(entity, 0));
            physics.networked = Some(networked);
            // Rapier renumbers its islands in its first step of any length, and then panics over the old numbers if
            // a step of no length has left gaps in them.
            if physics.rapier.bodies.is_empty() {
                physics.rapier.step();
            }
            let iterations = &mut physics.rapier.integration_parameters.num_solver_iterations;
            *iterations = SOLVER_ITERATIONS.max(*iterations);
            world.spare_module_from_rollbacks::<Self>();
            _ = world.resource_scope::<Self, _>(|world, physics| physics.share_gravity(world));
        }
    }

    /// Makes this tick one from which a client can simulate on.
    pub(crate) fn restart(world: &mut World, how: &Restart<'_>) {
        Self::catch_up(world, false);
        _ = world.resource_scope::<Self, _>(|world, physics| physics.round_bodies(world, how));
        Self::catch_up(world, true);
        let side = world.side();
        if let (Side::Server, Ok(physics)) = (side, world.resource_mut::<Self>()) {
            physics.note_trails(how.tick);
        }
        Self::forget_history(world, how.ranking);
        world.resource_mut::<Self>().into_iter().for_each(|physics| physics.forget_settled(side));
    }

    pub(crate) fn simulated(&self, world: &World, entity: Entity) -> Option<Simulated> {
        let state = self.bodies.get(entity).filter(|state| state.motion != Motion::Fixed)?;
        let velocity = match state.motion {
            Motion::Dynamic => self.velocity(entity),
            Motion::Walking => self.walking_velocity(world, entity),
            _ => valid_velocity(world, entity),
        };
        let drift = Drift { velocity: velocity.unwrap_or_default(), calm: state.rest.calm };
        Some(Simulated { drift, is_rounded: state.motion != Motion::Guided, radius: state.radius })
    }

    /// Call this right after a restart.
    pub(crate) fn take_snapshot(&self, world: &World, into: &mut PhysicsSnapshot) {
        let drift = |(entity, _)| Some((entity, self.simulated(world, entity)?.drift));
        into.drifts.clear();
        into.drifts.extend(self.unsettled().filter_map(drift));
        self.triggers.save(&mut into.overlaps);
        into.contacts.clear();
        into.contacts.extend(self.contacts.pairs());
    }

    /// Goes back to a restart whose components are in the world again. `corrections` override the snapshot.
    pub(crate) fn resume(
        world: &mut World,
        physics_snapshot: Option<&PhysicsSnapshot>,
        corrections: &[(Entity, Drift)],
        ranking: &dyn Ranking,
    ) {
        let remembered = physics_snapshot.map_or(&[][..], |it| &it.drifts);
        for (entity, drift) in corrections {
            write_velocity(world, *entity, drift.velocity);
        }
        // The replay gives again the impulses that predicted bodies were waiting for.
        _ = world.resource_scope::<Self, _>(|world, physics| {
            physics.backlog.impulses.retain(|impulse| !world.has::<Predicted>(impulse.entity));
        });
        Self::catch_up(world, true);
        _ = world.resource_scope::<Self, _>(|world, physics| physics.reread_controllers(world));
        let Ok(physics) = world.resource_mut::<Self>() else { return };
        remembered.iter().chain(corrections).for_each(|&(entity, drift)| _ = physics.set_drift(entity, drift));
        Self::forget_history(world, ranking);
        let Ok(physics) = world.resource_mut::<Self>() else { return };
        if let Some(PhysicsSnapshot { overlaps, contacts, .. }) = physics_snapshot {
            physics.triggers.load(overlaps);
            physics.contacts.load(contacts);
        }
        // A body that becomes predicted in a sensor or on a floor got there earlier: it gets no `Enter` or `Begin`.
        let is_new = |entity: &Entity| remembered.iter().all(|(known, _)| known != entity);
        let newcomers = corrections.iter().map(|(entity, _)| *entity).filter(is_new);
        physics.adopt_overlaps(newcomers.clone());
        newcomers.for_each(|body| physics.adopt_contacts(body));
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
        _ = world.resource_scope::<Self, _>(|world, physics| physics.sync(world));
        set_quiet(world, false);
    }

    /// Copies the controllers from the world. Physics writes them itself, and a binding misses a rollback that puts
    /// back the value which it last applied.
    fn reread_controllers(&mut self, world: &World) {
        for (entity, character) in self.characters.iter_mut() {
            let valid = world.get_optional::<CharacterController>(entity).filter(|it| it.check().is_ok());
            character.controller = valid.copied().unwrap_or(character.controller);
        }
    }

    fn round_bodies(&mut self, world: &mut World, how: &Restart<'_>) {
        let mut entities = self.take_work();
        let moves = self.unsettled().filter(|(_, state)| state.moves_itself() && !state.rest.frozen);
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
        self.networked.iter_mut().for_each(|networked| networked.has_any_rested |= state.rest.is_resting());
        match state.motion {
            Motion::Walking => {
                let character = self.characters.get_mut(entity)?;
                (character.velocity, character.kick) = (velocity, Vec3::ZERO);
            }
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

    fn forget_history(world: &mut World, ranking: &dyn Ranking) {
        _ = world.resource_scope::<Self, _>(|world, physics| {
            physics.mark_poses(world);
            physics.put_in_order(world, ranking);
            physics.clear_contacts();
        });
    }

    /// Runs a step of no length in which no pair may touch. That also updates rapier's tree of colliders, for casts.
    fn clear_contacts(&mut self) {
        let dt = std::mem::take(&mut self.rapier.integration_parameters.dt);
        self.rapier.step_with_events(&RefuseAllPairs, &());
        // Rapier takes its tree of colliders out to rebalance it, and a step of no length returns before putting it
        // back. The next step begins by putting it back, so a second empty one is run.
        if self.rapier.query_pipeline().bvh.is_empty() {
            self.rapier.step_with_events(&RefuseAllPairs, &());
        }
        self.rapier.integration_parameters.dt = dt;
        self.contacts.loosen_all();
        self.remove_retired();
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
struct RefuseAllPairs;

impl PhysicsHooks for RefuseAllPairs {
    fn filter_contact_pair(&self, _: &PairFilterContext<'_>) -> Option<SolverFlags> {
        None
    }
}
