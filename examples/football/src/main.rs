//! Two-a-side football. `cargo run --release -p football` plays with three bots: WASD runs, and Space dashes.

mod ball;
mod goals;
mod players;
mod power_ups;
mod teams;

#[cfg(test)]
mod tests;

use graftwork::net::Game;
use graftwork::physics::Physics;
use graftwork::prelude::*;

fn main() -> graftwork::Result<std::process::ExitCode> {
    Ok(game()?.run())
}

fn game() -> graftwork::Result<Game> {
    Ok(Game::new("football", |app| _ = app.add_module(Physics::default()).discover(module_path!()))
        .scene(Scene::from_ron(include_str!("../scenes/pitch.ron"))?)
        .player::<players::Controls>("player")
        .max_players(4)
        .bot(ball::chase)
        .score(goals::of_player))
}
