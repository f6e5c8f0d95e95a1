//! A client's world holds two times at once: what it predicts, which rollbacks rewind, and all the rest, which only
//! ever goes forward. This keeps them apart.
//!
//! While the world is *predicting*, what is spawned is `Predicted` and what is written will be rewound. Code that
//! must happen once, such as an effect, steps *aside* from that.
#![cfg_attr(not(feature = "net"), allow(dead_code, unused_imports))]

mod bookmark;
mod once;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;

pub(crate) use bookmark::{Bookmark, Likeness};

use self::bookmark::Keepsake;
use self::once::Occurrences;
use super::{Entity, Predicted, Random, When, World};
use crate::registry::{ComponentType, PoolType};

#[derive(Default)]
pub(super) struct Forecast {
    /// False in every world but a playing client's.
    is_on: bool,
    is_predicting: bool,
    /// From a rewind to the end of its replay.
    is_replaying: bool,
    tick: u64,
    /// The readings of the change clock during which the world was predicting, oldest first.
    spans: VecDeque<Range<u64>>,
    /// What prediction has spawned, with the tick.
    births: Vec<(u64, Entity)>,
    /// The ids that the replay's spawns get, so that they are the same entities as in the first run.
    script: RefCell<VecDeque<(u64, Entity)>>,
    /// Despawned by prediction, with the tick. Their indices stay unused while a rollback could bring them back.
    withheld: RefCell<Vec<(u64, Entity)>>,
    /// Taken from predicted entities by code that is not replayed, with the change clock's reading.
    removals: Vec<(u64, Entity, &'static ComponentType)>,
    /// What a rewind took away, until its replay has ended.
    keepsakes: Vec<Keepsake>,
    /// Not predicted, but written by prediction.
    disturbed: RefCell<Vec<Entity>>,
    occurrences: RefCell<Occurrences>,
    /// Prediction's random numbers while it is not predicting, and the others' while it is.
    other_random: Random,
    /// The types that only the server and prediction have a say in, so that they rewind whoever wrote them.
    is_shared: Option<fn(&ComponentType) -> bool>,
    /// How the floors above swap their own state likewise.
    swaps: Vec<fn(&mut World)>,
    /// What they do once a rewind is whole.
    after_rewind: Vec<fn(&mut World)>,
}

impl World {
    pub(crate) fn start_forecasting(&mut self, swap: fn(&mut World), is_shared: fn(&ComponentType) -> bool) {
        self.forecast.is_shared = Some(is_shared);
        if !std::mem::replace(&mut self.forecast.is_on, true) {
            self.forecast.swaps.push(swap);
            // A hook sends every change to a predicted entity's shape down the paths that tell this module.
            self.add_raw_hook(When::Remove, PoolType::of::<Predicted>(), |_, _, _| {});
        }
    }

    pub(crate) fn after_each_rewind(&mut self, follow: fn(&mut World)) {
        self.forecast.after_rewind.push(follow);
    }

    /// Whether a rollback could undo what is done now.
    #[inline]
    pub(crate) fn is_predicting(&self) -> bool {
        self.forecast.is_predicting
    }

    #[inline]
    pub(crate) fn is_replaying(&self) -> bool {
        self.forecast.is_replaying
    }

    /// Whether what runs now is for `entity`: on a client, prediction and the rest each move their own entities on.
    pub(crate) fn is_turn_of(&self, entity: Entity) -> bool {
        !self.forecast.is_on || self.has::<Predicted>(entity) == self.is_predicting()
    }

    pub(crate) fn is_forecasting(&self) -> bool {
        self.forecast.is_on
    }

    /// What runs from now on is the prediction of `tick`, with these random numbers.
    pub(crate) fn begin_predicting(&mut self, tick: u64, random: Random) {
        self.set_predicting(false);
        (self.forecast.tick, self.forecast.other_random) = (tick, random);
        self.set_predicting(true);
    }

    /// Steps aside from predicting, or back. Returns what it was.
    pub(crate) fn set_predicting(&mut self, is_predicting: bool) -> bool {
        if self.forecast.is_predicting == is_predicting {
            return is_predicting;
        }
        self.flush();
        let (boundary, forecast) = (self.advance_clock() + 1, &mut self.forecast);
        match forecast.spans.back_mut() {
            Some(span) if !is_predicting => span.end = boundary,
            _ => forecast.spans.push_back(boundary..u64::MAX),
        }
        forecast.is_predicting = is_predicting;
        std::mem::swap(&mut self.random, &mut forecast.other_random);
        self.hooks.set_careful(is_predicting);
        (0..self.forecast.swaps.len()).for_each(|index| self.forecast.swaps[index](self));
        !is_predicting
    }

    /// Whether to go ahead with something that must not happen again in a replay. `key` says what it is.
    pub(crate) fn is_first_time(&self, key: u64) -> bool {
        !self.is_predicting() || self.forecast.occurrences.borrow_mut().is_new(self.forecast.tick, key)
    }

    /// Whether prediction was the last to write this component.
    pub(crate) fn is_prediction_s_work(&self, entity: Entity, ty: &'static ComponentType) -> bool {
        self.storage.stamp(entity, ty).is_some_and(|stamp| self.forecast.was_predicting_at(stamp.changed.get()))
    }

    /// While predicting: makes it so.
    pub(crate) fn claim_for_prediction(&self, entity: Entity, ty: &'static ComponentType) {
        self.storage.stamp(entity, ty).into_iter().for_each(|stamp| stamp.changed.set(self.storage.now()));
    }

    /// Prediction leaves the shape of other entities to the server: it could not take such a change back.
    #[inline]
    pub(super) fn may_reshape(&self, entity: Entity) -> bool {
        !self.is_predicting() || self.has::<Predicted>(entity) || !self.contains(entity)
    }

    #[cold]
    pub(super) fn note_write(&self, entity: Entity) {
        if !self.has::<Predicted>(entity) {
            self.forecast.disturbed.borrow_mut().push(entity);
        }
    }

    /// The entities that prediction has written to without predicting them.
    pub(crate) fn take_disturbed(&mut self) -> Vec<Entity> {
        std::mem::take(self.forecast.disturbed.get_mut())
    }

    /// What prediction spawned up to `tick`. Each is returned once.
    pub(crate) fn take_births(&mut self, tick: u64) -> Vec<Entity> {
        self.forecast.births.extract_if(.., |(born, _)| *born <= tick).map(|(_, entity)| entity).collect()
    }

    /// No rollback will go back beyond `oldest` any more. Ids that are `needed` stay ready to come back to life.
    pub(crate) fn forget_before(&mut self, oldest: &Bookmark, needed: impl Fn(Entity) -> bool) {
        let forecast = &mut self.forecast;
        while forecast.spans.pop_front_if(|span| span.end <= oldest.clock).is_some() {}
        forecast.removals.retain(|(clock, ..)| *clock > oldest.clock);
        forecast.occurrences.get_mut().forget_before(oldest.tick());
        let is_over = |(tick, entity): &mut (u64, Entity)| *tick <= oldest.tick() && !needed(*entity);
        for (_, entity) in forecast.withheld.get_mut().extract_if(.., is_over) {
            self.storage.entities.give_back(entity.index());
        }
    }

    #[inline]
    pub(super) fn reserve_id(&self) -> Entity {
        if self.hooks.is_recording() { self.reserve_with_care() } else { self.storage.entities.reserve() }
    }

    #[cold]
    fn reserve_with_care(&self) -> Entity {
        let (forecast, script) = (&self.forecast, &mut *self.forecast.script.borrow_mut());
        while script.pop_front_if(|(tick, _)| *tick < forecast.tick).is_some() {}
        let scripted = script.pop_front_if(|(tick, _)| *tick == forecast.tick && forecast.is_predicting);
        scripted.map(|(_, it)| it).filter(|&it| forecast.claim(it)).unwrap_or_else(|| self.storage.entities.reserve())
    }

    /// `entity` has just come to life, with no component.
    pub(super) fn note_birth(&mut self, entity: Entity) {
        if self.is_predicting() {
            self.forecast.births.push((self.forecast.tick, entity));
            _ = self.insert(entity, Predicted);
        }
    }

    /// Stamps tell who added and wrote a component, so every type that a predicted entity gets has them.
    pub(super) fn note_addition(&mut self, entity: Entity, ty: &'static ComponentType) {
        if self.forecast.is_on && self.storage.stamp(entity, ty).is_none() && self.has::<Predicted>(entity) {
            self.storage.watch(ty.pool());
        }
    }

    pub(super) fn note_removal(&mut self, entity: Entity, ty: &'static ComponentType) {
        let forecast = &self.forecast;
        if forecast.is_on && !forecast.is_predicting && self.has::<Predicted>(entity) {
            self.forecast.removals.push((self.storage.now(), entity, ty));
        }
    }

    /// Despawns an entity whose hooks have run.
    pub(super) fn bury(&mut self, entity: Entity) {
        let may_return = self.is_predicting() && self.has::<Predicted>(entity);
        if self.storage.despawn(entity) && may_return && self.storage.entities.withhold(entity.index()) {
            self.forecast.withheld.get_mut().push((self.forecast.tick, entity));
        }
    }
}

impl Forecast {
    /// Takes an id off the withheld ones, and says whether it was among them. Only then may it come to life again.
    fn claim(&self, entity: Entity) -> bool {
        let mut withheld = self.withheld.borrow_mut();
        withheld.iter().position(|(_, it)| *it == entity).map(|position| withheld.remove(position)).is_some()
    }

    fn was_predicting_at(&self, clock: u64) -> bool {
        let later = self.spans.partition_point(|span| span.end <= clock);
        self.spans.get(later).is_some_and(|span| span.contains(&clock))
    }

    /// A restore of the whole world has made every id mean something else.
    pub(super) fn forget_ids(&mut self) {
        self.births.clear();
        self.script.get_mut().clear();
        self.withheld.get_mut().clear();
    }
}
