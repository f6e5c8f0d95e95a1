//! Draws what is predicted between its ticks, and fades out what a rollback moved.

use glam::{Quat, Vec3};

use crate::binding::EntityMap;
use crate::ecs::{Entity, Predicted, With, World};
use crate::spatial::{LONGEST_MOVE, Offset, Transform};

/// Ticks in which an error falls to a third. Leaving or entering prediction moves an entity through time, by about
/// 20 ticks, and that fades slowly enough for it never to go backwards.
const CORRECTION_FADE: f32 = 5.0;
const HANDOVER_FADE: f32 = 30.0;

/// Beyond this many metres, a handover shows at once too.
const LONGEST_HANDOVER: f32 = 12.0;

#[derive(Clone, Copy)]
struct Fading {
    offset: Offset,
    ticks: f32,
}

/// An entity before a rollback: where it was, and whether it was predicted.
pub(super) type Before = (Entity, Transform, bool);

#[derive(Default)]
pub(super) struct Smoothing {
    starts: Vec<(Entity, Transform)>,
    /// From where the latest tick left each entity to where it found it.
    moves: EntityMap<Offset>,
    errors: EntityMap<Fading>,
    /// They have left prediction, and were drawn here. Playback has yet to say where they are now.
    released: Vec<(Entity, Transform)>,
    offsets: EntityMap<Offset>,
}

fn predicted(world: &World) -> impl Iterator<Item = (Entity, Transform)> {
    world.view_filtered::<(Entity, &Transform), With<Predicted>>().into_iter().map(|(entity, it)| (entity, *it))
}

impl Smoothing {
    pub fn before_tick(&mut self, world: &World) {
        self.starts.clear();
        self.starts.extend(predicted(world));
    }

    pub fn after_tick(&mut self, world: &World) {
        self.moves.clear();
        for &(entity, from) in &self.starts {
            match world.get_optional::<Transform>(entity).filter(|to| **to != from) {
                Some(to) if from.position.distance(to.position) > LONGEST_MOVE => _ = self.errors.remove(entity),
                Some(to) => self.moves.insert(entity, Offset::between(&from, to)),
                None => {}
            }
        }
    }

    /// `others` may be about to enter prediction.
    pub fn before_rollback(&self, world: &World, others: impl Iterator<Item = Entity>) -> Vec<Before> {
        let others = others.filter(|&it| !world.has::<Predicted>(it));
        let others = others.filter_map(|entity| Some((entity, *world.get_optional::<Transform>(entity)?, false)));
        predicted(world).map(|(entity, transform)| (entity, transform, true)).chain(others).collect()
    }

    /// Returns how far the rollback moved each entity that was and still is predicted.
    pub fn after_rollback(&mut self, world: &World, before: Vec<Before>) -> Vec<(Entity, f32)> {
        let mut corrections = Vec::new();
        for (entity, old, was_predicted) in before {
            let Some(new) = world.get_optional::<Transform>(entity) else { continue };
            let metres = old.position.distance(new.position);
            match (was_predicted, world.has::<Predicted>(entity)) {
                (true, true) if old == *new => {}
                (true, true) => {
                    corrections.push((entity, metres));
                    self.fade(entity, &old, new, CORRECTION_FADE, LONGEST_MOVE);
                }
                (true, false) => self.released.push((entity, old)),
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

    pub fn show(&mut self, world: &mut World, blend: f32, elapsed: f32) {
        // Before the new ones are added: in its first frame, one that has left prediction does not move on.
        self.errors.iter_mut().for_each(|(_, it)| it.offset = it.offset.scaled((-elapsed / it.ticks).exp()));
        for (entity, old) in std::mem::take(&mut self.released) {
            let old = self.moves.remove(entity).map_or(old, |step| step.scaled(1.0 - blend).applied_to(old));
            if let Some(new) = world.get_optional::<Transform>(entity) {
                self.fade(entity, &old, new, HANDOVER_FADE, LONGEST_HANDOVER);
            }
        }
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
            let none = Offset { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ZERO };
            let step = self.offsets.get(entity).copied().unwrap_or(none);
            let both = Offset {
                position: position + step.position,
                rotation: rotation * step.rotation,
                scale: scale + step.scale,
            };
            self.offsets.insert(entity, both);
        }
        faded.into_iter().for_each(|entity| _ = self.errors.remove(entity));
        world.set_offsets(self.offsets.iter().map(|(entity, offset)| (entity, *offset)));
    }
}
