//! The game's rules, in one world alone and over a simulated network.

mod bots;
mod collecting;
mod hud;
mod level;
mod moving;
mod network;
mod portals;
mod prediction;
mod rewind;
mod rounds;
mod soak;
mod teleports;

use capsules::controls::Controls;
use capsules::score::Score;
use graftwork::net::{Lab, Link, Mine};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;
use graftwork::render::Keyboard;
use graftwork::scene::SceneInstance;

const SECOND: u64 = 60;

/// The game with a scene, in a world that stands alone.
fn play(scene: &str) -> (App, SceneInstance) {
    let mut app = App::new();
    graftwork::render::install(&mut app);
    capsules::setup(&mut app);
    let level = Scene::from_ron(scene).unwrap().spawn(app.world_mut()).unwrap();
    (app, level)
}

/// The same, where nothing falls.
fn play_in_space(scene: &str) -> (App, SceneInstance) {
    let (mut app, level) = play(scene);
    app.world_mut().resource_mut::<Physics>().unwrap().set_gravity(Vec3::ZERO).unwrap();
    (app, level)
}

fn arena() -> (App, SceneInstance) {
    play(capsules::ARENA)
}

/// The arena's prefabs, with only its floor and the walls around that.
fn bare_arena() -> App {
    let (mut app, level) = arena();
    let world = app.world_mut();
    for &entity in level.entities() {
        let is_inside = world.world_transform(entity).is_ok_and(|place| place.position.abs().max_element() < 50.0);
        if is_inside && entity != level.entity("floor").unwrap() {
            world.despawn(entity).unwrap();
        }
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

fn run(app: &mut App, ticks: u64) {
    (0..ticks).for_each(|_| app.tick().unwrap());
}

fn position(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Transform>(entity).unwrap().position
}

fn velocity(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<Velocity>(entity).unwrap().linear
}

fn put(app: &mut App, entity: Entity, position: Vec3) {
    app.world_mut().get_mut::<Transform>(entity).unwrap().position = position;
}

fn count<C: Component>(app: &App) -> usize {
    app.world().view::<&C>().iter().count()
}

fn scores(app: &App) -> Vec<u32> {
    app.world().view::<&Score>().iter().map(|score| score.0).collect()
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3) {
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
}

fn lab(link: Link) -> Lab {
    Lab::new(&capsules::game().unwrap(), link).unwrap()
}

/// With no arena, which makes a tick far cheaper. A round lasts a second.
fn lab_in_a_void(link: Link) -> Lab {
    const VOID: &str = r#"(version: 1,
        prefabs: [(name: "player", components: { "Transform": (), "Score": 0 })],
        entities: [(components: { "Round": (seconds: 1, break_seconds: 60) })],
    )"#;
    Lab::new(&capsules::game().unwrap().scene(Scene::from_ron(VOID).unwrap()), link).unwrap()
}

fn bad_link() -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).loss_percent(5.0).seed(1)
}

fn mine(app: &App) -> Entity {
    app.world().view_filtered::<Entity, With<Mine>>().iter().next().unwrap()
}

fn keyboard(app: &mut App) -> &mut Keyboard {
    app.world_mut().resource_mut().unwrap()
}
