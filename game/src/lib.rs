//! Capsules: run around an arena, push things, and collect cubes before the others do.
//!
//! The game is written once. The same [`setup`] builds the server's app and each client's, and every system says
//! where it runs. Each module is one mechanic; [`controls`] and [`movement`] are the place to start.

pub mod bots;
pub mod chat;
pub mod chime;
pub mod collectibles;
pub mod controls;
pub mod delete;
pub mod home;
pub mod hud;
pub mod movement;
pub mod paint;
pub mod platforms;
pub mod pops;
pub mod portals;
pub mod round;
pub mod score;
pub mod seats;
pub mod see_through;
pub mod spots;
pub mod teleports;

use graftwork::asset::Assets;
use graftwork::net::Game;
use graftwork::physics::Physics;
use graftwork::prelude::*;

/// The built-in level. `--scene FILE` plays another, which needs a prefab named "player".
pub const ARENA: &str = include_str!("../scenes/arena.ron");

/// The whole game: `run` it, or hand it to a `Lab` in a test.
pub fn game() -> graftwork::Result<Game> {
    Ok(Game::new("capsules", setup)
        .scene(Scene::from_ron(ARENA)?)
        .player::<controls::Controls>("player")
        .accept_from_clients::<chat::Said>()
        .bot(bots::think)
        .score(score::of))
}

/// Adds the physics, a sound, and every `#[system]` of this crate.
pub fn setup(app: &mut App) {
    app.add_module(Physics::default());
    app.world_mut().insert_resource(Assets::default().with_file(chime::PATH, chime::file()));
    app.discover(module_path!());
}
