//! The first player to touch a collectible gains its points.

use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;

use crate::delete::Delete;
use crate::score::{Award, Score};

/// Put it beside a `Collider` and a `Sensor`. It is a hybrid component so that others can build on it, as
/// [`Regrowing`](crate::regrow::Regrowing) does.
#[hybrid_component]
#[derive(Authoring, Clone, Debug, PartialEq)]
pub struct Collectible {
    /// What it is worth.
    pub points: u32,
}

#[listener]
impl Collectible {
    /// A handler's commands apply before the next handler runs, so a second player on the same tick finds the tag.
    #[on]
    fn touched(&mut self, trigger: &Trigger, taken: Option<&Delete>, cx: &mut Context) {
        if trigger.state == TriggerState::Enter && taken.is_none() && cx.has::<Score>(trigger.other) {
            let me = cx.entity();
            cx.send(To::Entity(trigger.other), Award { points: self.points });
            cx.commands().insert(me, Delete);
        }
    }
}
