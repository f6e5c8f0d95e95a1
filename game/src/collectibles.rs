//! The first player to touch a collectible gains its points.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;

use crate::delete::Delete;
use crate::score::{Award, Score};

/// Put it beside a `Collider` and a `Sensor`.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Collectible {
    /// What it is worth.
    pub points: u32,
}

#[listener]
impl Collectible {
    /// Clients run this too, so a player's points come at once. If a rival was first, the server takes them back.
    #[on(side = Both)]
    fn award(&mut self, trigger: &Trigger, taken: Option<&Delete>, cx: &mut Context) {
        if is_player_arriving(trigger, cx) && taken.is_none() {
            cx.send(To::Entity(trigger.other), Award { points: self.points });
        }
    }

    /// A handler's commands apply before the next handler runs, so a second player in the same tick finds the tag.
    #[on(side = Server)]
    fn take(&mut self, trigger: &Trigger, cx: &mut Context) {
        if is_player_arriving(trigger, cx) {
            cx.commands().insert(cx.entity(), Delete);
        }
    }
}

pub(crate) fn is_player_arriving(trigger: &Trigger, cx: &Context) -> bool {
    trigger.state == TriggerState::Enter && cx.has::<Score>(trigger.other)
}
