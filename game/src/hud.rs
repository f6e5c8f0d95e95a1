//! What a player reads: the scores, the names, the keys. `Draw` systems write it afresh each frame.

use std::cmp::Reverse;

use graftwork::net::{Mine, Player};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud};

use crate::score::Score;
use crate::seats::Seat;

const GOLD: Color = Color::rgb(255, 215, 80);
/// The scoreboard shows this many, and the local player wherever it stands.
const LEADERS: usize = 8;
const CHEER_TICKS: u64 = 50;

#[system(stage = Draw)]
fn scoreboard(mut hud: ResMut<Hud>, players: Query<(&Player, &Score, &Seat, Option<&Mine>)>) {
    let mut ranking: Vec<_> = players.iter().collect();
    ranking.sort_by_key(|(_, score, seat, _)| (Reverse(score.0), seat.0));
    for (place, (player, score, seat, mine)) in (1..).zip(ranking) {
        if place <= LEADERS || mine.is_some() {
            let you = if mine.is_some() { " (you)" } else { "" };
            let line = hud.line(Anchor::TopRight, format_args!("{place}. {}{you}", player.name()));
            line.set_value(score.0).set_color(seat.color());
        }
    }
}

#[system(stage = Draw)]
fn name_tags(mut hud: ResMut<Hud>, others: Query<(Entity, &Player), Without<Mine>>) {
    for (entity, player) in others.iter() {
        hud.line(Anchor::Above(entity), player.name()).set_size(13.0);
    }
}

#[system(stage = Draw)]
fn keys(mut hud: ResMut<Hud>) {
    for (action, keys) in [("Move", "WASD or arrows"), ("Jump", "Space"), ("Quit", "Esc")] {
        hud.line(Anchor::BottomLeft, action).set_value(keys).set_size(15.0);
    }
}

#[derive(Default)]
struct LatestGain {
    score: u32,
    points: u32,
    shown_until: u64,
}

/// Shows the points just gained over the player's head. A `Local` is a system's own memory.
#[system(stage = Draw)]
fn cheer(mut hud: ResMut<Hud>, time: Res<Time>, me: Single<(Entity, &Score), With<Mine>>, mut gain: Local<LatestGain>) {
    let (entity, &Score(score)) = *me;
    if score > gain.score {
        (gain.points, gain.shown_until) = (score - gain.score, time.tick() + CHEER_TICKS);
    }
    gain.score = score;
    if time.tick() < gain.shown_until {
        hud.line(Anchor::Above(entity), format_args!("+{}", gain.points)).set_color(GOLD).set_size(24.0);
    }
}
