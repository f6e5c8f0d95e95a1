//! What has just happened. The mechanics announce it by notification, and know nothing of who shows it.

use std::collections::VecDeque;

use graftwork::net::Mine;
use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud};

use super::{GOLD, fading};

/// A notification is a direct call to everything that implements the trait.
#[notification]
pub trait News {
    /// The local player has reached a cube. The server may yet find that a rival was first.
    fn touched_cube(&mut self) {}

    /// The server has given the local player points.
    fn scored(&mut self, _points: u32) {}

    /// There is a line of chat to read.
    fn heard(&mut self, _text: &str, _color: Color) {}
}

/// The points of the latest run of cubes, over the player's head.
#[derive(Resource, Default)]
#[resource(outside)]
struct Cheer {
    points: u32,
    seconds_left: f32,
}

#[notification]
impl News for Cheer {
    fn scored(&mut self, points: u32) {
        self.points = if self.seconds_left > 0.0 { self.points.saturating_add(points) } else { points };
        self.seconds_left = 1.0;
    }
}

/// The latest lines of chat, each with the seconds that it has left.
#[derive(Resource, Default)]
#[resource(outside)]
struct ChatLog(VecDeque<(String, Color, f32)>);

#[notification]
impl News for ChatLog {
    fn heard(&mut self, text: &str, color: Color) {
        const LINES: usize = 6;
        if self.0.len() == LINES {
            self.0.pop_front();
        }
        self.0.push_back((text.to_owned(), color, 12.0));
    }
}

#[system(stage = Startup, side = Client)]
fn subscribe(mut commands: Commands) {
    commands.insert_resource(Cheer::default());
    commands.insert_resource(ChatLog::default());
}

#[system(side = Client)]
fn age(time: Res<Time>, mut cheer: ResMut<Cheer>, mut chat: ResMut<ChatLog>) {
    cheer.seconds_left -= time.dt();
    chat.0.iter_mut().for_each(|(.., seconds_left)| *seconds_left -= time.dt());
    chat.0.retain(|&(.., seconds_left)| seconds_left > 0.0);
}

#[system(stage = Draw)]
fn show(mut hud: ResMut<Hud>, cheer: Res<Cheer>, chat: Res<ChatLog>, me: Single<Entity, With<Mine>>) {
    if cheer.seconds_left > 0.0 {
        let color = fading(GOLD, cheer.seconds_left);
        hud.line(Anchor::Above(*me), format_args!("+{}", cheer.points)).set_color(color).set_size(24.0);
    }
    for (text, color, seconds_left) in &chat.0 {
        hud.line(Anchor::BottomLeft, text).set_color(fading(*color, *seconds_left)).set_size(16.0);
    }
}
