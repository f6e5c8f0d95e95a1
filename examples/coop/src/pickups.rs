//! A repair kit waits for a hero who needs it.

use graftwork::physics::Trigger;
use graftwork::prelude::*;

use crate::health::Health;

/// A sensor that gives back health.
#[derive(Component, Authoring, Clone, Debug)]
pub struct RepairKit {
    points: u8,
}

#[listener(side = Server)]
impl RepairKit {
    #[on]
    fn touched(&mut self, trigger: &Trigger, cx: &mut Context) {
        if let Some(health) = cx.get_mut::<Health>(trigger.other).ok().filter(|health| health.lost > 0) {
            health.heal(self.points);
            cx.commands().despawn(cx.entity());
        }
    }
}
