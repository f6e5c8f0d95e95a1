//! Draws things part of the way through their latest tick's move, so that motion is smooth at any frame rate.
//!
//! Only an app without netcode needs this: on a client, the netcode does the same.

use crate::app::{App, Stage, System, Time};
use crate::ecs::{Entity, Query, ResMut, Side, World};
use crate::spatial::{LONGEST_MOVE, Offset, Parent, Transform};
use crate::{Resource, Result};

#[derive(Default, Resource)]
#[resource(outside)]
struct Moves {
    /// Where things were before the latest tick, until the next frame has seen where they went.
    starts: Vec<(Entity, Transform, Option<Parent>)>,
    moves: Vec<(Entity, Offset)>,
}

pub(super) fn install(app: &mut App) {
    if app.world().side() == Side::Both {
        app.world_mut().insert_resource(Moves::default());
        app.add_system(System::new(open_moves).stage(Stage::Input).first());
    }
}

fn open_moves(mut record: ResMut<Moves>, transforms: Query<(Entity, &Transform, Option<&Parent>)>) {
    record.moves.clear();
    record.starts.clear();
    record.starts.extend(transforms.iter().map(|(entity, &start, parent)| (entity, start, parent.copied())));
}

pub(super) fn begin_frame(world: &mut World) -> Result<()> {
    if !world.has_resource::<Moves>() {
        return Ok(());
    }
    let lag = 1.0 - world.resource::<Time>()?.blend();
    world.resource_scope(|world, Moves { starts, moves }| {
        moves.extend(starts.drain(..).filter_map(|(entity, from, parent)| {
            let to = world.get::<Transform>(entity).ok().filter(|to| **to != from)?;
            // If the parent has changed, the two transforms are in different spaces, and cannot be blended.
            (world.parent(entity) == parent.as_ref().map(Parent::entity)).then_some(())?;
            (from.position.distance(to.position) <= LONGEST_MOVE).then(|| (entity, Offset::between(&from, to)))
        }));
        world.set_offsets(moves.iter().map(|(entity, whole)| (*entity, whole.scaled(lag))));
    })
}
