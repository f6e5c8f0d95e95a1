//! A client's rollback in hecs, by hand: it knows the two components that its predicted entities have.

use harness::Meter;
use harness::task::{self, CHURN, PREDICTED, checksum, count};
use hecs::{Entity, World};

use super::{Position, Velocity, moving, state};

struct Predicted;

pub fn rollback(meter: &mut Meter) -> u64 {
    let (mut world, mut saved, mut spawned) = (World::new(), Vec::new(), Vec::new());
    world.extend((PREDICTED..count()).map(moving));
    let spawn = |world: &mut World, index| world.spawn((moving(index).0, moving(index).1, Predicted));
    let predicted: Vec<_> = (0..PREDICTED).map(|index| spawn(&mut world, index)).collect();
    meter.repeat(|| {
        saved.clear();
        let all = world.query_mut::<(Entity, &Position, &Velocity)>().with::<&Predicted>();
        all.into_iter().for_each(|(entity, p, v)| saved.push((entity, *p, *v)));

        let all = world.query_mut::<(&mut Position, &Velocity)>().with::<&Predicted>();
        all.into_iter().for_each(|(p, v)| task::advance(&mut p.0, &v.0));
        spawned.extend((0..CHURN).map(|index| spawn(&mut world, index)));
        predicted[..CHURN].iter().for_each(|&entity| world.despawn(entity).unwrap());

        spawned.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        for &(entity, position, velocity) in &saved {
            match world.query_one_mut::<(&mut Position, &mut Velocity)>(entity) {
                Ok((p, v)) => (*p, *v) = (position, velocity),
                Err(_) => world.spawn_at(entity, (position, velocity, Predicted)),
            }
        }
    });
    let by_id = checksum(predicted.iter().zip(0..).map(|(&entity, n)| (world.get::<&Position>(entity).unwrap().0, n)));
    checksum([(by_id, state(&mut world))])
}
