//! A checkpoint of the predicted entities alone. Going back to it undoes what prediction did, and nothing else.

use std::cell::Cell;
use std::collections::HashSet;
use std::rc::Rc;

use super::watchers::Unseen;
use super::write_log::Subject;
use crate::ecs::resources::Held;
use crate::ecs::storage::BoxedComponent;
use crate::ecs::subsystem::AnySnapshot;
use crate::ecs::{Entity, Moment, Predicted, With, World};
use crate::registry::ComponentType;
use crate::{Error, ErrorKind, Result};

#[derive(Default)]
pub(crate) struct RollbackSnapshot {
    tick: u64,
    /// The change clock when this was taken. A component with a later change tick was written afterwards.
    pub(super) clock: u64,
    /// The world's count of restores when this was taken. A further restore invalidates the snapshot.
    restores: u64,
    /// Sorted by entity.
    entities: Vec<EntitySnapshot>,
    resources: Vec<Held>,
    pub(super) unseen_changes: Vec<Unseen>,
    /// One for each of the world's subsystems, in the same order.
    subsystems: Vec<Box<dyn AnySnapshot>>,
}

/// One entity's components. Consecutive rollback snapshots share those that did not change between them.
#[derive(Clone)]
pub(crate) struct EntitySnapshot {
    pub entity: Entity,
    components: Rc<[Rc<BoxedComponent>]>,
}

/// A component that a rewind removed, and that its replay may add again.
pub(super) struct StashedComponent {
    entity: Entity,
    ty: &'static ComponentType,
    added: u64,
    was_added_by_prediction: bool,
    /// The value, kept only if unpredicted code wrote it last, and the replay will not redo that write.
    value: Option<BoxedComponent>,
}

impl RollbackSnapshot {
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn entities(&self) -> &[EntitySnapshot] {
        &self.entities
    }

    pub fn fits(&self, world: &World) -> bool {
        self.restores == world.restores
    }

    /// Whether the entity's instance of exactly `ty` may have been written since.
    pub fn precedes_write(&self, world: &World, entity: Entity, ty: &ComponentType) -> bool {
        world.storage.change_ticks(entity, ty).is_none_or(|ticks| ticks.changed.get() > self.clock)
    }

    fn find(&self, entity: Entity) -> Option<&EntitySnapshot> {
        self.entities.binary_search_by_key(&entity, |it| it.entity).ok().map(|position| &self.entities[position])
    }
}

impl World {
    /// Saves the predicted state at `tick` to `into`, sharing unchanged components with `previous`. What cannot be
    /// copied is left out and named in the error.
    pub(crate) fn rollback_snapshot(
        &mut self,
        tick: u64,
        previous: Option<&RollbackSnapshot>,
        into: &mut RollbackSnapshot,
    ) -> Result<()> {
        self.flush();
        let mut entities: Vec<_> = self.view_filtered::<Entity, With<Predicted>>().iter().collect();
        entities.sort_unstable();
        let mut faults = Vec::new();
        into.entities.clear();
        for entity in entities {
            let earlier = previous.and_then(|previous| Some((previous.clock, previous.find(entity)?)));
            into.entities.push(self.entity_snapshot(entity, earlier, &mut faults));
        }
        self.save_resources(&mut into.resources, |it| it.is_replayed && it.is_predicted.get(), &mut faults);
        into.unseen_changes = self.unseen_changes();
        (into.tick, into.clock, into.restores) = (tick, self.advance_clock(), self.restores);
        self.prediction.write_log.get_mut().last_snapshot = into.clock;
        faults.dedup();
        let faults = faults.into_iter().map(|fault| fault.context("a rollback cannot rewind it"));
        into.subsystems.extend(self.subsystems.iter().skip(into.subsystems.len()).map(|it| it.new_snapshot()));
        Error::all(faults.chain(into.subsystems.iter_mut().filter_map(|snapshot| snapshot.take(self).err())))
    }

    fn entity_snapshot(
        &mut self,
        entity: Entity,
        earlier: Option<(u64, &EntitySnapshot)>,
        faults: &mut Vec<Error>,
    ) -> EntitySnapshot {
        let unchanged_since = |clock, ty| {
            self.storage.change_ticks(entity, ty).is_some_and(|it| it.changed.get() <= clock)
                && !self.prediction.write_log.borrow().has_records(entity, ty)
        };
        if let Some((clock, earlier)) = earlier
            && self.rewinding_types(entity).eq(earlier.components.iter().map(|saved| saved.ty()))
            && earlier.components.iter().all(|saved| unchanged_since(clock, saved.ty()))
        {
            return earlier.clone();
        }
        let (mut components, mut untracked) = (Vec::new(), Vec::new());
        for ty in self.rewinding_types(entity) {
            let shared = earlier.filter(|(clock, _)| unchanged_since(*clock, ty));
            let shared = shared.and_then(|(_, it)| it.components.iter().find(|saved| saved.ty() == ty).cloned());
            match shared.or_else(|| self.boxed_clone(entity, ty).map(Rc::new)) {
                Some(saved) => components.push(saved),
                None => faults.push(not_clone(ty)),
            }
            untracked.extend(self.storage.change_ticks(entity, ty).is_none().then_some(ty));
        }
        untracked.into_iter().for_each(|ty| self.storage.track(ty.pool()));
        EntitySnapshot { entity, components: components.into() }
    }

    fn rewinding_types(&self, entity: Entity) -> impl Iterator<Item = &'static ComponentType> {
        let at = self.storage.entities.locate(entity);
        at.into_iter().flat_map(|at| self.storage.types_at(at)).filter(|ty| !ty.is_outside())
    }

    /// Undoes prediction back to the snapshot. The world is then replaying, until [`end_replay`](Self::end_replay).
    /// Only the bindings' hooks run. Returns whether any entity was despawned, or gained or lost a component.
    pub(crate) fn rewind_to(&mut self, snapshot: &RollbackSnapshot) -> Result<bool> {
        self.tell_observers(Moment::Rewind(snapshot.tick));
        let undone_spawns: Vec<_> =
            self.prediction.predicted_spawns.extract_if(.., |(tick, _)| *tick > snapshot.tick).collect();
        undone_spawns.iter().for_each(|&(_, entity)| self.remove_outside_components(entity));
        self.advance_write_log(None);
        self.prediction.is_replaying = true;
        self.prediction.occurrences.get_mut().rewind(snapshot.tick);
        let mut reshaped = !undone_spawns.is_empty();
        self.predict_without_hooks(snapshot.tick + 1, |world| {
            reshaped |= world.rewind_remains(snapshot.clock) | world.rewind_write_log(snapshot.clock, snapshot.tick);
            for &(_, entity) in &undone_spawns {
                world.types_of(entity).unwrap_or_default().into_iter().for_each(|ty| world.stash_component(entity, ty));
                _ = world.despawn(entity);
            }
            snapshot.entities.iter().for_each(|saved| reshaped |= world.restore_entity(saved, snapshot.clock));
        });
        self.start_redoing(snapshot.clock);
        self.rewind_watchers(snapshot);
        let keyed_ids: HashSet<_> = self.prediction.keyed_ids.get_mut().values().map(|(_, entity)| *entity).collect();
        *self.prediction.replay_ids.get_mut() =
            undone_spawns.into_iter().filter(|(_, entity)| !keyed_ids.contains(entity)).collect();
        // A resource that could not be copied was reported when the snapshot was taken, and stays as it is.
        let resources = self.restore_resources(&snapshot.resources, |it| it.is_predicted.get() && it.is_rewound());
        for (clock, number, mut first) in std::mem::take(self.prediction.first_values.get_mut()) {
            if clock > snapshot.clock {
                self.restore_resource(number, first.value());
            }
        }
        let newer: Vec<_> =
            self.subsystems.iter().skip(snapshot.subsystems.len()).map(|it| it.new_snapshot()).collect();
        let subsystems = snapshot.subsystems.iter().chain(&newer).map(|snapshot| snapshot.roll_back(self));
        subsystems.fold(resources, Result::and).map(|()| reshaped)
    }

    /// Starts a replay from the present state.
    pub(crate) fn begin_replay(&mut self) {
        self.prediction.is_replaying = true;
    }

    /// Brings back an entity that prediction despawned, if its id was kept for that.
    pub(crate) fn revive(&mut self, saved: &EntitySnapshot) {
        self.predict_without_hooks(self.prediction.tick, |world| _ = world.restore_entity(saved, u64::MAX));
    }

    /// Ends the replay. Each stashed component gets back its `added` tick, and any value that unpredicted code wrote.
    /// Returns whether that has brought back entities or components.
    pub(crate) fn end_replay(&mut self) -> bool {
        self.set_predicting(false);
        self.advance_write_log(None);
        let unseen_changes = self.unseen_changes();
        self.hooks.set_muted(true);
        for StashedComponent { entity, ty, added, was_added_by_prediction, value } in
            std::mem::take(&mut self.prediction.stash)
        {
            if let Some(value) = value.filter(|_| self.contains(entity)) {
                self.put_back(entity, value);
            }
            self.storage.change_ticks(entity, ty).into_iter().for_each(|ticks| ticks.added.set(added));
            if was_added_by_prediction {
                // That tick is older than the replay's snapshots, and the next rewind must still undo the insert.
                self.prediction.authorship.keep(added, self.storage.now());
            }
        }
        self.hooks.set_muted(false);
        // That was for other code's filters. The predicted ones go on from where the replay has left them.
        self.restore_unseen(&unseen_changes, |_, _| false);
        self.prediction.replay_ids.get_mut().clear();
        self.prediction.is_replaying = false;
        self.tell_observers(Moment::EndOfReplay);
        self.return_remains()
    }

    fn tell_observers(&mut self, moment: Moment) {
        for number in 0..self.resources.entries.len() {
            if let Some(observe) = self.resources.entries[number].observer.clone()
                && let Some(value) = self.value_of(Subject::Resource(number))
            {
                observe(value, moment);
            }
        }
    }

    /// Runs `change` with all hooks muted except the bindings'.
    pub(crate) fn without_hooks(&mut self, change: impl FnOnce(&mut World)) {
        self.hooks.set_muted(true);
        change(self);
        self.hooks.set_muted(false);
    }

    /// Runs `change` as the prediction of `tick`, with all hooks muted except the bindings'.
    fn predict_without_hooks(&mut self, tick: u64, change: impl FnOnce(&mut World)) {
        let (was_predicting, tick) = (self.set_predicting(true), std::mem::replace(&mut self.prediction.tick, tick));
        self.without_hooks(change);
        self.prediction.tick = tick;
        self.set_predicting(was_predicting);
    }

    /// Undoes what prediction did to one entity after `clock`. Returns whether it gained or lost a component.
    fn restore_entity(&mut self, EntitySnapshot { entity, components }: &EntitySnapshot, clock: u64) -> bool {
        let (entity, mut reshaped) = (*entity, false);
        if !self.contains(entity) {
            if !self.prediction.claim(entity) {
                return false;
            }
            self.storage.spawn_empty(entity);
        } else if self.prediction.was_removed_since(clock, entity, ComponentType::of::<Predicted>()) {
            // It has been handed to interpolation, whose writes must stay.
            return false;
        }
        let is_saved = |ty| components.iter().any(|saved| saved.ty() == ty);
        let newer: Vec<_> = self.rewinding_types(entity).filter(|&ty| !is_saved(ty)).collect();
        for ty in newer {
            let ticks = self.storage.change_ticks(entity, ty);
            if ticks.is_none_or(|ticks| self.prediction.authorship.was_predicting_at(ticks.added.get()))
                && ty.values().clone.is_some()
                || self.prediction.write_log.borrow().redoes_shape(entity, ty)
            {
                self.stash_component(entity, ty);
                reshaped |= self.remove_type(entity, ty).is_ok();
            }
        }
        for saved in components.iter() {
            let (ty, prediction) = (saved.ty(), &self.prediction);
            let (changed, log) =
                (self.storage.change_ticks(entity, ty).map(|it| it.changed.get()), &prediction.write_log);
            let must_rewind = match changed {
                Some(_) if log.borrow().rewound(entity, ty).is_some() => true,
                Some(changed) => changed > clock && prediction.authorship.rolls_back(ty, changed),
                None => !prediction.was_removed_since(clock, entity, ty) || log.borrow().redoes_shape(entity, ty),
            };
            if let Some(copy) = must_rewind.then(|| saved.duplicate()).flatten() {
                reshaped |= self.put_back(entity, copy);
            }
        }
        reshaped
    }

    fn stash_component(&mut self, entity: Entity, ty: &'static ComponentType) {
        let Some(ticks) = self.storage.change_ticks(entity, ty).cloned() else { return };
        let is_predicted = |clock: &Cell<u64>| self.prediction.authorship.was_predicting_at(clock.get());
        let (added, was_added_by_prediction) = (ticks.added.get(), is_predicted(&ticks.added));
        let is_redone = (self.prediction.write_log.borrow().rewound(entity, ty))
            .is_some_and(|log| !log.is_sent() || was_added_by_prediction);
        let value = (!is_predicted(&ticks.changed) && !is_redone).then(|| self.boxed_clone(entity, ty)).flatten();
        self.prediction.stash.push(StashedComponent { entity, ty, added, was_added_by_prediction, value });
    }
}

pub(super) fn not_clone(ty: &ComponentType) -> Error {
    let bound = if (ty.values().full_name)().contains('<') { " and bound its parameters by `Clone`" } else { "" };
    let advice = format!("derive that{bound}, or mark it `#[component(outside)]`");
    Error::new(ErrorKind::NotRewindable, format!("the predicted component `{ty}` is not `Clone`; {advice}"))
}
