//! The first player to touch a collectible gains its points.

use graftwork::net::Mine;
use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;

use crate::delete::Delete;
use crate::hud::news::News;
use crate::score::Award;

/// Put it beside a `Collider` and a `Sensor`.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Collectible {
    /// What it is worth.
    pub points: u32,
}

/// Takes the collectibles that it touches.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Collector;

/// Both sides of a trigger hear it. The player does the work, because a client predicts players and not cubes.
#[listener]
impl Collector {
    /// A handler's commands apply before the next handler runs, so a second player in the same tick finds the tag.
    /// Only the server can tag, though. If a rival was first, it takes back the points that a client gave itself.
    #[on]
    fn touched(&self, trigger: &Trigger, cx: &mut Context) -> graftwork::Result<()> {
        let other = trigger.other;
        if trigger.state == TriggerState::Enter && cx.has::<Collectible>(other) && !cx.has::<Delete>(other) {
            cx.send(To::Me, Award { points: cx.get::<Collectible>(other)?.points });
            cx.commands().insert(other, Delete);
        }
        Ok(())
    }

    /// An effect happens once, however often its tick is replayed.
    #[on(effect)]
    fn announce(&self, award: &Award, mine: Option<&Mine>, cx: &mut Context) {
        if mine.is_some() {
            cx.notify::<dyn News>(|news| news.scored(award.points));
        }
    }
}
