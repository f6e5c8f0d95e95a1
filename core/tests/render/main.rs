//! The render floor, as far as it goes without a display.

#![cfg(any(feature = "render", feature = "net"))]

mod camera;
mod effects;
mod files;
mod hud;
mod input;
mod limits;
#[path = "../common/memory.rs"]
mod memory;
mod models;
mod renderer;
mod scenes;
mod spans;
mod timings;

use graftwork::prelude::*;

fn app() -> App {
    let mut app = App::new();
    graftwork::render::install(&mut app);
    app
}
