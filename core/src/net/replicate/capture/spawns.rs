//! Tracks what predicted code has spawned. A client that predicted a spawn goes on predicting the entity, so that it
//! never jumps back in time.

use std::collections::HashMap;
use std::sync::Arc;

use super::Capture;
use crate::ecs::{Entity, Key, Keys, PredictedSpawn, World};
use crate::net::wire::history::{PredictionTarget, Viewer};

/// Other clients may predict a spawned entity once it has stood still for this many ticks.
const REST_TICKS: u64 = 30;

/// After this many ticks a spawned entity is treated like any other, unless it moves over `FAST` metres a snapshot.
const YOUTH_TICKS: u64 = 600;
const FAST: f32 = 0.25;

/// The most entities that one client predicts because it spawned them. The oldest are dropped first.
const MOST_PER_CLIENT: usize = 64;

/// Who predicted a spawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SpawnPredictor {
    Client(Viewer),
    Everybody,
}

/// What is known of an entity that predicted code spawned.
#[derive(Clone, Copy)]
pub(super) struct SpawnRecord {
    pub key: u32,
    pub by: Option<SpawnPredictor>,
    /// Whether it has yet to come to rest for the first time. Until then, other clients only interpolate it.
    pub is_in_flight: bool,
    /// The ticks at which it was spawned, and at which it last moved.
    spawned_at: u64,
    moved_at: u64,
}

#[derive(Default)]
pub(in crate::net) struct SpawnRecords {
    records: HashMap<Entity, SpawnRecord>,
    /// The entities that are still predicted by whoever predicted their spawn, oldest first.
    young: Vec<Entity>,
    pub keys: Arc<Keys>,
    /// The entities that have been spawned since the last round, whose keys that round has yet to confirm.
    unconfirmed: Vec<Entity>,
}

impl SpawnRecords {
    pub(super) fn of(&self, entity: Entity) -> Option<&SpawnRecord> {
        self.records.get(&entity)
    }
}

impl Capture {
    /// Records what predicted code has spawned. Call it after each tick.
    pub fn note_predicted_spawns(&mut self, predicted_spawns: Vec<PredictedSpawn>, tick: u64) {
        for PredictedSpawn { entity, maker, key } in predicted_spawns {
            let inherited = maker.and_then(|maker| self.spawns.of(maker)?.by);
            let by = inherited.or_else(|| match self.history.predictors(self.ids.slot(maker?)?)? {
                (PredictionTarget::Everybody, _) => Some(SpawnPredictor::Everybody),
                (PredictionTarget::Nobody, _) => None,
                (_, placement) => placement.owner.or(placement.spawned_by).map(SpawnPredictor::Client),
            });
            self.spawns
                .records
                .insert(entity, SpawnRecord { key, by, is_in_flight: true, spawned_at: tick, moved_at: tick });
            self.spawns.unconfirmed.push(entity);
            self.spawns.young.extend(by.map(|_| entity));
            Arc::make_mut(&mut self.spawns.keys).insert(entity, Key::Spawned(key));
        }
    }

    /// Forgets despawned entities, and ends the special treatment of old ones. Call it before writing a round's states.
    pub(super) fn age_predicted_spawns(&mut self, world: &World, tick: u64) {
        let (SpawnRecords { records, young, keys, unconfirmed }, mut counts) =
            (&mut self.spawns, HashMap::<_, usize>::new());
        for entity in unconfirmed.drain(..) {
            Arc::make_mut(keys).remove(entity);
            self.changes.entities.push(entity);
        }
        for entity in self.changes.entities.iter().filter(|&&entity| !world.contains(entity)) {
            records.remove(entity);
        }
        self.changes.entities.extend_from_slice(young);
        for entity in young.iter().rev() {
            let Some(it) = records.get_mut(entity) else { continue };
            let placement = self.ids.slot(*entity).and_then(|slot| self.history.predictors(slot));
            let speed = placement.map_or(0.0, |(_, placement)| placement.velocity.length());
            it.moved_at = if speed > 0.0 { tick } else { it.moved_at };
            it.is_in_flight &= tick < it.moved_at + REST_TICKS;
            let count = counts.entry(it.by).or_default();
            *count += 1;
            it.by = it.by.filter(|_| *count <= MOST_PER_CLIENT && (tick < it.spawned_at + YOUTH_TICKS || speed > FAST));
        }
        young.retain(|entity| records.get(entity).is_some_and(|it| it.by.is_some()));
    }

    /// Sets the key that seeds an entity's random numbers. One that nobody predicts gets no key, and so draws numbers
    /// that no client knows.
    pub(super) fn renew_key(&mut self, entity: Entity, prediction_target: PredictionTarget) {
        let keys = Arc::make_mut(&mut self.spawns.keys);
        if prediction_target == PredictionTarget::Nobody {
            keys.remove(entity);
        } else {
            let spawn_key = self.spawns.records.get(&entity).map(|it| Key::Spawned(it.key));
            keys.insert(entity, spawn_key.unwrap_or_else(|| Key::Sent(self.ids.reference(entity))));
        }
    }
}
