//! The leaders in a corner, and the whole table on Tab and between rounds.

use std::cmp::Reverse;

use graftwork::net::{Mine, Player};
use graftwork::prelude::*;
use graftwork::render::{ActionState, Anchor, Hud, LineStyle};

use crate::controls::Keys;
use crate::round::Phase;
use crate::score::Score;
use crate::seats::Seat;

/// A query with named fields.
#[derive(Aspect)]
struct Entry<'w> {
    player: &'w Player,
    score: &'w Score,
    seat: &'w Seat,
    mine: Option<&'w Mine>,
}

#[system(stage = Draw)]
fn scoreboard(mut hud: ResMut<Hud>, keys: Res<ActionState<Keys>>, phase: Query<&Phase>, entries: Query<Entry>) {
    let is_open = keys.scores || phase.iter().any(Phase::is_break);
    let (anchor, rows, size) = if is_open { (Anchor::Center, 8, 20.0) } else { (Anchor::TopRight, 3, 15.0) };
    let mut ranking: Vec<_> = entries.iter().collect();
    ranking.sort_by_key(|entry| (Reverse(entry.score.0), entry.seat.0));
    if is_open {
        hud.line(anchor, format_args!("Players ({})", ranking.len())).set_value("Score").set_style(LineStyle::Heading);
    }
    // The local player is listed wherever it stands.
    for (place, entry) in (1..).zip(ranking).filter(|(place, entry)| *place <= rows || entry.mine.is_some()) {
        let line = hud.line(anchor, format_args!("{place}. {}", entry.player.name()));
        line.set_value(entry.score.0).set_color(entry.seat.color()).set_size(size);
        if entry.mine.is_some() {
            line.set_style(LineStyle::Highlight);
        }
    }
}
