//! Scoring, and showing the score.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud};

use crate::ball::Ball;
use crate::teams::Team;

/// Puts the ball and the players back.
#[derive(Message, Authoring, Clone)]
pub struct KickOff;

/// The server's word to a goal that the ball has gone in.
#[derive(Message, Authoring, Clone)]
#[message(net = to_client)]
struct Scored;

/// A sensor that counts the goals of the team that attacks it.
#[derive(Component, Authoring, Replicate, Clone, Debug)]
struct Goal {
    attackers: Team,
    #[authoring(default)]
    score: u32,
    #[authoring(skip)]
    #[replicate(skip)]
    cheer_until: f64,
}

#[listener]
impl Goal {
    #[on(side = Server)]
    fn count(&mut self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state == TriggerState::Enter && cx.has::<Ball>(trigger.other) {
            self.score += 1;
            cx.send(To::Me, Scored);
            cx.send(To::All, KickOff);
        }
    }

    #[on(Scored, side = Client)]
    fn cheer(&mut self, time: Res<Time>) {
        self.cheer_until = time.elapsed() + 2.0;
    }
}

#[system(stage = Draw)]
fn show(time: Res<Time>, goals: Query<&Goal>, mut hud: ResMut<Hud>) {
    for goal in goals.iter() {
        hud.line(Anchor::TopLeft, format!("{:?}", goal.attackers)).set_value(goal.score);
        if time.elapsed() < goal.cheer_until {
            hud.line(Anchor::Banner, format!("{:?} scores!", goal.attackers)).set_size(48.0);
        }
    }
}

/// The goals of a player's team.
pub fn of_player(world: &World, player: Entity) -> i64 {
    let team = world.get::<Team>(player).ok();
    world.view::<&Goal>().iter().filter(|goal| Some(&goal.attackers) == team).map(|goal| i64::from(goal.score)).sum()
}
