//! The sounds that predicted code has started, so that a replay finds them instead of starting them again.

use std::collections::VecDeque;

use super::{Sound, SoundHandle};
use crate::asset::AssetPath;
use crate::ecs::{Entity, Moment};

/// The most starts that are remembered: many times more than can play at once.
const KEPT_STARTS: usize = 1024;

#[derive(Debug)]
struct Start {
    tick: u64,
    path: AssetPath,
    follows: Option<Entity>,
    handle: SoundHandle,
    /// Whether a rewind has undone it, and the replay has not yet repeated it.
    is_undone: bool,
}

#[derive(Debug, Default)]
pub(super) struct PredictedStarts {
    moment: Moment,
    starts: VecDeque<Start>,
}

impl PredictedStarts {
    /// Returns the sounds that were mispredicted, when a replay ends.
    pub fn observe(&mut self, moment: Moment) -> Vec<SoundHandle> {
        self.moment = moment;
        match moment {
            Moment::Once | Moment::Replay(_) => {}
            // The clock goes back with a new connection.
            Moment::Prediction(tick) => self.starts.retain(|start| start.tick <= tick),
            Moment::Rewind(tick) => self.starts.retain_mut(|start| {
                start.is_undone = start.tick > tick;
                start.is_undone
            }),
            Moment::EndOfReplay => {
                let undone = self.starts.iter().filter(|start| start.is_undone).map(|start| start.handle).collect();
                self.starts.retain(|start| !start.is_undone);
                return undone;
            }
        }
        Vec::new()
    }

    pub fn is_in_replay(&self) -> bool {
        matches!(self.moment, Moment::Replay(_))
    }

    /// The handle that `sound` had before the rewind. A correction may have moved it to another tick.
    pub fn repeat(&mut self, sound: &Sound) -> Option<SoundHandle> {
        let Moment::Replay(tick) = self.moment else { return None };
        let alike = |it: &&mut Start| it.is_undone && it.path == sound.path && it.follows == sound.follows;
        let start = self.starts.iter_mut().filter(alike).min_by_key(|start| start.tick.abs_diff(tick))?;
        (start.tick, start.is_undone) = (tick, false);
        Some(start.handle)
    }

    pub fn note_start(&mut self, sound: &Sound, handle: SoundHandle) {
        if let Moment::Prediction(tick) | Moment::Replay(tick) = self.moment {
            self.starts.drain(..self.starts.len().saturating_sub(KEPT_STARTS - 1));
            let (path, follows) = (sound.path.clone(), sound.follows);
            self.starts.push_back(Start { tick, path, follows, handle, is_undone: false });
        }
    }

    /// What the rewind itself stops, as in the remove hook of an `outside` component, the replay must start anew.
    pub fn note_stop(&mut self, handle: SoundHandle) {
        self.starts.retain(|start| !start.is_undone || start.handle != handle);
    }
}
