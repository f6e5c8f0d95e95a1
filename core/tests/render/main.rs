//! The render floor, as far as it goes without a display.

#![cfg(any(feature = "render", feature = "net"))]

mod camera;
mod hud;
mod input;
mod scenes;

use graftwork::prelude::*;

fn app() -> App {
    let mut app = App::new();
    graftwork::render::install(&mut app);
    app
}
