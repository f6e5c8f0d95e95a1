//! A client leaves to the server what it does not predict.

use graftwork::ecs::{Predicted, Side};
use graftwork::physics::*;
use graftwork::prelude::*;

use crate::yard::*;

#[test]
fn on_a_client_a_body_follows_its_transform_until_it_is_predicted() {
    let mut yard = Yard(App::with_side(Side::Client));
    yard.0.add_module(Physics::default());
    let (gate, ball) = (yard.gate(at(3.0, 5.0, 0.0)), yard.ball(at(0.0, 5.0, 0.0), Vec3::Z));
    yard.run(10);
    yard.set(ball, at(3.0, 5.0, 0.0));
    yard.run(10);
    assert_eq!((yard.get::<Transform>(ball), yard.velocity(ball)), (at(3.0, 5.0, 0.0), Vec3::Z));
    assert!(yard.get::<TriggerEvents>(gate).is_empty());
    let hit = yard.physics().cast_ray(Vec3::X * 3.0, Vec3::Y, 9.0, CastFilter::default());
    assert_eq!(hit.map(|hit| hit.entity), Some(ball));

    yard.set(ball, Predicted);
    yard.run(1);
    assert_near(yard.velocity(ball), (0.0, -9.81 / 60.0, 1.0), 1e-4);
    assert_eq!(yard.get::<TriggerEvents>(gate).entered().collect::<Vec<_>>(), [ball]);
}
