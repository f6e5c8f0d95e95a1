//! Shows the write log each value just before it is lent mutably, inserted or removed.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};

use super::write_log::Subject;
use crate::ecs::resources::Held;
use crate::ecs::{Entity, Moment, Predicted, Target, Term, With, World};
use crate::registry::{ComponentType, PoolType};

impl World {
    /// The entity's instances in `pool` are about to be lent mutably.
    ///
    /// # Safety
    ///
    /// Nobody holds them.
    #[inline(always)]
    pub(in crate::ecs) unsafe fn note_borrow(&self, entity: Entity, pool: impl FnOnce() -> &'static PoolType) {
        if self.has_prediction() {
            // SAFETY: the caller's promise.
            unsafe { self.log_instances(entity, pool(), None) };
        }
    }

    /// Like [`Self::note_borrow`], for the instance of exactly `ty`.
    ///
    /// # Safety
    ///
    /// Nobody holds it.
    #[inline(always)]
    pub(in crate::ecs) unsafe fn note_borrow_of(&self, entity: Entity, ty: &'static ComponentType) {
        if self.has_prediction() {
            // SAFETY: the caller's promise.
            unsafe { self.log_instances(entity, ty.pool(), Some(ty)) };
        }
    }

    /// # Safety
    ///
    /// Nobody holds the entity's instances in `pool`, or the `only` one among them.
    #[inline(never)]
    unsafe fn log_instances(&self, entity: Entity, pool: &PoolType, only: Option<&'static ComponentType>) {
        let is_logged = match self.has::<Predicted>(entity) {
            true => !self.is_undoable(),
            false => self.is_predicting() || !self.prediction.write_log.borrow().is_empty(),
        };
        if is_logged {
            for ty in self.types_in(entity, pool).filter(|&ty| only.is_none_or(|only| only == ty)) {
                // SAFETY: the caller's promise.
                self.log_component((entity, ty), unsafe { self.peek_mut(Subject::Component(entity, ty)) }, true);
            }
        }
    }

    /// The entity's `ty` is about to be inserted, overwritten or removed.
    pub(in crate::ecs) fn note_reshape(&mut self, entity: Entity, ty: &'static ComponentType) {
        if self.has_prediction() {
            // SAFETY: the world is borrowed exclusively.
            self.log_component((entity, ty), unsafe { self.peek_mut(Subject::Component(entity, ty)) }, false);
        }
    }

    /// A system, a query or a call is about to borrow `terms`, from any entity in its reach. In a predicted tick, only
    /// predicted entities are.
    ///
    /// # Safety
    ///
    /// Nobody holds any component or resource.
    #[inline(always)]
    pub(crate) unsafe fn note_borrows(&self, terms: &[Term]) {
        if self.has_prediction() {
            // SAFETY: the caller's promise.
            unsafe { self.log_terms(terms) };
        }
    }

    /// # Safety
    ///
    /// As for [`Self::note_borrows`].
    #[inline(never)]
    unsafe fn log_terms(&self, terms: &[Term]) {
        let write_log = &self.prediction.write_log;
        for term in terms.iter().filter(|term| term.writes) {
            match term.target {
                // SAFETY: the caller's promise.
                Target::Resource(type_id, _) => unsafe { self.note_resource_borrow(type_id) },
                Target::Pool(pool) if !self.is_undoable() && write_log.borrow_mut().lend_pool(pool.index()) => {
                    let mut entities: Vec<_> = write_log.borrow().entities().collect();
                    entities.extend(self.view_filtered::<Entity, With<Predicted>>());
                    // SAFETY: the caller's promise.
                    entities.into_iter().for_each(|entity| unsafe { self.log_instances(entity, pool, None) });
                }
                Target::Pool(_) => {}
            }
        }
    }

    /// The resource of this type is about to be lent mutably, inserted or removed.
    ///
    /// # Safety
    ///
    /// Nobody holds it.
    #[inline(always)]
    pub(in crate::ecs) unsafe fn note_resource_borrow(&self, type_id: TypeId) {
        if !self.has_prediction() {
            return;
        }
        match self.resources.number(type_id) {
            // SAFETY: the caller's promise.
            Some(number) => self.note_resource(number, unsafe { self.peek_mut(Subject::Resource(number)) }),
            None if self.is_predicting() => _ = self.resources.predicted_ahead.borrow_mut().insert(type_id),
            None => {}
        }
    }

    #[inline(never)]
    fn note_resource(&self, number: usize, mut value: Option<&mut dyn Any>) {
        let entry = &self.resources.entries[number];
        if let Some((observe, value)) = entry.observer.as_ref().zip(value.as_deref_mut()) {
            let predicted = if self.is_replaying() { Moment::Replay } else { Moment::Prediction };
            observe(value, if self.is_undoable() { predicted(self.predicted_tick()) } else { Moment::Once });
        }
        let is_first = self.is_predicting() && !entry.is_predicted.replace(true);
        let Some(strategy) = entry.strategy.as_ref().filter(|_| entry.is_predicted.get() && entry.is_rewound()) else {
            return;
        };
        if is_first {
            let mut copy = Held::default();
            // The next rollback snapshot reports a value that cannot be copied.
            if value.as_deref().is_none_or(|value| strategy.copy(value, &mut copy).is_ok()) {
                self.prediction.first_values.borrow_mut().push((self.storage.now(), number, copy));
            }
        }
        if !self.is_undoable() {
            self.log_resource(number, value);
        }
    }

    /// The value, if it is there. This does not count as a change.
    pub(super) fn value_of(&mut self, subject: Subject) -> Option<&mut dyn Any> {
        // SAFETY: the world is borrowed exclusively.
        unsafe { self.peek_mut(subject) }
    }

    /// # Safety
    ///
    /// Nobody else holds the value for as long as the result is used.
    #[expect(clippy::mut_from_ref, reason = "components and resources are behind raw pointers and cells")]
    unsafe fn peek_mut(&self, subject: Subject) -> Option<&mut dyn Any> {
        let value = match subject {
            Subject::Component(entity, ty) => {
                let instance = self.storage.instance(self.storage.entities.locate(entity)?, ty)?;
                (ty.values().as_any)(instance.column.row(instance.row))
            }
            Subject::Resource(number) => self.resources.entries.get(number)?.value.pointer()?,
        };
        // SAFETY: it points at a live value; the rest is the caller's promise.
        Some(unsafe { &mut *value })
    }
}
