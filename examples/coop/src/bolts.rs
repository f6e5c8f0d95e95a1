//! Guns and their bolts. A bolt that a client fires is there at once, and is matched to the server's later.

use graftwork::physics::{Trigger, TriggerState, Velocity};
use graftwork::prelude::*;
use graftwork::scene::Prefab;

use crate::health::Damage;

/// Heroes and sentries have one.
#[derive(Component, Authoring, Clone, Debug)]
pub struct Gun {
    bolt: Prefab,
    /// In m/s.
    speed: f32,
}

impl Gun {
    /// Fires the way that `from` faces.
    pub fn fire(&self, from: Transform, commands: &mut Commands) {
        let bolt = commands.spawn_prefab_at(&self.bolt, from);
        commands.insert(bolt, Velocity::linear(from.rotation * Vec3::NEG_Z * self.speed));
    }
}

/// A sensor in flight. Its collision layers say whom it can hit, and the levels' walls end every flight.
#[derive(Component, Authoring, Clone, Debug)]
pub struct Bolt {
    damage: u8,
}

#[listener]
impl Bolt {
    #[on]
    fn hit(&mut self, trigger: &Trigger, cx: &mut Context) {
        if trigger.state == TriggerState::Enter {
            cx.send(To::Entity(trigger.other), Damage(self.damage));
            cx.commands().despawn(cx.entity());
        }
    }
}
