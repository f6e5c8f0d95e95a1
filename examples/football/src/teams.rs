//! Who plays for whom, and where they stand at kick-off.

use graftwork::net::Player;
use graftwork::prelude::*;
use graftwork::render::{Anchor, Color, Hud, Material};

use crate::goals::KickOff;

#[derive(Component, Authoring, Replicate, Clone, Copy, Debug, PartialEq)]
pub enum Team {
    Red,
    Blue,
}

impl Team {
    /// Towards the goal that it attacks.
    pub fn forward(self) -> Vec3 {
        if self == Self::Red { Vec3::X } else { Vec3::NEG_X }
    }
}

#[listener]
impl Team {
    #[on(KickOff)]
    fn line_up(&mut self, transform: &mut Transform, cx: &mut Context) {
        transform.position = self.forward() * -8.0 + Vec3::new(0.0, 1.0, cx.random().range(-5.0..5.0));
    }
}

#[system(side = Server)]
fn pick_teams(new: Query<Entity, Added<Player>>, teams: Query<&Team>, mut commands: Commands) {
    let mut red_lead: i32 = teams.iter().map(|&team| if team == Team::Red { 1 } else { -1 }).sum();
    for player in new.iter() {
        let (team, change) = if red_lead > 0 { (Team::Blue, -1) } else { (Team::Red, 1) };
        red_lead += change;
        commands.insert(player, team);
        commands.send(None, To::Entity(player), KickOff);
    }
}

/// A client may make its looks for itself, here from the team.
#[system(stage = Draw)]
fn dress(mut players: Query<(Entity, &Player, &Team, &mut Material)>, mut hud: ResMut<Hud>) {
    for (entity, player, &team, material) in players.iter_mut() {
        material.color = if team == Team::Red { Color::rgb(230, 70, 60) } else { Color::rgb(60, 120, 240) };
        hud.line(Anchor::Above(entity), player.name());
    }
}
