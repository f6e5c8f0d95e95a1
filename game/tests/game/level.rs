use capsules::collectibles::Collectible;
use capsules::portals::{PersistentPortal, Portal, TemporaryPortal};
use capsules::teleports::Teleport;
use graftwork::animation::AmbientClip;
use graftwork::physics::{BodyKind, CastFilter, Collider, Joint, Physics, RigidBody, Shape};
use graftwork::prelude::*;

use crate::{arena, count, position, run};

#[test]
fn the_arena_has_its_floor_portals_teleports_and_toys() {
    let (app, level) = arena();
    let (world, named) = (app.world(), |name| level.entity(name).unwrap());
    let floor = &world.get::<Collider>(named("floor")).unwrap().shape;
    assert_eq!(floor, &Shape::Cuboid { half_extents: Vec3::new(50.0, 1.0, 50.0) });

    for name in ["blue portal", "red portal", "chequered portal", "hazard portal", "vault outside"] {
        assert!(world.has::<PersistentPortal>(named(name)), "{name}");
    }
    assert!(["blue tunnel", "red tunnel"].into_iter().all(|name| world.has::<TemporaryPortal>(named(name))));
    assert_eq!((count::<Portal>(&app), count::<Teleport>(&app), count::<Joint>(&app)), (8, 6, 1));

    for (entry, teleport) in world.view::<(Entity, &Teleport)>().iter() {
        assert_eq!(world.get::<Teleport>(teleport.exit).unwrap().exit, entry);
    }
    let [far, near, south, east] = ["north west", "south east", "corner south", "corner east"]
        .map(|name| world.world_transform(named(name)).unwrap());
    assert!(far.position.distance(near.position) > 100.0);
    assert!((south.rotation.angle_between(east.rotation).to_degrees() - 90.0).abs() < 0.01 && east.scale.x > 1.2);
}

#[test]
fn every_portal_s_frame_is_solid_and_its_opening_is_not() {
    let (mut app, _) = arena();
    run(&mut app, 1);
    let (world, physics) = (app.world(), app.world().resource::<Physics>().unwrap());
    for portal in world.view_filtered::<Entity, With<Portal>>().iter() {
        let place = world.world_transform(portal).unwrap();
        let is_solid = |x| {
            let start = place.transform_point(Vec3::new(x, 0.0, 4.5));
            physics.cast_ray(start, place.rotation * Vec3::NEG_Z, 9.0, CastFilter::default()).is_some()
        };
        assert_eq!([-2.25, 0.0, 2.25].map(is_solid), [true, false, true]);
    }
}

#[test]
fn a_hundred_scattered_cubes_and_thirteen_placed_ones_spin_in_the_open() {
    let (mut app, _) = arena();
    run(&mut app, 1);
    let (world, physics) = (app.world(), app.world().resource::<Physics>().unwrap());
    let cubes = world.view::<(Entity, &Collectible, &AmbientClip)>();
    let worth = |points| cubes.iter().filter(|(_, cube, _)| cube.points == points).count();
    assert_eq!([30, 50, 100].map(worth), [100, 7, 6]);
    for (cube, _, spin) in cubes.iter() {
        let place = world.world_transform(cube).unwrap();
        let in_the_way = physics.overlaps(&Shape::Ball { radius: 0.7 }, &place, CastFilter::default()).unwrap();
        assert_eq!(in_the_way, [], "at {}", place.position);
        assert!(spin.sample(0.0).0.rotation.angle_between(spin.sample(0.5).0.rotation) > 1.0);
    }
}

#[test]
fn what_is_loose_stands_still_until_it_is_pushed() {
    let (mut app, _) = arena();
    let bodies = app.world().view::<(Entity, &RigidBody, &Transform)>();
    let loose = bodies.iter().filter(|(_, body, _)| body.kind == BodyKind::Dynamic);
    let before: Vec<_> = loose.map(|(entity, _, place)| (entity, place.position)).collect();
    run(&mut app, 300);
    assert_eq!(before.len(), 11);
    for (entity, was) in before {
        assert!(position(&app, entity).distance(was) < 0.05, "{entity} left {was}");
    }
}
