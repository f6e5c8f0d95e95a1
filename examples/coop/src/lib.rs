//! Robots clear two levels together: open the door, shoot every enemy, and meet at the exit.

pub mod bolts;
pub mod doors;
pub mod enemies;
pub mod exits;
pub mod health;
pub mod heroes;
pub mod hud;
pub mod patrol;
pub mod pickups;

use std::path::Path;

use graftwork::asset::Assets;
use graftwork::net::Game;
use graftwork::physics::Physics;
use graftwork::prelude::*;

/// Levels and models are read from the source folder. A game that ships would look beside its executable.
const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// The whole game: `run` it, or hand it to a `Lab` in a test.
pub fn game() -> graftwork::Result<Game> {
    let level = |file| Scene::load(Path::new(FOLDER).join("levels").join(file));
    Ok(Game::new("coop", setup)
        .scene(level("yard.ron")?)
        .named_scene("hall", level("hall.ron")?)
        .player::<heroes::Controls>("hero"))
}

fn setup(app: &mut App) {
    app.world_mut().insert_resource(Assets::new(Path::new(FOLDER).join("assets")));
    app.add_module(Physics::default()).discover(module_path!());
}
