//! A rival who strafes is drawn where he was, and is hit where he is drawn.

use graftwork::net::{ClientId, Lab, Mine, Player, Predicted};
use graftwork::physics::{CastFilter, Collider, Physics, RigidBody, Sensor, Velocity};
use graftwork::prelude::*;

use crate::support::*;

const SPEED: f32 = 7.0;

/// He turns twice a second, and so goes this far to either side.
const SWING: f32 = SPEED / 4.0;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    strafe: i8,
    approach: i8,
    shot: Option<Vec3>,
}

/// What each shot has hit first, on this side.
#[derive(Resource, Clone, Default)]
struct Hits(Vec<Option<Entity>>);

#[system(stage = Predict)]
fn walk(mut players: Query<(&Controls, &mut Velocity)>) {
    players.for_each(|(it, velocity)| velocity.linear = Vec3::new(it.strafe.into(), 0.0, it.approach.into()) * SPEED);
}

#[system(stage = Predict)]
fn shoot(physics: Res<Physics>, players: Query<(Entity, &Controls, &Transform)>, mut hits: ResMut<Hits>) {
    for (me, controls, at) in players.iter() {
        if let Some(target) = controls.shot {
            let filter = CastFilter::default().without(me).with_sensors().as_seen_by(me);
            hits.0.push(physics.cast_ray(at.position, target - at.position, 200.0, filter).map(|hit| hit.collider));
        }
    }
}

/// A hitbox that swings by itself, on the server alone.
#[derive(Component, Clone)]
struct Bobbing;

#[system(side = Server)]
fn bob(time: Res<Time>, mut heads: Query<&mut Transform, With<Bobbing>>) {
    heads.for_each(|head| head.position.y = 2.5 + (time.tick() as f32 / 10.0).sin());
}

struct Duel {
    lab: Lab,
    ann: ClientId,
    bob: ClientId,
    target: Entity,
    ticks: u64,
}

impl Duel {
    fn new(metres: f32, rtt_ms: u32) -> Self {
        let game =
            game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Hits::default()));
        let mut lab = Lab::new(&game, link_of(rtt_ms)).unwrap();
        let bob = lab.join("bob").unwrap();
        let target = player(lab.server(), "bob");
        // At a metre they brush.
        server(&mut lab).insert(target, Transform::from_xyz(-SWING, 1.0, metres.max(1.02))).unwrap();
        let ann = lab.join("ann").unwrap();
        let mut duel = Self { lab, ann, bob, target, ticks: 0 };
        (0..120).for_each(|_| duel.step(None));
        duel
    }

    fn step(&mut self, shot: Option<Vec3>) {
        let strafe = if self.ticks % 60 < 30 { 1 } else { -1 };
        steer(&mut self.lab, self.bob, Controls { strafe, ..Controls::default() });
        steer(&mut self.lab, self.ann, Controls { shot, ..Controls::default() });
        self.ticks += 1;
        self.lab.run(1).unwrap();
    }

    /// Fires 100 shots, each at `aim` of the way to where `part` is drawn, and counts those that hit it on the server.
    fn fire(&mut self, part: Entity, aim: impl Fn(Vec3) -> Vec3) -> usize {
        let me = player(self.lab.server(), "ann");
        server(&mut self.lab).insert_resource(Hits::default());
        for tick in 0..430 {
            let [from, to] = [me, part].map(|it| drawn(&self.lab, self.ann, it));
            self.step((tick % 4 == 0 && tick < 400).then(|| from + aim(to - from)));
        }
        let Hits(hits) = log(self.lab.server());
        assert_eq!(hits.len(), 100);
        hits.iter().filter(|hit| **hit == Some(part)).count()
    }
}

#[test]
fn a_shot_at_where_a_rival_is_drawn_hits_and_one_beside_it_misses() {
    for (metres, rtt_ms) in [(1.0, 250), (2.0, 150), (3.0, 250), (4.0, 50), (6.0, 150), (11.0, 250), (100.0, 150)] {
        let mut duel = Duel::new(metres, rtt_ms);
        // Its line passes 20 cm outside the capsule.
        let beside = |centre: Vec3| Quat::from_rotation_y((0.7 / centre.length()).min(1.0).asin()) * centre;
        let counts = (duel.fire(duel.target, |centre| centre), duel.fire(duel.target, beside));
        println!("{metres} m, {rtt_ms} ms: {counts:?} hits");
        assert!(counts.0 >= 99 && counts.1 <= 1, "{metres} m, {rtt_ms} ms: {counts:?}");
    }
}

#[test]
fn the_shooter_foresees_his_hits_in_every_replay() {
    let mut duel = Duel::new(3.5, 150);
    duel.fire(duel.target, |centre| centre);
    let (Hits(hits), copy) = (log(duel.lab.client(duel.ann)), duel.lab.on_client(duel.ann, duel.target));
    assert!(hits.len() == 100 && hits.iter().all(|hit| *hit == copy), "{hits:?}");
}

#[test]
fn a_hitbox_on_a_child_is_rewound_with_its_body_and_its_own_motion() {
    for metres in [2.0, 20.0] {
        let mut duel = Duel::new(metres, 150);
        let head =
            server(&mut duel.lab).spawn((Transform::from_xyz(0.0, 2.5, 0.0), Collider::ball(0.15), Sensor, Bobbing));
        server(&mut duel.lab).set_parent(head, duel.target).unwrap();
        if metres < 3.0 {
            // What only the server moves cannot be drawn true on something that is predicted.
            server(&mut duel.lab).remove::<Bobbing>(head).unwrap();
        }
        (0..90).for_each(|_| duel.step(None));
        let hits = duel.fire(head, |centre| centre);
        assert!(hits >= 99, "{metres} m: {hits}");
    }
}

#[test]
fn a_collider_that_moves_with_no_body_is_rewound_too() {
    let mut duel = Duel::new(30.0, 150);
    let duck = server(&mut duel.lab).spawn((Transform::from_xyz(9.0, 2.5, 0.0), Collider::ball(0.15), Bobbing));
    (0..90).for_each(|_| duel.step(None));
    assert!(!server(&mut duel.lab).has::<RigidBody>(duck) && duel.fire(duck, |centre| centre) >= 99);
}

#[test]
fn a_rival_is_drawn_no_faster_and_no_further_than_he_goes() {
    for (metres, rtt_ms) in [(4.0, 150), (4.0, 250), (6.0, 50), (10.0, 150), (12.0, 250)] {
        let mut duel = Duel::new(metres, rtt_ms);
        let (mut true_xs, mut places) = (Vec::new(), Vec::new());
        for _ in 0..360 {
            duel.step(None);
            true_xs.push(place(duel.lab.server(), duel.target).x);
            places.push(drawn(&duel.lab, duel.ann, duel.target));
        }
        let fastest = worst(&places.windows(2).map(|it| it[0].distance(it[1]) * 60.0).collect::<Vec<_>>());
        let (least, most) = true_xs.iter().fold((f32::MAX, f32::MIN), |(a, b), &x| (a.min(x), b.max(x)));
        let past = worst(&places.iter().map(|it| (it.x - most).max(least - it.x)).collect::<Vec<_>>());
        println!("{metres} m, {rtt_ms} ms: {fastest} m/s, {past} m past the turn");
        assert!(
            most - least > 3.0 && fastest <= 1.5 * SPEED && past <= 0.3,
            "{metres} m, {rtt_ms} ms: {fastest} m/s, {past} m"
        );
    }
}

#[test]
fn a_rival_who_charges_is_met_where_he_is_drawn_and_leaves_evenly() {
    let mut duel = Duel::new(12.0, 150);
    server(&mut duel.lab).insert(duel.target, Transform::from_xyz(0.0, 1.0, 12.0)).unwrap();
    let (me, mut gaps, mut was_predicted) = (player(duel.lab.server(), "ann"), Vec::new(), false);
    for tick in 0..420 {
        let approach = [0, -1, -1, 0, 1, 1, 0][tick / 60];
        steer(&mut duel.lab, duel.bob, Controls { approach, ..Controls::default() });
        duel.lab.run(1).unwrap();
        let there = drawn(&duel.lab, duel.ann, duel.target);
        gaps.extend((tick >= 60).then_some((there, there.distance(drawn(&duel.lab, duel.ann, me)))));
        was_predicted |= seen::<Predicted>(&duel.lab, duel.ann, duel.target).is_some();
    }
    let far = gaps.windows(2).filter(|it| it[0].1 >= 4.0).map(|it| it[0].0.distance(it[1].0) * 60.0);
    let (fastest, nearest) = (worst(&far.collect::<Vec<_>>()), gaps.iter().map(|it| it.1).fold(f32::MAX, f32::min));
    assert!(was_predicted && fastest <= 1.5 * SPEED && (0.6..1.1).contains(&nearest), "{fastest} m/s, {nearest} m");
}

#[test]
fn a_rival_s_velocity_and_input_are_those_of_the_moment_that_is_drawn() {
    for (metres, rtt_ms) in [(6.0, 50), (60.0, 250)] {
        let mut duel = Duel::new(metres, rtt_ms);
        let mut alike = [0; 2];
        for _ in 0..240 {
            let before = drawn(&duel.lab, duel.ann, duel.target);
            duel.step(None);
            let way = (drawn(&duel.lab, duel.ann, duel.target) - before).x.signum();
            let (velocity, controls): (Option<Velocity>, Option<Controls>) =
                (seen(&duel.lab, duel.ann, duel.target), seen(&duel.lab, duel.ann, duel.target));
            alike[0] += usize::from((velocity.unwrap().linear.x - way * SPEED).abs() < 0.2);
            alike[1] += usize::from(f32::from(controls.unwrap().strafe) == way);
        }
        // Each of the eight turns falls between two snapshots.
        assert!(alike.iter().all(|&ticks| ticks >= 240 - 8 * 5), "{metres} m: {alike:?}");
        steer(&mut duel.lab, duel.bob, Controls::default());
        duel.lab.run(60).unwrap();
        let world = duel.lab.client(duel.ann).world();
        let others = world.view_filtered::<(&Controls, &Velocity), (With<Player>, Without<Mine>)>();
        assert!(others.iter().map(|(controls, it)| (controls.strafe, it.linear.x)).eq([(0, 0.0)]));
    }
}
