//! Reach the coin before the others do.

pub mod bell;
pub mod coin;
#[cfg(feature = "render")]
pub mod help;
pub mod hill;
pub mod player;
pub mod score;

#[cfg(test)]
mod tests;

use graftwork::asset::Assets;
use graftwork::net::Game;
use graftwork::physics::Physics;
use graftwork::prelude::*;

/// The whole game, for `main` to run and for a test to put in a `Lab`.
pub fn game() -> graftwork::Result<Game> {
    Ok(Game::new("my-game", setup)
        .scene(Scene::from_ron(include_str!("../scenes/arena.ron"))?)
        .player::<player::Controls>("player")
        .bot(coin::chase)
        .score(score::of))
}

/// Called for the server and for each client. `discover` adds every `#[system]` of this crate.
fn setup(app: &mut App) {
    app.add_module(Physics::default()).discover(module_path!());
    app.world_mut().insert_resource(Assets::default().with_file("coin.wav", coin::chime()));
}
