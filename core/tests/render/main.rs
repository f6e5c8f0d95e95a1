//! The render floor, which but for `pictures` needs no display.

#![cfg(any(feature = "render", feature = "net"))]

mod actions;
mod camera;
mod clips;
mod effects;
mod files;
mod hud;
mod input;
mod levels;
mod limits;
#[path = "../common/memory.rs"]
mod memory;
mod models;
mod pictures;
mod renderer;
mod scenes;
mod screens;
mod sound;
mod spans;
mod timings;

use graftwork::prelude::*;

fn app() -> App {
    let mut app = App::new();
    graftwork::render::install(&mut app);
    app
}

fn copy_through_a_save(from: &App, to: &mut App) {
    let folder = tempfile::tempdir().unwrap();
    from.world().save(folder.path().join("save.ron")).unwrap();
    to.world_mut().load(folder.path().join("save.ron")).unwrap();
}
