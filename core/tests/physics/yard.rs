//! An app with physics, and short ways to fill it and look at it.

use graftwork::ecs::Bundle;
use graftwork::physics::*;
use graftwork::prelude::*;

pub struct Yard<H = App>(pub H);

/// What runs a yard's app.
pub trait Host {
    fn app(&self) -> &App;
    fn app_mut(&mut self) -> &mut App;
    fn tick(&mut self) -> graftwork::Result<()>;
}

impl Host for App {
    fn app(&self) -> &App {
        self
    }

    fn app_mut(&mut self) -> &mut App {
        self
    }

    fn tick(&mut self) -> graftwork::Result<()> {
        self.tick()
    }
}

/// What its entity has been sent.
#[derive(Component, Clone, Debug, Default)]
pub struct Heard {
    pub triggers: Vec<Trigger>,
    pub contacts: Vec<Contact>,
}

#[listener]
impl Heard {
    #[on]
    fn trigger(&mut self, trigger: &Trigger) {
        self.triggers.push(*trigger);
    }

    #[on]
    fn contact(&mut self, contact: &Contact) {
        self.contacts.push(*contact);
    }
}

impl Yard {
    pub fn with(physics: Physics) -> Self {
        let mut app = App::new();
        app.add_module(physics);
        Self(app)
    }

    pub fn weightless() -> Self {
        Self::with(Physics::with_gravity(Vec3::ZERO))
    }

    /// With gravity, and a floor whose top is at a height of 0.
    pub fn floored() -> Self {
        let mut yard = Self::with(Physics::default());
        yard.floor();
        yard
    }
}

impl<H: Host> Yard<H> {
    /// Its top is at a height of 0.
    pub fn floor(&mut self) -> Entity {
        self.block((0.0, -0.5, 0.0), (100.0, 0.5, 100.0))
    }

    /// A fixed box.
    pub fn block(&mut self, centre: impl Into<Vec3>, half: impl Into<Vec3>) -> Entity {
        self.spawn((Transform::from_position(centre.into()), Collider::cuboid(half.into())))
    }

    /// A box that moves at `velocity`.
    pub fn platform(&mut self, centre: impl Into<Vec3>, half: impl Into<Vec3>, velocity: Velocity) -> Entity {
        let block = self.block(centre, half);
        self.set(block, (RigidBody::kinematic(), velocity));
        block
    }

    /// A character of any `shape` that is 2 m tall, with its soles just above `feet`.
    pub fn character_of(&mut self, shape: Collider, feet: impl Into<Vec3>) -> Entity {
        let place = Transform::from_position(feet.into() + Vec3::Y * 1.01);
        self.spawn((place, RigidBody::kinematic(), shape, CharacterController::default(), Velocity::ZERO))
    }

    /// A capsule with a radius of 0.5.
    pub fn character(&mut self, feet: impl Into<Vec3>) -> Entity {
        self.character_of(Collider::capsule(2.0, 0.5), feet)
    }

    /// The point 1.01 m below its origin, where a character's ground is.
    pub fn feet(&self, entity: Entity) -> Vec3 {
        self.position(entity) - Vec3::Y * 1.01
    }

    /// Writes the level part of its velocity, as a game does.
    pub fn steer(&mut self, entity: Entity, x: f32, z: f32) {
        let linear = &mut self.edit::<Velocity>(entity).linear;
        (linear.x, linear.z) = (x, z);
    }

    /// By an impulse.
    pub fn throw(&mut self, entity: Entity, gain: impl Into<Vec3>) {
        let impulse = gain.into() * self.raw(entity).mass();
        self.physics().apply_impulse(entity, impulse);
    }

    pub fn is_grounded(&self, entity: Entity) -> bool {
        self.0.app().world().resource::<Physics>().unwrap().is_grounded(entity)
    }

    pub fn world(&mut self) -> &mut World {
        self.0.app_mut().world_mut()
    }

    pub fn physics(&mut self) -> &mut Physics {
        self.world().resource_mut().unwrap()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world().spawn(bundle);
        self.set(entity, Heard::default());
        entity
    }

    pub fn child(&mut self, parent: Entity, bundle: impl Bundle) -> Entity {
        let child = self.spawn(bundle);
        self.world().set_parent(child, parent).unwrap();
        child
    }

    /// A dynamic ball of radius 0.25.
    pub fn ball(&mut self, place: Transform, velocity: Vec3) -> Entity {
        self.spawn((place, RigidBody::dynamic(), Collider::ball(0.25), Velocity::linear(velocity)))
    }

    /// A dynamic cube, a metre wide.
    pub fn cube(&mut self, place: Transform) -> Entity {
        self.spawn((place, RigidBody::dynamic(), unit_cube(), Velocity::ZERO))
    }

    /// A fixed sensor, a metre wide.
    pub fn gate(&mut self, place: Transform) -> Entity {
        self.spawn((place, unit_cube(), Sensor))
    }

    pub fn set(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world().insert(entity, bundle).unwrap();
    }

    pub fn get<T: Component + Clone>(&self, entity: Entity) -> T {
        self.0.app().world().get::<T>(entity).unwrap().clone()
    }

    pub fn edit<T: Component>(&mut self, entity: Entity) -> &mut T {
        self.world().get_mut(entity).unwrap()
    }

    #[track_caller]
    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.0.tick().unwrap();
        }
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.0.app().world().world_transform(entity).unwrap().position
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.get::<Velocity>(entity).linear
    }

    pub fn raw(&self, entity: Entity) -> &rapier3d::dynamics::RigidBody {
        let physics = self.0.app().world().resource::<Physics>().unwrap();
        &physics.rapier().bodies[physics.body_handle(entity).unwrap()]
    }

    /// Takes the triggers that an entity has heard.
    pub fn triggers(&mut self, entity: Entity) -> Vec<(TriggerState, Entity)> {
        self.edit::<Heard>(entity).triggers.drain(..).map(|trigger| (trigger.state, trigger.other)).collect()
    }

    /// The same without the stays.
    pub fn crossings(&mut self, entity: Entity) -> Vec<(TriggerState, Entity)> {
        self.triggers(entity).into_iter().filter(|(state, _)| *state != TriggerState::Stay).collect()
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

pub fn unit_cube() -> Collider {
    Collider::cuboid(Vec3::splat(0.5))
}

/// Two triangles in the XZ plane.
pub fn sheet(half: f32) -> Collider {
    let corners = [(-half, -half), (half, -half), (half, half), (-half, half)].map(|(x, z)| Vec3::new(x, 0.0, z));
    Collider::mesh(corners, [[0, 2, 1], [0, 3, 2]])
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, tolerance), "{actual} is not within {tolerance} of {expected}");
}
