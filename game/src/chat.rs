//! Chat. The send tag carries a line to the server, which signs it and sends it on to everyone.

use graftwork::net::{Connection, ReceivedFrom, SendTo};
use graftwork::prelude::*;
use graftwork::render::{Color, Key, Keyboard, TextEntry};

use crate::hud::news::News;
use crate::seats::Seat;

/// With the longest name in front, this still fits a line of the HUD.
const MAX_CHARS: usize = 160;
/// How long a player waits between two lines.
const PAUSE_SECONDS: f64 = 0.5;

/// What a client sends. It cannot say who it is from: the server knows.
#[derive(Component, Replicate, Clone, Debug)]
pub struct Said(pub String);

/// What the server sends.
#[derive(Component, Replicate, Clone, Debug)]
struct Line {
    seat: Option<Seat>,
    text: String,
}

#[system(stage = Input)]
fn write(keys: Res<Keyboard>, mut entry: ResMut<TextEntry>, mut commands: Commands) {
    if keys.pressed(Key::Enter) {
        entry.open("Say");
    }
    if let Some(text) = entry.take_line().filter(|text| !text.trim().is_empty()) {
        commands.spawn((Said(text), SendTo::SERVER));
    }
}

#[system(side = Server)]
fn relay(
    time: Res<Time>,
    letters: Query<(Entity, &Said, &ReceivedFrom)>,
    connections: Query<&Connection>,
    seats: Query<&Seat>,
    mut recent: Local<Vec<(Entity, f64)>>,
    mut commands: Commands,
) {
    recent.retain(|(_, spoke_at)| time.elapsed() - spoke_at < PAUSE_SECONDS);
    for (letter, Said(said), &ReceivedFrom(sender)) in letters.iter() {
        commands.despawn(letter);
        if recent.iter().any(|&(speaker, _)| speaker == sender) {
            commands.spawn((Line { seat: None, text: "Too fast: that was not sent.".to_owned() }, SendTo(sender)));
        } else if let Ok(connection) = connections.get(sender) {
            let text = format!("{}: {said:.MAX_CHARS$}", connection.name());
            commands.spawn((Line { seat: seats.get(connection.player()).ok().copied(), text }, SendTo::ALL));
            recent.push((sender, time.elapsed()));
        }
    }
}

#[system(side = Client)]
fn read(lines: Query<(Entity, &Line), With<ReceivedFrom>>, mut commands: Commands) {
    for (letter, line) in lines.iter() {
        let (text, color) = (line.text.clone(), line.seat.map_or(Color::WHITE, Seat::color));
        commands.notify::<dyn News>(move |news| news.heard(&text, color));
        commands.despawn(letter);
    }
}
