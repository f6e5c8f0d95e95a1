//! A checkpoint of the predicted entities alone. Going back to it undoes what prediction did, and nothing else.

use std::rc::Rc;

use crate::ecs::resources::{Entry, Held};
use crate::ecs::storage::Loose;
use crate::ecs::{Entity, Predicted, With, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub(crate) struct Bookmark {
    tick: u64,
    /// Whatever has a later stamp was written after it.
    pub(super) clock: u64,
    /// The world's count of restores, after another of which this means nothing.
    restores: u64,
    /// By entity.
    entities: Vec<Likeness>,
    resources: Vec<Held>,
}

/// One entity's components. Bookmarks share those that did not change between them.
#[derive(Clone)]
pub(crate) struct Likeness {
    pub entity: Entity,
    components: Rc<[Rc<Loose>]>,
}

/// A component that a rewind took, and that its replay may add again.
pub(super) struct Keepsake {
    entity: Entity,
    ty: &'static ComponentType,
    added: u64,
    /// There if code that is not replayed wrote it last.
    value: Option<Loose>,
}

impl Bookmark {
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn entities(&self) -> &[Likeness] {
        &self.entities
    }

    pub fn fits(&self, world: &World) -> bool {
        self.restores == world.restores
    }

    fn find(&self, entity: Entity) -> Option<&Likeness> {
        self.entities.binary_search_by_key(&entity, |it| it.entity).ok().map(|position| &self.entities[position])
    }
}

impl World {
    /// What cannot be copied is an error that names it, and is left out.
    pub(crate) fn bookmark(&mut self, tick: u64, previous: Option<&Bookmark>, into: &mut Bookmark) -> Result<()> {
        self.flush();
        let mut entities: Vec<_> = self.view_filtered::<Entity, With<Predicted>>().iter().collect();
        entities.sort_unstable();
        let mut faults = Vec::new();
        into.entities.clear();
        for entity in entities {
            let earlier = previous.and_then(|previous| Some((previous.clock, previous.find(entity)?)));
            into.entities.push(self.likeness(entity, earlier, &mut faults));
        }
        // Prediction may be about to write one for the first time, so all are saved that can be.
        let is_wanted = |entry: &Entry| entry.is_replayed && (entry.can_be_copied() || entry.is_foreseen.get());
        self.save_resources(&mut into.resources, is_wanted, &mut faults);
        (into.tick, into.clock, into.restores) = (tick, self.advance_clock(), self.restores);
        faults.dedup();
        Error::all(faults.into_iter().map(|fault| fault.context("a rollback cannot rewind it")))
    }

    fn likeness(&mut self, entity: Entity, earlier: Option<(u64, &Likeness)>, faults: &mut Vec<Error>) -> Likeness {
        let unchanged_since = |clock, ty| self.storage.stamp(entity, ty).is_some_and(|it| it.changed.get() <= clock);
        if let Some((clock, earlier)) = earlier
            && self.rewinding_types(entity).eq(earlier.components.iter().map(|saved| saved.ty()))
            && earlier.components.iter().all(|saved| unchanged_since(clock, saved.ty()))
        {
            return earlier.clone();
        }
        let (mut components, mut unwatched) = (Vec::new(), Vec::new());
        for ty in self.rewinding_types(entity) {
            let shared = earlier.filter(|(clock, _)| unchanged_since(*clock, ty));
            let shared = shared.and_then(|(_, it)| it.components.iter().find(|saved| saved.ty() == ty).cloned());
            match shared.or_else(|| self.loose_clone(entity, ty).map(Rc::new)) {
                Some(saved) => components.push(saved),
                None => faults.push(not_clone(ty)),
            }
            unwatched.extend(self.storage.stamp(entity, ty).is_none().then_some(ty));
        }
        unwatched.into_iter().for_each(|ty| self.storage.watch(ty.pool()));
        Likeness { entity, components: components.into() }
    }

    fn rewinding_types(&self, entity: Entity) -> impl Iterator<Item = &'static ComponentType> {
        let at = self.storage.entities.locate(entity);
        at.into_iter().flat_map(|at| self.storage.types_at(at)).filter(|ty| !ty.is_outside())
    }

    /// Undoes prediction back to the bookmark. The world is then replaying, until [`end_replay`](Self::end_replay).
    /// Only the bindings' hooks run. Returns whether any entity changed its shape.
    pub(crate) fn rewind_to(&mut self, bookmark: &Bookmark) -> Result<bool> {
        let unborn: Vec<_> = self.forecast.births.extract_if(.., |(tick, _)| *tick > bookmark.tick).collect();
        for &(_, entity) in &unborn {
            // These cannot come back, so their hooks run.
            for ty in self.types_of(entity).unwrap_or_default().into_iter().filter(|ty| ty.is_outside()) {
                _ = self.remove_type(entity, ty);
            }
        }
        self.forecast.is_replaying = true;
        self.forecast.occurrences.get_mut().rewind(bookmark.tick);
        let mut reshaped = !unborn.is_empty();
        self.silently(bookmark.tick + 1, |world| {
            for &(_, entity) in &unborn {
                world.types_of(entity).unwrap_or_default().into_iter().for_each(|ty| world.keep(entity, ty));
                _ = world.despawn(entity);
            }
            bookmark.entities.iter().for_each(|likeness| reshaped |= world.become_like(likeness, bookmark.clock));
        });
        *self.forecast.script.get_mut() = unborn.into();
        // One that could not be copied was reported then, and stays as it is.
        self.restore_resources(&bookmark.resources, |it| it.is_replayed && it.is_foreseen.get() && it.can_be_copied())?;
        (0..self.forecast.after_rewind.len()).for_each(|index| self.forecast.after_rewind[index](self));
        Ok(reshaped)
    }

    /// Starts a replay from the present state.
    pub(crate) fn begin_replay(&mut self) {
        self.forecast.is_replaying = true;
    }

    /// Brings back an entity that prediction despawned, if its id was kept for that.
    pub(crate) fn revive(&mut self, likeness: &Likeness) {
        self.silently(self.forecast.tick, |world| _ = world.become_like(likeness, u64::MAX));
    }

    /// Gives what the replay has added again its age back, and what was written to it from outside.
    pub(crate) fn end_replay(&mut self) {
        self.set_predicting(false);
        self.hooks.set_muted(true);
        for Keepsake { entity, ty, added, value } in std::mem::take(&mut self.forecast.keepsakes) {
            if let Some(value) = value.filter(|_| self.contains(entity)) {
                self.put_back(entity, value);
            }
            self.storage.stamp(entity, ty).into_iter().for_each(|stamp| stamp.added.set(added));
        }
        self.hooks.set_muted(false);
        self.forecast.script.get_mut().clear();
        self.forecast.is_replaying = false;
    }

    fn silently(&mut self, tick: u64, change: impl FnOnce(&mut World)) {
        let (was_predicting, tick) = (self.set_predicting(true), std::mem::replace(&mut self.forecast.tick, tick));
        self.hooks.set_muted(true);
        change(self);
        self.hooks.set_muted(false);
        self.forecast.tick = tick;
        self.set_predicting(was_predicting);
    }

    /// Returns whether its shape changed.
    fn become_like(&mut self, Likeness { entity, components }: &Likeness, clock: u64) -> bool {
        let (entity, mut reshaped) = (*entity, false);
        if !self.contains(entity) {
            if !self.forecast.claim(entity) {
                return false;
            }
            self.storage.spawn_empty(entity);
        }
        let is_saved = |ty| components.iter().any(|saved| saved.ty() == ty);
        let newer: Vec<_> = self.rewinding_types(entity).filter(|&ty| !is_saved(ty)).collect();
        for ty in newer {
            let stamp = self.storage.stamp(entity, ty);
            if stamp.is_none_or(|stamp| self.forecast.was_predicting_at(stamp.added.get()))
                && ty.values().clone.is_some()
            {
                self.keep(entity, ty);
                reshaped |= self.remove_type(entity, ty).is_ok();
            }
        }
        for saved in components.iter() {
            let (ty, forecast) = (saved.ty(), &self.forecast);
            let must_rewind = match self.storage.stamp(entity, ty).map(|stamp| stamp.changed.get()) {
                Some(changed) => {
                    changed > clock
                        && (forecast.was_predicting_at(changed) || forecast.is_shared.is_some_and(|it| it(ty)))
                }
                None => !forecast.removals.iter().any(|it| it.0 > clock && (it.1, it.2) == (entity, ty)),
            };
            if let Some(copy) = must_rewind.then(|| saved.duplicate()).flatten() {
                reshaped |= self.put_back(entity, copy);
            }
        }
        reshaped
    }

    fn keep(&mut self, entity: Entity, ty: &'static ComponentType) {
        let Some(stamp) = self.storage.stamp(entity, ty).cloned() else { return };
        let from_outside = !self.forecast.was_predicting_at(stamp.changed.get());
        let value = from_outside.then(|| self.loose_clone(entity, ty)).flatten();
        self.forecast.keepsakes.push(Keepsake { entity, ty, added: stamp.added.get(), value });
    }
}

fn not_clone(ty: &ComponentType) -> Error {
    let advice = "derive that, or mark it `#[component(outside)]`";
    Error::new(ErrorKind::NotRewindable, format!("the predicted component `{ty}` is not `Clone`; {advice}"))
}
