//! The crosshair, and its page of the menu.

use graftwork::net::Mine;
use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud, Menu};
use graftwork::ui::{Gui, egui};

use crate::lives::Health;

const IMAGE: &str = "crosshair.png";
const COLORS: [(&str, Color); 3] =
    [("White", Color::WHITE), ("Green", Color::rgb(120, 255, 130)), ("Pink", Color::rgb(255, 120, 220))];

#[derive(Resource)]
#[resource(outside)]
pub struct Crosshair {
    size: f32,
    color: Color,
}

impl Default for Crosshair {
    fn default() -> Self {
        Self { size: 32.0, color: Color::WHITE }
    }
}

#[system(stage = Draw)]
fn show(health: Single<&Health, With<Mine>>, crosshair: Res<Crosshair>, mut hud: ResMut<Hud>) -> graftwork::Result<()> {
    if health.is_alive() {
        hud.image(Anchor::Center, IMAGE, crosshair.size)?.color = crosshair.color;
    }
    Ok(())
}

#[system(stage = Draw)]
fn choose(gui: Res<Gui>, mut menu: ResMut<Menu>, mut crosshair: ResMut<Crosshair>) -> graftwork::Result<()> {
    let page = menu.page(&gui, "Crosshair", |ui| {
        let image = gui.image(IMAGE)?.fit_to_exact_size(egui::Vec2::splat(crosshair.size)).tint(crosshair.color);
        ui.add_sized([ui.available_width(), 80.0], image);
        ui.add(egui::Slider::new(&mut crosshair.size, 16.0..=64.0).step_by(4.0).show_value(false).text("Size"));
        ui.horizontal(|ui| COLORS.map(|(name, color)| ui.radio_value(&mut crosshair.color, color, name)));
        Ok(())
    });
    page.unwrap_or(Ok(()))
}
