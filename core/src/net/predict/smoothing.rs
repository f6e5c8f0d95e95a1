//! Draws what is predicted between its ticks, and fades out what a rollback moved.

use crate::binding::EntityMap;
use crate::ecs::{Entity, Predicted, With, World};
use crate::spatial::{LONGEST_MOVE, Offset, Transform};

/// The ticks in which an error falls to a third. A *handover*, which is leaving or entering prediction, moves an entity
/// through time by about 20 ticks, and fades slowly enough for the entity never to go backwards.
pub(super) const CORRECTION_FADE: f32 = 5.0;
const HANDOVER_FADE: f32 = 30.0;

/// A handover that moves an entity more than this many metres is shown at once, like a teleport.
const LONGEST_HANDOVER: f32 = 12.0;

/// An error that is fading out, and the ticks in which it falls to a third.
#[derive(Clone, Copy)]
struct Fading {
    offset: Offset,
    ticks: f32,
}

/// An entity before a rollback.
#[derive(Clone, Copy)]
pub(super) struct BeforeRollback {
    entity: Entity,
    local: Transform,
    parent: Option<Entity>,
    /// Where it was drawn, in world space.
    drawn: Transform,
    was_predicted: bool,
}

#[derive(Default)]
pub(super) struct Smoothing {
    /// Each predicted entity's transform and parent before the latest tick.
    starts: Vec<(Entity, Transform, Option<Entity>)>,
    /// For each entity, the offset from where the latest tick left it back to where that tick found it.
    moves: EntityMap<Offset>,
    errors: EntityMap<Fading>,
    /// The entities that have left prediction, and that interpolation has yet to position.
    released: Vec<BeforeRollback>,
    /// The entities that have changed parents, each with its fade time. Their parents' offsets must be known first.
    moved: Vec<(BeforeRollback, f32)>,
    offsets: EntityMap<Offset>,
}

fn predicted(world: &World) -> impl Iterator<Item = (Entity, Transform)> {
    world.view_filtered::<(Entity, &Transform), With<Predicted>>().into_iter().map(|(entity, it)| (entity, *it))
}

impl Smoothing {
    pub fn before_tick(&mut self, world: &World) {
        self.starts.clear();
        self.starts.extend(predicted(world).map(|(entity, from)| (entity, from, world.parent(entity))));
    }

    pub fn after_tick(&mut self, world: &World) {
        self.moves.clear();
        for &(entity, from, parent) in &self.starts {
            match world.get_optional::<Transform>(entity).filter(|to| **to != from) {
                // The transforms before and after the tick are relative to different parents.
                _ if world.parent(entity) != parent => _ = self.errors.remove(entity),
                Some(to) if from.position.distance(to.position) > LONGEST_MOVE => _ = self.errors.remove(entity),
                Some(to) => self.moves.insert(entity, Offset::between(&from, to)),
                None => {}
            }
        }
    }

    /// Records where the predicted entities are, and the `others`, which may be about to enter prediction.
    pub fn before_rollback(&self, world: &World, others: impl Iterator<Item = Entity>) -> Vec<BeforeRollback> {
        let others = others.filter(|&it| !world.has::<Predicted>(it));
        let before = |entity| {
            let (local, parent) = (*world.get_optional::<Transform>(entity)?, world.parent(entity));
            let (drawn, was_predicted) = (world.drawn_transform(entity)?, world.has::<Predicted>(entity));
            Some(BeforeRollback { entity, local, parent, drawn, was_predicted })
        };
        predicted(world).map(|(entity, _)| entity).chain(others).filter_map(before).collect()
    }

    /// Returns how far the rollback moved each entity that was and still is predicted. One that `is_interpolated` makes
    /// no jump through time as it enters or leaves prediction.
    pub fn after_rollback(
        &mut self,
        world: &World,
        before: Vec<BeforeRollback>,
        is_interpolated: impl Fn(Entity) -> bool,
    ) -> Vec<(Entity, f32)> {
        let mut corrections = Vec::new();
        for before @ BeforeRollback { entity, local: old, .. } in before {
            let Some(new) = world.get_optional::<Transform>(entity) else { continue };
            let is_predicted = world.has::<Predicted>(entity);
            if world.parent(entity) != before.parent {
                self.moves.remove(entity);
                self.errors.remove(entity);
                self.moved
                    .push((before, if before.was_predicted && is_predicted { CORRECTION_FADE } else { HANDOVER_FADE }));
                continue;
            }
            match (before.was_predicted, is_predicted) {
                (true, true) if old == *new => {}
                (true, true) => {
                    corrections.push((entity, old.position.distance(new.position)));
                    self.fade(entity, &old, new, CORRECTION_FADE, LONGEST_MOVE);
                }
                _ if is_interpolated(entity) => _ = (self.errors.remove(entity), self.moves.remove(entity)),
                (true, false) => self.released.push(before),
                (false, _) => self.fade(entity, &old, new, HANDOVER_FADE, LONGEST_HANDOVER),
            }
        }
        corrections
    }

    fn fade(&mut self, entity: Entity, old: &Transform, new: &Transform, ticks: f32, longest: f32) {
        let earlier = self.errors.remove(entity);
        if old.position.distance(new.position) <= longest {
            let drawn = earlier.map_or(*old, |earlier| earlier.offset.applied_to(*old));
            let ticks = earlier.map_or(ticks, |earlier| earlier.ticks.max(ticks));
            self.errors.insert(entity, Fading { offset: Offset::between(&drawn, new), ticks });
        }
    }

    /// Sets the world's offsets for this frame. `finish` may change them before they are set.
    pub fn show(
        &mut self,
        world: &mut World,
        blend: f32,
        elapsed: f32,
        mut finish: impl FnMut(&World, &mut EntityMap<Offset>),
    ) {
        // Errors fade before new ones are added, so an entity that has left prediction stands still for its first
        // frame.
        self.errors.iter_mut().for_each(|(_, it)| it.offset = it.offset.scaled((-elapsed / it.ticks).exp()));
        for BeforeRollback { entity, local: old, parent, .. } in std::mem::take(&mut self.released) {
            let old = self.moves.remove(entity).map_or(old, |step| step.scaled(1.0 - blend).applied_to(old));
            if let Some(new) = world.get_optional::<Transform>(entity).filter(|_| world.parent(entity) == parent) {
                self.fade(entity, &old, new, HANDOVER_FADE, LONGEST_HANDOVER);
            }
        }
        self.set_offsets(world, blend, &mut finish);
        if self.moved.is_empty() {
            return;
        }
        for (BeforeRollback { entity, drawn, .. }, ticks) in std::mem::take(&mut self.moved) {
            let frame = std::iter::successors(world.parent(entity), |&it| world.parent(it))
                .find_map(|it| world.drawn_transform(it));
            if let Some(new) = world.get_optional::<Transform>(entity) {
                let longest = if ticks == HANDOVER_FADE { LONGEST_HANDOVER } else { LONGEST_MOVE };
                self.fade(entity, &frame.map_or(drawn, |frame| drawn.relative_to(&frame)), new, ticks, longest);
            }
        }
        self.set_offsets(world, blend, &mut finish);
    }

    fn set_offsets(&mut self, world: &mut World, blend: f32, finish: &mut impl FnMut(&World, &mut EntityMap<Offset>)) {
        self.offsets.clear();
        for (entity, step) in self.moves.iter() {
            self.offsets.insert(entity, step.scaled(1.0 - blend));
        }
        let mut faded = Vec::new();
        for (entity, error) in self.errors.iter_mut() {
            let Offset { position, rotation, scale } = error.offset;
            // Once a handover is nearly over, later corrections fade at their own speed.
            error.ticks = if position.length() < 0.05 { CORRECTION_FADE } else { error.ticks };
            if (position.abs() + scale.abs() + rotation.xyz().abs()).max_element() < 1e-4 || !position.is_finite() {
                faded.push(entity);
                continue;
            }
            let step = self.offsets.get(entity).copied().unwrap_or(Offset::NONE);
            let both = Offset {
                position: position + step.position,
                rotation: rotation * step.rotation,
                scale: scale + step.scale,
            };
            self.offsets.insert(entity, both);
        }
        faded.into_iter().for_each(|entity| _ = self.errors.remove(entity));
        finish(world, &mut self.offsets);
        world.set_offsets(self.offsets.iter().map(|(entity, offset)| (entity, *offset)));
    }
}
