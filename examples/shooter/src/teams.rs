//! Who fights for whom.

use graftwork::net::Player;
use graftwork::prelude::*;
use graftwork::render::Color;

use crate::lives::Spawn;

#[derive(Component, Replicate, Clone, Copy, Debug, PartialEq)]
pub enum Team {
    Red,
    Blue,
}

impl Team {
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub fn color(self) -> Color {
        if self == Self::Red { Color::rgb(240, 90, 75) } else { Color::rgb(85, 150, 255) }
    }

    /// Where along X its base is.
    pub fn base(self) -> f32 {
        if self == Self::Red { -21.0 } else { 21.0 }
    }
}

/// What a player has done in this round.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Replicate)]
pub struct Record {
    pub is_ready: bool,
    pub kills: u16,
    pub deaths: u16,
}

#[system(side = Server)]
fn pick_teams(new: Query<Entity, Added<Player>>, teams: Query<&Team>, mut commands: Commands) {
    let mut red_lead: i32 = teams.iter().map(|&team| if team == Team::Red { 1 } else { -1 }).sum();
    for player in new.iter() {
        let (team, change) = if red_lead > 0 { (Team::Blue, -1) } else { (Team::Red, 1) };
        red_lead += change;
        commands.insert(player, (team, Record::default()));
        commands.send(None, To::Entity(player), Spawn);
    }
}
