//! Checks the latest snapshot against what was predicted for its tick, and on a mismatch rolls back and replays.

use super::causes::{Cause, Rollbacks};
use super::compare::Comparison;
use super::history_frame::HistoryFrame;
use super::input_timeline::InputTimeline;
use super::{LONGEST_REPLAY, Predictor, predicted_spawns, remote_players, repair_disturbed};
use crate::app::App;
use crate::ecs::{Entity, World};
use crate::net::bodies::{self, Bodies};
use crate::net::replicate::catalog::transform_part;
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::state::{Header, Role, split_extras};
use crate::net::replicate::{activity, removals};
use crate::net::wire::motion::UpdateTier;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::track::Sample;
use crate::spatial::Transform;

impl Predictor {
    /// Does nothing unless a snapshot has come since the last call.
    pub fn reconcile(&mut self, app: &mut App, mirror: &mut Mirror, snapshots: &mut SnapshotReceiver) {
        let tick = snapshots.tick();
        if tick <= self.confirmed {
            return;
        }
        let (world, mut arrivals) = (app.world_mut(), std::mem::take(&mut snapshots.arrivals));
        self.confirmed = tick;
        self.forget_before(world, mirror, tick);
        for (slot, sample) in arrivals.iter().filter_map(|&slot| Some((slot, snapshots.latest(slot)?))) {
            if Header::is_of_resources(&sample.words) {
                self.resources = Some(slot);
            } else if sample.level == UpdateTier::Exact {
                self.followed.insert(slot);
            }
        }
        self.new_spawns.extend(world.take_predicted_spawns(tick));

        let frame = self.history.front().filter(|frame| frame.tick() == tick && frame.rollback_snapshot.fits(world));
        let comparison = frame.map(|frame| Comparison { now: &frame.predicted, past: &self.past });
        let is_known =
            |sample: &Sample| snapshots.is_complete() || sample.tick == tick || sample.level != UpdateTier::Exact;
        let (mut wrong, mut right, mut causes) = (Vec::new(), Vec::new(), Vec::new());
        for &slot in &self.followed {
            let Some(sample) = snapshots.latest(slot).or(mirror.given(slot)).cloned() else { continue };
            if is_known(&sample) && (mirror.is_predicted(slot) || self.is_offered(slot, &sample)) {
                let cause = comparison.map_or(Some(Cause::CLOCK), |it| it.of_entity(world, mirror, slot, &sample));
                causes.extend(cause);
                if cause.is_some() { &mut wrong } else { &mut right }.push((slot, sample));
            }
        }
        let resources = self.resources.and_then(|slot| Some((slot, snapshots.latest(slot).filter(|it| is_known(it))?)));
        causes.extend(
            comparison.zip(resources).and_then(|(it, (slot, sample))| it.of_resources(world, mirror, slot, sample)),
        );
        let has_frame = frame.is_some();
        causes.extend(self.update_remote_inputs(wrong.iter().chain(&right)).then_some(Cause::INPUT));
        right.iter().for_each(|(slot, sample)| mirror.confirm(world, *slot, sample));
        // A spawn that is dead by now cannot be inspected, so it counts if the history has it. A remote player's spawn
        // never outlived its tick.
        self.new_spawns
            .retain(|&entity| world.contains(entity) || self.history.front().is_none_or(|it| it.has(entity)));
        let (mut alive, dead): (Vec<_>, Vec<_>) = self.new_spawns.iter().partition(|&&entity| world.contains(entity));
        predicted_spawns::keep_replicated(world, mirror, &mut alive);
        self.new_spawns = [alive, dead].concat();

        causes.extend((!self.new_spawns.is_empty()).then_some(Cause::SPAWN));
        if let Some(cause) = if has_frame { causes.into_iter().min() } else { Some(Cause::CLOCK) } {
            if !has_frame {
                self.spare.extend(self.history.drain(..));
            }
            if self.present > 0 && world.has_resource::<Rollbacks>() {
                world.resource_mut::<Rollbacks>().into_iter().for_each(|rollbacks| rollbacks.add(cause));
            }
            let corrections = Corrections { wrong, resources, arrivals: &arrivals, snapshots };
            self.keeping_raw_inputs(app, |predictor, app| predictor.roll_back(app, mirror, corrections));
        }
        self.teleports.confirm(tick);
        mirror.mispredicted_looks.clear();
        resources.into_iter().for_each(|(slot, _)| mirror.confirm_resources(app.world_mut(), slot));
        let is_offered = |slot| snapshots.latest(slot).is_some_and(|sample| self.is_offered(slot, sample));
        self.followed = self.followed.iter().copied().filter(|&it| mirror.is_predicted(it) || is_offered(it)).collect();
        self.others.retain(|slot, _| mirror.is_predicted(*slot));
        arrivals.clear();
        snapshots.arrivals = arrivals;
    }

    /// Whether the server offers the slot's entity for prediction, and this client has not declined it.
    fn is_offered(&self, slot: usize, sample: &Sample) -> bool {
        let is_declined = sample.words.first().is_some_and(|generation| self.declined.get(&slot) == Some(generation));
        sample.level == UpdateTier::Exact
            && !is_declined
            && !sample.is_departed()
            && !Header::is_of_resources(&sample.words)
    }

    /// Stores the remote players' inputs. Returns whether any differs from what a tick since the snapshot was run with.
    fn update_remote_inputs<'a>(&mut self, samples: impl Iterator<Item = &'a (usize, Sample)>) -> bool {
        let mut changed = false;
        for (slot, sample) in samples {
            let inputs = InputTimeline::read(split_extras(&sample.extras).1, sample.tick);
            if inputs.is_empty() || Header::role(&sample.words) != Some(Role::RemotePlayer) {
                changed |= self.others.remove(slot).is_some();
                continue;
            }
            let old = self.others.get(slot);
            let ticks = self.confirmed + 1..=self.present.min(self.confirmed + LONGEST_REPLAY);
            changed |= ticks.into_iter().any(|tick| old.and_then(|old| old.at(tick)) != inputs.at(tick));
            self.others.insert(*slot, inputs);
        }
        changed
    }

    fn roll_back(&mut self, app: &mut App, mirror: &mut Mirror, corrections: Corrections<'_>) {
        let (world, tick, is_first) = (app.world_mut(), self.confirmed, self.present == 0);
        let entities = corrections.wrong.iter().filter_map(|(slot, sample)| mirror.living(world, *slot, sample));
        let before = if is_first { Vec::new() } else { self.smoothing.before_rollback(world, entities) };
        let shown = self.own_position(world).filter(|_| !is_first);
        let frame = self.history.pop_front();
        self.spare.extend(self.history.drain(..));
        let reshaped = match &frame {
            Some(frame) => world
                .rewind_to(&frame.rollback_snapshot)
                .inspect_err(|error| world.report(error.clone()))
                .unwrap_or(true),
            None => {
                world.begin_replay();
                false
            }
        };
        let revived = self.correct(world, mirror, corrections, frame.as_ref());
        let confirmed = self.own_position(world);
        let mut corrected = self.spare.pop().unwrap_or_default();
        corrected.take(world, mirror, &self.input, tick, frame.as_ref());
        self.spare.extend(frame);
        self.history.push_back(corrected);
        self.renew_keys(world, mirror);

        if self.present < tick || self.present > tick + LONGEST_REPLAY {
            self.present = self.present.max(tick);
            self.spare.extend(self.history.drain(..usize::from(self.present > tick)));
        } else {
            (tick + 1..=self.present).for_each(|tick| self.simulate(app, mirror, tick));
            self.log.ticks_replayed += self.present - tick;
        }
        app.time().tick = self.present;
        let world = app.world_mut();
        if world.end_replay() || reshaped || revived {
            world.mend_hierarchy();
        }
        repair_disturbed(world, mirror);
        self.log.rollbacks += u64::from(!is_first);
        if let Some((shown, confirmed)) = shown.zip(confirmed) {
            self.teleports.after_rollback(world, shown, confirmed, self.present);
        }
        let steered: Vec<_> = self.steered(world).collect();
        for (entity, metres) in
            self.smoothing.after_rollback(world, before, |it| remote_players::is_interpolated(world, mirror, it))
        {
            self.log.own_corrections.extend(steered.contains(&entity).then_some(metres));
            let watched = mirror.ids.slot(entity).filter(|slot| self.log.watched.contains(slot));
            self.log.corrections.extend(watched.map(|slot| (slot, metres)));
        }
    }

    /// Writes the server's state over the rewound world. Returns whether that brought an entity back to life.
    fn correct(
        &mut self,
        world: &mut World,
        mirror: &mut Mirror,
        corrections: Corrections<'_>,
        frame: Option<&HistoryFrame>,
    ) -> bool {
        let (Corrections { mut wrong, resources, arrivals, snapshots }, tick, mut revived) =
            (corrections, self.confirmed, false);
        for entity in wrong.iter().filter_map(|(slot, sample)| mirror.bound(*slot, sample)) {
            if let Some(snapshot) = self.predicted_despawns.remove(&entity).filter(|_| !world.contains(entity)) {
                world.revive(&snapshot);
                revived = true;
            }
        }
        predicted_spawns::keep_replicated(world, mirror, &mut self.new_spawns);
        let slots = arrivals.iter().copied().chain(wrong.iter().map(|(slot, _)| *slot));
        for slot in predicted_spawns::adopt(world, mirror, snapshots, slots, &mut self.new_spawns) {
            if wrong.iter().all(|(other, _)| *other != slot) {
                wrong.extend(snapshots.latest(slot).map(|sample| (slot, sample.clone())));
            }
        }
        world.begin_correcting(tick);
        if snapshots.is_complete() {
            self.new_spawns.drain(..).for_each(|unmatched| _ = world.despawn(unmatched));
        }
        mirror.batch(world, |mirror, world| {
            for (slot, sample) in &wrong {
                self.correct_one(world, mirror, *slot, sample).unwrap_or_else(|error| world.report(error));
            }
        });
        if let Some((slot, sample)) = resources {
            mirror.correct_resources(world, slot, sample).unwrap_or_else(|error| world.report(error));
        }
        let mut momenta = Vec::new();
        for (slot, sample) in &wrong {
            let Some(entity) = mirror.living(world, *slot, sample).filter(|_| mirror.is_predicted(*slot)) else {
                continue;
            };
            let words = split_extras(&sample.extras).0;
            mirror.spawn_keys.remove(&entity);
            mirror.spawn_keys.extend(activity::key_of(words).map(|key| (entity, key)));
            activity::apply(world, entity, words, &mirror.ids, &self.input).unwrap_or_else(|error| world.report(error));
            momenta.push((entity, sample.momentum));
        }
        bodies::prepare(world);
        bodies::resume(world, &mirror.ids, frame.map(|frame| &frame.physics), &momenta);
        world.set_predicting(false);
        // These removals come from the corrections, and must not count as predicted.
        removals::take(world);
        // What the corrections spawned is the server's already; what their hooks spawned has yet to be matched.
        let mut spawned = world.take_predicted_spawns(tick);
        predicted_spawns::keep_replicated(world, mirror, &mut spawned);
        self.new_spawns.append(&mut spawned);
        revived
    }

    fn correct_one(
        &mut self,
        world: &mut World,
        mirror: &mut Mirror,
        slot: usize,
        sample: &Sample,
    ) -> crate::Result<()> {
        let is_offered = self.is_offered(slot, sample);
        mirror.correct(world, slot, sample, is_offered)?;
        let Some(entity) = mirror.living(world, slot, sample).filter(|_| is_offered) else { return Ok(()) };
        if !can_simulate(world, entity, sample) || mirror.is_orphaned(slot) {
            // One that lacks its parent is tried again with the next snapshot.
            self.declined.extend(sample.words.first().filter(|_| !mirror.is_orphaned(slot)).map(|&it| (slot, it)));
            return mirror.correct(world, slot, sample, false);
        }
        if self.others.contains_key(&slot) && !(self.input.has)(world, entity) {
            (self.input.insert)(world, entity)?;
        }
        // An approximate pose is not enough: both sides must start from the same bits.
        if is_rounded(sample) {
            let transform = world.get_mut::<Transform>(entity)?;
            *transform = sample.pose.with_scale(transform.scale);
        }
        Ok(())
    }
}

/// What a rollback takes from the latest snapshot.
struct Corrections<'a> {
    wrong: Vec<(usize, Sample)>,
    resources: Option<(usize, &'a Sample)>,
    arrivals: &'a [usize],
    snapshots: &'a SnapshotReceiver,
}

/// Whether the sample is of a body that the server's physics moves, and whose pose it therefore rounds.
fn is_rounded(sample: &Sample) -> bool {
    let has_transform = Header::read(&sample.words).is_some_and(|header| header.part(transform_part().0).is_some());
    has_transform && !activity::has_exact_transform(split_extras(&sample.extras).0)
}

/// Whether this client can simulate the entity. It cannot simulate a body if it has no physics.
fn can_simulate(world: &World, entity: Entity, sample: &Sample) -> bool {
    !is_rounded(sample) || bodies::moves(world, entity) && Bodies::of(world).exist()
}
