//! A switch opens its door. The levels mark both as `Predicted`, so it opens the moment that a player steps on it.

use graftwork::animation::MoveBy;
use graftwork::physics::Trigger;
use graftwork::prelude::*;

/// A plate in the floor. It works once.
#[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
pub struct Switch {
    /// The level gives it by name.
    pub door: Entity,
    /// Whether someone has stepped on it.
    #[authoring(default)]
    pub is_pressed: bool,
}

#[listener]
impl Switch {
    #[on(Trigger)]
    fn press(&mut self, place: &mut Transform, cx: &mut Context) {
        if !std::mem::replace(&mut self.is_pressed, true) {
            place.position.y -= 0.15;
            cx.commands().do_later(self.door, MoveBy::new(Vec3::Y * -1.95, 0.8));
        }
    }
}
