//! A client's rollback, through the rig that the tests use: a game never calls it itself.

use graftwork::__private::prediction::{Rewinder, predict};
use graftwork::ecs::Predicted;
use graftwork::prelude::*;
use harness::Meter;
use harness::task::{self, CHURN, PREDICTED, checksum, count};

use super::new_world;
use super::storage::{Position, Velocity, moving, state};

pub fn rollback(meter: &mut Meter) -> u64 {
    let (mut world, mut rewinder) = (new_world(), Rewinder::default());
    world.spawn_batch((PREDICTED..count()).map(moving));
    let predicted: Vec<_> = (0..PREDICTED).map(|index| world.spawn((moving(index), Predicted))).collect();
    meter.repeat(|| {
        rewinder.snapshot(&mut world);
        predict(&mut world, |world| {
            let mut all = world.query_filtered::<(&mut Position, &Velocity), With<Predicted>>();
            all.for_each(|(p, v)| task::advance(&mut p.0, &v.0));
            (0..CHURN).for_each(|index| _ = world.spawn(moving(index)));
            predicted[..CHURN].iter().for_each(|&entity| world.despawn(entity).unwrap());
        });
        rewinder.rewind(&mut world);
    });
    let by_id = checksum(predicted.iter().zip(0..).map(|(&entity, n)| (world.get::<Position>(entity).unwrap().0, n)));
    checksum([(by_id, state(&world))])
}
