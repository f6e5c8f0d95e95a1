//! Enter, Stay and Exit.

use graftwork::physics::TriggerState::{Enter, Exit, Stay};
use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

#[test]
fn both_entities_get_one_enter_a_stay_each_further_tick_and_one_exit() {
    let mut yard = Yard::weightless();
    let gate = yard.gate(at(2.0, 0.0, 0.0));
    // They overlap while x is between 1.25 and 2.75: after ticks 13 to 27.
    let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::X * 6.0);
    for tick in 1..=40 {
        yard.run(1);
        let state = match tick {
            13 => Some(Enter),
            14..=27 => Some(Stay),
            28 => Some(Exit),
            _ => None,
        };
        for (me, other) in [(gate, ball), (ball, gate)] {
            assert_eq!(yard.triggers(me), Vec::from_iter(state.map(|state| (state, other))), "tick {tick}");
            let listed = yard.world().get::<TriggerEvents>(me).map(|list| list.to_vec()).unwrap_or_default();
            assert_eq!(listed, Vec::from_iter(state.map(|state| Trigger { other, state })), "tick {tick}");
        }
    }
}

#[test]
fn every_kind_of_moving_body_triggers() {
    for kind in 0..5 {
        let mut yard = Yard::weightless();
        let gate = yard.gate(at(2.0, 0.0, 0.0));
        let mover = yard.ball(at(0.0, 0.0, 0.0), Vec3::X * 6.0);
        match kind {
            0 => {}
            1 => yard.set(mover, Sensor),
            2 => yard.set(mover, RigidBody::kinematic()),
            3 => yard.set(mover, (RigidBody::kinematic(), CharacterController::default())),
            _ => yard.set(mover, (RigidBody::kinematic(), Velocity::ZERO)),
        }
        for _ in 0..40 {
            if kind == 4 {
                yard.edit::<Transform>(mover).position.x += 0.1;
            }
            yard.run(1);
        }
        assert_eq!(yard.crossings(gate), [(Enter, mover), (Exit, mover)], "kind {kind}");
    }
}

#[test]
fn fixed_things_other_layers_and_a_sensors_own_body_do_not_trigger() {
    let mut yard = Yard::weightless();
    let gate = yard.gate(at(0.0, 0.0, 0.0));
    yard.spawn((at(0.0, 0.0, 0.0), unit_cube()));
    yard.spawn((at(0.0, 0.0, 0.0), unit_cube(), RigidBody::fixed()));
    yard.spawn((at(0.0, 0.0, 0.0), unit_cube().with_layers(2, 2), RigidBody::dynamic()));
    let body = yard.cube(at(9.0, 0.0, 0.0));
    let feeler = yard.child(body, (at(0.0, 0.0, 0.0), unit_cube(), Sensor));
    yard.run(3);
    assert_eq!((yard.triggers(gate), yard.triggers(feeler)), (vec![], vec![]));
    assert!(yard.get::<TriggerEvents>(gate).is_empty());
}

#[test]
fn a_sensor_on_a_body_feels_a_wall_and_speaks_for_itself() {
    let mut yard = Yard::weightless();
    let wall = yard.spawn((at(3.0, 2.0, 0.0), unit_cube()));
    let body = yard.ball(at(0.0, 0.0, 0.0), Vec3::X * 6.0);
    let feeler = yard.child(body, (at(0.0, 2.0, 0.0), unit_cube(), Sensor));
    yard.run(60);
    assert_eq!(yard.crossings(feeler), [(Enter, wall), (Exit, wall)]);
    assert_eq!(yard.crossings(wall), [(Enter, feeler), (Exit, feeler)]);
    assert_eq!(yard.triggers(body), []);
}

#[test]
fn a_body_with_two_colliders_that_crosses_a_thousand_times_makes_a_thousand_of_each() {
    let mut yard = Yard::weightless();
    let gate = yard.gate(at(0.0, 0.0, 0.0));
    let body = yard.spawn((at(-2.0, 0.0, 0.0), RigidBody::dynamic()));
    let parts = [-0.3, 0.3].map(|x| yard.child(body, (at(x, 0.0, 0.0), Collider::ball(0.25))));
    for crossing in 0..1000 {
        yard.set(body, Velocity::linear(Vec3::X * if crossing % 2 == 0 { 40.0 } else { -40.0 }));
        yard.run(6);
    }
    assert_eq!(yard.crossings(gate), [(Enter, body), (Exit, body)].repeat(1000));
    assert_eq!(yard.crossings(body), [(Enter, gate), (Exit, gate)].repeat(1000));
    assert_eq!(yard.triggers(parts[0]), []);
}

#[test]
fn an_exit_names_who_left_however_the_overlap_ends() {
    let endings: [fn(&mut Yard, Entity, Entity); 12] = [
        |yard, _, ball| yard.world().despawn(ball).unwrap(),
        |yard, _, ball| yard.world().remove::<Collider>(ball).unwrap(),
        |yard, _, ball| yard.world().remove::<RigidBody>(ball).unwrap(),
        |yard, _, ball| yard.set(ball, at(9.0, 0.0, 0.0)),
        |yard, _, ball| yard.edit::<RigidBody>(ball).kind = BodyKind::Fixed,
        |yard, _, ball| yard.edit::<Collider>(ball).collides_with = 0,
        |yard, _, ball| yard.edit::<Transform>(ball).scale = Vec3::splat(0.1),
        |yard, gate, _| yard.world().despawn(gate).unwrap(),
        |yard, gate, _| yard.world().remove::<Sensor>(gate).unwrap(),
        |yard, gate, _| yard.world().remove::<Collider>(gate).unwrap(),
        |yard, gate, _| yard.set(gate, at(9.0, 0.0, 0.0)),
        |yard, gate, _| yard.set(gate, Collider::ball(0.1)),
    ];
    for (number, end) in endings.into_iter().enumerate() {
        let mut yard = Yard::weightless();
        let (gate, ball) = (yard.gate(at(0.0, 0.0, 0.0)), yard.ball(at(0.6, 0.0, 0.0), Vec3::ZERO));
        yard.run(200);
        assert!(yard.raw(ball).is_sleeping());
        end(&mut yard, gate, ball);
        yard.run(3);
        for (me, other) in [(gate, ball), (ball, gate)] {
            if yard.world().contains(me) {
                let expected = [vec![(Enter, other)], vec![(Stay, other); 199], vec![(Exit, other)]].concat();
                assert_eq!(yard.triggers(me), expected, "ending {number}");
            }
        }
    }
}

#[test]
fn an_overlap_outlasts_new_components_and_tells_a_successor_from_the_despawned() {
    let mut yard = Yard::weightless();
    let (gate, ball) = (yard.gate(at(0.0, 0.0, 0.0)), yard.ball(at(0.0, 0.0, 0.0), Vec3::ZERO));
    yard.run(1);
    yard.set(gate, Collider::ball(2.0));
    yard.set(ball, (RigidBody::kinematic(), unit_cube()));
    yard.run(1);
    yard.world().despawn(ball).unwrap();
    let successor = yard.ball(at(0.0, 0.0, 0.0), Vec3::ZERO);
    yard.run(1);
    assert_eq!(yard.triggers(gate), [(Enter, ball), (Stay, ball), (Exit, ball), (Enter, successor)]);
}

#[test]
fn exits_come_first_and_then_the_rest_by_entity() {
    let mut yard = Yard::weightless();
    let gate = yard.spawn((at(0.0, 0.0, 0.0), Collider::ball(5.0), Sensor));
    let [a, b, c, d] = [20.0, 1.0, 2.0, 30.0].map(|x| yard.ball(at(x, 0.0, 0.0), Vec3::ZERO));
    yard.run(1);
    yard.triggers(gate);
    for (ball, x) in [(d, -1.0), (c, 40.0), (a, -2.0)] {
        yard.set(ball, at(x, 0.0, 0.0));
    }
    yard.run(1);
    assert_eq!(yard.triggers(gate), [(Exit, c), (Enter, a), (Stay, b), (Enter, d)]);
    let list = yard.get::<TriggerEvents>(gate);
    let lists: [Vec<_>; 3] = [list.entered().collect(), list.inside().collect(), list.exited().collect()];
    assert_eq!(lists, [vec![a, d], vec![a, b, d], vec![c]]);
}

#[test]
fn triggers_agree_with_plain_geometry_while_sensors_and_bodies_move_come_and_go() {
    let mut yard = Yard::weightless();
    let random = graftwork::ecs::Random::new(7);
    let place = || at(random.f32() * 8.0, random.f32() * 8.0, 0.0);
    let sensor = |yard: &mut Yard| yard.spawn((place(), Collider::ball(1.0), Sensor));
    let body = |yard: &mut Yard| yard.spawn((place(), Collider::ball(0.5).with_layers(2, 1), RigidBody::dynamic()));
    let mut sensors: Vec<_> = (0..20).map(|_| sensor(&mut yard)).collect();
    let mut bodies: Vec<_> = (0..20).map(|_| body(&mut yard)).collect();
    for _ in 0..400 {
        let index = (random.f32() * 20.0) as usize;
        match (random.f32() * 4.0) as u32 {
            0 => yard.set(sensors[index], place()),
            1 => yard.set(bodies[index], place()),
            2 => drop(yard.world().despawn(sensors[index]).map(|()| sensors[index] = sensor(&mut yard))),
            _ => drop(yard.world().despawn(bodies[index]).map(|()| bodies[index] = body(&mut yard))),
        }
        yard.run(1);
        for &sensor in &sensors {
            let near = |body: &Entity| yard.position(*body).distance(yard.position(sensor)) <= 1.5;
            let mut expected: Vec<_> = bodies.iter().copied().filter(near).collect();
            expected.sort();
            assert_eq!(yard.get::<TriggerEvents>(sensor).inside().collect::<Vec<_>>(), expected);
        }
    }
}
