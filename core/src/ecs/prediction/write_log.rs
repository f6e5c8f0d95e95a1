//! Keeps a [`ValueLog`] for each value that a rollback snapshot alone would rewind wrongly:
//!
//! - one that a snapshot holds, and that code which runs once writes too;
//! - one of an unpredicted entity, which no snapshot holds, and that prediction writes.
//!
//! Graftwork's own components on predicted entities have no log, as the code that writes them knows of rollbacks.

use std::any::{Any, TypeId};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::rollback_snapshot::not_clone;
use super::value_log::{Editor, Record, TakeSent, ValueLog};
use crate::ecs::storage::{BoxedComponent, ChangeTicks};
use crate::ecs::{Entity, Predicted, World};
use crate::registry::{ComponentType, is_built_in};

/// A value that can have a log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Subject {
    Component(Entity, &'static ComponentType),
    /// By its position among the world's resources.
    Resource(usize),
}

impl Ord for Subject {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Component(a, first), Self::Component(b, second)) => {
                let key = |ty: &ComponentType| ((ty.values().full_name)(), ty.index());
                a.cmp(b).then_with(|| key(first).cmp(&key(second)))
            }
            (Self::Resource(a), Self::Resource(b)) => a.cmp(b),
            (Self::Component(..), Self::Resource(_)) => Ordering::Less,
            (Self::Resource(_), Self::Component(..)) => Ordering::Greater,
        }
    }
}

impl PartialOrd for Subject {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What the server sends to this client.
pub(crate) struct Sent {
    pub types: Rc<HashMap<TypeId, TakeSent>>,
    pub has_entity: fn(&World, Entity) -> bool,
}

#[derive(Default)]
pub(super) struct WriteLog {
    logs: BTreeMap<Subject, ValueLog>,
    /// The values that are lent to code which runs once, and the indices of the pools whose values all are.
    lent: Vec<Subject>,
    lent_pools: Vec<usize>,
    /// The tick that new redo records belong to.
    tick: u64,
    /// The change clock of the latest rollback snapshot.
    pub last_snapshot: u64,
    /// The change clock at which the latest replay began.
    replay_start: u64,
}

impl WriteLog {
    /// Returns false if the pool has been lent since predicting last started or stopped.
    pub fn lend_pool(&mut self, index: usize) -> bool {
        let is_new = !self.lent_pools.contains(&index);
        self.lent_pools.extend(is_new.then_some(index));
        is_new
    }

    /// The entities that have a log. Some may come twice.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.logs.keys().filter_map(|it| if let Subject::Component(entity, _) = it { Some(*entity) } else { None })
    }

    pub fn is_empty(&self) -> bool {
        self.logs.is_empty()
    }

    /// Whether code that runs once has lately changed the component. Its change tick then cannot be trusted.
    pub fn has_records(&self, entity: Entity, ty: &'static ComponentType) -> bool {
        self.logs.get(&Subject::Component(entity, ty)).is_some_and(|log| log.has_records_from(0))
    }

    /// The component's log, if the replay under way redoes it.
    pub fn rewound(&self, entity: Entity, ty: &'static ComponentType) -> Option<&ValueLog> {
        self.logs.get(&Subject::Component(entity, ty)).filter(|log| log.is_rewound)
    }

    /// Whether the replay under way also redoes the component's insertions and removals.
    pub fn redoes_shape(&self, entity: Entity, ty: &'static ComponentType) -> bool {
        self.rewound(entity, ty).is_some_and(|log| !log.is_sent())
    }
}

impl World {
    /// The entity's `ty` is about to be borrowed mutably, or else inserted or removed.
    pub(super) fn log_component(
        &self,
        (entity, ty): (Entity, &'static ComponentType),
        value: Option<&mut dyn Any>,
        is_borrow: bool,
    ) {
        let (prediction, is_predicted) = (&self.prediction, self.has::<Predicted>(entity));
        let Some(Sent { types, has_entity }) = prediction.sent.as_ref().filter(|_| !self.hooks.is_muted()) else {
            return;
        };
        if ty.is_outside() || ty.is_built_in() && (is_predicted || !types.contains_key(&ty.type_id())) {
            return;
        }
        if self.is_predicting() && !is_predicted {
            prediction.disturbed.borrow_mut().push(entity);
        }
        let (subject, write_log) = (Subject::Component(entity, ty), &mut *prediction.write_log.borrow_mut());
        let is_needed = if self.is_undoable() {
            !(is_predicted || ty.is_built_in() && has_entity(self, entity))
        } else {
            is_predicted || write_log.logs.contains_key(&subject)
        };
        if !is_needed || prediction.input.is_some_and(|input| ty.is_in(input)) {
            return;
        }
        let is_sent = || {
            std::iter::successors(Some(ty), |ty| ty.base()).any(|ty| types.contains_key(&ty.type_id()))
                && (is_predicted || has_entity(self, entity))
        };
        if ty.values().clone.is_none() {
            if self.is_undoable() && is_borrow && !is_sent() {
                self.report(not_clone(ty).context(format_args!("a rollback cannot undo the write to entity {entity}")));
            }
            return;
        }
        let editor = || Editor { fieldwise: ty.values().fieldwise, sent: is_sent().then(|| Rc::clone(types)) };
        let (log, now) = (write_log.logs.entry(subject).or_insert_with(|| ValueLog::new(editor())), self.storage.now());
        if self.is_undoable() {
            log.save_for_undo(value.as_deref(), now, write_log.last_snapshot);
        } else {
            self.keep_predicted_clock(subject, log);
            write_log.lent.extend(log.lend(value, now).then_some(subject));
        }
    }

    /// A resource that rollbacks rewind is about to be written, inserted or removed by code that runs once.
    pub(super) fn log_resource(&self, number: usize, value: Option<&mut dyn Any>) {
        let (entry, subject) = (&self.resources.entries[number], Subject::Resource(number));
        let fieldwise = entry.fieldwise.filter(|_| !is_built_in(entry.name));
        let Some((fieldwise, Sent { types, .. })) = fieldwise.zip(self.prediction.sent.as_ref()) else { return };
        let editor = || Editor { fieldwise, sent: types.contains_key(&entry.type_id).then(|| Rc::clone(types)) };
        let WriteLog { logs, lent, .. } = &mut *self.prediction.write_log.borrow_mut();
        let log = logs.entry(subject).or_insert_with(|| ValueLog::new(editor()));
        lent.extend(log.lend(value, self.storage.now()).then_some(subject));
    }

    /// Call it before a write that will hide that prediction wrote the value last.
    fn keep_predicted_clock(&self, subject: Subject, log: &mut ValueLog) {
        if let Some(changed) = self.changed_at(subject).filter(|&it| self.prediction.authorship.was_predicting_at(it)) {
            log.predicted_at = changed;
        }
    }

    fn changed_at(&self, subject: Subject) -> Option<u64> {
        self.ticks_of(subject).map(|ticks| ticks.changed.get())
    }

    fn ticks_of(&self, subject: Subject) -> Option<&ChangeTicks> {
        let Subject::Component(entity, ty) = subject else { return None };
        self.storage.change_ticks(entity, ty)
    }

    /// Whether the rollback snapshots hold the value, or would if it were there.
    fn is_in_snapshots(&self, subject: Subject) -> bool {
        !matches!(subject, Subject::Component(entity, _) if self.contains(entity) && !self.has::<Predicted>(entity))
    }

    fn with_write_log<T>(&mut self, work: impl FnOnce(&mut World, &mut WriteLog) -> T) -> T {
        let mut write_log = std::mem::take(self.prediction.write_log.get_mut());
        let outcome = work(self, &mut write_log);
        *self.prediction.write_log.get_mut() = write_log;
        outcome
    }

    /// Notes what code that runs once has changed in the values that it has borrowed.
    pub(super) fn end_loans(&mut self) {
        let write_log = self.prediction.write_log.get_mut();
        write_log.lent_pools.clear();
        if write_log.lent.is_empty() {
            return;
        }
        self.with_write_log(|world, WriteLog { logs, lent, .. }| {
            for subject in lent.drain(..) {
                let changed = world.changed_at(subject);
                logs.get_mut(&subject).into_iter().for_each(|log| log.take_back(world.value_of(subject), changed));
            }
        });
    }

    /// Ends the log's tick, and redoes the pending records of the ticks before `next`, which it then starts. With no
    /// next tick it redoes them all, which ends the replay. The world is not predicting.
    pub(super) fn advance_write_log(&mut self, next: Option<u64>) {
        self.flush();
        self.end_loans();
        self.with_write_log(|world, WriteLog { logs, tick, replay_start, .. }| {
            // A clock that goes back with no rewind has dropped the snapshots too.
            if next.is_some_and(|next| next < *tick) {
                logs.clear();
            }
            for (&subject, log) in logs {
                log.end_tick(*tick, world.value_of(subject).as_deref());
                // The replay may spawn the entity later than the first run did.
                let is_early = next.is_some() && matches!(subject, Subject::Component(it, _) if !world.contains(it));
                let mut is_fresh = false;
                while let Some(record) = (!is_early).then(|| log.redo_before(next.unwrap_or(u64::MAX))).flatten() {
                    world.keep_predicted_clock(subject, log);
                    world.without_hooks(|world| world.apply_record(subject, log, record));
                    is_fresh = true;
                }
                if next.is_none() && std::mem::take(&mut log.is_rewound) {
                    world.restore_change_ticks(subject, log, *replay_start, is_fresh);
                }
            }
            *tick = next.unwrap_or(*tick);
        });
    }

    /// Hides a rewind and its redo from `Changed` filters, if prediction has had no part in the value. A write that
    /// `is_fresh` came after the last tick of the replay, and the predicted systems that filter for it have yet to see
    /// it.
    fn restore_change_ticks(&self, subject: Subject, log: &mut ValueLog, replay_start: u64, is_fresh: bool) {
        self.keep_predicted_clock(subject, log);
        let is_awaited =
            is_fresh && matches!(subject, Subject::Component(_, ty) if self.plans.have_watched_since(ty, replay_start));
        let changed = log.changed_before_rewind.take().filter(|_| log.predicted_at < replay_start && !is_awaited);
        changed.zip(self.ticks_of(subject)).into_iter().for_each(|(changed, ticks)| ticks.changed.set(changed));
    }

    /// Call it once the rollback snapshot of this clock has been restored.
    pub(super) fn start_redoing(&mut self, clock: u64) {
        self.with_write_log(|world, WriteLog { logs, replay_start, .. }| {
            *replay_start = world.storage.now();
            let hidden = logs.iter().filter(|(_, log)| log.changed_before_rewind.is_some());
            hidden.filter_map(|(&subject, _)| world.ticks_of(subject)).for_each(|ticks| ticks.changed.set(clock));
        });
    }

    /// Undoes what prediction has written to unpredicted entities since the snapshot of this clock and tick, and picks
    /// the logs that the replay redoes. Returns whether it undid anything. The world is predicting, with muted hooks.
    pub(super) fn rewind_write_log(&mut self, clock: u64, tick: u64) -> bool {
        self.with_write_log(|world, write_log| {
            write_log.tick = tick;
            let mut has_undone = false;
            for (&subject, log) in &mut write_log.logs {
                let undo = log.take_undo(clock);
                if undo.is_some() || world.is_in_snapshots(subject) && log.has_records_from(tick) {
                    world.keep_predicted_clock(subject, log);
                    let is_hidden = undo.is_none() && log.predicted_at <= clock;
                    log.changed_before_rewind = world.changed_at(subject).filter(|_| is_hidden);
                    log.rewind(tick);
                }
                has_undone |= undo.map(|record| world.apply_record(subject, log, record)).is_some();
            }
            has_undone
        })
    }

    fn apply_record(&mut self, subject: Subject, log: &ValueLog, record: Record) {
        let is_there = self.value_of(subject).is_some();
        if is_there && record.value.is_some() {
            let value = match subject {
                Subject::Component(entity, ty) => self.get_any_mut(entity, ty).ok(),
                Subject::Resource(_) => self.value_of(subject),
            };
            if let Some(value) = value {
                log.apply(record, value);
            }
            return;
        }
        match subject {
            _ if !record.reshapes => {}
            Subject::Component(entity, ty) => match record.value.and_then(|it| BoxedComponent::from_box(ty, it)) {
                Some(value) => _ = self.put_back(entity, value),
                None => _ = self.remove_type(entity, ty),
            },
            Subject::Resource(number) => self.restore_resource(number, record.value.as_deref()),
        }
    }

    /// Drops the records that no rollback to the snapshot of this clock and tick, or to a later one, needs.
    pub(super) fn trim_write_log(&mut self, clock: u64, tick: u64) {
        self.with_write_log(|world, write_log| {
            write_log.logs.retain(|&subject, log| log.forget_before(clock, tick, world.is_in_snapshots(subject)));
        });
    }
}
