//! An app with physics, and short ways to fill it and look at it.

use graftwork::ecs::Bundle;
use graftwork::physics::*;
use graftwork::prelude::*;

pub struct Yard(pub App);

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
        yard.spawn((at(0.0, -0.5, 0.0), Collider::cuboid(Vec3::new(100.0, 0.5, 100.0))));
        yard
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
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
        self.0.world().get::<T>(entity).unwrap().clone()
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
        self.0.world().world_transform(entity).unwrap().position
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.get::<Velocity>(entity).linear
    }

    pub fn raw(&self, entity: Entity) -> &rapier3d::dynamics::RigidBody {
        let physics = self.0.world().resource::<Physics>().unwrap();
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
