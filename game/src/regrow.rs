//! Some collectibles grow back, so that a match never runs dry.

use graftwork::prelude::*;
use graftwork::scene::Prefab;
use graftwork::spatial::Placement;

use crate::collectibles::Collectible;
use crate::delete::Delete;

/// A collectible that leaves a seed behind. Through its base it is a [`Collectible`] to every query and listener,
/// and a scene writes the base's `points` beside its own fields.
#[hybrid_component]
#[derive(Authoring, Clone, Debug)]
pub struct Regrowing {
    #[base]
    collectible: Collectible,
    /// What grows in its place.
    grows_into: Prefab,
    /// How long that takes.
    seconds: f32,
}

#[system(side = Server)]
fn plant_seeds(
    taken: Query<(Entity, &Regrowing), With<Delete>>,
    placed: Query<Placement>,
    mut commands: Commands,
) -> graftwork::Result<()> {
    for (entity, regrowing) in taken.iter() {
        // Nothing on a seed replicates, so clients never hear of it.
        let seed = commands.spawn(placed.world_transform(entity)?);
        commands.do_later(seed, Grow { prefab: regrowing.grows_into.clone(), seconds_left: regrowing.seconds });
    }
    Ok(())
}

/// A behaviour is something that an entity does over many ticks. It keeps its own progress.
#[derive(Clone, Debug)]
struct Grow {
    prefab: Prefab,
    seconds_left: f32,
}

#[behaviour]
impl Grow {
    fn update(&mut self, cx: &mut Context) -> Status {
        self.seconds_left -= cx.dt();
        if self.seconds_left > 0.0 { Status::Running } else { Status::Done }
    }

    /// A prefab travels to the clients by name; they take its mesh and material from their own copy of the scene.
    fn finish(&mut self, place: &Transform, cx: &mut Context) {
        let seed = cx.entity();
        cx.commands().spawn_prefab_at(&self.prefab, *place);
        cx.commands().insert(seed, Delete);
    }
}
