//! A game in shipyard: systems run straight on the world, messages wait in a unique, and a checkpoint is a clone.

use std::hint::black_box;
use std::sync::Arc;

use harness::Meter;
use harness::game::{self, LIFETIME, Outcome, QUAKE};
use harness::task::{self, Digest, FULL_HEALTH, checksum};
use shipyard::sparse_set::SparseSet;
use shipyard::{
    Component, EntityId, Get, IntoIter, Unique, UniqueStorage, UniqueView, UniqueViewMut, View, ViewMut, World,
};

use super::{Health, Position, Velocity, advance, moving, new_world};
use crate::boxed::{Running, Shape, Waiting, action, shape};

#[derive(Component, Clone)]
struct Mass(f32);
#[derive(Component, Clone)]
struct Cooldown(i32);
#[derive(Component, Clone)]
struct Lifetime(i32);
#[derive(Component, Clone)]
struct Shaped(Arc<dyn Shape>);
#[derive(Unique, Clone)]
struct Score(u64);

#[derive(Unique, Clone, Default)]
struct Mail {
    damages: Vec<(EntityId, i32)>,
    quakes: Vec<i32>,
}

fn projectile(index: usize, ticks: i32) -> (Position, Velocity, Lifetime) {
    let (position, velocity) = moving(index);
    (position, velocity, Lifetime(ticks))
}

fn populate() -> (World, Vec<EntityId>) {
    let mut world = new_world();
    let spawn = |index| {
        let creature = world.add_entity(moving(index));
        world.add_component(creature, (Mass(game::mass(index)), Health(FULL_HEALTH), Cooldown(task::damage(index))));
        if game::actors().contains(&index) {
            world.add_component(creature, (Running(Some(action(game::behaviour(index)))), Waiting::default()));
        } else if game::shaped().contains(&index) {
            world.add_component(creature, Shaped(shape(index).into()));
        }
        creature
    };
    let creatures = (0..game::creature_count()).map(spawn).collect();
    world.bulk_add_entity((0..game::projectile_count()).map(|index| projectile(index, game::lifetime(index))));
    world.add_unique(Score(0));
    world.add_unique(Mail::default());
    world.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Mass>, SparseSet<Health>)>();
    world.register_clone::<(SparseSet<Cooldown>, SparseSet<Lifetime>, SparseSet<Shaped>, SparseSet<Running>)>();
    world.register_clone::<(SparseSet<Waiting>, UniqueStorage<Score>, UniqueStorage<Mail>)>();
    (world, creatures)
}

fn act(mut running: ViewMut<Running>, mut waiting: ViewMut<Waiting>, mut positions: ViewMut<Position>) {
    (&mut running, &mut waiting, &mut positions)
        .iter()
        .for_each(|(running, waiting, p)| running.tick(waiting, &mut p.0));
}

fn deliver(mut mail: UniqueViewMut<Mail>, mut healths: ViewMut<Health>) {
    for (entity, amount) in mail.damages.drain(..) {
        if let Ok(mut health) = (&mut healths).get(entity) {
            health.0 -= amount;
        }
    }
    mail.quakes.drain(..).for_each(|amount| (&mut healths).iter().for_each(|health| health.0 -= amount));
}

fn update(world: &World) {
    world.run(|mut v: ViewMut<Velocity>, m: View<Mass>| {
        (&mut v, &m).iter().for_each(|(v, m)| game::fall(&mut v.0, m.0))
    });
    world.run(|mut v: ViewMut<Velocity>| (&mut v).iter().for_each(|v| game::drag(&mut v.0)));
    world.run(advance);
    world.run(|p: View<Position>, mut v: ViewMut<Velocity>| {
        (&p, &mut v).iter().for_each(|(p, v)| game::bounce(&p.0, &mut v.0));
    });
    world.run(|mut h: ViewMut<Health>| (&mut h).iter().for_each(|h| game::regenerate(&mut h.0)));
    world.run(|mut c: ViewMut<Cooldown>| (&mut c).iter().for_each(|c| game::cool_down(&mut c.0)));
    world.run(|shapes: View<Shaped>, mut score: UniqueViewMut<Score>| {
        score.0 += shapes.iter().map(|shape| u64::from(shape.0.area())).sum::<u64>();
    });
}

fn expire(world: &mut World, expired: &mut Vec<EntityId>) {
    world.run(|mut lifetimes: ViewMut<Lifetime>| {
        let ended = (&mut lifetimes).iter().with_id().filter_map(|(id, l)| game::expires(&mut l.0).then_some(id));
        expired.extend(ended);
    });
    expired.drain(..).for_each(|entity| _ = world.delete_entity(entity));
}

fn column<C: Component + Send + Sync, T: Digest>(world: &World, value: impl Fn(&C) -> T) -> u64 {
    checksum(world.borrow::<View<C>>().unwrap().iter().map(value))
}

pub fn game_tick(meter: &mut Meter) -> u64 {
    let (mut world, creatures) = populate();
    let (mut saved, mut expired, mut tick) = (World::new(), Vec::new(), 0);
    meter.repeat(|| {
        world.run(act);
        world.run(deliver);
        update(&world);
        expire(&mut world, &mut expired);
        (0..game::volley()).for_each(|index| _ = world.add_entity(projectile(index, LIFETIME)));
        world.run(|mut mail: UniqueViewMut<Mail>| {
            mail.damages.extend(game::hits(tick).map(|(index, amount)| (creatures[index], amount)));
            mail.quakes.push(black_box(QUAKE));
        });
        tick += 1;
        saved = world.clone();
    });
    let outcome = Outcome {
        positions: column(&saved, |p: &Position| p.0),
        velocities: column(&saved, |v: &Velocity| v.0),
        healths: column(&saved, |h: &Health| h.0),
        cooldowns: column(&saved, |c: &Cooldown| c.0),
        lifetimes: column(&saved, |l: &Lifetime| l.0),
        score: saved.run(|score: UniqueView<Score>| score.0),
    };
    outcome.checksum()
}
