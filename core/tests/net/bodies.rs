//! Physics under prediction.

use graftwork::net::{Game, Lab, Link, Predicted};
use graftwork::physics::{CastFilter, Physics, Velocity};
use graftwork::prelude::*;

use crate::walkers::{bad_link, lab, named, player, position, settle, stats};

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Hands {
    run: Vec2,
    /// Zero holds fire.
    aim: Vec3,
}

#[derive(Resource, Clone, Default)]
#[resource(outside)]
struct Shots {
    fired: u32,
    hits: u32,
    hits_without_compensation: u32,
}

#[system(stage = Predict)]
fn run(mut runners: Query<(&Hands, &mut Velocity)>) {
    runners.for_each(|(hands, velocity)| velocity.linear = Vec3::new(hands.run.x, velocity.linear.y, hands.run.y));
}

#[system(stage = Predict, side = Server)]
fn shoot(physics: Res<Physics>, shooters: Query<(Entity, &Hands)>, mut shots: ResMut<Shots>) {
    for (shooter, hands) in shooters.iter().filter(|(_, hands)| hands.aim != Vec3::ZERO) {
        let from = hands.aim + Vec3::Z * 3.0;
        let hits = |filter| u32::from(physics.cast_ray(from, Vec3::NEG_Z, 6.0, filter).is_some());
        shots.fired += 1;
        shots.hits += hits(CastFilter::default().as_seen_by(shooter));
        shots.hits_without_compensation += hits(CastFilter::default());
    }
}

fn yard(entities: &str) -> Game {
    let level = format!(
        r#"(version: 1, prefabs: [
            (name: "player", components: {{
                "Transform": (position: (0, 1, 0)), "Velocity": (),
                "RigidBody": (kind: Dynamic, mass: 2, locked: [RotationX, RotationY, RotationZ]),
                "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
            }}),
            (name: "crate", components: {{
                "Transform": (), "RigidBody": (kind: Dynamic, mass: 1),
                "Collider": (shape: Cuboid(half_extents: (0.5, 0.5, 0.5))),
            }}),
        ], entities: [
            (components: {{ "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (200, 1, 200))) }}),
            {entities}
        ])"#
    );
    let setup = |app: &mut App| {
        app.add_module(Physics::default());
        app.world_mut().insert_resource(Shots::default());
        app.discover(module_path!());
    };
    Game::new("yard", setup).scene(Scene::from_ron(&level).unwrap()).player::<Hands>("player")
}

fn crate_at(name: &str, [x, y, z]: [f32; 3]) -> String {
    format!(r#"(name: "{name}", prefab: "crate", components: {{ "Transform": (position: ({x}, {y}, {z})) }}),"#)
}

fn runs(speed: f32) -> Hands {
    Hands { run: Vec2::X * speed, ..Hands::default() }
}

fn tick(world: &World) -> u64 {
    world.resource::<Time>().unwrap().tick()
}

#[test]
fn pushing_sleeping_crates_and_a_jointed_pair_is_predicted_exactly() {
    let joint = r#"(name: "tail", prefab: "crate", components: {
        "Transform": (position: (24, 0.5, 1.7)),
        "Joint": (other: "head", kind: Hinge(axis: (0, 1, 0)), anchor: (0, 0, -0.75), other_anchor: (0, 0, 0.75)),
    }),"#;
    let crates =
        [crate_at("low", [14.0, 0.5, 0.3]), crate_at("high", [14.1, 1.5, 0.2]), crate_at("head", [24.0, 0.5, 0.2])];
    let game = yard(&(crates.concat() + joint)).bot(|world, _| runs(if tick(world) > 150 { 5.0 } else { 0.0 }));
    let mut lab = Lab::new(&game, Link::default().rtt_ms(150).jitter_ms(15)).unwrap();
    let client = lab.join_bot("bot").unwrap();
    settle(&mut lab);
    let [low, tail] = ["low", "tail"].map(|name| named(lab.server(), name).unwrap());
    let watches = [player(lab.server(), "bot"), low, tail].map(|entity| lab.watch(client, entity).unwrap());
    lab.run(450).unwrap();
    assert!(
        position(lab.server(), low).x > 14.5 && position(lab.server(), tail).distance(Vec3::new(24.0, 0.5, 1.7)) > 0.3
    );
    for errors in watches.map(|watch| lab.accuracy(watch).errors()) {
        assert!(errors.len() > 100 && errors.iter().all(|&error| error == 0.0), "{errors:?}");
    }
}

#[test]
fn a_stack_of_ten_stands_comes_to_rest_and_reaches_a_late_joiner() {
    let stack: String = (0..10_u8)
        .map(|it| crate_at(&format!("{it}"), [3.0 + 0.02 * f32::from(it % 3), 0.51 + 1.02 * f32::from(it), 0.0]))
        .collect();
    let mut lab = Lab::new(&yard(&stack), bad_link()).unwrap();
    lab.run(900).unwrap();
    let client = lab.join("late").unwrap();
    settle(&mut lab);
    let before = stats(&lab, client);
    lab.run(300).unwrap();
    let [top, seen] = [lab.server(), lab.client(client)].map(|app| position(app, named(app, "9").unwrap()));
    assert!(top.distance(Vec3::new(3.0, 9.5, 0.0)) < 0.2 && top.distance(seen) < 0.001, "{top} {seen}");
    let after = stats(&lab, client);
    assert!(after.rollbacks == before.rollbacks && after.bytes_received - before.bytes_received < 5 * 700, "{after:?}");
}

#[test]
fn a_shot_at_the_drawn_position_of_a_running_target_hits() {
    let game = yard("").bot(|world, _| runs(if tick(world) % 800 < 400 { 10.0 } else { -4.0 }));
    let (mut lab, shooter) = lab(&game, bad_link());
    lab.join_bot("target").unwrap();
    lab.run(150).unwrap();
    let (me, target) = (player(lab.client(shooter), "first"), player(lab.client(shooter), "target"));
    for round in 0..400 {
        let world = lab.client_mut(shooter).world_mut();
        assert!(!world.has::<Predicted>(target));
        let aim = if round % 10 == 0 { world.drawn_transform(target).unwrap().position } else { Vec3::ZERO };
        world.get_mut::<Hands>(me).unwrap().aim = aim;
        lab.run(1).unwrap();
    }
    settle(&mut lab);
    let shots = lab.server().world().resource::<Shots>().unwrap();
    assert!(
        shots.fired >= 39 && shots.hits_without_compensation <= 3,
        "{} {}",
        shots.fired,
        shots.hits_without_compensation
    );
    assert_eq!(shots.hits, shots.fired);
}
