//! A bot sees the whole arena and never misses a cube, so it gives people a chance: after each cube it celebrates.

use graftwork::prelude::*;

use super::race;
use crate::controls::Controls;
use crate::score::Score;

/// How long a bot celebrates when it is in last place. That is a hop and a breath.
const SHORTEST_SECONDS: f32 = 2.0;
/// It takes a second more for each so many points that it has over the last player, up to the longest.
const POINTS_FOR_A_SECOND: f32 = 150.0;
const LONGEST_SECONDS: f32 = 3.5;

#[derive(Component, Clone, Copy, Debug, Default)]
#[component(outside)]
struct Mood {
    score: u32,
    seconds_left: f32,
}

/// [`race`], with a break after each cube.
pub fn think(world: &mut World, me: Entity) -> Controls {
    let score = world.get_optional::<Score>(me).map_or(0, |score| score.0);
    let before = world.get_optional::<Mood>(me).copied().unwrap_or_default();
    let has_scored = score > before.score;
    let seconds_left = if has_scored {
        let last = world.view::<&Score>().iter().map(|score| score.0).min().unwrap_or(score);
        (SHORTEST_SECONDS + (score - last) as f32 / POINTS_FOR_A_SECOND).min(LONGEST_SECONDS)
    } else {
        before.seconds_left - world.dt()
    };
    if world.insert(me, Mood { score, seconds_left }).is_ok() && seconds_left > 0.0 {
        return Controls { jump: has_scored, ..Controls::default() };
    }
    race(world, me)
}
