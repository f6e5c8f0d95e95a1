//! The first player to touch a collectible gains its points.

use graftwork::net::Mine;
use graftwork::physics::{Trigger, TriggerState};
use graftwork::prelude::*;

use crate::delete::Delete;
use crate::hud::news::News;
use crate::score::Award;

/// Put it beside a `Collider` and a `Sensor`.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Collectible {
    /// What it is worth.
    pub points: u32,
}

/// Takes the collectibles that it touches.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Collector;

/// The last few that a collector took. A client cannot tag a cube, which it does not predict. With this it still
/// knows that a rival just ahead was first.
#[derive(Component, Authoring, Clone, Copy, Debug, Default)]
struct Haul([Option<Entity>; 4]);

/// Both sides of a trigger hear it. The player does the work, because a client predicts players and not cubes.
#[listener]
impl Collector {
    /// A handler's commands apply before the next handler runs, so a second player in the same tick finds it taken.
    #[on]
    fn touched(&self, trigger: &Trigger, haul: Option<&Haul>, cx: &mut Context) -> graftwork::Result<()> {
        let cube = trigger.other;
        if trigger.state != TriggerState::Enter || !cx.has::<Collectible>(cube) || cx.has::<Delete>(cube) {
            return Ok(());
        }
        if cx.view::<&Haul>()?.iter().all(|haul| !haul.0.contains(&Some(cube))) {
            let Haul([a, b, c, _]) = haul.copied().unwrap_or_default();
            cx.send(To::Me, Award { points: cx.get::<Collectible>(cube)?.points });
            cx.commands().insert(cx.entity(), Haul([Some(cube), a, b, c]));
            cx.commands().insert(cube, Delete);
        }
        Ok(())
    }

    /// An effect happens once, however often its tick is replayed.
    #[on(effect)]
    fn announce(&self, _: &Award, mine: Option<&Mine>, cx: &mut Context) {
        if mine.is_some() {
            cx.notify::<dyn News>(|news| news.touched_cube());
        }
    }
}
