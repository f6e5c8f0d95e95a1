//! A bot is a client like any other: it sees what a player sees, and answers with controls.

mod manners;
mod route;

pub use manners::think;
pub use route::Waypoint;

use graftwork::physics::Velocity;
use graftwork::prelude::*;

use crate::controls::Controls;
use crate::teleports::Arrived;

/// Looking for a route is the costly part, so a bot does it only this often, or when its goal is gone.
const PLAN_TICKS: u32 = 20;
/// It steers from where its speed will have taken it by then, which stops it from circling its goal.
const FORESIGHT_SECONDS: f32 = 0.2;
/// Less than this between two plans, in metres, means that something is in the way.
const LEAST_PROGRESS: f32 = 0.4;

/// A bot's thoughts are no part of the game, so a rollback leaves them alone.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(outside)]
struct Plan {
    goal: Option<route::Goal>,
    ticks_left: u32,
    made_at: Vec3,
    /// While it is stuck, it jumps and swerves by this angle.
    swerve: Option<f32>,
    was_teleported: bool,
}

/// Runs from one collectible to the next, flat out. Called once a tick, on the bot's own client world.
pub fn race(world: &mut World, me: Entity) -> Controls {
    steer(world, me).unwrap_or_default()
}

fn steer(world: &mut World, me: Entity) -> Option<Controls> {
    let (position, velocity) = (world.get::<Transform>(me).ok()?.position, world.get::<Velocity>(me).ok()?.linear);
    let mut plan = world.get_optional::<Plan>(me).copied().unwrap_or_default();

    let is_teleported = world.has::<Arrived>(me);
    let is_outdated =
        is_teleported != plan.was_teleported || plan.goal.is_some_and(|goal| !world.contains(goal.collectible));
    if plan.ticks_left == 0 || is_outdated {
        let is_stuck = !is_outdated && plan.goal.is_some() && position.distance(plan.made_at) < LEAST_PROGRESS;
        plan.swerve = is_stuck.then(|| world.random().range(-2.0..2.0));
        (plan.goal, plan.ticks_left) = (route::choose(world, me, position), PLAN_TICKS);
        (plan.made_at, plan.was_teleported) = (position, is_teleported);
    }
    plan.ticks_left -= 1;
    world.insert(me, plan).ok()?;

    let way = plan.goal?.position - (position + velocity.with_y(0.0) * FORESIGHT_SECONDS);
    let is_overhead = way.y > 1.5 && way.length() < 3.0;
    let heading = Quat::from_rotation_y(plan.swerve.unwrap_or(0.0)) * way.with_y(0.0).normalize_or_zero();
    // Rounding picks the nearest of the eight ways that keys can give.
    let keys = (heading * 1.3).round();
    Some(Controls { right: keys.x as i8, forward: -keys.z as i8, jump: is_overhead || plan.swerve.is_some() })
}
