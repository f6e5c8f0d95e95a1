//! A team shooter. `cargo run --release -p shooter` plays with three bots: WASD walks, the mouse looks and
//! fires, and Esc has the other controls.

mod bots;
mod buggy;
mod controls;
mod crosshair;
mod grenades;
mod hud;
mod lives;
mod poses;
mod rifles;
mod rounds;
mod sight;
mod sounds;
mod teams;

#[cfg(test)]
mod tests;

use std::time::Duration;

use graftwork::net::{Game, Player};
use graftwork::physics::Physics;
use graftwork::prelude::*;

/// The layers of colliders, as the scene has them too.
mod layers {
    pub const LEVEL: u32 = 1;
    pub const TARGETS: u32 = 2;
    pub const GHOSTS: u32 = 4;
}

fn main() -> graftwork::Result<std::process::ExitCode> {
    Ok(game()?.run())
}

fn game() -> graftwork::Result<Game> {
    let setup = |app: &mut App| {
        app.add_module(Physics::default()).discover(module_path!());
        app.world_mut().insert_resource(rounds::Match::default());
        app.world_mut().insert_resource(hud::News::default());
        app.world_mut().insert_resource(crosshair::Crosshair::default());
        app.world_mut().insert_resource(sounds::ASSETS.clone());
    };
    Ok(Game::new("shooter", setup)
        .scene(Scene::from_ron(include_str!("../scenes/yard.ron"))?)
        .player::<controls::Controls>("soldier")
        .max_players(16)
        .visible_if::<Player>(sight::sees)
        .reconnect_within(Duration::from_secs(60))
        .bot(bots::think)
        .score(|world, player| world.get::<teams::Record>(player).map_or(0, |record| record.kills.into())))
}
