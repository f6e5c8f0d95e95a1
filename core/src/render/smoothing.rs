//! Draws things part of the way through their latest tick's move, so that motion is smooth at any frame rate.
//!
//! Only an app without netcode needs this: on a client, the netcode writes transforms for each frame.

use glam::Quat;

use crate::app::{App, Stage, System, Time};
use crate::ecs::{Entity, Query, ResMut, Side, World};
use crate::spatial::Transform;
use crate::{Resource, Result};

/// A longer move in one tick, in metres, is a teleport, and shows at once.
const LONGEST_MOVE: f32 = 5.0;

#[derive(Default, Resource)]
#[resource(outside)]
struct Moves {
    /// By the entity's index.
    moves: Vec<Option<Move>>,
    /// A tick has run since the last frame, so the moves' ends are not yet known.
    open: bool,
    /// The share of each move that the picture has yet to show.
    lag: f32,
}

#[derive(Clone, Copy)]
struct Move {
    entity: Entity,
    from: Transform,
    to: Transform,
}

impl Move {
    /// Relative to `now` rather than to `to`, so that what a `Draw` system does to the entity shows in full.
    fn undo(&self, now: Transform, share: f32) -> Transform {
        let Self { from, to, .. } = *self;
        if from == to || from.position.distance(to.position) > LONGEST_MOVE {
            return now;
        }
        Transform {
            position: now.position + (from.position - to.position) * share,
            rotation: Quat::IDENTITY.slerp(from.rotation * to.rotation.conjugate(), share) * now.rotation,
            scale: now.scale + (from.scale - to.scale) * share,
        }
    }
}

pub(super) fn install(app: &mut App) {
    if app.world().side() == Side::Both {
        app.world_mut().insert_resource(Moves::default());
        app.add_system(System::new(open_moves).stage(Stage::Input).first());
    }
}

fn open_moves(mut record: ResMut<Moves>, transforms: Query<(Entity, &Transform)>) {
    record.open = true;
    record.moves.clear();
    for (entity, &from) in transforms.iter() {
        let index = entity.index() as usize;
        if record.moves.len() <= index {
            record.moves.resize(index + 1, None);
        }
        record.moves[index] = Some(Move { entity, from, to: from });
    }
}

pub(super) fn begin_frame(world: &mut World) -> Result<()> {
    if !world.has_resource::<Moves>() {
        return Ok(());
    }
    let blend = world.resource::<Time>()?.blend();
    world.resource_scope::<Moves, _>(|world, record| {
        record.lag = 1.0 - blend;
        if std::mem::take(&mut record.open) {
            for step in record.moves.iter_mut().flatten() {
                step.to = world.get::<Transform>(step.entity).copied().unwrap_or(step.from);
            }
        }
    })
}

/// Where in the world `entity` is drawn in this frame; `None` if it has no transform.
pub(super) fn drawn_transform(world: &World, entity: Entity) -> Option<Transform> {
    let record = world.has_resource::<Moves>().then(|| world.resource::<Moves>().ok()).flatten();
    let local = |entity: Entity| {
        let now = *world.get::<Transform>(entity).ok()?;
        let step = record.and_then(|record| Some((record.moves.get(entity.index() as usize)?.as_ref()?, record.lag)));
        Some(step.filter(|(step, _)| step.entity == entity).map_or(now, |(step, lag)| step.undo(now, lag)))
    };
    let ancestors = std::iter::successors(world.parent(entity), |&child| world.parent(child));
    Some(ancestors.filter_map(local).fold(local(entity)?, |child, parent| parent * child))
}
