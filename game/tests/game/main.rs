//! The game's rules, on a server's app alone and over a simulated network.

mod collecting;
mod moving;
mod network;
mod rewind;

use capsules::collectibles::Collectible;
use capsules::controls::Controls;
use graftwork::physics::RigidBody;
use graftwork::prelude::*;

/// A server's app with the built-in arena.
fn arena() -> App {
    let mut app = App::with_side(Side::Server);
    capsules::setup(&mut app);
    Scene::from_ron(capsules::ARENA).unwrap().spawn(app.world_mut()).unwrap();
    app
}

/// The same, with only the floor and the walls.
fn bare_arena() -> App {
    let mut app = arena();
    let world = app.world_mut();
    let loose = |&entity: &Entity| world.has::<Collectible>(entity) || world.has::<RigidBody>(entity);
    for entity in world.entities().filter(loose).collect::<Vec<_>>() {
        world.despawn(entity).unwrap();
    }
    app
}

/// Spawns a prefab at the height of a standing capsule's middle.
fn place(app: &mut App, prefab: &str, x: f32, z: f32) -> Entity {
    app.world_mut().spawn_prefab_at(prefab, Transform::from_xyz(x, 1.0, z)).unwrap()
}

fn player(app: &mut App, x: f32, z: f32, controls: Controls) -> Entity {
    let player = place(app, "player", x, z);
    app.world_mut().insert(player, controls).unwrap();
    player
}

fn steering(right: i8, forward: i8) -> Controls {
    Controls { right, forward, jump: false }
}

fn run(app: &mut App, ticks: u32) {
    (0..ticks).for_each(|_| app.tick().unwrap());
}

fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().position
}
