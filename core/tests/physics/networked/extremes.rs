//! What is very fast or very far.

use graftwork::physics::TriggerState::{Enter, Exit};
use graftwork::physics::*;
use graftwork::prelude::*;

use super::{alone, on_a_server, on_both};
use crate::yard::*;

/// The sensors that have been entered, as they heard of it.
#[derive(Resource, Clone, Default)]
struct Visited(Vec<Entity>);

#[derive(Component, Clone)]
struct Waypoint;

#[listener]
impl Waypoint {
    #[on]
    fn trigger(&mut self, trigger: &Trigger, cx: &mut Context) -> graftwork::Result<()> {
        let entered = (trigger.state == Enter).then_some(cx.entity());
        cx.resource_mut::<Visited>().map(|visited| visited.0.extend(entered))
    }
}

#[test]
fn a_body_enters_and_leaves_the_sensors_on_its_path_in_the_order_in_which_it_reaches_them() {
    for (speed, sign) in [(20.0, 1.0), (120.0, -1.0), (390.0, 1.0), (390.0, -1.0)] {
        on_both(|yard| {
            yard.world().insert_resource(Visited::default());
            let pane = |x| (at(sign * x, 0.0, 0.0), Collider::cuboid(Vec3::new(0.01, 2.0, 2.0)), Sensor, Waypoint);
            let mut gates = [2.0_f32, 1.0, 4.5, 1.1, 3.0, 6.6, 2.4, 9.0].map(|x| (x, yard.spawn(pane(x))));
            gates.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (gates, ball) = (gates.map(|(_, gate)| gate), yard.ball(at(0.0, 1.5, 0.0), Vec3::X * sign * speed));
            let mut listed = Vec::new();
            for _ in 0..35 {
                yard.run(1);
                listed.extend(yard.world().get::<TriggerEvents>(ball).iter().flat_map(|events| events.entered()));
            }
            let heard = yard.crossings(ball);
            let of = |state| heard.iter().filter(|it| it.0 == state).map(|it| it.1).collect::<Vec<_>>();
            assert_eq!(
                [of(Enter), listed, yard.world().resource::<Visited>().unwrap().0.clone()],
                [gates; 3],
                "{speed}"
            );
            assert_eq!(of(Exit), gates, "{speed}");
        });
    }
}

fn hollow_cube(half: f32) -> Collider {
    let (vertices, triangles) = rapier3d::geometry::Cuboid::new(Vec3::splat(half)).to_trimesh();
    Collider::mesh(vertices, triangles)
}

#[test]
fn a_dynamic_mesh_is_stopped_by_a_thin_wall_or_a_sheet_at_any_speed() {
    let upright = Quat::from_rotation_z(90_f32.to_radians());
    for wall in [Collider::cuboid(Vec3::new(20.0, 0.02, 20.0)), sheet(20.0)] {
        for (turn, speed) in (0_u8..).zip([3.0, 10.0, 30.0, 60.0, 100.0, 200.0, 390.0]) {
            on_both(|yard| {
                yard.spawn((at(3.0, 0.0, 0.0).with_rotation(upright), wall.clone()));
                let body = RigidBody::dynamic().with_gravity_scale(0.0);
                let tilted = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.2) * f32::from(turn));
                let cubes = [(-5.0, Quat::IDENTITY), (5.0, tilted)].map(|(z, rotation)| {
                    yard.spawn((at(0.0, 0.0, z).with_rotation(rotation), body, hollow_cube(0.25)))
                });
                yard.run(turn.into());
                cubes.into_iter().for_each(|cube| yard.set(cube, Velocity::linear(Vec3::X * speed)));
                let mut nearest = [0.0_f32; 2];
                for _ in 0..70 {
                    yard.run(1);
                    let is_before_wall = |place: &Vec3| place.y.abs().max(place.z.abs()) < 19.0;
                    for (cube, nearest) in cubes.iter().zip(&mut nearest) {
                        *nearest =
                            Some(yard.position(*cube)).filter(is_before_wall).map_or(*nearest, |it| it.x.max(*nearest));
                    }
                }
                assert!(nearest.iter().all(|x| (2.0..3.0).contains(x)), "{nearest:?} at {speed} m/s, {:?}", wall.shape);
            });
        }
    }
}

#[test]
fn a_dynamic_mesh_comes_to_rest_on_a_box_or_a_sheet_after_a_long_fall() {
    for floor in
        [(at(0.0, -0.05, 0.0), Collider::cuboid(Vec3::new(20.0, 0.05, 20.0))), (at(0.0, 0.0, 0.0), sheet(20.0))]
    {
        on_both(|yard| {
            yard.spawn(floor.clone());
            let cube = yard.spawn((at(1.0, 40.0, 3.0), RigidBody::dynamic(), hollow_cube(0.25)));
            yard.run(400);
            assert!((yard.position(cube).y - 0.25).abs() < 0.02, "{}", yard.position(cube));
        });
    }
}

#[test]
fn a_body_that_falls_out_of_range_is_reported_once_and_can_be_put_back() {
    for kind in ["dynamic", "character", "coasting", "turned", "child"] {
        on_both(|yard| {
            yard.floor();
            let faller = yard.ball(at(0.0, -9_999_990.0, 0.0), Vec3::Y * -390.0);
            yard.child(faller, (at(0.0, -1.0, 0.0), unit_cube(), Sensor));
            match kind {
                "character" => yard.set(faller, (RigidBody::kinematic(), CharacterController::default())),
                "coasting" => yard.set(faller, RigidBody::kinematic()),
                "child" => {
                    let parent = yard.spawn(at(1.0, 0.0, 0.0));
                    yard.world().set_parent(faller, parent).unwrap();
                }
                _ => {}
            }
            let mut errors = Vec::new();
            for _ in 0..60 {
                if kind == "turned" {
                    yard.edit::<Transform>(faller).rotation *= Quat::from_rotation_y(0.1);
                    yard.edit::<Velocity>(faller).linear.y = -390.0;
                }
                errors.extend(yard.0.tick().err().map(|error| error.to_string()));
            }
            let expected = format!("the body of entity {faller}: its `position` has left the range");
            assert!(
                errors.len() == 1 && errors[0].contains(&expected) && errors[0].lines().count() == 1,
                "{kind}: {errors:?}"
            );
            yard.set(faller, (at(0.0, 3.0, 0.0), Velocity::linear(Vec3::NEG_Y)));
            yard.run(30);
            assert!((0.0..2.6).contains(&yard.position(faller).y), "{kind}: {}", yard.position(faller));
        });
    }
}

/// The worst error, in metres, of ways of 10 m at 1, 2 and 5 m/s that begin `far` from the origin: of a character, and
/// of a dynamic body.
fn errors_of_a_walk(far: f32) -> [f32; 2] {
    let mut worst = [0.0_f32; 2];
    for (mut yard, pace) in [1.0, 2.0, 5.0].into_iter().flat_map(|pace| [(alone(), pace), (on_a_server(), pace)]) {
        yard.block((far, -0.5, 0.0), (50.0, 0.5, 50.0));
        let (walker, ball) = (yard.character((far, 0.0, 0.0)), yard.ball(at(far, 3.0, 5.0), Vec3::X * pace));
        yard.edit::<RigidBody>(ball).gravity_scale = 0.0;
        yard.steer(walker, pace, 0.0);
        yard.run((600.0 / pace) as u32);
        for (worst, body) in worst.iter_mut().zip([walker, ball]) {
            *worst = worst.max((yard.position(body).x - far - 10.0).abs());
        }
    }
    worst
}

/// The manual's table comes from this test's output.
#[test]
fn motion_is_as_accurate_far_from_the_origin_as_the_manual_says() {
    for (far, most) in [
        (100.0, [0.011; 2]),
        (1000.0, [0.011, 0.04]),
        (2000.0, [0.06, 0.04]),
        (4000.0, [0.04, 0.55]),
        (10_000.0, [0.04, 0.63]),
    ] {
        let errors = errors_of_a_walk(far);
        println!("{far} m: {errors:.3?}");
        assert!(errors[0] < most[0] && errors[1] < most[1], "{far} m: {errors:?}");
    }
}
