//! Shows what is not predicted a little in the past, between two of its states.

use std::rc::Rc;

use glam::Vec3;

use super::{Applied, Mirror};
use crate::Result;
use crate::ecs::{Entity, World, at_or_default};
use crate::net::bodies;
use crate::net::replicate::catalog::{ReplicationKind, catalog, transform_part};
use crate::net::replicate::ids::split_reference;
use crate::net::replicate::state::{Header, Role, split_extras};
use crate::net::replicate::words::Reader;
use crate::net::replicate::{Replicate, activity};
use crate::net::wire::Word;
use crate::net::wire::motion::UpdateTier;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::track::{Sample, Shown};
use crate::spatial::Transform;

/// An entity's interpolated transform, and the generation and parent for which that holds.
pub(super) struct InterpolatedPose {
    frame: [Option<Word>; 2],
    place: Transform,
}

impl Mirror {
    /// The interpolated transform of the slot's entity, if it is a remote player. Its scale is not known.
    pub fn interpolated(&self, slot: usize) -> Option<Transform> {
        let (interpolated, words) = (self.interpolated.get(&slot)?, &self.applied[slot].sample.words);
        let is_valid = Header::role(words) == Some(Role::RemotePlayer)
            && Header::reference_frame(words).map(Option::<&_>::copied) == interpolated.frame;
        Some(interpolated.place).filter(|_| is_valid && !self.is_orphaned(slot))
    }

    /// The slot, the entity and the interpolated transform of each remote player.
    pub fn remote_players(&self) -> impl Iterator<Item = (usize, Entity, Transform)> {
        self.interpolated.keys().filter_map(|&slot| Some((slot, self.ids.entity(slot)?, self.interpolated(slot)?)))
    }

    /// Whether what happened to `subject` at `tick` is on the screen by now.
    pub fn has_drawn(&self, subject: Option<Word>, tick: u64) -> bool {
        let slot = subject.and_then(split_reference).map(|(slot, _)| slot);
        let applied = slot.and_then(|slot| self.applied.get(slot));
        let is_ahead = |applied: &Applied| {
            let is_despawn_pending = applied.sample.is_departed() && applied.sample.tick as f64 > self.now;
            let parent = Header::read(&applied.sample.words).and_then(|it| split_reference(it.parent)).map(|it| it.0);
            (applied.is_predicted || is_despawn_pending)
                && [slot, parent].iter().flatten().all(|it| !self.interpolated.contains_key(it))
        };
        // Ticks come between frames, so the nearest one counts.
        applied.is_some_and(is_ahead) || self.now + 0.5 - applied.map_or(0.0, |it| it.lag) >= tick as f64
    }

    /// Gives what is not predicted the input that it had on the server.
    pub(super) fn show_input(&mut self, world: &mut World, slot: usize, sample: &Sample) -> Result<()> {
        let role = Header::role(&sample.words).filter(|role| matches!(role, Role::RemotePlayer | Role::Unowned));
        let is_due =
            role.is_some() && !self.is_predicted(slot) && role == Header::role(&self.applied[slot].sample.words);
        let Some(entity) = self.living(world, slot, sample).filter(|_| is_due) else { return Ok(()) };
        let words = match (sample.level, split_extras(&sample.extras)) {
            (UpdateTier::Exact, (activity, _)) if role == Some(Role::Unowned) => activity::input_of(activity),
            (UpdateTier::Exact, (_, inputs)) => {
                inputs.get(1..).and_then(|first| Reader::new(first, &self.ids).counted())
            }
            _ => Reader::new(&sample.extras, &self.ids).counted(),
        };
        if !(self.input.has)(world, entity) {
            (self.input.insert)(world, entity)?;
        }
        (self.input.set)(world, entity, words.map(|words| Reader::new(words, &self.ids))).map(drop)
    }

    fn note_interpolated(&mut self, slot: usize, &Shown { sample, towards, .. }: &Shown<'_>) {
        if Header::role(&sample.words) != Some(Role::RemotePlayer) {
            self.interpolated.remove(&slot);
            return;
        }
        let (frame, mut place) = (Header::reference_frame(&sample.words), sample.pose.with_scale(Vec3::ONE));
        if let Some((next, progress)) = towards.filter(|(next, _)| Header::reference_frame(&next.words) == frame) {
            place.blend_between(&place.clone(), &next.pose.with_scale(Vec3::ONE), progress);
        }
        self.interpolated.insert(slot, InterpolatedPose { frame: frame.map(Option::<&_>::copied), place });
    }

    /// Brings what is not predicted to the server's state at `tick`. Faults are reported to the world.
    pub fn play(&mut self, world: &mut World, snapshots: &mut SnapshotReceiver, tick: f64) {
        self.now = tick;
        self.progressed |= std::mem::take(&mut self.has_deferred);
        self.large.begin_frame();
        self.batch(world, |mirror, world| {
            std::mem::take(&mut mirror.large.patched_slots).into_iter().for_each(|slot| mirror.refresh(world, slot));
            snapshots.play(tick, |slot, shown| mirror.show(world, slot, &shown).unwrap_or_else(|it| world.report(it)));
        });
    }

    fn show(&mut self, world: &mut World, slot: usize, shown: &Shown<'_>) -> Result<()> {
        self.note_interpolated(slot, shown);
        let (&Shown { sample, fresh, towards, ticks, lag }, applied) = (shown, at_or_default(&mut self.applied, slot));
        applied.lag = lag;
        if applied.is_predicted {
            return Ok(());
        }
        let is_overtaken = sample.tick < applied.sample.tick;
        if fresh && !is_overtaken {
            self.apply(world, slot, sample)?;
        } else if fresh {
            self.show_input(world, slot, sample)?;
        }
        let same_frame =
            |other: &Sample| Header::reference_frame(&other.words) == Header::reference_frame(&sample.words);
        let towards = towards.filter(|(next, _)| same_frame(next));
        let entity = match self.living(world, slot, sample) {
            None if Header::is_of_resources(&sample.words) => Entity::PLACEHOLDER,
            None => return Ok(()),
            Some(_) if is_overtaken && !same_frame(&self.applied[slot].sample) => return Ok(()),
            Some(entity) => entity,
        };
        if world.has::<Transform>(entity) && !self.is_orphaned(slot) && !transform_part().1.is_carried(world, entity) {
            match towards.filter(|(next, _)| next.pose != sample.pose) {
                Some((next, progress)) => {
                    let transform = world.get_mut::<Transform>(entity)?;
                    let [from, to] = [sample, next].map(|it| it.pose.with_scale(transform.scale));
                    transform.position = from.position + (to.position - from.position) * progress;
                    transform.rotation = from.rotation.lerp(to.rotation, progress);
                    let turn = to.rotation * from.rotation.conjugate();
                    let (way, turn) = (to.position - from.position, (turn * turn.w.signum()).to_scaled_axis());
                    bodies::show_velocity(world, entity, [way, turn].map(|it| it / (ticks * world.dt())));
                }
                None if fresh || towards.is_none() => {
                    sample.pose.place(world, entity);
                    bodies::show_velocity(world, entity, [Vec3::ZERO; 2]);
                }
                None => {}
            }
        }
        match towards.filter(|(next, _)| !is_overtaken && !Rc::ptr_eq(&sample.words, &next.words)) {
            Some((next, progress)) => self.blend(world, slot, entity, [&sample.words, &next.words], progress),
            None => Ok(()),
        }
    }

    fn blend(
        &mut self,
        world: &mut World,
        slot: usize,
        entity: Entity,
        states: [&[Word]; 2],
        progress: f32,
    ) -> Result<()> {
        let [Some(from), Some(to)] = states.map(Header::read) else { return Ok(()) };
        for part in from.parts() {
            let ty = &catalog()[part.ty];
            if ty.blends
                && let Some((start, end)) = part.words().zip(to.part(part.ty).and_then(|part| part.words()))
                && start != end
                && !(ty.kind == ReplicationKind::Resource && world.is_predicted_resource(ty.type_id))
            {
                self.applied[slot].is_blended = true;
                (ty.blend)(world, entity, [start, end].map(|words| Reader::new(words, &self.ids)), progress)?;
            }
        }
        Ok(())
    }
}
