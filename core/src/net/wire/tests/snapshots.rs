use proptest::collection::vec;
use proptest::prelude::*;

use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::history::{History, State};
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::sender::SnapshotSender;
use crate::net::wire::{MAX_STATE_WORDS, SNAPSHOT_BYTES, SNAPSHOT_INTERVAL, Word};

/// A server's history and one client, with nothing between them.
struct Pair {
    history: History,
    sender: SnapshotSender,
    receiver: SnapshotReceiver,
    tick: u64,
}

fn state(words: &[Word]) -> State {
    State { words: words.to_vec(), ..State::default() }
}

/// Words that do not compress.
fn noise(seed: Word, len: Word) -> Vec<Word> {
    (1..=len).map(|index| (seed * len + index).wrapping_mul(0x5851_f42d_4c95_7f2d)).collect()
}

impl Pair {
    fn new(history: History) -> Self {
        Self { sender: SnapshotSender::new(1, &history), history, receiver: SnapshotReceiver::default(), tick: 0 }
    }

    fn set(&mut self, slot: usize, words: &[Word]) {
        self.history.publish(slot, &mut state(words)).unwrap();
    }

    fn write(&mut self) -> Vec<u8> {
        self.tick += SNAPSHOT_INTERVAL;
        let mut out = BitWriter::default();
        self.sender.write(self.tick, &self.history, &mut out);
        assert!(out.bytes().len() <= SNAPSHOT_BYTES);
        out.bytes().to_vec()
    }

    fn read(&mut self, bytes: &[u8]) -> Option<u64> {
        self.receiver.read(&mut BitReader::new(bytes))
    }

    /// Sends a snapshot that arrives and is acknowledged, and returns its length.
    fn exchange(&mut self) -> usize {
        let bytes = self.write();
        assert_eq!(self.read(&bytes), Some(self.tick));
        self.sender.acknowledge(self.receiver.ack());
        bytes.len()
    }

    fn seen(&mut self, slot: usize) -> Vec<Word> {
        self.receiver.play(self.tick as f64, |_| {});
        self.receiver.current(slot).unwrap_or_default().to_vec()
    }
}

#[test]
fn only_what_the_client_lacks_is_sent_and_only_the_difference() {
    let mut pair = Pair::new(History::new((0..100).map(|seed| state(&noise(seed, 10)))));
    let empty = pair.exchange();
    assert_eq!(empty, 1);
    let mut words = noise(200, 10);
    pair.set(7, &words);
    assert!(pair.exchange() > 80);
    words[3] += 1;
    pair.set(7, &words);
    assert!(pair.exchange() <= 6);
    assert!(pair.exchange() <= 2);
    assert_eq!(pair.seen(7), words);
}

#[test]
fn a_late_joiner_hears_of_the_scene_s_removals_and_not_of_what_came_and_went() {
    let mut history = History::new([state(&[1])]);
    for (slot, words) in [(0, &[][..]), (1, &[5]), (1, &[])] {
        history.publish(slot, &mut state(words)).unwrap();
    }
    let mut pair = Pair::new(history);
    pair.exchange();
    let mut shown = Vec::new();
    pair.receiver.play(3.0, |it| shown.push((it.slot, it.words.len())));
    assert_eq!(shown, [(0, 0)]);
}

#[test]
fn nothing_starves_when_far_more_changes_than_fits() {
    let mut pair = Pair::new(History::default());
    let mut last_heard = [0; 200];
    for round in 1..200 {
        for slot in 0..200 {
            // One is as large as a whole snapshot allows.
            pair.set(slot, &noise(round * 200 + slot as Word, if slot == 150 { 88 } else { 4 }));
        }
        pair.exchange();
        pair.receiver.play(pair.tick as f64, |shown| last_heard[shown.slot] = round);
        assert!(last_heard.iter().all(|heard| round - heard <= 12), "round {round}: {last_heard:?}");
    }
}

#[test]
fn a_player_and_a_backlog_of_the_largest_states_take_turns() {
    let mut pair = Pair::new(History::default());
    (1..=50).for_each(|slot| pair.set(slot, &noise(slot as Word, 88)));
    let mut heard = Vec::new();
    for round in 0..100 {
        let words = noise(round, 20);
        pair.history.publish(0, &mut State { owner_words: words.clone(), owner: Some(1), words }).unwrap();
        pair.exchange();
        pair.receiver.play(pair.tick as f64, |shown| heard.push(shown.slot));
    }
    assert_eq!(heard, (1..=50).flat_map(|slot| [0, slot]).collect::<Vec<_>>());
}

#[test]
fn a_state_that_cannot_fit_is_refused_and_the_last_one_stays() {
    let mut pair = Pair::new(History::default());
    pair.set(0, &[1]);
    assert!(pair.history.publish(0, &mut state(&noise(1, 120))).is_err());
    assert!(pair.history.publish(0, &mut state(&vec![0; MAX_STATE_WORDS + 1])).is_err());
    pair.exchange();
    assert_eq!(pair.seen(0), [1]);
}

#[test]
fn a_client_that_stops_acknowledging_can_still_read_everything() {
    let mut pair = Pair::new(History::default());
    pair.set(0, &[1]);
    pair.set(1, &[1]);
    pair.exchange();
    pair.set(1, &[2]);
    for round in 0..200 {
        pair.set(0, &[round]);
        let bytes = pair.write();
        assert!(pair.read(&bytes).is_some(), "round {round}");
        assert_eq!((pair.seen(0), pair.seen(1)), (vec![round], vec![2]));
    }
}

#[test]
fn an_entity_that_idled_for_70_000_ticks_moves_from_where_it_rested() {
    let mut pair = Pair::new(History::default());
    pair.set(0, &[10]);
    while pair.tick < 70_000 {
        pair.exchange();
    }
    assert_eq!(pair.seen(0), [10]);
    pair.set(0, &[13]);
    pair.exchange();
    let mut blends = Vec::new();
    for ticks_ago in [4.0, 1.5] {
        pair.receiver
            .play(pair.tick as f64 - ticks_ago, |shown| blends.extend(shown.towards.map(|(to, t)| (to[0], t))));
    }
    assert_eq!(blends, [(13, 0.5)]);
}

#[test]
fn a_snapshot_that_is_cut_short_repeated_or_overtaken_changes_nothing() {
    let mut pair = Pair::new(History::default());
    pair.set(0, &[1]);
    let older = pair.write();
    pair.set(0, &[2]);
    pair.set(1, &noise(1, 5));
    let newer = pair.write();
    assert!((0..newer.len()).all(|len| pair.read(&newer[..len]).is_none()));
    assert!(pair.seen(0).is_empty());
    assert_eq!([pair.read(&newer), pair.read(&newer), pair.read(&older)], [Some(6), None, None]);
    assert_eq!(pair.seen(0), [2]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn whatever_is_lost_the_client_ends_with_the_server_s_states(
        rounds in vec((vec((0..12_usize, 0..50_i64, 0..40_i64), 0..8), any::<bool>(), any::<bool>()), 1..120),
    ) {
        let mut pair = Pair::new(History::default());
        let mut truth = vec![Vec::new(); 12];
        for (changes, arrives, acknowledged) in rounds {
            for (slot, seed, len) in changes {
                truth[slot] = noise(seed, len);
                pair.set(slot, &truth[slot]);
            }
            let bytes = pair.write();
            prop_assert!(!arrives || pair.read(&bytes).is_some());
            if acknowledged {
                pair.sender.acknowledge(pair.receiver.ack());
            }
            pair.receiver.play(pair.tick as f64 - 7.0, |_| {});
        }
        (0..12).for_each(|_| _ = pair.exchange());
        prop_assert_eq!((0..12).map(|slot| pair.seen(slot)).collect::<Vec<_>>(), truth);
    }

    #[test]
    fn arbitrary_bytes_show_nothing_beyond_the_limits(packets in vec(vec(any::<u8>(), 0..40), 1..200)) {
        let mut receiver = SnapshotReceiver::default();
        for packet in packets {
            if let Some(tick) = receiver.read(&mut BitReader::new(&packet)) {
                receiver.play(tick as f64 - 1.0, |shown| {
                    assert!(shown.words.len() <= MAX_STATE_WORDS);
                    assert!(shown.towards.is_none_or(|(_, progress)| (0.0..=1.0).contains(&progress)));
                });
            }
        }
    }
}
