use std::time::Duration;

use graftwork::prelude::*;
use graftwork::render::{Camera, FirstPersonCamera, FollowCamera, Mouse, ViewAngles};

fn camera_after_draw(app: &mut App, blend: f32) -> Camera {
    app.draw(blend).unwrap();
    app.world().resource::<Camera>().unwrap().clone()
}

/// The camera follows the child of something that moves `step` metres a tick.
fn moving_app(step: f32) -> App {
    let mut app = crate::app();
    let world = app.world_mut();
    let parent = world.spawn(Transform::default());
    let child = world.spawn((Transform::default(), FollowCamera::default()));
    world.set_parent(child, parent).unwrap();
    app.add_system(move |mut transforms: Query<&mut Transform>| transforms.get_mut(parent).unwrap().position.x += step);
    app
}

#[test]
fn the_camera_follows_at_its_offset_unless_fixed() {
    let mut app = crate::app();
    let followed = app.world_mut().spawn((Transform::from_xyz(1.0, 2.0, 3.0), FollowCamera::default()));
    let camera = camera_after_draw(&mut app, 0.0);
    assert_eq!((camera.position, camera.target), (Vec3::new(1.0, 12.0, 18.0), Vec3::new(1.0, 2.0, 3.0)));

    app.world_mut().get_mut::<FollowCamera>(followed).unwrap().fixed = true;
    app.world_mut().get_mut::<Transform>(followed).unwrap().position.x = 4.0;
    assert_eq!(camera_after_draw(&mut app, 0.0), camera);
}

#[test]
fn steady_motion_covers_the_same_distance_in_every_frame_at_any_frame_rate() {
    for frames_per_second in [24, 50, 144, 240] {
        let mut app = moving_app(0.1);
        app.tick().unwrap();
        let places = [(); 100].map(|()| {
            app.advance(Duration::from_secs(1) / frames_per_second).unwrap();
            let blend = app.world().resource::<Time>().unwrap().blend();
            camera_after_draw(&mut app, blend).position.x
        });
        for pair in places.windows(2) {
            let speed = (pair[1] - pair[0]) * frames_per_second as f32;
            assert!((speed - 6.0).abs() < 0.01, "{speed} m/s at {frames_per_second} frames a second");
        }
    }
}

#[test]
fn a_teleport_shows_at_once() {
    let mut app = moving_app(30.0);
    app.tick().unwrap();
    assert_eq!(camera_after_draw(&mut app, 0.25).position.x, 30.0);
}

#[test]
fn the_mouse_aims_at_the_ground_that_shows_under_it() {
    let (mut camera, mut mouse) = (Camera::default(), graftwork::render::Mouse::default());
    (camera.position, camera.target, camera.fov_degrees) = (Vec3::Y * 10.0, Vec3::ZERO, 90.0);
    assert_eq!(mouse.ray(&camera), None);
    mouse.set_window_size(Vec2::new(400.0, 200.0));
    mouse.move_to(Vec2::new(300.0, 50.0));
    let ray = mouse.ray(&camera).unwrap();
    assert!(ray.at_height(0.0).unwrap().abs_diff_eq(Vec3::new(10.0, 0.0, -5.0), 1e-4));
    assert_eq!(ray.at_height(11.0), None);
}

#[test]
fn the_mouse_turns_a_first_person_camera_in_the_frame_of_its_motion_and_not_over_the_top() {
    let mut app = crate::app();
    app.world_mut().spawn((Transform::from_xyz(1.0, 2.0, 3.0), FirstPersonCamera::default()));
    let mut turn = |motion: Vec2| {
        app.world_mut().resource_mut::<Mouse>().unwrap().move_by(motion / ViewAngles::default().sensitivity);
        let camera = camera_after_draw(&mut app, 0.0);
        assert_eq!(camera.position, Vec3::new(1.0, 2.7, 3.0));
        (camera.target - camera.position).normalize()
    };
    assert!(turn(Vec2::X * std::f32::consts::FRAC_PI_2).abs_diff_eq(Vec3::X, 1e-4));
    let up = turn(Vec2::NEG_Y * 3.0);
    assert!(up.y > 0.99 && up.x > 0.0, "{up}");
}

#[cfg(feature = "physics")]
#[test]
fn an_orbiting_camera_stays_on_this_side_of_a_wall_and_backs_off_once_that_is_gone() {
    use graftwork::physics::{Collider, Physics};
    let mut app = crate::app();
    let world = app.add_module(Physics::default()).world_mut();
    world.spawn((Transform::IDENTITY, Collider::ball(1.5), graftwork::render::OrbitCamera::default()));
    let wall = world.spawn((Transform::from_xyz(0.0, 0.0, 3.0), Collider::cuboid(Vec3::new(9.0, 9.0, 0.5))));
    let distance_after = |app: &mut App, ticks| {
        (0..ticks).for_each(|_| app.tick().unwrap());
        camera_after_draw(app, 0.0).position.z
    };
    assert!((distance_after(&mut app, 1) - 2.2).abs() < 0.01);
    app.world_mut().despawn(wall).unwrap();
    assert!((distance_after(&mut app, 5) - 3.2).abs() < 0.01);
    assert_eq!(distance_after(&mut app, 30), 6.0);
}
