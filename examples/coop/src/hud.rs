//! Health, and what to do next.

use graftwork::net::Player;
use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud};

use crate::doors::Switch;
use crate::enemies::Enemy;
use crate::exits::Won;
use crate::health::Health;

#[system(stage = Draw)]
fn health(mut hud: ResMut<Hud>, creatures: Query<(Entity, &Health, Option<&Player>)>) {
    for (entity, health, player) in creatures.iter() {
        let hearts = "♥".repeat(health.points().into()) + &"♡".repeat(health.lost.into());
        if let Some(player) = player {
            hud.line(Anchor::TopLeft, player.name()).set_value(&hearts);
        }
        if health.lost > 0 {
            hud.line(Anchor::Above(entity), hearts).set_size(12.0).set_color(Color::rgb(255, 130, 130));
        }
    }
}

#[system(stage = Draw)]
fn task(mut hud: ResMut<Hud>, switches: Query<&Switch>, enemies: Query<&Enemy>, won: Query<&Won>) {
    if !won.is_empty() {
        hud.line(Anchor::Banner, "You made it!").set_size(48.0);
    } else if switches.iter().any(|switch| !switch.is_pressed) {
        hud.line(Anchor::Top, "Step on the yellow switch");
    } else if !enemies.is_empty() {
        hud.line(Anchor::Top, "Enemies left").set_value(enemies.iter().count());
    } else {
        hud.line(Anchor::Top, "Meet on the green exit");
    }
    hud.line(Anchor::BottomLeft, "WASD to walk, mouse to aim and fire").set_size(14.0);
}
