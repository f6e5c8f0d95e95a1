//! The undo and redo records of one component or resource that both timelines write.
//!
//! Code that runs once cannot be run again in a replay. So the fields that it changed in each tick are recorded, and
//! the replay sets them again after that tick. The other fields end as the replay leaves them.

use std::any::{Any, TypeId};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use crate::registry::{FieldSet, Fieldwise};

/// Moves the replicated part of the second value into the first.
pub(crate) type TakeSent = fn(&mut dyn Any, &mut dyn Any);

/// How the log handles the values of one type.
pub(super) struct Editor {
    pub fieldwise: Fieldwise,
    /// Set if the server sends a part of the value. That part, and whether there is a value, are left to the server.
    pub sent: Option<Rc<HashMap<TypeId, TakeSent>>>,
}

/// Gives some fields the values that they had at one moment.
pub(super) struct Record {
    fields: FieldSet,
    /// Whether it also inserts or removes the value.
    pub reshapes: bool,
    pub value: Option<Box<dyn Any>>,
}

/// A value that code which runs once may be writing.
struct Loan {
    clock: u64,
    before: Option<Box<dyn Any>>,
    /// The fields that have been swapped with those of the `pending` records.
    swapped: FieldSet,
}

pub(super) struct ValueLog {
    editor: Editor,
    /// The change clock of the latest predicted write that the value's own change tick no longer shows.
    pub predicted_at: u64,
    /// Whether the replay under way has rewound the value.
    pub is_rewound: bool,
    /// The value's change tick before that rewind, if only code that runs once had written it since the snapshot.
    pub changed_before_rewind: Option<u64>,
    /// By change clock, the value before prediction wrote it. Only what no rollback snapshot holds needs these.
    undo: VecDeque<(u64, Record)>,
    /// By tick, the redo records that the world has, and those that the replay has yet to reach.
    done: VecDeque<(u64, Record)>,
    pending: VecDeque<(u64, Record)>,
    loan: Option<Loan>,
    /// What code that runs once has done in this tick: the fields, and whether it has inserted or removed the value.
    changes: (FieldSet, bool),
}

impl Editor {
    fn copy(&self, value: Option<&dyn Any>) -> Option<Box<dyn Any>> {
        (self.fieldwise.copy)(value?)
    }

    /// Gives `to` the replicated part of `from`, which is left with anything in its place.
    fn take_sent(&self, to: &mut dyn Any, from: &mut dyn Any) {
        let take = |to: &mut dyn Any, from: &mut dyn Any| {
            self.sent.as_ref().and_then(|sent| sent.get(&(*to).type_id())).map(|take| take(to, from)).is_some()
        };
        self.fieldwise.offer_bases(to, from, &take);
    }

    /// A copy of `value` if part of it is replicated.
    fn copy_sent(&self, value: &dyn Any) -> Option<Box<dyn Any>> {
        self.copy(self.sent.as_ref().map(|_| value))
    }

    /// Swaps these fields, except that `value` keeps its replicated part.
    fn swap(&self, value: &mut dyn Any, other: &mut dyn Any, fields: FieldSet) {
        let sent = self.copy_sent(value);
        self.fieldwise.swap(value, other, fields);
        sent.into_iter().for_each(|mut sent| self.take_sent(value, &mut *sent));
    }

    fn changed_fields(&self, mut before: Box<dyn Any>, now: &mut dyn Any) -> FieldSet {
        self.copy_sent(now).into_iter().for_each(|mut sent| self.take_sent(&mut *before, &mut *sent));
        self.fieldwise.compare(&mut *before, now)
    }

    fn record(&self, value: Option<&dyn Any>, (fields, is_reshaped): (FieldSet, bool)) -> Record {
        let fields = if is_reshaped { FieldSet::MAX } else { fields };
        Record { fields, reshapes: is_reshaped && self.sent.is_none(), value: self.copy(value) }
    }
}

impl ValueLog {
    pub fn new(editor: Editor) -> Self {
        let [undo, done, pending] = Default::default();
        Self {
            editor,
            predicted_at: 0,
            is_rewound: false,
            changed_before_rewind: None,
            undo,
            done,
            pending,
            loan: None,
            changes: (0, false),
        }
    }

    pub fn is_sent(&self) -> bool {
        self.editor.sent.is_some()
    }

    /// Whether it has a redo record of `tick` or a later one.
    pub fn has_records_from(&self, tick: u64) -> bool {
        !self.pending.is_empty() || self.done.back().is_some_and(|(own, _)| *own >= tick)
    }

    /// Prediction is about to write `value`. One record is enough between two rollback snapshots.
    pub fn save_for_undo(&mut self, value: Option<&dyn Any>, now: u64, last_snapshot: u64) {
        if self.undo.back().is_none_or(|(clock, _)| *clock <= last_snapshot) {
            self.undo.push_back((now, self.editor.record(value, (0, true))));
        }
    }

    /// Code that runs once is about to write `value`. Returns false if it has done so already.
    ///
    /// Inside a replay, that code gets the present state of the fields that such code has written. Its own writes would
    /// otherwise be lost when the later records are redone.
    pub fn lend(&mut self, mut value: Option<&mut dyn Any>, clock: u64) -> bool {
        if self.loan.is_some() {
            return false;
        }
        let swapped = value.as_deref_mut().map_or(0, |value| self.swap_with_pending(value));
        self.loan = Some(Loan { clock, before: self.editor.copy(value.as_deref()), swapped });
        true
    }

    /// Ends the loan, and notes what has changed. `changed` is the value's change tick, if it has one.
    pub fn take_back(&mut self, value: Option<&mut dyn Any>, changed: Option<u64>) {
        let Some(Loan { clock, before, swapped }) = self.loan.take() else { return };
        self.changes.1 |= before.is_some() != value.is_some();
        let Some((before, value)) = before.zip(value) else { return };
        if changed.is_none_or(|changed| changed >= clock) {
            self.changes.0 |= self.editor.changed_fields(before, value) & !swapped;
            self.changed_before_rewind = None;
        }
        self.swap_with_pending(value);
    }

    /// Swaps each field with that of the last pending record to have it, and returns those fields.
    fn swap_with_pending(&mut self, value: &mut dyn Any) -> FieldSet {
        let mut swapped = 0;
        for (_, Record { fields, value: recorded, .. }) in self.pending.iter_mut().rev() {
            if let Some(recorded) = recorded.as_deref_mut().filter(|_| *fields & !swapped != 0) {
                self.editor.swap(value, recorded, *fields & !swapped);
                swapped |= *fields;
            }
        }
        swapped
    }

    /// Records the changed fields as they are at the end of `tick`, since prediction may have written them after an
    /// effect did.
    pub fn end_tick(&mut self, tick: u64, value: Option<&dyn Any>) {
        let changes = std::mem::take(&mut self.changes);
        if changes != (0, false) {
            self.done.push_back((tick, self.editor.record(value, changes)));
        }
    }

    /// Takes the undo records after `clock`, and returns the oldest.
    pub fn take_undo(&mut self, clock: u64) -> Option<Record> {
        let first = self.undo.partition_point(|(own, _)| *own <= clock);
        self.undo.drain(first..).next().map(|(_, record)| record)
    }

    /// The value is going back to the snapshot of `tick`, which was taken before that tick's `Update`.
    pub fn rewind(&mut self, tick: u64) {
        self.is_rewound = true;
        self.pending = self.done.split_off(self.done.partition_point(|(own, _)| *own < tick));
    }

    /// A copy of the next pending record, if it is of a tick before `tick`.
    pub fn redo_before(&mut self, tick: u64) -> Option<Record> {
        let (own, record) = self.pending.pop_front_if(|(own, _)| *own < tick)?;
        let copy = Record { value: self.editor.copy(record.value.as_deref()), ..record };
        self.done.push_back((own, record));
        Some(copy)
    }

    pub fn apply(&self, record: Record, value: &mut dyn Any) {
        record.value.into_iter().for_each(|mut recorded| self.editor.swap(value, &mut *recorded, record.fields));
    }

    /// Drops the records that no rollback to this clock and tick, or a later one, needs. Returns whether the log is
    /// still of use, for a value that the rollback snapshots hold or for one that they do not.
    pub fn forget_before(&mut self, clock: u64, tick: u64, is_in_snapshots: bool) -> bool {
        while self.undo.pop_front_if(|(own, _)| *own <= clock).is_some() {}
        while self.done.pop_front_if(|(own, _)| *own < tick).is_some() {}
        let is_busy = self.is_rewound || self.loan.is_some() || self.changes != (0, false);
        is_busy || !self.undo.is_empty() || is_in_snapshots && !self.done.is_empty()
    }
}
