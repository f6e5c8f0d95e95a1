//! Physics in scene files.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

const LEVEL: &str = r#"(version: 1, entities: [
    (name: "floor", components: {"Transform": (), "Collider": (
        shape: Mesh(vertices: [(-9, 0, -9), (9, 0, -9), (0, 0, 9)], triangles: [(0, 2, 1)]), friction: 0.1, layers: 3,
    )}),
    (name: "hook", components: {"Transform": (position: (0, 5, 0)), "RigidBody": (kind: Fixed, locked: [Y, RotationX])}),
    (name: "door", components: {
        "Transform": (position: (1, 5, 0)),
        "RigidBody": (mass: 20, angular_damping: 0.5),
        "Collider": (shape: Cuboid(half_extents: (1, 1, 0.1))),
        "Joint": (other: "hook", kind: Hinge(axis: (0, 1, 0)), anchor: (-1, 0, 0), limits: (0, 1.5), motor: (speed: 2, max_force: 500)),
    }),
    (name: "walker", components: {
        "Transform": (position: (0, 2, 0)), "RigidBody": (kind: Kinematic), "Velocity": (linear: (0, 0, 1)),
        "Collider": (shape: Capsule(height: 2, radius: 0.5)), "CharacterController": (step_height: 0.5),
    }),
    (name: "zone", components: {"Transform": (position: (0, 1, 2)), "Collider": (shape: Ball(radius: 1)), "Sensor": ()}),
])"#;

#[test]
fn every_component_can_be_written_in_a_scene_and_saved() {
    let mut yard = Yard::with(Physics::default());
    let level = Scene::from_ron(LEVEL).unwrap().spawn(yard.world()).unwrap();
    let [hook, door, walker, zone] = ["hook", "door", "walker", "zone"].map(|name| level.entity(name).unwrap());
    let body = RigidBody::dynamic().with_mass(20.0).with_damping(0.0, 0.5);
    let joint =
        Joint::hinge(hook, Vec3::Y).with_anchors(Vec3::NEG_X, Vec3::ZERO).with_limits(0.0, 1.5).with_motor(2.0, 500.0);
    assert_eq!((yard.get(door), yard.get(door)), (body, joint));
    assert_eq!(yard.get::<Collider>(door), Collider::cuboid(Vec3::new(1.0, 1.0, 0.1)));
    yard.run(120);
    assert_near(yard.position(walker), (0.0, 1.01, 2.0), 0.05);
    assert_eq!(yard.get::<TriggerEvents>(zone).inside().collect::<Vec<_>>(), [walker]);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.ron");
    yard.world().save(&path).unwrap();
    let mut loaded = Yard::with(Physics::default());
    let level = Scene::load(&path).unwrap().spawn(loaded.world()).unwrap();
    let [hook, copy] = ["hook", "door"].map(|name| level.entity(name).unwrap());
    assert_eq!(loaded.get::<RigidBody>(hook).locked, Axes::Y | Axes::ROTATION_X);
    assert_eq!(loaded.get::<RigidBody>(copy), body);
    loaded.run(30);
    assert_near(loaded.position(copy), (1.5_f32.cos(), 5.0, -(1.5_f32.sin())), 0.02);
}

#[test]
fn a_bad_size_or_a_missing_transform_is_a_fault_of_the_scene() {
    let text = LEVEL.replace("Ball(radius: 1)", "Ball(radius: -1)");
    let error = Scene::from_ron(&text).unwrap_err().to_string();
    assert!(error.contains("16:") && error.contains("`radius` is -1.0; it must be from 0.0001 to 10000000"), "{error}");
    let text = LEVEL.replace(r#""Transform": (position: (0, 5, 0)), "#, "");
    let error = Scene::from_ron(&text).unwrap_err().to_string();
    assert!(error.contains("5:") && error.contains("RigidBody") && error.contains("Transform"), "{error}");
}

#[test]
fn a_world_whose_joint_has_let_go_still_saves_and_loads() {
    let mut yard = Yard::with(Physics::default());
    let level = Scene::from_ron(LEVEL).unwrap().spawn(yard.world()).unwrap();
    yard.run(1);
    yard.world().despawn(level.entity("hook").unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.ron");
    yard.world().save(&path).unwrap();
    let mut loaded = Yard::with(Physics::default());
    let door = Scene::load(&path).unwrap().spawn(loaded.world()).unwrap().entity("door").unwrap();
    loaded.run(30);
    assert!(loaded.position(door).y < 4.0);
}

/// Each trigger and contact that has begun or ended.
#[derive(Component, Authoring, Clone, Debug, Default, PartialEq)]
struct Diary(Vec<String>);

#[listener]
impl Diary {
    #[on]
    fn trigger(&mut self, trigger: &Trigger) {
        self.0.extend((trigger.state != TriggerState::Stay).then(|| format!("{:?}", trigger.state)));
    }

    #[on]
    fn contact(&mut self, contact: &Contact) {
        self.0.push(format!("{:?}", contact.state));
    }
}

#[test]
fn after_a_load_what_rests_stays_in_its_sensor_and_on_its_floor_and_what_flies_flies_on() {
    const LEVEL: &str = r#"(version: 1, entities: [
        (components: {"Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (9, 1, 9)))}),
        (components: {"Transform": (), "Collider": (shape: Ball(radius: 1)), "Sensor": ()}),
        (name: "box", components: {
            "Transform": (position: (0, 0.5, 0)), "RigidBody": (), "Diary": [],
            "Collider": (shape: Cuboid(half_extents: (0.5, 0.5, 0.5))),
        }),
        (name: "meteor", components: {"Transform": (position: (50, 0, 0)), "RigidBody": (mass: 1)}),
    ])"#;
    let mut yard = Yard::with(Physics::with_gravity(Vec3::new(0.0, -3.0, 0.0)));
    let level = Scene::from_ron(LEVEL).unwrap().spawn(yard.world()).unwrap();
    let [crate_, meteor] = ["box", "meteor"].map(|name| level.entity(name).unwrap());
    yard.run(200);
    yard.world().resource_mut::<Physics>().unwrap().apply_impulse(meteor, Vec3::X);
    let folder = tempfile::tempdir().unwrap();
    yard.world().save(folder.path().join("save.ron")).unwrap();
    let mut loaded = Yard::with(Physics::default());
    let level = Scene::load(folder.path().join("save.ron")).unwrap().spawn(loaded.world()).unwrap();
    assert_eq!(["box", "meteor"].map(|name| level.entity(name).unwrap()), [crate_, meteor]);

    for yard in [&mut yard, &mut loaded] {
        assert!(yard.is_grounded(crate_));
        yard.run(30);
        assert_eq!(yard.get::<Diary>(crate_).0, ["Begin", "Enter"]);
        yard.world().get_mut::<Transform>(crate_).unwrap().position.y = 20.0;
        yard.run(3);
        assert_eq!(yard.get::<Diary>(crate_).0.len(), 4, "{:?}", yard.get::<Diary>(crate_));
    }
    assert_near(loaded.position(meteor), yard.position(meteor), 1e-4);
}
