//! Each collectible stands on a spot, where it comes back for the next round.
//!
//! Only the spot's [`Stocked`] marker travels. Each side makes the collectible for itself, so a hundred of them
//! come back for a few bytes each.

use graftwork::net::ServerOnly;
use graftwork::prelude::*;
use graftwork::scene::Prefab;
use graftwork::spatial::Children;

use crate::delete::despawn_tagged;
use crate::round::{Finish, Restart};

/// A place for a collectible.
#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Spot {
    /// What stands here. A scene that names a prefab which it lacks does not load.
    pub holds: Prefab,
}

#[listener(side = Server)]
impl Spot {
    #[on(Finish)]
    fn clear(&mut self, stocked: Option<&Stocked>, cx: &mut Context) {
        if stocked.is_some() {
            cx.commands().remove::<Stocked>(cx.entity());
        }
    }

    #[on(Restart)]
    fn restock(&mut self, cx: &mut Context) {
        cx.commands().insert(cx.entity(), Stocked);
    }
}

/// While a [`Spot`] has this, it has its collectible as a child.
#[derive(Component, Authoring, Replicate, Clone, Copy, Debug, PartialEq)]
#[component(on_add = Self::put_out, on_remove = Self::put_away)]
pub struct Stocked;

impl Stocked {
    fn put_out(&mut self, cx: &mut Context) {
        // A spot that is loaded from a save comes with its collectible, except on a client.
        let saved = cx.get::<Children>(cx.entity()).ok().and_then(|children| children.first().copied());
        if let Some(collectible) = saved {
            cx.commands().insert(collectible, ServerOnly);
        } else if let Ok(spot) = cx.get::<Spot>(cx.entity()) {
            let collectible = cx.commands().spawn_prefab(&spot.holds);
            cx.commands().insert(collectible, ServerOnly);
            cx.commands().set_parent(collectible, cx.entity());
        }
    }

    fn put_away(&mut self, cx: &mut Context) {
        for &collectible in cx.get::<Children>(cx.entity()).map_or(&[][..], |children| children) {
            cx.commands().despawn_if_alive(collectible);
        }
    }
}

/// A collectible that is gone leaves its spot empty.
#[system(side = Server, stage = Late, after = despawn_tagged)]
fn note_taken(spots: Query<(Entity, &Children), With<Stocked>>, mut commands: Commands) {
    for (spot, _) in spots.iter().filter(|(_, collectibles)| collectibles.is_empty()) {
        commands.remove::<Stocked>(spot);
    }
}
