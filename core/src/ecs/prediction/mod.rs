//! Keeps apart the two timelines of a client's world: predicted state, which rollbacks rewind, and all other state,
//! which only goes forward.
//!
//! While the world is *predicting*, what is spawned is `Predicted` and what is written will be rewound. Code that must
//! run only once, such as an effect, runs with predicting switched off.

mod actors;
mod authorship;
mod borrows;
mod once;
mod remains;
pub mod rig;
mod rollback_snapshot;
mod stowed;
mod value_log;
mod watchers;
mod write_log;

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub(crate) use actors::{ActorCursor, Actors, Key, Keys, PredictedSpawn};
pub(crate) use rollback_snapshot::{EntitySnapshot, RollbackSnapshot};
pub(crate) use stowed::Stowed;
pub(crate) use value_log::TakeSent;
pub(crate) use write_log::Sent;

use self::authorship::Authorship;
use self::once::Occurrences;
use self::remains::{Remains, Returns};
use self::rollback_snapshot::StashedComponent;
use self::watchers::Watchers;
use self::write_log::WriteLog;
use super::{Entity, Held, Predicted, Random, When, World};
use crate::Result;
use crate::registry::{ComponentType, PoolType};

#[derive(Default)]
pub(super) struct PredictionState {
    /// True only in the world of a client that is playing.
    is_on: bool,
    is_predicting: bool,
    /// True while predicting in code that no replay repeats, such as the hooks of a correction.
    is_once: Cell<bool>,
    /// True from a rewind until the end of its replay.
    is_replaying: bool,
    tick: u64,
    authorship: Authorship,
    /// The entities that prediction has spawned, each with its tick.
    predicted_spawns: Vec<(u64, Entity)>,
    /// The ids that the replay's spawns get, so that they are the same entities as in the first run.
    replay_ids: RefCell<VecDeque<(u64, Entity)>>,
    /// The tick and id of each spawn that has a key. A replay finds these by key, as their order may change.
    keyed_ids: RefCell<HashMap<u32, (u64, Entity)>>,
    /// The entities that prediction has despawned, each with its tick. Their indices stay unused while a rollback could
    /// bring them back.
    withheld: RefCell<Vec<(u64, Entity)>>,
    /// The entity that [`World::stow`] is despawning, whose index must be withheld too.
    stowing: Option<Entity>,
    /// The input component. In the replayed stages, queries that read it match only predicted entities.
    input: Option<&'static PoolType>,
    /// The components that unpredicted code has removed from predicted entities, each with its change tick.
    removals: Vec<(u64, Entity, &'static ComponentType)>,
    /// The components that a rewind has removed, kept until its replay has ended.
    stash: Vec<StashedComponent>,
    /// The unpredicted entities that prediction has written to.
    disturbed: RefCell<Vec<Entity>>,
    /// `None` until the client says; no write is logged until then.
    sent: Option<Sent>,
    write_log: RefCell<WriteLog>,
    /// Each resource as it was when prediction first wrote it, with the change clock and its position. The rollback
    /// snapshots before then do not hold it.
    first_values: RefCell<Vec<(u64, usize, Held)>>,
    watchers: Watchers,
    remains: Vec<Remains>,
    /// The unpredicted entity that is being despawned, if a rewind is not what brings it back.
    despawning: Option<(Entity, Returns)>,
    occurrences: RefCell<Occurrences>,
    /// The inactive timeline's random numbers, swapped with the world's whenever predicting starts or stops.
    other_random: Random,
}

impl World {
    /// Makes this a playing client's world. A rollback undoes every write to the `replicated` types.
    pub(crate) fn enable_prediction(&mut self, replicated: impl IntoIterator<Item = &'static ComponentType>) {
        self.prediction.authorship.set_replicated(replicated);
        self.forget_stowed();
        if !std::mem::replace(&mut self.prediction.is_on, true) {
            // This empty hook forces structural changes to predicted entities onto the slow paths, which notify this
            // module.
            self.add_raw_hook(When::Remove, PoolType::of::<Predicted>(), |_, _, _| {});
        }
    }

    /// Says what the server sends. Rollbacks leave those parts of a value to the server's corrections.
    pub(crate) fn set_sent(&mut self, sent: Sent) {
        self.prediction.sent = Some(sent);
    }

    /// Sets the component that holds players' input. Call it before any system is added.
    pub(crate) fn set_input(&mut self, input: &'static PoolType) {
        self.prediction.input = Some(input);
    }

    /// The input component; `None` unless the world is a server's or a client's.
    pub(crate) fn input(&self) -> Option<&'static PoolType> {
        self.prediction.input
    }

    /// The tick that is being predicted, or was last.
    pub(crate) fn predicted_tick(&self) -> u64 {
        self.prediction.tick
    }

    /// Whether a rollback could undo what is done now.
    #[inline]
    pub(crate) fn is_predicting(&self) -> bool {
        self.prediction.is_predicting
    }

    /// Whether a rollback would undo what is done now, and its replay do it again.
    #[inline]
    pub(super) fn is_undoable(&self) -> bool {
        self.is_predicting() && !self.prediction.is_once.get()
    }

    /// Whether what is done to unpredicted entities now is logged, so that a rollback can undo it.
    #[inline]
    pub(super) fn is_logging_undo(&self) -> bool {
        self.is_undoable() && self.prediction.sent.is_some() && !self.hooks.is_muted()
    }

    /// Runs `work`, which no replay will repeat, although the world may be predicting.
    pub(super) fn run_once(&self, work: impl FnOnce()) {
        let was_once = self.prediction.is_once.replace(true);
        work();
        self.prediction.is_once.set(was_once);
    }

    #[inline]
    pub(crate) fn is_replaying(&self) -> bool {
        self.prediction.is_replaying
    }

    /// Whether `entity` belongs to the running timeline. A client updates predicted entities only while predicting, and
    /// the others only while not.
    pub(crate) fn is_turn_of(&self, entity: Entity) -> bool {
        !self.prediction.is_on || self.has::<Predicted>(entity) == self.is_predicting()
    }

    #[inline]
    pub(crate) fn has_prediction(&self) -> bool {
        self.prediction.is_on
    }

    /// Starts predicting `tick`.
    pub(crate) fn begin_predicting(&mut self, tick: u64) {
        self.set_predicting(false);
        self.advance_write_log(Some(tick));
        (self.prediction.tick, self.prediction.other_random) = (tick, Random::new(tick));
        self.prediction.is_once.set(false);
        self.set_predicting(true);
    }

    /// Starts to write the server's state of `tick` over the rewound world.
    pub(crate) fn begin_correcting(&mut self, tick: u64) {
        self.begin_predicting(tick);
        self.prediction.is_once.set(true);
    }

    /// Switches predicting on or off, and returns the previous setting.
    pub(crate) fn set_predicting(&mut self, is_predicting: bool) -> bool {
        if self.prediction.is_predicting == is_predicting {
            return is_predicting;
        }
        self.flush();
        self.end_loans();
        let (boundary, prediction) = (self.advance_clock() + 1, &mut self.prediction);
        prediction.authorship.switch_at(boundary, is_predicting);
        prediction.is_predicting = is_predicting;
        std::mem::swap(&mut self.random, &mut prediction.other_random);
        self.hooks.set_recording(is_predicting);
        self.subsystems.switch_timeline();
        !is_predicting
    }

    /// Returns false if the event that `key` identifies already happened before a rewind, so that a replay skips it.
    pub(crate) fn is_first_time(&self, key: u64) -> bool {
        !self.is_predicting() || self.prediction.occurrences.borrow_mut().is_new(self.prediction.tick, key)
    }

    /// Runs `change` on state of `entity` that rewinds only if the entity is predicted. For any other entity,
    /// prediction pauses meanwhile, and a replay skips the change. `what` tells it from other changes.
    pub(crate) fn change_once(
        &mut self,
        entity: Entity,
        what: impl Hash,
        change: impl FnOnce(&mut World) -> Result<()>,
    ) -> Result<()> {
        if !self.is_logging_undo() || self.has::<Predicted>(entity) {
            return change(self);
        }
        if !self.is_first_time(BuildHasherDefault::<DefaultHasher>::default().hash_one((entity, what))) {
            return Ok(());
        }
        self.set_predicting(false);
        let outcome = change(self);
        self.set_predicting(true);
        outcome
    }

    /// Whether `entity` may be despawned now, or gain or lose components. Prediction leaves that to the server for the
    /// server's entities that it does not predict.
    #[inline]
    pub(super) fn may_reshape(&self, entity: Entity) -> bool {
        let is_own =
            || self.is_undoable() && self.prediction.sent.as_ref().is_some_and(|it| !(it.has_entity)(self, entity));
        !self.is_predicting() || self.has::<Predicted>(entity) || !self.contains(entity) || is_own()
    }

    /// The entities that prediction has written to without predicting them.
    pub(crate) fn take_disturbed(&mut self) -> Vec<Entity> {
        let mut disturbed = std::mem::take(self.prediction.disturbed.get_mut());
        disturbed.sort_unstable();
        disturbed.dedup();
        disturbed
    }

    /// Takes the entities that prediction spawned up to and including `tick`.
    pub(crate) fn take_predicted_spawns(&mut self, tick: u64) -> Vec<Entity> {
        self.prediction
            .predicted_spawns
            .extract_if(.., |(spawned_at, _)| *spawned_at <= tick)
            .map(|(_, entity)| entity)
            .collect()
    }

    /// Drops the history before `oldest`, which no rollback will need. Ids that are `needed` stay withheld.
    pub(crate) fn forget_before(&mut self, oldest: &RollbackSnapshot, needed: impl Fn(Entity) -> bool) {
        self.trim_write_log(oldest.clock, oldest.tick());
        let (waiting, prediction) = (self.awaiting_ancestors(), &mut self.prediction);
        prediction.first_values.get_mut().retain(|(clock, ..)| *clock > oldest.clock);
        prediction.authorship.forget_before(oldest.clock);
        prediction.removals.retain(|(clock, ..)| *clock > oldest.clock);
        prediction.keyed_ids.get_mut().retain(|_, (tick, _)| *tick > oldest.tick());
        prediction.occurrences.get_mut().forget_before(oldest.tick());
        let is_over = |(tick, entity): &mut (u64, Entity)| {
            *tick <= oldest.tick() && !needed(*entity) && !waiting.contains(entity)
        };
        for (_, entity) in prediction.withheld.get_mut().extract_if(.., is_over) {
            self.storage.entities.give_back(entity.index());
        }
        self.trim_remains();
    }

    #[inline]
    pub(super) fn reserve_id(&self) -> Entity {
        if self.hooks.is_recording() { self.reserve_slow() } else { self.storage.entities.reserve() }
    }

    /// Reserves the id for a spawn command, as a predicted spawn of the current actor if there is one.
    #[inline]
    pub(super) fn reserve_id_for_command(&self) -> Entity {
        let predicted =
            self.random.actors.as_ref().and_then(|actors| actors.predict_spawn(|key| self.reserve_id_for(key)));
        predicted.unwrap_or_else(|| self.reserve_id())
    }

    /// The id that the predicted spawn with this key had before the last rewind, or else a new one.
    fn reserve_id_for(&self, key: u32) -> Entity {
        let (prediction, keyed_ids) = (&self.prediction, &mut *self.prediction.keyed_ids.borrow_mut());
        let known = keyed_ids.get(&key).filter(|&&(tick, entity)| tick == prediction.tick && prediction.claim(entity));
        let entity = known.map_or_else(|| self.storage.entities.reserve(), |(_, entity)| *entity);
        keyed_ids.extend(prediction.is_predicting.then_some((key, (prediction.tick, entity))));
        entity
    }

    #[cold]
    fn reserve_slow(&self) -> Entity {
        let (prediction, replay_ids) = (&self.prediction, &mut *self.prediction.replay_ids.borrow_mut());
        while replay_ids.pop_front_if(|(tick, _)| *tick < prediction.tick).is_some() {}
        let replayed = replay_ids.pop_front_if(|(tick, _)| *tick == prediction.tick && prediction.is_predicting);
        replayed.map(|(_, it)| it).filter(|&it| prediction.claim(it)).unwrap_or_else(|| self.storage.entities.reserve())
    }

    /// Records that `entity` has just been spawned, still empty. Returns whether it must be marked `Predicted`.
    pub(super) fn note_spawn(&mut self, entity: Entity) -> bool {
        if self.is_predicting() {
            self.prediction.predicted_spawns.push((self.prediction.tick, entity));
        }
        self.is_predicting()
    }

    /// Tracks changes to every type that a predicted entity gets, since change ticks tell who added and wrote it.
    pub(super) fn note_addition(&mut self, entity: Entity, ty: &'static ComponentType) {
        if self.prediction.is_on && self.storage.change_ticks(entity, ty).is_none() && self.has::<Predicted>(entity) {
            self.storage.track(ty.pool());
        }
    }

    pub(super) fn note_removal(&mut self, entity: Entity, ty: &'static ComponentType) {
        self.note_reshape(entity, ty);
        let prediction = &self.prediction;
        if prediction.is_on && !prediction.is_predicting && self.has::<Predicted>(entity) {
            self.prediction.removals.push((self.storage.now(), entity, ty));
        }
    }

    /// Despawns an entity whose hooks have run.
    pub(super) fn release_entity(&mut self, entity: Entity) {
        let may_return = self.is_predicting() && self.keep_remains(entity);
        if !self.storage.despawn(entity) {
            return;
        }
        if !may_return {
            self.withhold_if_stowed(entity);
        } else if self.storage.entities.withhold(entity.index()) {
            self.prediction.withheld.get_mut().push((self.prediction.tick, entity));
        }
    }
}

impl PredictionState {
    /// Whether code outside prediction has removed the component after `clock`.
    fn was_removed_since(&self, clock: u64, entity: Entity, ty: &'static ComponentType) -> bool {
        self.removals.iter().any(|it| it.0 > clock && (it.1, it.2) == (entity, ty))
    }

    /// Removes an id from the withheld ones, and returns whether it was there. Only then may it be spawned again.
    fn claim(&self, entity: Entity) -> bool {
        let mut withheld = self.withheld.borrow_mut();
        withheld.iter().position(|(_, it)| *it == entity).map(|position| withheld.remove(position)).is_some()
    }

    /// Forgets all recorded ids and values, which a restore of the whole world has made meaningless.
    pub(super) fn forget_ids(&mut self) {
        self.predicted_spawns.clear();
        self.replay_ids.get_mut().clear();
        self.keyed_ids.get_mut().clear();
        self.withheld.get_mut().clear();
        self.remains.clear();
        self.write_log = RefCell::default();
    }
}
