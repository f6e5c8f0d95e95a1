//! Contact messages.

use graftwork::physics::ContactState::{Begin, End};
use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

fn states(yard: &Yard, entity: Entity) -> Vec<(ContactState, Entity)> {
    yard.get::<Heard>(entity).contacts.iter().map(|contact| (contact.state, contact.other)).collect()
}

#[test]
fn a_bounce_tells_both_where_which_way_and_how_fast() {
    for wall_first in [true, false] {
        let mut yard = Yard::weightless();
        let [a, b] = [(); 2].map(|()| yard.spawn(()));
        let (wall, ball) = if wall_first { (a, b) } else { (b, a) };
        yard.set(wall, (at(2.0, 0.0, 0.0), unit_cube().with_restitution(1.0)));
        yard.set(
            ball,
            (at(0.0, 0.2, 0.0), RigidBody::dynamic(), Collider::ball(0.25), Velocity::linear(Vec3::X * 3.0)),
        );
        yard.run(60);
        for (me, other, normal) in [(ball, wall, Vec3::NEG_X), (wall, ball, Vec3::X)] {
            assert_eq!(states(&yard, me), [(Begin, other), (End, other)]);
            let contact = yard.get::<Heard>(me).contacts[0];
            assert_near(contact.point, (1.5, 0.2, 0.0), 0.05);
            assert_near(contact.normal * contact.speed, normal * 3.0, 1e-3);
        }
    }
}

#[test]
fn a_body_of_many_colliders_is_one_contact_through_sleep_and_edits_until_it_is_gone() {
    let mut yard = Yard::with(Physics::default());
    let floor = yard.spawn((at(0.0, 0.0, 0.0), sheet(10.0)));
    let table = yard.spawn((at(0.0, 0.6, 0.0), RigidBody::dynamic()));
    let legs = [-1.0, 1.0].map(|x| yard.child(table, (at(x, 0.0, 0.0), unit_cube())));
    yard.run(300);
    for collider in [floor, legs[0], legs[1]] {
        yard.edit::<Collider>(collider).friction = 0.9;
    }
    yard.run(5);
    assert_eq!(states(&yard, floor), [(Begin, table)]);
    yard.world().despawn(table).unwrap();
    yard.run(1);
    assert_eq!(states(&yard, floor), [(Begin, table), (End, table)]);
}

#[test]
fn a_sensor_makes_no_contact() {
    let mut yard = Yard::weightless();
    yard.gate(at(2.0, 0.0, 0.0));
    let balls = [3.0, 60.0].map(|speed| yard.ball(at(0.0, speed / 100.0, 0.0), Vec3::X * speed));
    yard.run(90);
    assert_eq!(balls.map(|ball| (states(&yard, ball).len(), yard.crossings(ball).len())), [(0, 2); 2]);
}
