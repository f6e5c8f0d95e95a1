//! Fast bodies hit what is in their way, and nothing else.

use graftwork::physics::*;
use graftwork::prelude::*;

use crate::networked::on_both;
use crate::yard::*;

#[test]
fn two_bullets_that_fly_at_each_other_collide() {
    for start in [5.0, 5.3, 5.6] {
        on_both(|yard| {
            let bullets = [-1.0, 1.0].map(|sign| yard.ball(at(sign * start, 0.0, 0.0), Vec3::X * sign * -60.0));
            bullets.into_iter().for_each(|it| yard.edit::<RigidBody>(it).bullet = true);
            yard.run(20);
            assert!(yard.position(bullets[0]).x < yard.position(bullets[1]).x, "from {start}");
        });
    }
}

#[test]
fn a_fast_ball_bounces_off_a_paddle_at_full_speed_and_never_reaches_the_goal_behind_it() {
    for (paddle, start) in [(RigidBody::fixed(), 0.0), (RigidBody::kinematic(), 0.4), (RigidBody::kinematic(), 0.9)] {
        on_both(|yard| {
            yard.spawn((at(5.0, 0.0, 0.0), paddle, Collider::cuboid(Vec3::new(0.05, 9.0, 9.0))));
            let goal = yard.gate(at(5.6, 0.0, 0.0));
            let ball = yard.ball(at(start, 0.0, 0.0), Vec3::X * 80.0);
            let body = RigidBody::dynamic().with_gravity_scale(0.0).with_bullet(true);
            yard.set(ball, (body, Collider::ball(0.1).with_restitution(1.0)));
            yard.run(12);
            assert_eq!(yard.triggers(goal), []);
            assert_near(yard.velocity(ball), Vec3::X * -80.0, 1.0);
        });
    }
}

#[test]
fn a_ball_that_is_driven_at_a_wall_in_every_tick_stays_before_it() {
    on_both(|yard| {
        yard.block((3.0, 0.0, 0.0), (0.02, 90.0, 9.0));
        let ball = yard.ball(at(0.0, 0.0, 0.0), Vec3::ZERO);
        yard.run(1);
        for _ in 0..120 {
            yard.throw(ball, (100.0, 0.0, 0.0));
            yard.run(1);
            assert!(yard.position(ball).x < 2.9, "{}", yard.position(ball));
        }
    });
}

#[test]
fn a_shot_hits_a_ship_that_is_a_bullet_too() {
    let (vertices, triangles) = rapier3d::geometry::Cuboid::new(Vec3::splat(0.5)).to_trimesh();
    for (hull, start) in
        [unit_cube(), Collider::mesh(vertices, triangles)].iter().flat_map(|it| [9.0, 10.0, 11.0].map(|x| (it, x)))
    {
        on_both(|yard| {
            let body = RigidBody::dynamic().with_gravity_scale(0.0).with_bullet(true);
            let ship = yard.spawn((at(0.0, 0.0, 0.0), body, hull.clone(), Velocity::linear(Vec3::Z)));
            let shot =
                yard.spawn((at(-start, 0.0, 0.0), body, Collider::ball(0.05), Velocity::linear(Vec3::X * 200.0)));
            yard.run(10);
            assert_eq!(yard.get::<Heard>(ship).contacts.first().map(|it| it.other), Some(shot), "from {start}");
            assert!(yard.position(shot).x < yard.position(ship).x, "from {start}");
        });
    }
}

#[test]
fn a_fast_body_that_misses_a_post_narrowly_flies_on_and_hears_nothing() {
    let (vertices, triangles) = rapier3d::geometry::Cuboid::new(Vec3::splat(0.25)).to_trimesh();
    for shape in [Collider::ball(0.25), Collider::mesh(vertices, triangles)] {
        on_both(|yard| {
            let body = RigidBody::dynamic().with_gravity_scale(0.0).with_bullet(true);
            let post = yard.spawn((at(5.0, 0.0, 4.0), Collider::cylinder(9.0, 0.5)));
            let velocity = Vec3::new(60.0, 0.0, 60.0);
            let flyer = yard.spawn((at(0.0, 0.0, 0.4), body, shape.clone(), Velocity::linear(velocity)));
            yard.run(12);
            assert_near(yard.velocity(flyer), velocity, 0.01);
            assert_eq!(yard.get::<Heard>(post).contacts, [], "{:?}", shape.shape);
        });
    }
}

#[test]
fn a_thrown_plank_does_not_pass_through_a_door_however_it_spins() {
    let upright = at(3.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(90_f32.to_radians()));
    for door in [Collider::cuboid(Vec3::new(200.0, 0.02, 200.0)), sheet(200.0)] {
        on_both(|yard| {
            yard.spawn((upright, door.clone()));
            let throw = |index: u8| {
                let (speed, spin) = ([10.0, 40.0, 150.0][usize::from(index % 3)], f32::from(index / 3) * 3.5);
                let velocity = Velocity { linear: Vec3::X * speed, angular: Vec3::new(0.0, spin / 4.0, spin) };
                let shape = Collider::cuboid(Vec3::new(0.03, 0.4, 0.03)).with_layers(2, 1);
                yard.spawn((at(0.0, 0.0, 0.0), RigidBody::dynamic(), shape, velocity))
            };
            let planks: Vec<_> = (0..30).map(throw).collect();
            yard.run(40);
            let beyond: Vec<_> = (0..30).filter(|index| yard.position(planks[*index]).x > 3.0).collect();
            assert_eq!(beyond, [0; 0], "{:?}", door.shape);
        });
    }
}
