//! A client runs ahead of the server on what it predicts, and rolls back when a snapshot says otherwise.

mod causes;
mod choice;
mod compare;
mod history_frame;
mod input_timeline;
mod predicted_spawns;
mod reconcile;
mod remote_players;
mod smoothing;
mod teleports;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;

pub use self::causes::Rollbacks;
pub use self::choice::PredictedBy;
use self::history_frame::{HistoryFrame, PredictedState};
use self::input_timeline::InputTimeline;
use self::remote_players::RemotePlayers;
use self::smoothing::Smoothing;
use self::teleports::{LocalPosition, Teleports};
use super::bodies::{self, Bodies, Drawn};
use super::input::{InputType, is_remote_player};
use super::players::Mine;
use super::remote::effect_matching;
use super::replicate::catalog::{ReplicationKind, catalog};
use super::replicate::ids::is_sent;
use super::replicate::mirror::Mirror;
use super::replicate::words::Reader;
use super::wire::inputs::Lead;
use super::wire::receiver::SnapshotReceiver;
use super::wire::{SNAPSHOT_INTERVAL, Word};
use crate::app::App;
use crate::ecs::{Actors, Entity, EntitySnapshot, Key, Keys, Predicted, PredictedSpawn, Sent, TakeSent, With, World};
use crate::message::OutsideMail;
use crate::spatial::Parent;

/// The most ticks that one rollback replays. Beyond that, a client takes the server's state as the present.
const LONGEST_REPLAY: u64 = 90;

/// What prediction has done since this was last emptied.
#[derive(Default)]
pub(crate) struct PredictionLog {
    pub rollbacks: u64,
    pub ticks_replayed: u64,
    /// How far each rollback moved what the client steers.
    pub own_corrections: Vec<f32>,
    /// The slots for which `corrections` and `first_predictions` are kept.
    pub watched: Vec<usize>,
    /// The slot, and how many metres a rollback moved its entity.
    pub corrections: Vec<(usize, f32)>,
    /// The slot, the tick, and the entity's position when that tick was first predicted.
    pub first_predictions: Vec<(usize, u64, Vec3)>,
}

pub(super) struct Predictor {
    input: InputType,
    seed: u64,
    /// The latest tick that has run, and that of the latest snapshot that has been checked.
    present: u64,
    confirmed: u64,
    /// One frame for each snapshot's tick, from `confirmed` on.
    history: VecDeque<HistoryFrame>,
    /// Dropped frames, whose memory is reused.
    spare: Vec<HistoryFrame>,
    /// The predicted states of the frames before `history`, kept while large values may yet arrive for them.
    past: VecDeque<(u64, PredictedState)>,
    /// The slot of the resources, once a snapshot has had it.
    resources: Option<usize>,
    /// By tick, the messages sent by code outside prediction. A replay does not run that code, and posts them again.
    mail: VecDeque<(u64, OutsideMail)>,
    /// The local player's inputs.
    own: InputTimeline,
    /// By slot, the inputs of the other players that it predicts.
    others: BTreeMap<usize, InputTimeline>,
    /// The slots that are predicted, or whose latest record asks for that.
    followed: BTreeSet<usize>,
    /// By slot, the generation of an entity that the server offers for prediction but this side cannot simulate.
    declined: BTreeMap<usize, Word>,
    /// The entities that prediction spawned up to the confirmed tick, and that have yet to be matched to the server's.
    new_spawns: Vec<Entity>,
    /// The entities that prediction has despawned, and the server has not yet.
    predicted_despawns: BTreeMap<Entity, EntitySnapshot>,
    smoothing: Smoothing,
    remote_players: RemotePlayers,
    teleports: Teleports,
    /// Where the last frame drew the remote players.
    drawn: Drawn,
    /// By tick, where the remote players were drawn when that tick's input was given.
    seen: VecDeque<(u64, Drawn)>,
    /// How far the last frame was towards the next tick, from 0 to 1.
    blend: f32,
    keys: Arc<Keys>,
    pub log: PredictionLog,
}

impl Predictor {
    pub fn new(world: &mut World, mirror: &Mirror, input: InputType, seed: u64) -> Self {
        world.enable_prediction(
            catalog().iter().filter(|ty| ty.kind != ReplicationKind::Look).filter_map(|ty| ty.component),
        );
        let parent: (_, TakeSent) = (TypeId::of::<Parent>(), |_, _| ());
        let types = Rc::new(catalog().iter().map(|ty| (ty.type_id, ty.take_sent)).chain([parent]).collect());
        world.set_sent(Sent { types, has_entity: is_sent });
        effect_matching::install(world, input);
        let followed = mirror.predicted().collect();
        mirror
            .predicted()
            .filter_map(|slot| mirror.ids.entity(slot))
            .for_each(|entity| _ = world.insert(entity, Predicted));
        Self {
            input,
            seed,
            present: 0,
            confirmed: 0,
            history: VecDeque::new(),
            spare: Vec::new(),
            past: VecDeque::new(),
            resources: None,
            mail: VecDeque::new(),
            own: InputTimeline::default(),
            others: BTreeMap::new(),
            followed,
            declined: BTreeMap::new(),
            new_spawns: Vec::new(),
            predicted_despawns: BTreeMap::new(),
            smoothing: Smoothing::default(),
            remote_players: RemotePlayers::default(),
            teleports: Teleports::default(),
            drawn: Drawn::default(),
            seen: VecDeque::new(),
            blend: 0.0,
            keys: Arc::default(),
            log: PredictionLog::default(),
        }
    }

    /// The latest tick that has run, which is 0 until the first snapshot.
    pub fn present(&self) -> u64 {
        self.present
    }

    /// Makes `tick` the next to run, if the clock has started or jumped. False if the server has already run it.
    pub fn reach(&mut self, app: &mut App, mirror: &mut Mirror, tick: u64) -> bool {
        if tick <= self.confirmed {
            return false;
        } else if (self.present + 2..=self.present + LONGEST_REPLAY).contains(&tick) {
            app.world_mut().begin_replay();
            self.keeping_raw_inputs(app, |it, app| {
                (it.present + 1..tick).for_each(|tick| it.simulate(app, mirror, tick))
            });
            app.world_mut().end_replay();
        } else if tick != self.present + 1 {
            self.spare.extend(self.history.drain(..));
            self.mail.clear();
        }
        (self.present, app.time().tick) = (tick - 1, tick - 1);
        true
    }

    /// Discards what was predicted, and returns to the server's latest state.
    pub fn stop(&mut self, app: &mut App, mirror: &mut Mirror, snapshots: &mut SnapshotReceiver) {
        self.history.clear();
        (self.present, self.confirmed, self.teleports) = (0, 0, Teleports::default());
        self.reconcile(app, mirror, snapshots);
        app.world_mut().set_offsets(std::iter::empty());
    }

    /// What was last known of the slot's entity, if prediction has despawned it.
    pub fn predicted_despawn(&self, mirror: &Mirror, slot: usize) -> Option<&EntitySnapshot> {
        self.predicted_despawns.get(&mirror.ids.entity(slot)?)
    }

    /// Gives what the client steers this input from `tick` on.
    pub fn set_input(&mut self, tick: u64, words: &[Word]) {
        self.own.set(tick, words);
        self.seen.retain(|(old, _)| (self.confirmed..tick).contains(old) && old + 2 * LONGEST_REPLAY > tick);
        self.seen.push_back((tick, Arc::clone(&self.drawn)));
    }

    /// How far from their interpolated positions the last frame drew the remote players.
    pub fn leads(&self, mirror: &Mirror) -> Vec<Lead> {
        self.remote_players.leads(mirror)
    }

    /// Runs the replayed stages of the next tick for the first time.
    pub fn advance(&mut self, app: &mut App, mirror: &mut Mirror) {
        self.present += 1;
        let oldest =
            self.mail.pop_front_if(|(tick, _)| *tick <= self.confirmed || *tick + LONGEST_REPLAY < self.present);
        let mut mail = oldest.map(|(_, mail)| mail).unwrap_or_default();
        app.world_mut().collect_outside_mail(&mut mail);
        effect_matching::begin_tick(app.world_mut(), mail.types());
        self.mail.push_back((self.present, mail));
        self.own.forget_before(self.confirmed.max(self.present.saturating_sub(LONGEST_REPLAY)));

        self.smoothing.before_tick(app.world());
        let before = self.own_position(app.world());
        self.keeping_raw_inputs(app, |predictor, app| predictor.simulate(app, mirror, predictor.present));
        let world = app.world_mut();
        self.smoothing.after_tick(world);
        before.into_iter().for_each(|before| self.teleports.after_tick(world, before, self.present));
        repair_disturbed(world, mirror);
        for &slot in self.log.watched.iter().filter(|&&slot| mirror.is_predicted(slot)) {
            let place = mirror.ids.entity(slot).and_then(|entity| world.world_transform(entity).ok());
            self.log.first_predictions.extend(place.map(|place| (slot, self.present, place.position)));
        }
    }

    /// Sets where predicted things are drawn, `blend` of the way to the next tick and `elapsed` ticks after the last
    /// frame.
    pub fn show(&mut self, world: &mut World, mirror: &Mirror, blend: f32, elapsed: f32) {
        let (me, mut unspent) = (self.steered(world).next(), elapsed);
        self.blend = blend;
        self.smoothing.show(world, blend, elapsed, |world, offsets| {
            let elapsed = std::mem::take(&mut unspent);
            self.remote_players.show(world, mirror, me, elapsed, offsets);
            self.teleports.show(elapsed, offsets);
        });
        if elapsed > 0.0 && Bodies::of(world).exist() {
            self.drawn = mirror
                .remote_players()
                .filter_map(|(_, entity, _)| Some((entity, world.drawn_transform(entity)?)))
                .collect();
        }
    }

    /// Keeps remote players drawn where they were, although a rollback has just moved them. Call it before a frame's
    /// ticks, whose code may aim at them.
    pub fn keep_remote_players_in_place(&mut self, world: &mut World, mirror: &Mirror) {
        if !self.remote_players.is_idle() || !self.others.is_empty() {
            self.show(world, mirror, self.blend, 0.0);
        }
    }

    /// Gives each predicted entity the key that the server has for it.
    fn renew_keys(&mut self, world: &World, mirror: &mut Mirror) {
        mirror.spawn_keys.retain(|&entity, _| {
            world.contains(entity) || mirror.ids.slot(entity).is_some() || self.is_remembered(entity)
        });
        let keys = Arc::make_mut(&mut self.keys);
        keys.clear();
        for entity in self.followed.iter().filter_map(|&slot| mirror.ids.entity(slot)) {
            keys.insert(entity, Key::Sent(mirror.ids.reference(entity)));
        }
        let is_current = |entity: &Entity| world.contains(*entity) || mirror.ids.slot(*entity).is_some();
        mirror
            .spawn_keys
            .iter()
            .filter(|it| is_current(it.0))
            .for_each(|(&entity, &key)| keys.insert(entity, Key::Spawned(key)));
    }

    fn is_remembered(&self, entity: Entity) -> bool {
        self.history.iter().any(|frame| frame.has(entity))
    }

    /// What remote players have spawned in this tick. It rests on guessed inputs and would be drawn ahead of its
    /// player, so the client drops it and waits for the server's.
    fn remote_spawns(&self, world: &World) -> Vec<Entity> {
        let mut remote_spawns = Vec::new();
        for PredictedSpawn { entity, maker, .. } in world.predicted_spawns() {
            let is_remote = maker.is_some_and(|it| {
                remote_spawns.contains(&it) || is_remote_player(world, &self.input, it) == Some(true)
            });
            remote_spawns.extend(is_remote.then_some(entity));
        }
        remote_spawns
    }

    /// Runs `work`, and then restores the input that the game wrote. A tick sees its input as the server will: rounded,
    /// and perhaps delayed.
    fn keeping_raw_inputs(&mut self, app: &mut App, work: impl FnOnce(&mut Self, &mut App)) {
        let raw: Vec<_> = self.steered(app.world()).filter_map(|it| (self.input.keep)(app.world(), it)).collect();
        work(self, app);
        raw.into_iter().for_each(|put_back| put_back(app.world_mut()));
    }

    /// The entities that this client steers.
    pub fn steered<'a>(&self, world: &'a World) -> impl Iterator<Item = Entity> + use<'a> {
        let has_input = self.input.has;
        world.view_filtered::<Entity, With<Mine>>().into_iter().filter(move |&entity| has_input(world, entity))
    }

    fn own_position(&self, world: &World) -> Option<LocalPosition> {
        LocalPosition::of(world, self.steered(world).next()?)
    }

    fn simulate(&mut self, app: &mut App, mirror: &mut Mirror, tick: u64) {
        app.time().tick = tick - 1;
        let world = app.world_mut();
        mirror.ids.share_with(world);
        bodies::prepare(world);
        if let Ok(position) = self.mail.binary_search_by_key(&tick, |(tick, _)| *tick) {
            world.post_outside_mail(&self.mail[position].1).unwrap_or_else(|error| world.report(error));
        }
        bodies::set_drawn(world, self.seen.iter().rfind(|(from, _)| *from <= tick).map(|(_, drawn)| drawn));
        world.begin_predicting(tick);
        world.begin_acting(Actors::new(self.seed, tick, &self.keys));
        let own: Vec<_> = self.steered(world).map(|entity| (entity, &self.own)).collect();
        let others = self.others.iter().filter_map(|(&slot, inputs)| Some((mirror.ids.entity(slot)?, inputs)));
        for (entity, inputs) in own.into_iter().chain(others) {
            if (self.input.has)(world, entity) {
                _ = (self.input.set)(world, entity, inputs.at(tick).map(|words| Reader::new(words, &mirror.ids)));
            }
        }
        app.simulate_to_delivery();
        let remote_spawns = self.remote_spawns(app.world());
        effect_matching::note_remote_spawns(app.world_mut(), remote_spawns);
        app.deliver();
        let (world, is_snapshot_tick) = (app.world_mut(), tick.is_multiple_of(SNAPSHOT_INTERVAL));
        let remote_spawns = self.remote_spawns(world);
        for PredictedSpawn { entity, key, .. } in
            world.end_acting().into_iter().filter(|it| !remote_spawns.contains(&it.entity))
        {
            mirror.spawn_keys.insert(entity, key);
            Arc::make_mut(&mut self.keys).insert(entity, Key::Spawned(key));
        }
        remote_spawns.into_iter().for_each(|entity| _ = world.despawn(entity));
        if is_snapshot_tick {
            bodies::restart(world, &mirror.ids, tick);
        }
        world.set_predicting(false);
        mirror.note_removals(world, tick);
        if is_snapshot_tick {
            self.remember(world, mirror, tick);
        }
    }

    fn remember(&mut self, world: &mut World, mirror: &Mirror, tick: u64) {
        let mut frame = self.spare.pop().unwrap_or_default();
        frame.take(world, mirror, &self.input, tick, self.history.back());
        self.history.push_back(frame);
        self.forget_before(world, mirror, tick.saturating_sub(LONGEST_REPLAY));
    }

    /// Drops the history frames before `tick`, but keeps their snapshots of predicted despawns that the server may yet
    /// undo.
    fn forget_before(&mut self, world: &mut World, mirror: &Mirror, tick: u64) {
        while let Some(frame) = self.history.pop_front_if(|frame| frame.tick() < tick) {
            let is_despawned =
                |it: &&EntitySnapshot| !world.contains(it.entity) && mirror.ids.slot(it.entity).is_some();
            self.predicted_despawns.extend(
                frame.rollback_snapshot.entities().iter().filter(is_despawned).map(|it| (it.entity, it.clone())),
            );
            self.past.extend((!mirror.large.is_empty()).then(|| (frame.tick(), frame.predicted.clone())));
            self.spare.push(frame);
        }
        while self.past.pop_front_if(|(old, _)| *old + LONGEST_REPLAY < tick).is_some() {}
        self.predicted_despawns.retain(|&entity, _| mirror.ids.slot(entity).is_some());
        if let Some(oldest) = self.history.front() {
            world.forget_before(&oldest.rollback_snapshot, |entity| self.predicted_despawns.contains_key(&entity));
        }
    }
}

/// Reverts what predicted code has written to entities that are not predicted.
fn repair_disturbed(world: &mut World, mirror: &mut Mirror) {
    let disturbed = world.take_disturbed();
    if !disturbed.is_empty() {
        mirror.batch(world, |mirror, world| disturbed.into_iter().for_each(|entity| mirror.repair(world, entity)));
    }
}
