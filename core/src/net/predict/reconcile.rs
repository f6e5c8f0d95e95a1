//! Checks the latest snapshot against what was predicted for its tick, and on a mismatch rolls back and replays.

use super::moment::Moment;
use super::plans::Plan;
use super::{LONGEST_REPLAY, Predictor, births, random_of, repair_disturbed};
use crate::app::App;
use crate::ecs::{Entity, World};
use crate::net::bodies::{self, Bodies};
use crate::net::replicate::activity;
use crate::net::replicate::catalog::transform_part;
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::state::{Header, Role, split_extras};
use crate::net::replicate::words::Reader;
use crate::net::wire::motion::Level;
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
        let is_exact = |slot: &usize| snapshots.latest(*slot).is_some_and(|sample| sample.level == Level::Exact);
        self.followed.extend(arrivals.iter().copied().filter(is_exact));
        self.newborn.extend(world.take_births(tick));

        let moment = self.moments.front().filter(|moment| moment.tick() == tick && moment.bookmark.fits(world));
        let (mut wrong, mut right) = (Vec::new(), Vec::new());
        for &slot in &self.followed {
            let Some(sample) = snapshots.latest(slot).or(mirror.given(slot)) else { continue };
            let is_known = snapshots.is_complete() || sample.tick == tick || sample.level != Level::Exact;
            if is_known && (mirror.is_predicted(slot) || self.is_offered(slot, sample)) {
                let agrees = moment.is_some_and(|moment| agrees(moment, mirror, slot, sample));
                if agrees { &mut right } else { &mut wrong }.push((slot, sample.clone()));
            }
        }
        let has_moment = moment.is_some();
        let plans_changed = self.update_plans(wrong.iter().chain(&right));
        right.iter().for_each(|(slot, sample)| mirror.confirm(world, *slot, sample));
        // One that is dead by now cannot be asked what it is.
        let (mut alive, dead): (Vec<_>, Vec<_>) = self.newborn.iter().partition(|&&entity| world.contains(entity));
        births::keep_replicated(world, mirror, &mut alive);
        self.newborn = [alive, dead].concat();

        if !has_moment || plans_changed || !wrong.is_empty() || !self.newborn.is_empty() {
            if !has_moment {
                self.spare.extend(self.moments.drain(..));
            }
            let news = News { wrong, arrivals: &arrivals, snapshots };
            self.keeping_raw_inputs(app, |predictor, app| predictor.roll_back(app, mirror, news));
        }
        let is_offered = |slot| snapshots.latest(slot).is_some_and(|sample| self.is_offered(slot, sample));
        self.followed = self.followed.iter().copied().filter(|&it| mirror.is_predicted(it) || is_offered(it)).collect();
        self.others.retain(|slot, _| mirror.is_predicted(*slot));
        arrivals.clear();
        snapshots.arrivals = arrivals;
    }

    fn is_offered(&self, slot: usize, sample: &Sample) -> bool {
        sample.level == Level::Exact && sample.words.first().is_some_and(|it| self.declined.get(&slot) != Some(it))
    }

    /// Returns whether another player's input differs from what any tick since the snapshot was run with.
    fn update_plans<'a>(&mut self, samples: impl Iterator<Item = &'a (usize, Sample)>) -> bool {
        let mut changed = false;
        for (slot, sample) in samples {
            let plan = Plan::read(split_extras(&sample.extras).1, sample.tick);
            if plan.is_empty() || Header::role(&sample.words) != Some(Role::Foreign) {
                changed |= self.others.remove(slot).is_some();
                continue;
            }
            let old = self.others.get(slot);
            let ticks = self.confirmed + 1..=self.present.min(self.confirmed + LONGEST_REPLAY);
            changed |= ticks.into_iter().any(|tick| old.and_then(|old| old.at(tick)) != plan.at(tick));
            self.others.insert(*slot, plan);
        }
        changed
    }

    fn roll_back(&mut self, app: &mut App, mirror: &mut Mirror, news: News<'_>) {
        let (world, tick, is_first) = (app.world_mut(), self.confirmed, self.present == 0);
        let entities = news.wrong.iter().filter_map(|(slot, sample)| mirror.living(world, *slot, sample));
        let before = if is_first { Vec::new() } else { self.smoothing.before_rollback(world, entities) };
        let moment = self.moments.pop_front();
        self.spare.extend(self.moments.drain(..));
        let reshaped = match &moment {
            Some(moment) => moment.rewind(world).inspect_err(|error| world.report(error.clone())).unwrap_or(true),
            None => {
                world.begin_replay();
                false
            }
        };
        let revived = self.correct(world, mirror, news, moment.as_ref());
        let mut corrected = self.spare.pop().unwrap_or_default();
        corrected.take(world, &mirror.ids, tick, moment.as_ref());
        self.spare.extend(moment);
        self.moments.push_back(corrected);

        if self.present < tick || self.present > tick + LONGEST_REPLAY {
            self.present = self.present.max(tick);
            self.spare.extend(self.moments.drain(..usize::from(self.present > tick)));
        } else {
            (tick + 1..=self.present).for_each(|tick| self.simulate(app, mirror, tick));
            self.record.ticks_replayed += self.present - tick;
        }
        app.time().tick = self.present;
        let world = app.world_mut();
        world.end_replay();
        if reshaped || revived {
            world.mend_hierarchy();
        }
        repair_disturbed(world, mirror);
        self.record.rollbacks += u64::from(!is_first);
        let steered: Vec<_> = self.steered(world).collect();
        for (entity, metres) in self.smoothing.after_rollback(world, before) {
            self.record.own_corrections.extend(steered.contains(&entity).then_some(metres));
            let watched = mirror.ids.slot(entity).filter(|slot| self.record.watched.contains(slot));
            self.record.corrections.extend(watched.map(|slot| (slot, metres)));
        }
    }

    /// Writes the server's word over the rewound world. Returns whether that brought an entity back to life.
    fn correct(&mut self, world: &mut World, mirror: &mut Mirror, news: News<'_>, moment: Option<&Moment>) -> bool {
        let (News { mut wrong, arrivals, snapshots }, tick, mut revived) = (news, self.confirmed, false);
        for entity in wrong.iter().filter_map(|(slot, sample)| mirror.bound(*slot, sample)) {
            if let Some(likeness) = self.graves.remove(&entity).filter(|_| !world.contains(entity)) {
                world.revive(&likeness);
                revived = true;
            }
        }
        births::keep_replicated(world, mirror, &mut self.newborn);
        let slots = arrivals.iter().copied().chain(wrong.iter().map(|(slot, _)| *slot));
        for slot in births::adopt(world, mirror, snapshots, slots, &mut self.newborn) {
            if wrong.iter().all(|(other, _)| *other != slot) {
                wrong.extend(snapshots.latest(slot).map(|sample| (slot, sample.clone())));
            }
        }
        world.begin_predicting(tick, random_of(!self.seed, tick));
        if snapshots.is_complete() {
            self.newborn.drain(..).for_each(|unmatched| _ = world.despawn(unmatched));
        }
        mirror.batch(world, |mirror, world| {
            for (slot, sample) in &wrong {
                self.correct_one(world, mirror, *slot, sample).unwrap_or_else(|error| world.report(error));
            }
        });
        let mut momenta = Vec::new();
        for (slot, sample) in wrong.iter().filter(|(slot, _)| mirror.is_predicted(*slot)) {
            let Some(entity) = mirror.living(world, *slot, sample) else { continue };
            let mut from = Reader::new(split_extras(&sample.extras).0, &mirror.ids);
            activity::apply(world, entity, &mut from).unwrap_or_else(|error| world.report(error));
            momenta.push((entity, sample.momentum));
        }
        bodies::prepare(world);
        bodies::resume(world, &mirror.ids, moment.map(|moment| &moment.physics), &momenta);
        world.set_predicting(false);
        // What the corrections spawned is the server's already; what their hooks spawned has yet to be matched.
        let mut spawned = world.take_births(tick);
        births::keep_replicated(world, mirror, &mut spawned);
        self.newborn.append(&mut spawned);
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
        if !can_simulate(world, entity, sample) {
            self.declined.extend(sample.words.first().map(|&generation| (slot, generation)));
            return mirror.correct(world, slot, sample, false);
        }
        if self.others.contains_key(&slot) && !(self.input.has)(world, entity) {
            (self.input.insert)(world, entity)?;
        }
        // Near is not enough: both sides must start from the same bits.
        if is_rounded(sample) {
            let transform = world.get_mut::<Transform>(entity)?;
            *transform = sample.pose.with_scale(transform.scale);
        }
        Ok(())
    }
}

/// What the latest snapshot has to say against the prediction.
struct News<'a> {
    wrong: Vec<(usize, Sample)>,
    arrivals: &'a [usize],
    snapshots: &'a SnapshotReceiver,
}

fn agrees(moment: &Moment, mirror: &Mirror, slot: usize, sample: &Sample) -> bool {
    let Some(entity) = mirror.ids.entity(slot).filter(|_| mirror.is_predicted(slot)) else { return false };
    if sample.words.is_empty() {
        return !moment.had(entity);
    }
    let given = mirror.given(slot).map_or(&[][..], |given| &given.words);
    sample.level == Level::Exact
        && mirror.bound(slot, sample).is_some()
        && Header::role(given) == Header::role(&sample.words)
        && moment.agrees(entity, sample)
}

/// Whether it is a body that the server's physics moves.
fn is_rounded(sample: &Sample) -> bool {
    let has_transform = Header::read(&sample.words).is_some_and(|header| header.part(transform_part().0).is_some());
    has_transform && !activity::has_place(split_extras(&sample.extras).0)
}

/// Not so for a body that was spawned by hand, which arrives without one, or on a client with no physics.
fn can_simulate(world: &World, entity: Entity, sample: &Sample) -> bool {
    !is_rounded(sample) || bodies::moves(world, entity) && Bodies::of(world).exist()
}
