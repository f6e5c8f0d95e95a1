//! Finds where a snapshot differs from what was predicted for its tick.

use std::collections::VecDeque;
use std::mem::discriminant;

use super::causes::Cause;
use super::history_frame::{EncodedValue, EntityPrediction, PredictedState};
use crate::ecs::{Entity, World};
use crate::net::replicate::catalog::{ReplicationKind, catalog, components, resources};
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::mirror::{Mirror, Wanted};
use crate::net::replicate::state::{Header, split_extras};
use crate::net::wire::motion::UpdateTier;
use crate::net::wire::track::Sample;

/// The predictions that a snapshot is compared with.
#[derive(Clone, Copy)]
pub(super) struct Comparison<'a> {
    pub now: &'a PredictedState,
    /// The states for earlier ticks. A large value arrives after the state that names it, and is compared with these.
    pub past: &'a VecDeque<(u64, PredictedState)>,
}

impl Comparison<'_> {
    /// The first thing in which an entity differs. Cosmetic components that differ are added to `mispredicted_looks`.
    pub fn of_entity(self, world: &World, mirror: &mut Mirror, slot: usize, sample: &Sample) -> Option<Cause> {
        let Some(entity) = mirror.ids.entity(slot).filter(|_| mirror.is_predicted(slot)) else {
            return Some(Cause::ARRIVAL);
        };
        if sample.is_departed() {
            return self.now.of(entity).is_some().then_some(Cause::DESPAWN);
        } else if sample.level != UpdateTier::Exact || mirror.bound(slot, sample).is_none() {
            return Some(Cause::ARRIVAL);
        }
        let given = mirror.given(slot).cloned().unwrap_or_default();
        let (Some(prediction), Some(header), Some(last)) =
            (self.now.of(entity), Header::read(&sample.words), Header::read(&given.words))
        else {
            return Some(Cause::DESPAWN);
        };
        if last.role != header.role {
            return Some(Cause::OWNER);
        } else if discriminant(&last.origin) != discriminant(&header.origin)
            || prediction.parent != header.parent
            || mirror.has_found_root(world, slot, &header)
        {
            return Some(Cause::PARENT);
        }
        mirror.advance_large(slot, &header, |_| true).unwrap_or_else(|error| world.report(error));
        let (mut cause, ticks) = (None, [given.tick, sample.tick]);
        for (index, ty) in components() {
            let (value, is_changed) =
                (self.now.value(Some(prediction), index), || mirror.is_changed(slot, &header, Some(&last), index));
            let is_predicted = || {
                value.map_or_else(|| mirror.has_predicted_removal(entity, index, [0, ticks[1]]), |it| it.is_predicted)
            };
            // A cosmetic value that the client has set outside prediction stays until the server changes its own.
            let is_compared = ty.kind != ReplicationKind::Look || is_predicted() || is_changed();
            if is_compared
                && !self.agrees(
                    &mirror.ids,
                    mirror.wanted(slot, &header, index),
                    Some((entity, prediction)),
                    index,
                    is_changed,
                )
                || mirror.owed_renewal(entity, [&last, &header], index, ticks).is_some()
            {
                cause = cause.or(Some(Cause::of_type(ty)));
                mirror.mispredicted_looks.extend((ty.kind == ReplicationKind::Look).then_some((slot, index)));
            }
        }
        let has_moved =
            prediction.pose.is_some_and(|pose| pose != sample.pose) || prediction.momentum != sample.momentum;
        let (own, sent) = (self.now.activity(prediction), split_extras(&sample.extras).0);
        cause.or(has_moved.then_some(Cause::MOTION)).or((own != sent).then(|| Cause::of_activity(own, sent)))
    }

    /// The first predicted resource that differs.
    pub fn of_resources(self, world: &World, mirror: &mut Mirror, slot: usize, sample: &Sample) -> Option<Cause> {
        let header = Header::read(&sample.words)?;
        let is_predicted = |index: usize| world.is_predicted_resource(catalog()[index].type_id);
        mirror.advance_large(slot, &header, is_predicted).unwrap_or_else(|error| world.report(error));
        resources().filter(|(index, _)| is_predicted(*index)).find_map(|(index, ty)| {
            let is_changed = || mirror.is_changed(slot, &header, Some(&header), index);
            (!self.agrees(&mirror.ids, mirror.wanted(slot, &header, index), None, index, is_changed))
                .then(|| Cause::of_type(ty))
        })
    }

    fn agrees(
        self,
        ids: &NetIds,
        wanted: Wanted<'_>,
        of: Option<(Entity, &EntityPrediction)>,
        index: usize,
        is_changed: impl Fn() -> bool,
    ) -> bool {
        let value = self.now.value(of.map(|(_, prediction)| prediction), index);
        match wanted {
            Wanted::Unknown => true,
            Wanted::Never | Wanted::Absent => value.is_none(),
            Wanted::Authored(words) | Wanted::Value(words) => value.is_some_and(|value| value.agrees(words, ids)),
            Wanted::Earlier(words, tick) => {
                !is_changed()
                    || self.earlier(tick, of.map(|(entity, _)| entity), index).is_some_and(|it| it.agrees(words, ids))
            }
        }
    }

    fn earlier(&self, tick: u64, entity: Option<Entity>, index: usize) -> Option<&EncodedValue> {
        let (_, predicted) = self.past.iter().rfind(|(own, _)| *own == tick)?;
        let prediction = if let Some(entity) = entity { Some(predicted.of(entity)?) } else { None };
        predicted.value(prediction, index).map(|value| &**value)
    }
}
