//! Scoring, and showing the score.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud};

use crate::ball::Ball;
use crate::teams::Team;

/// Puts the ball and the players back.
#[derive(Message, Clone)]
pub struct KickOff;

/// The server's word that this team has scored.
#[derive(Message, Clone)]
#[message(net = to_client)]
pub struct Scored(pub Team);

/// A sensor that counts the goals of the team that attacks it.
#[derive(Component, Authoring, Replicate, Clone, Debug)]
pub struct Goal {
    pub attackers: Team,
    #[authoring(default)]
    pub score: u32,
    /// Seconds for which this client still shows the latest goal.
    #[authoring(skip)]
    #[replicate(skip)]
    pub cheering: f32,
}

#[listener]
impl Goal {
    #[on(side = Server)]
    fn count(&mut self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state == TriggerState::Enter && cx.has::<Ball>(trigger.other) {
            self.score += 1;
            cx.send(To::Me, Scored(self.attackers));
            cx.send_after(90, To::All, KickOff);
        }
    }

    #[on(side = Client)]
    fn cheer(&mut self, _: &Scored) {
        self.cheering = 1.5;
    }
}

#[system(stage = Draw)]
fn show(time: Res<Time>, mut goals: Query<&mut Goal>, mut hud: ResMut<Hud>) {
    for goal in goals.iter_mut() {
        hud.line(Anchor::Top, format!("{:?}", goal.attackers)).set_value(goal.score);
        goal.cheering -= time.dt();
        if goal.cheering > 0.0 {
            hud.line(Anchor::Banner, format!("{:?} scores!", goal.attackers)).set_size(48.0);
        }
    }
}

/// The goals of a player's team.
pub fn of_player(world: &World, player: Entity) -> i64 {
    let team = world.get::<Team>(player).ok();
    world.view::<&Goal>().iter().filter(|goal| Some(&goal.attackers) == team).map(|goal| i64::from(goal.score)).sum()
}
