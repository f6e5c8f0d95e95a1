//! Scores. Points arrive as a message, so whatever awards them need not know how they are kept.

use graftwork::net::Owner;
use graftwork::prelude::*;

use crate::hud::news::News;
use crate::round::{Phase, Restart};

/// Awards points to the entity that it is sent to.
#[derive(Message, Authoring, Clone, Debug)]
pub struct Award {
    /// How many.
    pub points: u32,
}

/// The server's word to a player that points are theirs. Unlike a prediction, it is never taken back.
#[derive(Message, Authoring, Clone, Debug)]
#[message(net = to_client)]
struct Confirmed {
    points: u32,
}

/// A player's points.
#[derive(Component, Authoring, Replicate, Clone, Copy, Debug, PartialEq)]
pub struct Score(pub u32);

/// Having a `Score` subscribes an entity to these messages. Listeners run on the server, and on a client for the
/// entities that it predicts.
#[listener]
impl Score {
    #[on]
    fn award(&mut self, award: &Award, owner: Option<&Owner>, cx: &mut Context) -> graftwork::Result<()> {
        // Points that were on their way when the time ran out must not contradict the winner.
        if !cx.view::<&Phase>()?.iter().any(Phase::is_break) {
            self.0 = self.0.saturating_add(award.points);
            if let Some(&Owner(connection)) = owner {
                cx.send(To::Entity(connection), Confirmed { points: award.points });
            }
        }
        Ok(())
    }

    #[on(Restart)]
    fn reset(&mut self) {
        self.0 = 0;
    }
}

#[system(side = Client)]
fn announce(mail: Mailbox, mut commands: Commands) {
    for points in mail.read::<Confirmed>().map(|confirmed| confirmed.points) {
        commands.notify::<dyn News>(move |news| news.scored(points));
    }
}

/// What the command line's scoreboard and `--json` report for `player`.
pub fn of(world: &World, player: Entity) -> i64 {
    world.get::<Score>(player).map_or(0, |score| score.0.into())
}
