//! What a player reads. `Draw` systems write it afresh each frame.

pub mod news;
mod scoreboard;

use graftwork::net::{Mine, Player};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud, Settings};

use crate::collectibles::Collectible;
use crate::controls::{Controls, Keys};
use crate::round::Phase;
use crate::score::Score;

const GOLD: Color = Color::rgb(255, 215, 80);
const ALARM: Color = Color::rgb(255, 110, 95);

#[system(stage = Draw)]
fn score(mut hud: ResMut<Hud>, score: Single<&Score, With<Mine>>) {
    hud.line(Anchor::TopLeft, "Score").set_value(score.0).set_size(26.0).set_color(GOLD);
}

#[system(stage = Draw)]
fn round(mut hud: ResMut<Hud>, time: Res<Time>, phase: Single<&Phase>, cubes: Query<&Collectible>, mine: Query<&Mine>) {
    let seconds = phase.seconds_left(&time);
    if let Phase::Break { winner, .. } = *phase {
        let headline = match winner {
            Some(winner) if mine.contains(winner.player) => "You win!".to_owned(),
            Some(winner) => format!("{} wins", winner.name),
            None => "A draw".to_owned(),
        };
        hud.line(Anchor::Banner, headline).set_size(52.0).set_color(GOLD);
        hud.line(Anchor::Top, format_args!("Next round in {seconds}"));
    } else {
        let color = if seconds <= 10 { ALARM } else { Color::WHITE };
        hud.line(Anchor::Top, format_args!("{}:{:02}", seconds / 60, seconds % 60)).set_size(26.0).set_color(color);
        hud.line(Anchor::TopLeft, "Cubes left").set_value(cubes.iter().count()).set_size(15.0);
    }
}

#[system(stage = Draw)]
fn name_tags(mut hud: ResMut<Hud>, others: Query<(Entity, &Player), Without<Mine>>) {
    for (entity, player) in others.iter() {
        hud.line(Anchor::Above(entity), player.name()).set_size(13.0);
    }
}

const FIXED_KEYS: [(&str, &str); 3] = [("Chat", "Enter"), ("Tools", "F3"), ("Menu", "Esc")];
const KEYS_SECONDS: f64 = 8.0;

/// The keys show until a while after the first is used. A `Local` is a system's own memory.
#[system(stage = Draw)]
fn keys(
    mut hud: ResMut<Hud>,
    time: Res<Time>,
    settings: Res<Settings>,
    controls: Single<&Controls, With<Mine>>,
    mut used: Local<Option<f64>>,
) {
    if **controls != Controls::default() {
        used.get_or_insert(time.elapsed());
    }
    let seconds_left = used.map_or(KEYS_SECONDS, |used| used + KEYS_SECONDS - time.elapsed());
    if seconds_left > 0.0 {
        let [gold, color] = [GOLD, Color::WHITE].map(|color| fading(color, seconds_left as f32));
        hud.line(Anchor::BottomRight, "Collect the most points").set_size(15.0).set_color(gold);
        let bound = [Keys::WALK, Keys::JUMP, Keys::SCORES].map(|action| (action.label(), settings.prompt(action)));
        for (action, keys) in bound.into_iter().chain(FIXED_KEYS.map(|(action, key)| (action, key.to_owned()))) {
            hud.line(Anchor::BottomRight, action).set_value(keys).set_size(15.0).set_color(color);
        }
    }
}

/// It fades during the last half second.
fn fading(color: Color, seconds_left: f32) -> Color {
    color.with_alpha((seconds_left.min(0.5) * 510.0) as u8)
}
