//! A server's history and one client, with nothing between them.

use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::history::{History, Placement, State, TooLarge, Viewer};
use crate::net::wire::interest::Interest;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::sender::SnapshotSender;
use crate::net::wire::{SNAPSHOT_BYTES, SNAPSHOT_INTERVAL, Word};

pub(in crate::net) const VIEWER: Viewer = 1;

pub(in crate::net) struct Pair {
    pub history: History,
    pub sender: SnapshotSender,
    pub receiver: SnapshotReceiver,
    pub tick: u64,
    interest: Interest,
    states: Vec<State>,
}

impl Pair {
    pub fn new(history: History) -> Self {
        let states = (0..history.summaries.len()).map(|slot| history.current(slot).clone()).collect();
        let (sender, interest) = (SnapshotSender::new(&history), Interest::new(VIEWER, &history));
        Self { history, sender, receiver: SnapshotReceiver::default(), tick: 0, interest, states }
    }

    pub fn set_state(&mut self, slot: usize, state: State) {
        self.states.resize_with(self.states.len().max(slot + 1), State::default);
        self.states[slot] = state;
    }

    pub fn set(&mut self, slot: usize, words: &[Word]) {
        self.set_state(slot, State { words: words.to_vec(), ..State::default() });
    }

    pub fn publish(&mut self) -> Result<(), TooLarge> {
        self.history.begin_round();
        let published = self.states.iter().enumerate().map(|(slot, state)| {
            let placement = Placement {
                position: Some(state.pose.point()),
                owner: state.owner,
                is_steered: state.owner.is_some(),
                ..Placement::default()
            };
            self.history.publish(slot, &mut state.clone(), placement)
        });
        let published: Vec<_> = published.collect();
        self.history.end_round();
        published.into_iter().collect()
    }

    pub fn write(&mut self) -> Vec<u8> {
        _ = self.publish();
        self.interest.update(&self.history);
        self.tick += SNAPSHOT_INTERVAL;
        let mut out = BitWriter::default();
        self.sender.write(self.tick, &self.history, &self.interest, &mut out);
        assert!(out.bytes().len() <= SNAPSHOT_BYTES);
        out.bytes().to_vec()
    }

    pub fn read(&mut self, bytes: &[u8]) -> Option<u64> {
        self.receiver.read(&mut BitReader::new(bytes))
    }

    /// Sends a snapshot that arrives and is acknowledged, and returns its length.
    pub fn exchange(&mut self) -> usize {
        let bytes = self.write();
        assert_eq!(self.read(&bytes), Some(self.tick));
        self.sender.acknowledge(self.receiver.ack());
        bytes.len()
    }

    pub fn seen(&self, slot: usize) -> Vec<Word> {
        self.receiver.latest(slot).map(|sample| sample.words.to_vec()).unwrap_or_default()
    }

    /// The slots that the latest snapshot had.
    pub fn arrivals(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.receiver.arrivals)
    }
}
