//! A game in shipyard: systems run straight on the world, messages wait in a unique, and a checkpoint is a clone.

use std::hint::black_box;

use harness::Meter;
use harness::game::{self, LIFETIME, Outcome, QUAKE};
use harness::mail::{self, DT};
use harness::task::{self, Digest, FULL_HEALTH, checksum};
use shipyard::sparse_set::SparseSet;
use shipyard::{
    Component, EntityId, Get, IntoIter, Unique, UniqueStorage, UniqueView, UniqueViewMut, View, ViewMut, World,
};

use super::{Health, Position, Velocity, advance, moving, new_world};
use crate::enums::{Action, Message, Shape, Waiting};

#[derive(Component, Clone)]
struct Mass(f32);
#[derive(Component, Clone)]
struct Cooldown(i32);
#[derive(Component, Clone)]
struct Lifetime(i32);
#[derive(Unique, Clone)]
struct Score(u64);

#[derive(Unique, Clone, Default)]
struct Mail {
    waiting: Vec<Message<EntityId>>,
    delivering: Vec<Message<EntityId>>,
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
            world.add_component(creature, (Action::of(game::behaviour(index)), Waiting::default()));
        } else if game::shaped().contains(&index) {
            world.add_component(creature, Shape::of(index));
        }
        creature
    };
    let creatures = (0..game::creature_count()).map(spawn).collect();
    world.bulk_add_entity((0..game::projectile_count()).map(|index| projectile(index, game::lifetime(index))));
    world.add_unique(Score(0));
    world.add_unique(Mail::default());
    world.register_clone::<(SparseSet<Position>, SparseSet<Velocity>, SparseSet<Mass>, SparseSet<Health>)>();
    world.register_clone::<(SparseSet<Cooldown>, SparseSet<Lifetime>, SparseSet<Shape>, SparseSet<Action>)>();
    world.register_clone::<(SparseSet<Waiting>, UniqueStorage<Score>, UniqueStorage<Mail>)>();
    (world, creatures)
}

fn act(mut running: ViewMut<Action>, mut waiting: ViewMut<Waiting>, mut positions: ViewMut<Position>) {
    (&mut running, &mut waiting, &mut positions)
        .iter()
        .for_each(|(running, waiting, p)| running.tick(waiting, &mut p.0));
}

fn deliver(
    mut queues: UniqueViewMut<Mail>,
    mut healths: ViewMut<Health>,
    mut positions: ViewMut<Position>,
    mut shapes: ViewMut<Shape>,
) {
    let (Mail { waiting, delivering }, dt) = (&mut *queues, black_box(DT));
    std::mem::swap(waiting, delivering);
    for message in delivering.drain(..) {
        match message {
            Message::Damage(to, amount) => (&mut healths).get(to).into_iter().for_each(|mut it| it.0 -= amount),
            Message::Heal { receiver, sender, amount } => {
                if (&mut healths).get(receiver).is_ok_and(|mut it| mail::heal(&mut it.0, amount, dt)) {
                    waiting.push(Message::Damage(sender, 1));
                }
            }
            Message::Push(to, amount) => {
                (&mut positions).get(to).into_iter().for_each(|mut it| mail::push(&mut it.0, amount));
            }
            Message::Grow(to, amount) => (&mut shapes).get(to).into_iter().for_each(|mut it| it.grow(amount)),
            Message::Quake(amount) => (&mut healths).iter().for_each(|health| health.0 -= amount),
        }
    }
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
    world.run(|shapes: View<Shape>, mut score: UniqueViewMut<Score>| {
        score.0 += shapes.iter().map(|shape| u64::from(shape.area())).sum::<u64>();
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
    let (mut saved, mut expired, mut passes) = (World::new(), Vec::new(), game::mail());
    meter.repeat(|| {
        world.run(act);
        world.run(deliver);
        update(&world);
        expire(&mut world, &mut expired);
        (0..game::volley()).for_each(|index| _ = world.add_entity(projectile(index, LIFETIME)));
        world.run(|mut mail: UniqueViewMut<Mail>| {
            Message::send_all(passes.take(), &creatures, &mut mail.waiting);
            mail.waiting.push(Message::Quake(black_box(QUAKE)));
        });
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
