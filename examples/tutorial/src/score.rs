//! The players' points, and how they are shown.

use graftwork::net::{Mine, Player};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud, LineStyle, Settings};

use crate::player::Controls;

/// A player's points. `Replicate` sends each change to every client.
#[derive(Component, Authoring, Replicate, Clone, Debug)]
pub struct Score(pub u32);

/// For the scoreboard that a run prints as it ends.
pub fn of(world: &World, player: Entity) -> i64 {
    world.get::<Score>(player).map_or(0, |score| score.0.into())
}

#[system(stage = Draw)]
fn show(players: Query<(Entity, &Player, &Score, Option<&Mine>)>, settings: Res<Settings>, mut hud: ResMut<Hud>) {
    for (entity, player, score, mine) in players.iter() {
        hud.line(Anchor::Above(entity), player.name());
        let line = hud.line(Anchor::TopLeft, player.name()).set_value(score.0);
        if mine.is_some() {
            line.set_style(LineStyle::Highlight);
        }
    }
    for action in [Controls::WALK, Controls::JUMP] {
        hud.line(Anchor::BottomLeft, action.label()).set_value(settings.prompt(action));
    }
}
