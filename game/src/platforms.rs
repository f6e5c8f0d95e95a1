//! Platforms that players ride. Behaviours in the scene move them; this only measures how fast.

use graftwork::prelude::*;

/// Makes runners who are above this entity move with it, also in a jump.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Platform {
    /// From its middle: how far to each side, and how high, a runner's middle may be.
    pub reach: Vec3,
    #[authoring(skip)]
    position: Vec3,
    #[authoring(skip)]
    velocity: Vec3,
}

impl Platform {
    /// The speed that it gives to a runner at `position`, if that is above it.
    pub fn carries(&self, position: Vec3) -> Option<Vec3> {
        let offset = position - self.position;
        (offset.y > 1.0 && offset.abs().cmple(self.reach).all()).then_some(self.velocity)
    }
}

#[system(stage = Predict)]
fn mark(mut platforms: Query<(&mut Platform, &Transform)>) {
    platforms.for_each(|(platform, place)| platform.position = place.position);
}

/// The systems of this stage run when every behaviour has had its update.
#[system(stage = Behaviours)]
fn measure(time: Res<Time>, mut platforms: Query<(&mut Platform, &Transform)>) {
    platforms.for_each(|(platform, place)| platform.velocity = (place.position - platform.position) / time.dt());
}
