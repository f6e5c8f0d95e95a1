//! How well a client predicts one entity.

use std::collections::VecDeque;

use glam::Vec3;

use super::{ClientId, Lab};
use crate::ecs::Entity;
use crate::{Error, ErrorKind, Result};

/// One of a [`Lab`]'s watches. Giving it to another lab is a bug, which may panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WatchId(usize);

/// A correction and an error, in metres, for each tick in which a client predicted an entity.
#[derive(Clone, Debug, Default)]
pub struct Accuracy {
    corrections: Vec<f32>,
    errors: Vec<f32>,
}

impl Accuracy {
    /// How far rollbacks moved its predicted position just before that tick. Most are zero.
    pub fn corrections(&self) -> &[f32] {
        &self.corrections
    }

    /// How far the tick's first prediction was from the server's result. The ticks that the server has yet to run
    /// are missing at the end.
    pub fn errors(&self) -> &[f32] {
        &self.errors
    }
}

pub(super) struct Watch {
    client: ClientId,
    entity: Entity,
    /// The metres by which rollbacks have moved the entity since the last predicted tick.
    corrected: f32,
    /// The first predicted position for each tick that the server has not run yet.
    predictions: VecDeque<(u64, Vec3)>,
    accuracy: Accuracy,
}

impl Lab {
    /// From now on, measures how well `client` predicts the server's `entity`.
    pub fn watch(&mut self, client: ClientId, entity: Entity) -> Result<WatchId> {
        let unsent = || Error::new(ErrorKind::Missing, format!("the server does not send entity {entity}, or not yet"));
        let slot = self.server.slot_of(entity).ok_or_else(unsent)?;
        self.seat_mut(client).client.prediction_log().into_iter().for_each(|record| record.watched.push(slot));
        self.watches.push(Watch {
            client,
            entity,
            corrected: 0.0,
            predictions: VecDeque::new(),
            accuracy: Accuracy::default(),
        });
        Ok(WatchId(self.watches.len() - 1))
    }

    /// What a watch has measured so far.
    pub fn accuracy(&self, watch: WatchId) -> &Accuracy {
        &self.watches[watch.0].accuracy
    }

    pub(super) fn note_predictions(&mut self) {
        for watch in &mut self.watches {
            let record = self.seats.get_mut(&watch.client.0).and_then(|seat| seat.client.prediction_log());
            let Some((slot, record)) = self.server.slot_of(watch.entity).zip(record) else { continue };
            watch.corrected += record.corrections.extract_if(.., |it| it.0 == slot).map(|it| it.1).sum::<f32>();
            for (_, tick, position) in record.first_predictions.extract_if(.., |it| it.0 == slot) {
                watch.accuracy.corrections.push(std::mem::take(&mut watch.corrected));
                watch.predictions.push_back((tick, position));
            }
        }
    }

    /// Measures the error of each prediction whose tick the server has run. A client that has fallen behind the server
    /// is compared with a later tick, which can only overstate its error.
    pub(super) fn judge_predictions(&mut self) {
        for watch in &mut self.watches {
            while let Some((_, predicted)) = watch.predictions.pop_front_if(|(tick, _)| *tick <= self.server.ticks()) {
                let actual = self.server.app().world().world_transform(watch.entity);
                watch.accuracy.errors.extend(actual.map(|actual| actual.position.distance(predicted)));
            }
        }
    }
}
