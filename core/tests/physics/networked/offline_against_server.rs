//! Generated scenes and scripted inputs, in an app that stands alone and on a server. The first is the model.
//!
//! A scene is a row of lanes in which nothing is chaotic. The seed is fixed; `PROPTEST_CASES` makes it longer.

use graftwork::ecs::Random;
use graftwork::physics::*;
use graftwork::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Either, alone, on_a_server};
use crate::yard::*;

const TICKS: usize = 200;
const LANES: u8 = 6;
/// A server rounds its bodies, so what happens at the very end of a tick may happen in the next.
const LEEWAY: usize = 1;

/// A character that falls to within 3 cm of where it would stand is put there, so one side may be a tick earlier.
const LANDING: f32 = 0.04;

/// What the game does before a tick.
type Script = Box<dyn FnMut(&mut Yard<Either>, usize)>;

struct Lane {
    kind: &'static str,
    actor: Entity,
    /// How far apart the two sides may have it, in metres.
    tolerance: f32,
    script: Script,
}

struct Builder<'a> {
    yard: &'a mut Yard<Either>,
    random: Random,
    z: f32,
}

impl Builder<'_> {
    fn ticks(&self, least: usize, most: usize) -> usize {
        least + self.random.below(most - least)
    }

    fn character(&mut self) -> Entity {
        let radius = self.random.range(0.2..0.6);
        let shape = if self.random.below(4) == 0 { Collider::cylinder } else { Collider::capsule };
        self.yard.character_of(shape(2.0, radius), (0.0, 0.0, self.z))
    }

    fn gates(&mut self, y: f32, from: f32, to: f32) {
        for _ in 0..self.random.below(4) {
            let half = Vec3::new(self.random.range(0.01..1.0), 1.0, 2.0);
            self.yard.spawn((at(self.random.range(from..to), y, self.z), Collider::cuboid(half), Sensor));
        }
    }

    /// Up steps and ramps and down again, through gates, to a wall.
    fn walker(&mut self) -> Lane {
        let mut x = 1.0;
        while x < 7.0 {
            let (rise, length) = (self.random.range(0.03..0.29), self.random.range(0.7..1.5));
            if self.random.below(2) == 0 {
                self.yard.block((x + length / 2.0, 0.0, self.z), (length / 2.0, rise, 2.0));
            } else {
                let ridge = [(0.0, 0.0), (length, rise), (2.0 * length, 0.0)];
                let points: Vec<_> = ridge.iter().flat_map(|&(x, y)| [-2.0, 2.0].map(|z| Vec3::new(x, y, z))).collect();
                self.yard.spawn((at(x, 0.0, self.z), Collider::convex_hull(points)));
            }
            x += 2.0 * length + self.random.range(1.3..2.0);
        }
        self.gates(1.0, 2.0, 9.0);
        self.yard.block((13.0, 2.0, self.z), (0.05, 2.0, 2.0));
        let (actor, paces) = (self.character(), [(); 4].map(|()| self.random.range(1.5..8.0)));
        let script = move |yard: &mut Yard<Either>, tick: usize| yard.steer(actor, paces[tick * 4 / TICKS], 0.0);
        Lane { kind: "walker", actor, tolerance: LANDING, script: Box::new(script) }
    }

    /// Strolls and jumps on a platform, which the game moves or which has a velocity.
    fn rider(&mut self) -> Lane {
        let velocity = Vec3::new(self.random.range(-5.5..5.5), self.random.range(-5.5..5.5), 0.0);
        let (is_guided, jump) = (self.random.below(2) == 0, self.ticks(10, 100));
        let own = if is_guided { Velocity::ZERO } else { Velocity::linear(velocity) };
        let (deck, actor) = (self.yard.platform((0.0, 29.9, self.z), (9.0, 0.1, 2.0), own), self.character());
        self.yard.edit::<Transform>(actor).position.y += 30.0;
        let (pace, lift) = (self.random.range(-2.0..2.0), self.random.range(2.0..7.0));
        let script = move |yard: &mut Yard<Either>, tick| {
            if is_guided && tick > 0 {
                yard.edit::<Transform>(deck).position += velocity / 60.0;
            }
            yard.steer(actor, pace, 0.0);
            if tick == jump && yard.is_grounded(actor) {
                yard.edit::<Velocity>(actor).linear.y = lift;
            }
        };
        Lane { kind: "rider", actor, tolerance: LANDING, script: Box::new(script) }
    }

    /// Stands on a turntable.
    fn spinner(&mut self) -> Lane {
        let spin = Velocity::angular(Vec3::Y * self.random.range(-3.0..3.0));
        self.yard.platform((self.random.range(0.0..2.0), 0.1, self.z), (2.5, 0.1, 2.5), spin);
        let actor = self.character();
        self.yard.edit::<Transform>(actor).position.y += 0.2;
        Lane { kind: "spinner", actor, tolerance: 0.03, script: Box::new(|_, _| ()) }
    }

    /// Leans on a wall that pushes it through gates, and is thrown up.
    fn pushed(&mut self) -> Lane {
        let ram = Velocity::linear(Vec3::X * self.random.range(1.5..8.0));
        self.yard.platform((-1.0, 4.0, self.z), (self.random.range(0.02..0.3), 4.0, 2.0), ram);
        self.gates(1.0, 2.0, 9.0);
        let (actor, pace, blast) = (self.character(), self.random.range(-4.0..0.0), self.ticks(10, 100));
        let gain = Vec3::Y * self.random.range(2.0..4.0);
        let script = move |yard: &mut Yard<Either>, tick| {
            yard.steer(actor, pace, 0.0);
            if tick == blast {
                yard.throw(actor, gain);
            }
        };
        Lane { kind: "pushed", actor, tolerance: LANDING, script: Box::new(script) }
    }

    /// Flies through gates, and is put back to do so again.
    fn flyer(&mut self) -> Lane {
        let (speed, again) = (self.random.range(6.0..90.0), self.ticks(100, 150));
        // All behind it by then, or the teleport could come just before an edge on one side and after it on the other.
        self.gates(5.0, 2.0, speed * 1.2);
        let start = at(0.0, 5.0, self.z);
        let actor = self.yard.ball(start, Vec3::X * speed);
        self.yard.edit::<RigidBody>(actor).gravity_scale = 0.0;
        let script = move |yard: &mut Yard<Either>, tick| {
            if tick == again {
                yard.set(actor, start);
            }
        };
        Lane { kind: "flyer", actor, tolerance: 0.03, script: Box::new(script) }
    }

    /// Falls onto a table and comes to rest. Then the table goes, or it is tossed.
    fn dropped(&mut self) -> Lane {
        let table = self.yard.block((0.0, 1.0, self.z), (2.0, 0.1, 2.0));
        let shape = [Collider::ball(0.5), unit_cube(), Collider::capsule(1.0, 0.3)][self.random.below(3)].clone();
        let actor = self.yard.cube(at(0.0, self.random.range(1.7..2.5), self.z));
        self.yard.set(actor, (shape, RigidBody::dynamic().with_locked(Axes::ROTATION)));
        let (when, is_tossed) = (self.ticks(90, 130), self.random.below(2) == 0);
        let script = move |yard: &mut Yard<Either>, tick| match is_tossed {
            true if tick == when => yard.throw(actor, (0.0, 3.0, 0.0)),
            false if tick == when => yard.world().despawn(table).unwrap(),
            _ => {}
        };
        Lane { kind: "dropped", actor, tolerance: 0.1, script: Box::new(script) }
    }
}

/// One actor after one tick.
#[derive(Debug)]
struct Sighting {
    position: Vec3,
    is_grounded: bool,
    /// Whether a ray, a shape and an overlap find it, and a ray finds the floor; and how far the first ray went.
    casts: ([bool; 4], f32),
    /// Enters and exits, each with the sensor's place along X.
    triggers: Vec<(TriggerState, f32)>,
}

fn sight(yard: &mut Yard<Either>, actor: Entity, floor: Entity) -> Sighting {
    let (position, is_grounded) = (yard.position(actor), yard.is_grounded(actor));
    let triggers = yard.crossings(actor).into_iter().map(|(state, gate)| (state, yard.position(gate).x)).collect();
    let (physics, solids, probe) = (yard.physics(), CastFilter::default(), Shape::Ball { radius: 0.1 });
    let side = Transform::from_position(position + Vec3::Z * 3.0);
    let ray = physics.cast_ray(side.position, Vec3::NEG_Z, 3.0, solids);
    let shape = physics.cast_shape(&probe, &side, Vec3::NEG_Z, 3.0, solids).unwrap();
    let overlaps = physics.overlaps(&probe, &Transform::from_position(position), solids).unwrap();
    let down = physics.cast_ray(Vec3::new(3.0, 1.0, -20.0), Vec3::NEG_Y, 2.0, solids);
    let found = [(ray, actor), (shape, actor), (down, floor)].map(|(hit, it)| hit.is_some_and(|hit| hit.entity == it));
    let casts = ([found[0], found[1], overlaps == [actor], found[2]], ray.map_or(0.0, |hit| hit.distance));
    Sighting { position, is_grounded, casts, triggers }
}

/// Each lane, with a sighting for each tick.
fn play(mut yard: Yard<Either>, seed: u64) -> Vec<(Lane, Vec<Sighting>)> {
    let random = Random::new(seed);
    let floor = if random.below(2) == 0 { yard.floor() } else { yard.spawn((at(0.0, 0.0, 0.0), sheet(100.0))) };
    // Shifts the script against the ticks of snapshots.
    yard.run(random.below(3) as u32);
    let mut builder = Builder { yard: &mut yard, random, z: 0.0 };
    let lane = |number| {
        let kinds =
            [Builder::walker, Builder::rider, Builder::spinner, Builder::pushed, Builder::flyer, Builder::dropped];
        builder.z = 12.0 * f32::from(number);
        (kinds[builder.random.below(kinds.len())](&mut builder), Vec::new())
    };
    let mut lanes: Vec<_> = (0..LANES).map(lane).collect();
    for tick in 0..TICKS {
        lanes.iter_mut().for_each(|(lane, _)| (lane.script)(&mut yard, tick));
        yard.run(1);
        lanes.iter_mut().for_each(|(lane, seen)| seen.push(sight(&mut yard, lane.actor, floor)));
    }
    lanes
}

/// The first thing in `ours` that `theirs` has not at about the same tick.
fn first_difference(ours: &[Sighting], theirs: &[Sighting], tolerance: f32) -> Option<String> {
    (0..TICKS - LEEWAY).find_map(|tick| {
        let (own, about) = (&ours[tick], &theirs[tick.saturating_sub(LEEWAY)..=tick + LEEWAY]);
        let (found, distance) = theirs[tick].casts;
        // A flat base drops from a step at once, so its height is judged apart from its way across.
        let offsets = || about.iter().map(|it| it.position - own.position);
        let is_as_high = offsets().any(|it| it.y <= tolerance) && offsets().any(|it| it.y >= -tolerance);
        let agreements = [
            ("casts", own.casts.0 == [true; 4] && found == [true; 4] && (own.casts.1 - distance).abs() < 0.005),
            ("position", is_as_high && offsets().any(|it| it.with_y(0.0).length() <= tolerance)),
            ("footing", about.iter().any(|it| it.is_grounded == own.is_grounded)),
            ("triggers", own.triggers.iter().all(|own| about.iter().any(|it| it.triggers.contains(own)))),
        ];
        let (what, _) = agreements.into_iter().find(|(_, agrees)| !agrees)?;
        Some(format!("{what} at tick {tick}: {own:?} against {about:#?}"))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    })]

    #[test]
    fn a_server_plays_the_same_game(seed: u64) {
        for ((lane, offline), (_, server)) in play(alone(), seed).iter().zip(&play(on_a_server(), seed)) {
            for (side, ours, theirs) in [("on the server", server, offline), ("offline", offline, server)] {
                let difference = first_difference(ours, theirs, lane.tolerance);
                prop_assert!(difference.is_none(), "a {} {side}: {}", lane.kind, difference.unwrap_or_default());
            }
        }
    }
}
