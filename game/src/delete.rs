//! Deleting by tag, so that other systems get a last look at what is about to go.

use graftwork::prelude::*;

/// The entity is despawned at the end of this tick.
#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Delete;

#[system(stage = Late, side = Server)]
pub(crate) fn despawn_tagged(tagged: Query<Entity, With<Delete>>, mut commands: Commands) {
    for entity in tagged.iter() {
        // A tagged parent may already have taken it along.
        commands.despawn_if_alive(entity);
    }
}
