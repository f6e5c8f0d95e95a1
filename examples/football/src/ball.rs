//! The ball, and the bot that chases it.

use graftwork::physics::Velocity;
use graftwork::prelude::*;

use crate::goals::KickOff;
use crate::players::Controls;
use crate::teams::Team;

/// The scene marks it `Predicted`, so every client feels its own kicks at once.
#[derive(Component, Authoring, Clone)]
pub struct Ball;

#[listener]
impl Ball {
    #[on(KickOff)]
    fn return_to_centre(&mut self, transform: &mut Transform, velocity: &mut Velocity) {
        (*transform, *velocity) = (Transform::from_xyz(0.0, 3.0, 0.0), Velocity::default());
    }
}

/// A bot gets behind the ball, and pushes it at the goal.
pub fn chase(world: &mut World, me: Entity) -> Controls {
    let balls = world.view::<(&Transform, &Ball)>();
    let (Some((ball, _)), Ok(own), Ok(team)) = (balls.iter().next(), world.get::<Transform>(me), world.get::<Team>(me))
    else {
        return Controls::default();
    };
    let shot = (team.forward() * 18.0 - ball.position).xz().normalize_or_zero();
    let to_ball = (ball.position - own.position).xz();
    let is_behind = to_ball.normalize_or_zero().dot(shot) > 0.8;
    let run = if is_behind { to_ball } else { to_ball - shot * 2.5 };
    Controls { run: run.normalize_or_zero(), dash: is_behind && to_ball.length() < 2.0 }
}
