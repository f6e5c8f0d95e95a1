//! A game in bevy_ecs: one schedule on one thread, which ends by copying each column into a resource.

use std::hint::black_box;

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use harness::Meter;
use harness::game::{self, LIFETIME, Outcome, QUAKE};
use harness::task::{self, FULL_HEALTH, checksum};

use super::messages::{Damage, Quake, feel_quakes};
use super::mixed::{self, Grow, Heal, Push};
use super::{Health, Position, Velocity, moving, new_world};
use crate::enums::{Action, Shape, Waiting};

#[derive(Component, Clone)]
struct Mass(f32);
#[derive(Component, Clone)]
struct Cooldown(i32);
#[derive(Component, Clone)]
struct Lifetime(i32);
#[derive(Resource, Default)]
struct Score(u64);
#[derive(Resource)]
struct Saved<T: Send + Sync + 'static>(Vec<T>);

fn each<A: Component<Mutability = Mutable>>(mut query: Query<&mut A>, system: impl Fn(&mut A)) {
    for mut column in query.contiguous_iter_mut().unwrap() {
        column.bypass_change_detection().iter_mut().for_each(&system);
    }
}

fn each_pair<A: Component<Mutability = Mutable>, B: Component>(
    mut query: Query<(&mut A, &B)>,
    system: impl Fn(&mut A, &B),
) {
    for (mut written, read) in query.contiguous_iter_mut().unwrap() {
        written.bypass_change_detection().iter_mut().zip(read).for_each(|(a, b)| system(a, b));
    }
}

fn act(mut actors: Query<(&mut Position, &mut Action, &mut Waiting)>) {
    actors.iter_mut().for_each(|(mut position, mut running, mut waiting)| {
        let (position, waiting) = (position.bypass_change_detection(), waiting.bypass_change_detection());
        running.bypass_change_detection().tick(waiting, &mut position.0);
    });
}

fn measure(shapes: Query<&Shape>, mut score: ResMut<Score>) {
    score.0 += shapes.iter().map(|shape| u64::from(shape.area())).sum::<u64>();
}

fn expire(mut lifetimes: Query<(Entity, &mut Lifetime)>, mut commands: Commands) {
    lifetimes.iter_mut().for_each(|(entity, mut lifetime)| {
        if game::expires(&mut lifetime.bypass_change_detection().0) {
            commands.entity(entity).despawn();
        }
    });
}

fn fire(mut commands: Commands) {
    commands.spawn_batch((0..game::volley()).map(|index| (moving(index), Lifetime(LIFETIME))));
}

fn quake(mut quakes: ResMut<Messages<Quake>>) {
    quakes.clear();
    quakes.write(Quake(black_box(QUAKE)));
}

fn save<C: Component + Clone>(query: Query<&C>, mut saved: ResMut<Saved<C>>) {
    saved.0.clear();
    query.contiguous_iter().unwrap().for_each(|column| saved.0.extend_from_slice(column));
}

fn save_messages<M: Message + Clone>(messages: Res<Messages<M>>, mut saved: ResMut<Saved<M>>) {
    saved.0.clear();
    saved.0.extend(messages.iter_current_update_messages().cloned());
}

fn save_ids(query: Query<Entity, With<Position>>, mut saved: ResMut<Saved<Entity>>) {
    saved.0.clear();
    query.contiguous_iter().unwrap().for_each(|column| saved.0.extend_from_slice(column));
}

fn populate() -> World {
    let mut world = new_world();
    let spawn = |index| {
        let body = (Mass(game::mass(index)), Health(FULL_HEALTH), Cooldown(task::damage(index)));
        let mut creature = world.spawn((moving(index), body));
        if game::actors().contains(&index) {
            creature.insert((Action::of(game::behaviour(index)), Waiting::default()));
        } else if game::shaped().contains(&index) {
            creature.insert(Shape::of(index));
        }
        creature.id()
    };
    let creatures = (0..game::creature_count()).map(spawn).collect();
    world.spawn_batch((0..game::projectile_count()).map(|index| (moving(index), Lifetime(game::lifetime(index)))));
    mixed::install(&mut world, creatures, game::mail());
    world.init_resource::<Score>();
    world.init_resource::<Messages<Quake>>();
    world
}

fn schedule(world: &mut World) -> Schedule {
    let systems = (
        |q: Query<(&mut Velocity, &Mass)>| each_pair(q, |v, mass| game::fall(&mut v.0, mass.0)),
        |q: Query<&mut Velocity>| each(q, |v| game::drag(&mut v.0)),
        |q: Query<(&mut Position, &Velocity)>| each_pair(q, |p, v| task::advance(&mut p.0, &v.0)),
        |q: Query<(&mut Velocity, &Position)>| each_pair(q, |v, p| game::bounce(&p.0, &mut v.0)),
        |q: Query<&mut Health>| each(q, |health| game::regenerate(&mut health.0)),
        |q: Query<&mut Cooldown>| each(q, |cooldown| game::cool_down(&mut cooldown.0)),
        measure,
        expire,
        fire,
        mixed::send,
        quake,
    );
    macro_rules! saving {
        ($($system:ident: $($saved:ty),*;)*) => {($($({
            world.insert_resource(Saved::<$saved>(Vec::new()));
            $system::<$saved>
        },)*)*)};
    }
    let checkpoint = saving! {
        save: Position, Velocity, Mass, Health, Cooldown, Lifetime, Shape, Action, Waiting;
        save_messages: Damage, Heal, Push, Grow, Quake;
    };
    world.insert_resource(Saved::<Entity>(Vec::new()));
    let mut schedule = Schedule::default();
    schedule.add_systems((act, mixed::deliver(), feel_quakes, systems.chain(), checkpoint, save_ids).chain());
    schedule
}

pub fn game_tick(meter: &mut Meter) -> u64 {
    let mut world = populate();
    let mut schedule = schedule(&mut world);
    meter.repeat(|| {
        schedule.run(&mut world);
        world.clear_trackers();
    });
    let outcome = Outcome {
        positions: checksum(world.resource::<Saved<Position>>().0.iter().map(|p| p.0)),
        velocities: checksum(world.resource::<Saved<Velocity>>().0.iter().map(|v| v.0)),
        healths: checksum(world.resource::<Saved<Health>>().0.iter().map(|h| h.0)),
        cooldowns: checksum(world.resource::<Saved<Cooldown>>().0.iter().map(|c| c.0)),
        lifetimes: checksum(world.resource::<Saved<Lifetime>>().0.iter().map(|l| l.0)),
        score: world.resource::<Score>().0,
    };
    outcome.checksum()
}
