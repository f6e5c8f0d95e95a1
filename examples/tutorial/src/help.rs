//! A page of the menu, in egui. A server has no screens, so it leaves this file out.

use graftwork::prelude::*;
use graftwork::render::{Menu, Settings};
use graftwork::ui::Gui;

use crate::player::Controls;

#[system(stage = Draw)]
fn help(gui: Res<Gui>, settings: Res<Settings>, mut menu: ResMut<Menu>) {
    menu.page(&gui, "How to play", |ui| {
        ui.label("Reach the coin before the others do.");
        let [walk, jump] = [Controls::WALK, Controls::JUMP].map(|action| settings.prompt(action));
        ui.label(format!("Walk with {walk}, jump with {jump}, and look with the mouse or the right stick."));
    });
}
