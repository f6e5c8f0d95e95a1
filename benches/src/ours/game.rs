//! A whole tick of a game.

use std::hint::black_box;

use graftwork::prelude::*;
use harness::Meter;
use harness::game::{self, LIFETIME, Outcome, QUAKE};
use harness::mail::Passes;
use harness::task::{self, FULL_HEALTH, checksum};

use super::behaviours::queue;
use super::inheritance::{Body, Node, Shape, give_shape};
use super::messages::{Health, Quake, send_from_system};
use super::new_app;
use super::storage::Velocity;

#[derive(Component, Clone)]
struct Cooldown(i32);
#[derive(Component, Clone)]
struct Lifetime(i32);
#[derive(Resource, Clone)]
struct Score(u64);
#[derive(Resource)]
#[resource(outside)]
struct Post(Vec<Entity>, Passes);

fn projectile(index: usize, ticks: i32) -> (Node, Velocity, Lifetime) {
    (Node { position: task::position(index) }, Velocity(task::velocity(index)), Lifetime(ticks))
}

#[system]
fn fall(mut bodies: Query<(&mut Velocity, &Body)>) {
    bodies.for_each(|(velocity, body)| game::fall(&mut velocity.0, body.mass));
}

#[system(after = fall)]
fn drag(mut velocities: Query<&mut Velocity>) {
    velocities.for_each(|velocity| game::drag(&mut velocity.0));
}

#[system(after = drag)]
fn advance(mut nodes: Query<(&mut Node, &Velocity)>) {
    nodes.for_each(|(node, velocity)| task::advance(&mut node.position, &velocity.0));
}

#[system(after = advance)]
fn bounce(mut nodes: Query<(&Node, &mut Velocity)>) {
    nodes.for_each(|(node, velocity)| game::bounce(&node.position, &mut velocity.0));
}

#[system]
fn regenerate(mut healths: Query<&mut Health>) {
    healths.for_each(|health| game::regenerate(&mut health.0));
}

#[system]
fn cool_down(mut cooldowns: Query<&mut Cooldown>) {
    cooldowns.for_each(|cooldown| game::cool_down(&mut cooldown.0));
}

#[system]
fn measure(shapes: Query<&dyn Shape>, mut score: ResMut<Score>) {
    score.0 += shapes.iter().map(|shape| u64::from(shape.area())).sum::<u64>();
}

#[system(after = bounce)]
fn expire(mut lifetimes: Query<(Entity, &mut Lifetime)>, mut commands: Commands) {
    lifetimes.for_each(|(entity, lifetime)| {
        if game::expires(&mut lifetime.0) {
            commands.despawn(entity);
        }
    });
}

#[system(after = expire)]
fn fire(world: &mut World) {
    world.spawn_batch((0..game::volley()).map(|index| projectile(index, LIFETIME)));
}

#[system]
fn attack(mut post: ResMut<Post>, mut mailbox: Mailbox) {
    let Post(creatures, passes) = &mut *post;
    send_from_system(&mut mailbox, passes.take(), creatures);
    mailbox.send(None, To::All, Quake(black_box(QUAKE)));
}

fn populate(world: &mut World) {
    let spawn = |index| {
        let body = Body { node: Node { position: task::position(index) }, mass: game::mass(index) };
        let velocity = Velocity(task::velocity(index));
        let creature = world.spawn((body, velocity, Health(FULL_HEALTH), Cooldown(task::damage(index))));
        if game::actors().contains(&index) {
            queue(world, creature, game::behaviour(index));
        } else if game::shaped().contains(&index) {
            give_shape(world, creature, index);
        }
        creature
    };
    let creatures = (0..game::creature_count()).map(spawn).collect();
    world.spawn_batch((0..game::projectile_count()).map(|index| projectile(index, game::lifetime(index))));
    world.insert_resource(Post(creatures, game::mail()));
    world.insert_resource(Score(0));
}

pub fn game_tick(meter: &mut Meter) -> u64 {
    let mut app = new_app();
    app.discover(module_path!());
    populate(app.world_mut());
    let mut checkpoint = app.checkpoint().unwrap();
    meter.repeat(|| {
        app.tick().unwrap();
        app.checkpoint_into(&mut checkpoint).unwrap();
    });
    app.tick().unwrap();
    app.restore(&checkpoint).unwrap();
    let world = app.world();
    let outcome = Outcome {
        positions: checksum(world.view::<&Node>().iter().map(|node| node.position)),
        velocities: checksum(world.view::<&Velocity>().iter().map(|v| v.0)),
        healths: checksum(world.view::<&Health>().iter().map(|h| h.0)),
        cooldowns: checksum(world.view::<&Cooldown>().iter().map(|c| c.0)),
        lifetimes: checksum(world.view::<&Lifetime>().iter().map(|l| l.0)),
        score: world.resource::<Score>().unwrap().0,
    };
    outcome.checksum()
}
