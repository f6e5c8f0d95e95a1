//! Chat. The send tag carries a line to the server, which signs it and sends it on to everyone.

use graftwork::net::{Connection, ReceivedFrom, SendTo};
use graftwork::prelude::*;
use graftwork::render::{Color, Key, Keyboard, TextEntry};

use crate::hud::news::News;
use crate::seats::Seat;

const MAX_CHARS: usize = 200;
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

/// On a connection: when it last spoke.
#[derive(Component, Clone, Debug)]
struct Spoke(f64);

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
fn relay(world: &mut World) -> graftwork::Result<()> {
    let now = world.resource::<Time>()?.elapsed();
    let letters: Vec<_> =
        world.view::<(Entity, &Said, &ReceivedFrom)>().iter().map(|(it, _, from)| (it, from.0)).collect();
    for (letter, sender) in letters {
        let said: String = world.get::<Said>(letter)?.0.chars().take(MAX_CHARS).collect();
        world.despawn(letter)?;
        let Ok(connection) = world.get::<Connection>(sender) else { continue };
        if world.get::<Spoke>(sender).is_ok_and(|spoke| now - spoke.0 < PAUSE_SECONDS) {
            world.spawn((Line { seat: None, text: "Too fast: that was not sent.".to_owned() }, SendTo(sender)));
        } else {
            let seat = world.get::<Seat>(connection.player()).ok().copied();
            world.spawn((Line { seat, text: format!("{}: {said}", connection.name()) }, SendTo::ALL));
            world.insert(sender, Spoke(now))?;
        }
    }
    Ok(())
}

#[system(side = Client)]
fn read(lines: Query<(Entity, &Line), With<ReceivedFrom>>, mut commands: Commands) {
    for (letter, line) in lines.iter() {
        let (text, color) = (line.text.clone(), line.seat.map_or(Color::WHITE, Seat::color));
        commands.run(move |world| {
            world.notify::<dyn News>(|news| news.heard(&text, color));
            world.despawn(letter)
        });
    }
}
