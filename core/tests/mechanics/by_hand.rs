//! What the server spawns without a prefab arrives whole, and what a prefab or the scene says costs no bytes.

use graftwork::animation::{AmbientClip, Animator, Clip, Tint};
use graftwork::net::{Game, Predicted, ServerOnly};
use graftwork::physics::{CharacterController, Collider, RigidBody, Sensor, Velocity};
use graftwork::prelude::*;
use graftwork::render::{Color, Material, Mesh};
use graftwork::scene::Name;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls(i8);

#[system(stage = Predict)]
fn walk(mut walkers: Query<(&Controls, &mut Velocity)>) {
    walkers.for_each(|(controls, velocity)| velocity.linear = Vec3::new(controls.0.into(), velocity.linear.y, 0.0));
}

fn crates() -> Game {
    let parts = r##""RigidBody": (), "Collider": (shape: Ball(radius: 0.5)), "Mesh": Ball(radius: 0.5), "Material": (color: "#ff0000")"##;
    let prefab = format!(r#"(name: "ball", components: {{ "Transform": (position: (5, 3, 5)), {parts} }}),"#);
    let entity = format!(r#"(name: "old", components: {{ "Transform": (position: (-5, 9, 5)), {parts} }}),"#);
    game::<Controls>(module_path!(), yard(&prefab, &entity), |_| ())
}

#[test]
fn a_crate_and_a_wall_are_seen_and_predicted_by_early_and_late_clients() {
    let (mut lab, client, ann) = with_ann(&crates(), link());
    let (half, red) = (Vec3::splat(0.5), Material::new(Color::rgb(255, 0, 0)));
    let body = (RigidBody::dynamic(), Velocity::ZERO, Collider::cuboid(half), Name::new("crate"));
    let thing =
        server(&mut lab).spawn((Transform::from_xyz(2.0, 0.5, 0.0), Mesh::Cuboid { half_extents: half }, red.clone()));
    server(&mut lab).insert(thing, body).unwrap();
    server(&mut lab).spawn((Transform::from_xyz(6.0, 1.0, 0.0), Collider::cuboid(Vec3::ONE)));
    lab.run(60).unwrap();
    let watches = [ann, thing].map(|body| lab.watch(client, body).unwrap());
    steer(&mut lab, client, Controls(4));
    lab.run(120).unwrap();
    steer(&mut lab, client, Controls(0));
    assert!((place(lab.server(), thing).x - 4.5).abs() < 0.1);
    assert!(watches.iter().all(|&watch| worst(lab.accuracy(watch).errors()) < 0.01));
    let late = join_at(&mut lab, "late", 50.0);
    assert_eq!((seen(&lab, late, thing), seen(&lab, late, thing)), (Some(red), Some(Name::new("crate"))));
    assert_same(&lab, [client, late]);
}

#[test]
fn characters_sensors_and_clips_arrive() {
    let (mut lab, client, _) = with_ann(&crates(), lossy());
    let clip = || Clip::new("bob").position(0.0, Vec3::ZERO).position(1.0, Vec3::Y);
    let (ambient, animator) = (AmbientClip::new(clip()).unwrap(), Animator::new([clip()]).unwrap());
    let (controller, tint) = (CharacterController::default().with_step_height(0.5), Tint(Vec3::X.extend(1.0)));
    let world = server(&mut lab);
    let guard = world.spawn((Transform::from_xyz(3.0, 1.01, 0.0), RigidBody::kinematic(), Collider::capsule(2.0, 0.5)));
    world.insert(guard, (controller, animator.clone(), tint)).unwrap();
    let coin = world.spawn((Transform::from_xyz(30.0, 1.0, 0.0), Collider::ball(1.0), Sensor, ambient.clone()));
    lab.run(90).unwrap();
    let controller = *lab.server().world().get::<CharacterController>(guard).unwrap();
    assert_eq!((seen(&lab, client, guard), seen(&lab, client, guard)), (Some(controller), Some(tint)));
    assert_eq!(seen::<Animator>(&lab, client, guard).unwrap().clips(), animator.clips());
    assert_eq!((seen(&lab, client, coin), seen(&lab, client, coin)), (Some(Sensor), Some(ambient)));
}

#[test]
fn what_is_as_the_prefab_or_the_scene_has_it_costs_no_bytes() {
    let (mut lab, client, _) = with_ann(&crates(), lossy());
    let ball = server(&mut lab).spawn_prefab("ball").unwrap();
    // Written, but not changed.
    server(&mut lab).get_mut::<Material>(ball).unwrap().glow = 0.0;
    lab.run(120).unwrap();
    let late = join_at(&mut lab, "late", 50.0);
    for client in [client, late] {
        assert_eq!(["RigidBody", "Collider", "Mesh", "Material", "Name"].map(|it| bytes_for(&lab, client, it)), [0; 5]);
        assert_eq!(seen(&lab, client, ball), Some(Mesh::Ball { radius: 0.5 }));
    }
}

#[test]
fn a_child_of_what_is_not_sent_is_drawn_where_it_is() {
    let (mut lab, client, _) = with_ann(&crates(), link());
    let world = server(&mut lab);
    let hidden = world.spawn((Transform::from_xyz(20.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)), ServerOnly));
    let child = world.spawn(Transform::from_xyz(0.0, 1.0, 1.0));
    world.set_parent(child, hidden).unwrap();
    lab.run(60).unwrap();
    assert_eq!(drawn(&lab, client, child), Vec3::new(20.0, 2.0, 2.0));
    assert_same(&lab, [client]);
}

#[test]
fn a_child_that_is_put_down_outlives_a_carrier_that_goes_in_the_same_tick() {
    for seed in 0..8 {
        let (mut lab, client, _) = with_ann(&crates(), link().loss_percent(20.0).seed(seed));
        let (flag, carrier) =
            (named(lab.server(), "old"), server(&mut lab).spawn((Transform::from_xyz(60.0, 0.0, 0.0), Predicted)));
        server(&mut lab).remove::<RigidBody>(flag).unwrap();
        server(&mut lab).set_parent(flag, carrier).unwrap();
        lab.run(90).unwrap();
        let (copy, pose) = (lab.on_client(client, flag).unwrap(), lab.server().world().world_transform(flag).unwrap());
        let world = server(&mut lab);
        world.clear_parent(flag).and(world.set_world_transform(flag, pose)).and(world.despawn(carrier)).unwrap();
        for _ in 0..90 {
            lab.run(1).unwrap();
            assert_eq!(lab.on_client(client, flag), Some(copy));
            assert!(drawn(&lab, client, flag).distance(pose.position) < 0.02);
        }
    }
}

#[test]
fn a_body_that_the_game_steers_is_predicted_and_a_far_one_shows_its_speed() {
    let (mut lab, client, _) = with_ann(&crates(), link());
    let far = join_at(&mut lab, "far", 80.0);
    let body = (RigidBody::dynamic(), Velocity::ZERO, Collider::cuboid(Vec3::splat(0.5)));
    let cart = server(&mut lab).spawn((Transform::from_xyz(-3.0, 0.5, 3.0), Controls(2)));
    server(&mut lab).insert(cart, body).unwrap();
    lab.run(60).unwrap();
    let watch = lab.watch(client, cart).unwrap();
    lab.run(90).unwrap();
    assert!(worst(lab.accuracy(watch).errors()) < 0.01);
    assert!((seen::<Velocity>(&lab, far, cart).unwrap().linear.x - 2.0).abs() < 0.2);
    server(&mut lab).remove::<Controls>(cart).unwrap();
    lab.run(180).unwrap();
    assert_eq!([client, far].map(|it| seen(&lab, it, cart)), [Some(Velocity::ZERO); 2]);
    assert_same(&lab, [client, far]);
}
