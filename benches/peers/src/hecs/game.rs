//! A game in hecs: systems are functions, and messages and checkpoints are vectors.

use std::hint::black_box;

use harness::Meter;
use harness::game::{self, LIFETIME, Outcome, QUAKE};
use harness::mail::Passes;
use harness::task::{self, FULL_HEALTH, checksum, count};
use hecs::{Entity, Query, World};

use super::messages::Queues;
use super::{Checkpoint, Health, Position, Velocity, copy_columns, moving};
use crate::enums::{Action, Message, Shape, Waiting};

#[derive(Clone)]
struct Mass(f32);
#[derive(Clone)]
struct Cooldown(i32);
#[derive(Clone)]
struct Lifetime(i32);

#[derive(Default)]
struct Game {
    world: World,
    creatures: Vec<Entity>,
    expired: Vec<Entity>,
    queues: Queues,
    score: u64,
}

#[derive(Default)]
struct Saved {
    moving: Checkpoint,
    masses: Vec<Mass>,
    healths: Vec<Health>,
    cooldowns: Vec<Cooldown>,
    lifetimes: Vec<Lifetime>,
    shapes: Vec<Shape>,
    running: Vec<Action>,
    waiting: Vec<Waiting>,
    messages: Vec<Message<Entity>>,
    score: u64,
}

fn projectile(index: usize, ticks: i32) -> (Position, Velocity, Lifetime) {
    let (position, velocity) = moving(index);
    (position, velocity, Lifetime(ticks))
}

fn each<'w, Q: Query>(world: &'w mut World, system: impl FnMut(Q::Item<'w>)) {
    world.query_mut::<Q>().into_iter().for_each(system);
}

fn act(world: &mut World) {
    each::<(&mut Position, &mut Action, &mut Waiting)>(world, |(p, action, waiting)| action.tick(waiting, &mut p.0));
}

pub fn behaviour_tick_with_enums(meter: &mut Meter) -> u64 {
    let mut world = World::new();
    world.extend((0..count()).map(|index| {
        let [first, second] = task::plan(index).map(Action::of);
        (Position(task::position(index)), first, Waiting([second].into()))
    }));
    meter.repeat(|| act(&mut world));
    checksum(world.query_mut::<&Position>().into_iter().map(|position| position.0))
}

impl Game {
    fn new() -> Self {
        let mut game = Self::default();
        let world = &mut game.world;
        for index in 0..game::creature_count() {
            let creature = world.spawn(moving(index));
            world
                .insert(creature, (Mass(game::mass(index)), Health(FULL_HEALTH), Cooldown(task::damage(index))))
                .unwrap();
            if game::actors().contains(&index) {
                world.insert(creature, (Action::of(game::behaviour(index)), Waiting::default())).unwrap();
            } else if game::shaped().contains(&index) {
                world.insert_one(creature, Shape::of(index)).unwrap();
            }
            game.creatures.push(creature);
        }
        world.extend((0..game::projectile_count()).map(|index| projectile(index, game::lifetime(index))));
        game
    }

    fn run_systems(&mut self, mail: &mut Passes) {
        let world = &mut self.world;
        each::<(&mut Velocity, &Mass)>(world, |(v, mass)| game::fall(&mut v.0, mass.0));
        each::<&mut Velocity>(world, |v| game::drag(&mut v.0));
        each::<(&mut Position, &Velocity)>(world, |(p, v)| task::advance(&mut p.0, &v.0));
        each::<(&Position, &mut Velocity)>(world, |(p, v)| game::bounce(&p.0, &mut v.0));
        each::<&mut Health>(world, |health| game::regenerate(&mut health.0));
        each::<&mut Cooldown>(world, |cooldown| game::cool_down(&mut cooldown.0));
        self.score += world.query_mut::<&Shape>().into_iter().map(|s| u64::from(s.area())).sum::<u64>();
        each::<(Entity, &mut Lifetime)>(world, |(entity, lifetime)| {
            if game::expires(&mut lifetime.0) {
                self.expired.push(entity);
            }
        });
        self.expired.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        world.spawn_batch((0..game::volley()).map(|index| projectile(index, LIFETIME)));
        Message::send_all(mail.take(), &self.creatures, &mut self.queues.waiting);
        self.queues.waiting.push(Message::Quake(black_box(QUAKE)));
    }

    fn save(&mut self, saved: &mut Saved) {
        saved.moving.take(&mut self.world);
        copy_columns(&self.world, &mut saved.masses);
        copy_columns(&self.world, &mut saved.healths);
        copy_columns(&self.world, &mut saved.cooldowns);
        copy_columns(&self.world, &mut saved.lifetimes);
        copy_columns(&self.world, &mut saved.shapes);
        copy_columns(&self.world, &mut saved.running);
        copy_columns(&self.world, &mut saved.waiting);
        saved.messages.clone_from(&self.queues.waiting);
        saved.score = self.score;
    }
}

pub fn game_tick(meter: &mut Meter) -> u64 {
    let (mut game, mut saved, mut mail) = (Game::new(), Saved::default(), game::mail());
    meter.repeat(|| {
        act(&mut game.world);
        game.queues.deliver(&game.world);
        game.run_systems(&mut mail);
        game.save(black_box(&mut saved));
    });
    let outcome = Outcome {
        positions: checksum(saved.moving.positions.iter().map(|p| p.0)),
        velocities: checksum(saved.moving.velocities.iter().map(|v| v.0)),
        healths: checksum(saved.healths.iter().map(|h| h.0)),
        cooldowns: checksum(saved.cooldowns.iter().map(|c| c.0)),
        lifetimes: checksum(saved.lifetimes.iter().map(|l| l.0)),
        score: saved.score,
    };
    outcome.checksum()
}
