//! Worlds in which more rests, or moves, than a snapshot holds.

use graftwork::__private::net::rig;
use graftwork::net::{ClientId, Lab, Link, VisibleTo};
use graftwork::physics::{CastFilter, Collider, Physics, RigidBody};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    shot: Option<Vec3>,
}

#[derive(Resource, Clone, Default)]
struct Hits(Vec<Option<Entity>>);

#[system(stage = Predict, side = Server)]
fn shoot(physics: Res<Physics>, players: Query<(Entity, &Controls, &Transform)>, mut hits: ResMut<Hits>) {
    for (me, at, target) in players.iter().filter_map(|(me, controls, at)| Some((me, at.position, controls.shot?))) {
        let filter = CastFilter::default().without(me).as_seen_by(me);
        hits.0.push(physics.cast_ray(at, target - at, 500.0, filter).map(|hit| hit.collider));
    }
}

/// Goes round the origin at 3 m/s.
#[derive(Component, Clone)]
struct Orbiting;

#[system(side = Server)]
fn orbit(mut all: Query<&mut Transform, With<Orbiting>>) {
    all.for_each(|it| it.position = Quat::from_rotation_y(0.05 / it.position.with_y(0.0).length()) * it.position);
}

/// Runs to and fro along z at 7 m/s, for so many ticks each way.
#[derive(Component, Clone)]
struct Dodging(u64);

#[system(side = Server)]
fn dodge(time: Res<Time>, mut all: Query<(&mut Transform, &Dodging)>) {
    all.for_each(|(it, Dodging(ticks))| {
        it.position.z = (time.tick() % (2 * ticks)).abs_diff(*ticks) as f32 * 7.0 / 60.0
    });
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Cargo(Vec<u64>);

fn lab() -> Lab {
    lab_on(lossy())
}

fn lab_on(link: Link) -> Lab {
    let game = game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Hits::default()));
    let mut lab = Lab::new(&game, link).unwrap();
    rig::audit_capture(&mut lab);
    lab
}

/// 1,000 entities with 200 bytes each, 20 cm apart along a line, the farthest first.
fn spawn_cargo(lab: &mut Lab) -> Vec<Entity> {
    let random = Random::new(1);
    let cargo = || Cargo((0..25).map(|_| random.u64()).collect());
    (0..1000).rev().map(|it| server(lab).spawn((Transform::from_xyz(it as f32 / 5.0, 0.0, 0.0), cargo()))).collect()
}

fn has_all(lab: &Lab, client: ClientId, entities: &[Entity]) -> bool {
    entities.iter().all(|&it| seen::<Cargo>(lab, client, it).as_ref() == lab.server().world().get_optional(it))
}

#[test]
fn a_late_joiner_gets_the_nearest_first_and_200_kb_within_seconds() {
    let mut lab = lab();
    let entities = spawn_cargo(&mut lab);
    let ann = lab.join("ann").unwrap();
    lab.run(60).unwrap();
    assert!(has_all(&lab, ann, &entities[850..]), "within 30 m");
    lab.run(180).unwrap();
    assert!(has_all(&lab, ann, &entities));
    assert_same(&lab, [ann]);
}

#[test]
fn what_changes_goes_or_is_hidden_while_a_joiner_catches_up_ends_as_on_the_server() {
    let (mut lab, random) = (lab(), Random::new(2));
    let mut entities = spawn_cargo(&mut lab);
    let secret = entities.pop().unwrap();
    server(&mut lab).insert(secret, VisibleTo::OWNER).unwrap();
    let ann = lab.join("ann").unwrap();
    for tick in 0..120 {
        server(&mut lab).get_mut::<Cargo>(entities[random.below(entities.len())]).unwrap().0[0] = tick;
        server(&mut lab).despawn(entities.swap_remove(random.below(entities.len()))).unwrap();
        server(&mut lab).insert(entities.swap_remove(random.below(entities.len())), VisibleTo::OWNER).unwrap();
        lab.run(1).unwrap();
        assert_eq!(lab.on_client(ann, secret), None);
    }
    lab.run(180).unwrap();
    assert!(has_all(&lab, ann, &entities));
    assert_eq!(lab.client(ann).world().view::<&Cargo>().iter().count(), entities.len());
}

/// Fills a disc of this radius evenly with things that orbit the player.
fn swarm(lab: &mut Lab, count: usize, metres: f32) -> Vec<Entity> {
    let spawn = |index: usize| {
        let way = Vec3::X * (2.0 + metres * (index as f32 / count as f32).sqrt());
        server(lab)
            .spawn((Transform::from_position(Quat::from_rotation_y(index as f32 * 2.4) * way + Vec3::Y), Orbiting))
    };
    (0..count).map(spawn).collect()
}

fn nearest_to(lab: &Lab, entities: &[Entity], metres: f32) -> Entity {
    let error = |entity: &Entity| (place(lab.server(), *entity).length() - metres).abs();
    entities.iter().copied().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap()
}

#[test]
fn the_rate_falls_with_distance_and_everything_still_moves_evenly_and_comes_to_rest() {
    let mut lab = lab();
    let (all, ann) = (swarm(&mut lab, 900, 120.0), lab.join("ann").unwrap());
    let watched = [4.0, 25.0, 55.0, 115.0].map(|metres| nearest_to(&lab, &all, metres));
    lab.run(420).unwrap();
    let (before, mut strides) = (watched.map(|it| lab.times_sent(ann, it)), Vec::new());
    for _ in 0..240 {
        let from = watched.map(|it| drawn(&lab, ann, it));
        lab.run(1).unwrap();
        strides.extend(watched.iter().zip(from).map(|(&it, from)| drawn(&lab, ann, it).distance(from) * 60.0));
    }
    let sends: Vec<_> = watched.iter().zip(before).map(|(&it, before)| lab.times_sent(ann, it) - before).collect();
    assert!(sends.is_sorted_by(|near, far| near > far) && sends[0] == 80 && sends[1] >= 26, "{sends:?}");
    let even = strides.iter().filter(|speed| (2.0..4.5).contains(*speed)).count();
    assert!(even * 100 >= strides.len() * 95, "{even} of {}", strides.len());

    all.iter().for_each(|&it| server(&mut lab).remove::<Orbiting>(it).unwrap());
    lab.run(600).unwrap();
    assert_same(&lab, [ann]);
}

/// Beyond 900 things that move, one target in each band. Counts how many of 200 shots at where each is drawn hit it.
fn hits_in_each_band(link: Link, motion: impl Component + Clone) -> [usize; 6] {
    let mut lab = lab_on(link);
    swarm(&mut lab, 900, 120.0);
    let ann = lab.join("ann").unwrap();
    let mut slope = 0.0;
    let targets = [38.0, 55.0, 76.0, 108.0, 160.0, 240.0].map(|metres| {
        slope += 0.05;
        let body = (RigidBody::kinematic(), Collider::ball(0.4), motion.clone());
        server(&mut lab).spawn((Transform::from_xyz(metres, 1.0 + metres * slope, 0.0), body))
    });
    lab.run(1500).unwrap();
    let before = targets.map(|it| lab.times_sent(ann, it));
    for tick in 0..1230 {
        let to = drawn(&lab, ann, targets[tick % 6]);
        steer(&mut lab, ann, Controls { shot: (tick < 1200).then_some(to) });
        lab.run(1).unwrap();
    }
    let sends: Vec<_> = targets.iter().zip(before).map(|(&it, before)| lab.times_sent(ann, it) - before).collect();
    let Hits(hits) = log(lab.server());
    let counts = targets.map(|target| hits.iter().filter(|hit| **hit == Some(target)).count());
    println!("{counts:?} hits, {sends:?} records");
    assert!(sends.is_sorted_by(|near, far| near > far) && sends[0] > 130 && sends[5] < 7, "{sends:?}");
    counts
}

#[test]
fn a_shot_hits_what_is_drawn_in_each_band() {
    let counts = hits_in_each_band(lossy(), Orbiting);
    assert!(counts.iter().all(|&count| count >= 190), "{counts:?}");
}

#[test]
fn a_shot_hits_a_target_that_turns_between_its_records() {
    assert_eq!(hits_in_each_band(link(), Dodging(35)), [200; 6]);
    // A record that is lost, or sent again, bends the path that is drawn.
    let counts = hits_in_each_band(lossy(), Dodging(35));
    assert!(counts.iter().all(|&count| count >= 160), "{counts:?}");
}

#[test]
fn a_shot_hits_a_far_body_that_sleeps_and_is_still_drawn_moving() {
    let mut lab = lab_on(link());
    swarm(&mut lab, 900, 120.0);
    let ann = lab.join("ann").unwrap();
    let mut floating = RigidBody::dynamic();
    floating.gravity_scale = 0.0;
    let body = (floating, Collider::ball(0.4), Orbiting);
    let target = server(&mut lab).spawn((Transform::from_xyz(240.0, 70.0, 0.0), body));
    lab.run(1500).unwrap();
    server(&mut lab).remove::<Orbiting>(target).unwrap();
    // By then it sleeps, and restarts no longer look at it.
    lab.run(225).unwrap();
    for tick in 0..60 {
        let to = drawn(&lab, ann, target);
        assert!(tick >= 30 || to.distance(place(lab.server(), target)) > 1.0);
        steer(&mut lab, ann, Controls { shot: (tick < 30).then_some(to) });
        lab.run(1).unwrap();
    }
    assert_eq!(log::<Hits>(lab.server()).0, [Some(target); 30]);
}
