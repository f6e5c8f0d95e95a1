//! When a round restarts, players and loose things go back to where they began.

use graftwork::physics::Velocity;
use graftwork::prelude::*;

use crate::round::Restart;
use crate::seats::Seat;
use crate::teleports;

/// In a scene, gives an entity a [`Home`] where it stands.
#[derive(Authoring)]
#[authoring(convert)]
pub struct GoesHome;

impl Convert for GoesHome {
    fn convert(self, cx: &mut Converter) -> graftwork::Result<()> {
        cx.insert(Home(cx.world_transform()))
    }
}

/// A place in the world to start each round from. `Authoring` keeps it in a save.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Home(pub Transform);

#[listener]
impl Home {
    #[on(Restart)]
    fn go(&mut self, seat: Option<&Seat>, velocity: &mut Velocity, cx: &mut Context) {
        let place = self.0.with_position(self.0.position + seat.map_or(Vec3::ZERO, |seat| seat.offset()));
        *velocity = Velocity::ZERO;
        let body = cx.entity();
        cx.commands().run(move |world| teleports::put(world, body, place));
    }
}
