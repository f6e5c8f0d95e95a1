//! The module: rapier's world, what ties it to entities, and the order of a physics tick.

use std::any::TypeId;
use std::fmt;
use std::hash::Hasher;
use std::ops::{Deref, DerefMut};

use glam::Vec3;
use rapier3d::dynamics::{CCDSolver, ImpulseJointHandle, RigidBodyHandle};
use rapier3d::geometry::ColliderHandle;
use rapier3d::pipeline::{CollisionPipeline, PhysicsPipeline, PhysicsWorld};

use super::bodies::BodyState;
use super::character::Character;
use super::colliders::ColliderState;
use super::contacts::Contacts;
use super::impulses::Impulse;
use super::joints::JointState;
use super::limits::LARGEST;
use super::model_shapes::ModelShapes;
use super::networked::{Networked, SharedGravity};
use super::triggers::Triggers;
use super::{RigidBody, events, hierarchy, limits};
use crate::app::{App, Module};
use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::registry::Digest;
use crate::{Error, Result};

/// The physics module. After `app.add_module(Physics::default())` it is a resource, for casts and impulses.
#[derive(Clone)]
pub struct Physics {
    pub(super) rapier: Rapier,
    pub(super) bodies: EntityMap<BodyState>,
    pub(super) colliders: EntityMap<ColliderState>,
    pub(super) joints: EntityMap<JointState>,
    pub(super) characters: EntityMap<Character>,
    pub(super) triggers: Triggers,
    pub(super) contacts: Contacts,
    pub(super) backlog: Backlog,
    /// The bodies that move by themselves below a parent, each with its depth, shallowest first.
    pub(super) nested: Vec<(usize, Entity)>,
    /// The dynamic bodies that rapier does not sweep against all that should stop them.
    pub(super) unswept: EntityMap<()>,
    /// The bodies that rapier has as kinematic.
    pub(super) kinematic: EntityMap<()>,
    /// The bodies whose pose or velocity may differ from their components after this tick's step. Some come twice.
    pub(super) stirred: Vec<Entity>,
    /// Whether the game has had rapier itself to change: ever, and since the last step.
    pub(super) was_ever_lent: bool,
    was_lent: bool,
    /// The bodies that have left the range of positions in this step.
    pub(super) strays: Vec<Entity>,
    pub(super) model_shapes: ModelShapes,
    pub(super) shared_gravity: SharedGravity,
    /// Present only in the app of a server or a client.
    pub(super) networked: Option<Networked>,
}

/// What rapier has yet to be told. Where a collider belongs depends on other entities, so the bindings note their
/// changes here, and all are synced together before the step.
#[derive(Clone, Default)]
pub(super) struct Backlog {
    /// Entities whose bodies and colliders may be out of date.
    pub entities: Vec<Entity>,
    /// Entities that may be out of date together with all their descendants.
    pub trees: Vec<Entity>,
    /// The entities of `trees` that are done. Each is walked once, however many of its ancestors moved.
    pub walked: EntityMap<()>,
    /// Bodies whose mass may have changed.
    pub masses: Vec<Entity>,
    pub impulses: Vec<Impulse>,
    /// Characters that the game has put far from where they were.
    pub teleported: Vec<Entity>,
    /// Velocities from a save, for bodies that have no `Velocity`.
    pub velocities: Vec<(Entity, super::Velocity)>,
    /// Whether the joints must be synced.
    pub joints: bool,
    /// Whether `Physics::nested` must be rebuilt.
    pub nested: bool,
}

impl Physics {
    /// A module whose gravity is `gravity`, in metres a second squared. The default is 9.81 down the Y axis.
    pub fn with_gravity(gravity: Vec3) -> Self {
        Self {
            rapier: Rapier(PhysicsWorld { gravity, ..PhysicsWorld::default() }),
            shared_gravity: SharedGravity::new(gravity),
            bodies: EntityMap::default(),
            colliders: EntityMap::default(),
            joints: EntityMap::default(),
            characters: EntityMap::default(),
            triggers: Triggers::default(),
            contacts: Contacts::default(),
            backlog: Backlog::default(),
            nested: Vec::new(),
            unswept: EntityMap::default(),
            kinematic: EntityMap::default(),
            stirred: Vec::new(),
            was_ever_lent: false,
            was_lent: false,
            strays: Vec::new(),
            model_shapes: ModelShapes::default(),
            networked: None,
        }
    }

    /// The acceleration of a falling body.
    pub fn gravity(&self) -> Vec3 {
        self.rapier.gravity
    }

    /// Changes gravity, and wakes every body to feel it. Clients follow the server's.
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<()> {
        limits::vector("gravity", gravity)?;
        if self.rapier.gravity != gravity {
            self.rapier.gravity = gravity;
            self.rapier.wake_up_all(true);
            self.wake_all();
        }
        Ok(())
    }

    /// Rapier itself.
    pub fn rapier(&self) -> &PhysicsWorld {
        &self.rapier
    }

    /// Rapier itself, to change. Leave the `user_data` of bound objects alone, and let their components remove them.
    pub fn rapier_mut(&mut self) -> &mut PhysicsWorld {
        (self.was_ever_lent, self.was_lent) = (true, true);
        &mut self.rapier
    }

    /// Rapier's handle for the entity's body, from its first tick on.
    pub fn body_handle(&self, entity: Entity) -> Option<RigidBodyHandle> {
        self.bodies.get(entity)?.handle
    }

    /// Rapier's handle for the entity's collider. It changes when the component does.
    pub fn collider_handle(&self, entity: Entity) -> Option<ColliderHandle> {
        self.colliders.get(entity)?.handle
    }

    /// Rapier's handle for the entity's joint. It changes when the component does.
    pub fn joint_handle(&self, entity: Entity) -> Option<ImpulseJointHandle> {
        self.joints.get(entity)?.handle()
    }

    /// The entity whose `Collider` has this handle.
    pub fn collider_entity(&self, handle: ColliderHandle) -> Option<Entity> {
        let entity = entity_in(self.rapier.colliders.get(handle)?.user_data)?;
        (self.collider_handle(entity) == Some(handle)).then_some(entity)
    }

    /// Tells rapier everything in the backlog. Entities go in order of id, whatever order they were noted in.
    pub(super) fn sync(&mut self, world: &mut World) {
        self.note_moved_trees(world);
        self.note_saved_models(world);
        if let Err(error) = limits::vector("gravity", self.rapier.gravity) {
            self.rapier.gravity = Vec3::ZERO;
            world.report(error.context("physics goes on without gravity"));
        }
        self.share_gravity(world);
        self.rapier.integration_parameters.dt = world.dt();
        self.for_each_outdated(world, "body", Self::sync_body);
        self.for_each_outdated(world, "collider", Self::sync_collider);
        self.backlog.entities.clear();
        self.sync_masses();
        self.sync_joints(world);
        self.reset_teleported_characters(world);
        self.apply_saved_velocities();
        self.apply_impulses(world);
    }

    fn for_each_outdated(&mut self, world: &mut World, what: &str, sync: fn(&mut Self, &World, Entity) -> Result<()>) {
        self.expand_trees(world);
        self.backlog.entities.sort_unstable();
        self.backlog.entities.dedup();
        for index in 0..self.backlog.entities.len() {
            let entity = self.backlog.entities[index];
            if let Err(error) = sync(self, world, entity) {
                world.report(fault(what, entity, error));
            }
        }
    }

    /// Valid numbers can still overflow. These are the bodies and colliders that the last step disabled for that.
    pub(super) fn overflowed(&self) -> impl Iterator<Item = (&'static str, Entity)> {
        let quarantine = self.rapier.quarantine();
        let bodies = quarantine.bodies().iter().filter_map(|body| entity_in(self.rapier.bodies.get(*body)?.user_data));
        let colliders = quarantine.colliders().iter().filter_map(|collider| self.collider_entity(*collider));
        bodies.map(|entity| ("body", entity)).chain(colliders.map(|entity| ("collider", entity)))
    }
}

impl Default for Physics {
    fn default() -> Self {
        Self::with_gravity(Vec3::new(0.0, -9.81, 0.0))
    }
}

impl fmt::Debug for Physics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Physics")
            .field("gravity", &self.gravity())
            .field("bodies", &self.bodies.len())
            .field("colliders", &self.colliders.len())
            .finish_non_exhaustive()
    }
}

impl Module for Physics {
    fn install(app: &mut App) {
        hierarchy::install(app.world_mut());
    }

    fn begin(world: &mut World) -> Result<()> {
        world.resource_scope::<Self, _>(|world, physics| {
            physics.sync(world);
            physics.update_frozen_bodies(world);
            physics.move_characters(world);
        })
    }

    fn work(&mut self, _dt: f32) {
        self.keep_motors_awake();
        self.look_ahead();
        let before = self.note_active_bodies();
        self.step_noting_contacts();
        self.note_woken_bodies(before);
        self.remove_retired();
        self.return_tunnellers();
        self.find_triggers();
        self.end_paths();
    }

    fn awake(&self, main: TypeId) -> Option<&[Entity]> {
        // A pass over whole tables is quicker for each body than a lookup.
        let is_few = 2 * self.stirred.len() < self.bodies.len();
        (main == TypeId::of::<RigidBody>() && is_few && !self.was_lent).then_some(&self.stirred)
    }

    fn end(world: &mut World) -> Result<()> {
        world.resource_scope::<Self, _>(|world, physics| {
            for (what, entity) in physics.overflowed() {
                let message =
                    "its numbers are no longer finite, so it is switched off until its `Transform` is written";
                world.report(fault(what, entity, limits::invalid(message)));
            }
            for entity in physics.strays.drain(..) {
                let message = format!(
                    "its `position` has left the range from -{LARGEST} to {LARGEST}, so it is switched off until its \
                     `Transform` puts it back"
                );
                world.report(fault("body", entity, limits::invalid(message)));
            }
            physics.stirred.clear();
            physics.was_lent = false;
            physics.read_nested_bodies(world);
            physics.send_contacts(world);
            events::publish_triggers(&mut physics.triggers, world);
        })
    }

    fn save(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn digest(&self, digest: &mut Digest) {
        for (_, body) in self.rapier.bodies.iter() {
            let vectors = [body.translation(), body.linvel(), body.angvel()].map(|vector| vector.to_array());
            for number in vectors.as_flattened().iter().chain(&body.rotation().to_array()) {
                digest.write_u32(number.to_bits());
            }
            digest.write_u8((body.is_sleeping() || body.is_fixed()).into());
        }
        for pair in self.triggers.pairs().chain(self.contacts.pairs()) {
            digest.write_u64(pair.0.to_bits());
            digest.write_u64(pair.1.to_bits());
        }
    }
}

pub(super) fn user_data(entity: Entity) -> u128 {
    entity.to_bits().into()
}

pub(super) fn entity_in(user_data: u128) -> Option<Entity> {
    Entity::from_bits(user_data.try_into().ok()?)
}

pub(super) fn fault(what: &str, entity: Entity, error: Error) -> Error {
    error.context(format_args!("the {what} of entity {entity}"))
}

/// Passes an error on only if the last attempt had none, so that a lasting fault is reported once.
pub(super) fn first_failure<T>(failed: &mut bool, result: Result<T>) -> Result<Option<T>> {
    let reported = std::mem::replace(failed, result.is_err());
    result.map(Some).or_else(|error| if reported { Ok(None) } else { Err(error) })
}

/// Rapier's world, which is not `Clone` itself.
pub(super) struct Rapier(PhysicsWorld);

impl Clone for Rapier {
    fn clone(&self) -> Self {
        Self(PhysicsWorld {
            gravity: self.gravity,
            integration_parameters: self.integration_parameters,
            islands: self.islands.clone(),
            broad_phase: self.broad_phase.clone(),
            narrow_phase: self.narrow_phase.clone(),
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            impulse_joints: self.impulse_joints.clone(),
            multibody_joints: self.multibody_joints.clone(),
            soft_bodies: self.soft_bodies.clone(),
            // These are only caches, but they assume that their last step was this world's, so a copy gets new ones.
            physics_pipeline: PhysicsPipeline::new(),
            collision_pipeline: CollisionPipeline::new(),
            ccd_solver: CCDSolver::new(),
        })
    }
}

impl Deref for Rapier {
    type Target = PhysicsWorld;

    fn deref(&self) -> &PhysicsWorld {
        &self.0
    }
}

impl DerefMut for Rapier {
    fn deref_mut(&mut self) -> &mut PhysicsWorld {
        &mut self.0
    }
}
