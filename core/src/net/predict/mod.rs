//! A client runs ahead of the server on what it predicts, and rolls back when a snapshot says otherwise.

mod births;
mod moment;
mod plans;
mod reconcile;
mod smoothing;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::Vec3;

use self::moment::Moment;
use self::plans::Plan;
use self::smoothing::Smoothing;
use super::bodies;
use super::input::InputType;
use super::players::Mine;
use super::replicate::catalog::catalog;
use super::replicate::mirror::Mirror;
use super::replicate::words::Reader;
use super::wire::receiver::SnapshotReceiver;
use super::wire::{SNAPSHOT_INTERVAL, Word};
use crate::app::App;
use crate::ecs::{Entity, Likeness, Random, With, World};
use crate::message::OutsideMail;

/// The most ticks that one rollback replays. Beyond it a client takes the server's word for the present.
const LONGEST_REPLAY: u64 = 90;

/// The random numbers of the replayed stages in one tick. They are the same on both sides, and in every replay.
pub(super) fn random_of(seed: u64, tick: u64) -> Random {
    Random::new(seed ^ tick.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// What prediction has done since this was last emptied.
#[derive(Default)]
pub(crate) struct Record {
    pub rollbacks: u64,
    pub ticks_replayed: u64,
    /// How far each rollback moved what the client steers.
    pub own_corrections: Vec<f32>,
    /// The slots for which the two lists below are kept.
    pub watched: Vec<usize>,
    pub corrections: Vec<(usize, f32)>,
    /// With the tick.
    pub first_predictions: Vec<(usize, u64, Vec3)>,
}

pub(super) struct Predictor {
    input: InputType,
    seed: u64,
    /// The latest tick that has run, and that of the latest snapshot that has been checked.
    present: u64,
    confirmed: u64,
    /// At each snapshot's tick from `confirmed` on.
    moments: VecDeque<Moment>,
    spare: Vec<Moment>,
    /// By tick, what replays need of the code that they do not run.
    mail: VecDeque<(u64, OutsideMail)>,
    own: Plan,
    /// By slot, the inputs of the other players that it predicts.
    others: BTreeMap<usize, Plan>,
    /// The slots that are predicted, or whose latest record asks for that.
    followed: BTreeSet<usize>,
    /// By slot, the generation of an entity that the server offers for prediction but this side cannot simulate.
    declined: BTreeMap<usize, Word>,
    /// Spawned by prediction up to the confirmed tick, and not yet judged.
    newborn: Vec<Entity>,
    /// Despawned by prediction, and not yet by the server.
    graves: BTreeMap<Entity, Likeness>,
    smoothing: Smoothing,
    pub record: Record,
}

impl Predictor {
    pub fn new(world: &mut World, mirror: &Mirror, input: InputType, seed: u64) -> Self {
        world.start_forecasting(World::swap_mail, |ty| catalog().iter().any(|it| it.component == ty));
        let (moments, spare, mail, own, others, declined, newborn, graves, smoothing, record) = Default::default();
        let followed = mirror.predicted().collect();
        Self {
            input,
            seed,
            present: 0,
            confirmed: 0,
            moments,
            spare,
            mail,
            own,
            others,
            followed,
            declined,
            newborn,
            graves,
            smoothing,
            record,
        }
    }

    /// 0 until the first snapshot.
    pub fn present(&self) -> u64 {
        self.present
    }

    /// Makes `tick` the next to run, if the clock has started or jumped. False if the server has already run it.
    pub fn reach(&mut self, app: &mut App, mirror: &Mirror, tick: u64) -> bool {
        if tick <= self.confirmed {
            return false;
        } else if (self.present + 2..=self.present + LONGEST_REPLAY).contains(&tick) {
            app.world_mut().begin_replay();
            self.keeping_raw_inputs(app, |it, app| {
                (it.present + 1..tick).for_each(|tick| it.simulate(app, mirror, tick))
            });
            app.world_mut().end_replay();
        } else if tick != self.present + 1 {
            self.spare.extend(self.moments.drain(..));
            self.mail.clear();
        }
        (self.present, app.time().tick) = (tick - 1, tick - 1);
        true
    }

    /// Gives up what was predicted for what the server said last.
    pub fn stop(&mut self, app: &mut App, mirror: &mut Mirror, snapshots: &mut SnapshotReceiver) {
        self.moments.clear();
        (self.present, self.confirmed) = (0, 0);
        self.reconcile(app, mirror, snapshots);
        app.world_mut().set_offsets(std::iter::empty());
    }

    /// Gives what the client steers this input from `tick` on.
    pub fn plan(&mut self, tick: u64, words: &[Word]) {
        self.own.set(tick, words);
    }

    /// Runs the replayed stages of the next tick for the first time.
    pub fn advance(&mut self, app: &mut App, mirror: &mut Mirror) {
        self.present += 1;
        let oldest =
            self.mail.pop_front_if(|(tick, _)| *tick <= self.confirmed || *tick + LONGEST_REPLAY < self.present);
        let mut mail = oldest.map(|(_, mail)| mail).unwrap_or_default();
        app.world_mut().collect_outside_mail(&mut mail);
        self.mail.push_back((self.present, mail));
        self.own.forget_before(self.confirmed.max(self.present.saturating_sub(LONGEST_REPLAY)));

        self.smoothing.before_tick(app.world());
        self.keeping_raw_inputs(app, |predictor, app| predictor.simulate(app, mirror, predictor.present));
        let world = app.world_mut();
        self.smoothing.after_tick(world);
        repair_disturbed(world, mirror);
        for &slot in self.record.watched.iter().filter(|&&slot| mirror.is_predicted(slot)) {
            let place = mirror.ids.entity(slot).and_then(|entity| world.world_transform(entity).ok());
            self.record.first_predictions.extend(place.map(|place| (slot, self.present, place.position)));
        }
    }

    /// Sets where predicted things are drawn, `blend` of the way to the next tick and `elapsed` ticks after the last frame.
    pub fn show(&mut self, world: &mut World, blend: f32, elapsed: f32) {
        self.smoothing.show(world, blend, elapsed);
    }

    /// A tick sees its input as the server will, rounded and perhaps delayed. The game gets its own values back.
    fn keeping_raw_inputs(&mut self, app: &mut App, work: impl FnOnce(&mut Self, &mut App)) {
        let raw: Vec<_> = self.steered(app.world()).filter_map(|it| (self.input.keep)(app.world(), it)).collect();
        work(self, app);
        raw.into_iter().for_each(|put_back| put_back(app.world_mut()));
    }

    fn steered<'a>(&self, world: &'a World) -> impl Iterator<Item = Entity> + use<'a> {
        let has_input = self.input.has;
        world.view_filtered::<Entity, With<Mine>>().into_iter().filter(move |&entity| has_input(world, entity))
    }

    fn simulate(&mut self, app: &mut App, mirror: &Mirror, tick: u64) {
        app.time().tick = tick - 1;
        let world = app.world_mut();
        bodies::prepare(world);
        if let Ok(position) = self.mail.binary_search_by_key(&tick, |(tick, _)| *tick) {
            world.post_outside_mail(&self.mail[position].1).unwrap_or_else(|error| world.report(error));
        }
        world.begin_predicting(tick, random_of(self.seed, tick));
        let own: Vec<_> = self.steered(world).map(|entity| (entity, &self.own)).collect();
        let others = self.others.iter().filter_map(|(&slot, plan)| Some((mirror.ids.entity(slot)?, plan)));
        for (entity, plan) in own.into_iter().chain(others) {
            if (self.input.has)(world, entity) {
                _ = (self.input.set)(world, entity, plan.at(tick).map(|words| Reader::new(words, &mirror.ids)));
            }
        }
        app.simulate();
        let (world, is_snapshot_tick) = (app.world_mut(), tick.is_multiple_of(SNAPSHOT_INTERVAL));
        if is_snapshot_tick {
            bodies::restart(world, &mirror.ids, tick);
        }
        world.set_predicting(false);
        if is_snapshot_tick {
            self.remember(world, mirror, tick);
        }
    }

    fn remember(&mut self, world: &mut World, mirror: &Mirror, tick: u64) {
        let mut moment = self.spare.pop().unwrap_or_default();
        moment.take(world, &mirror.ids, tick, self.moments.back());
        self.moments.push_back(moment);
        self.forget_before(world, mirror, tick.saturating_sub(LONGEST_REPLAY));
    }

    /// Drops the moments before `tick`, but not what they alone know of entities that the server may still have.
    fn forget_before(&mut self, world: &mut World, mirror: &Mirror, tick: u64) {
        while let Some(moment) = self.moments.pop_front_if(|moment| moment.tick() < tick) {
            let is_buried = |it: &&Likeness| !world.contains(it.entity) && mirror.ids.slot(it.entity).is_some();
            self.graves.extend(moment.bookmark.entities().iter().filter(is_buried).map(|it| (it.entity, it.clone())));
            self.spare.push(moment);
        }
        self.graves.retain(|&entity, _| mirror.ids.slot(entity).is_some());
        if let Some(oldest) = self.moments.front() {
            world.forget_before(&oldest.bookmark, |entity| self.graves.contains_key(&entity));
        }
    }
}

fn repair_disturbed(world: &mut World, mirror: &mut Mirror) {
    let disturbed = world.take_disturbed();
    if !disturbed.is_empty() {
        mirror.batch(world, |mirror, world| disturbed.into_iter().for_each(|entity| mirror.repair(world, entity)));
    }
}
