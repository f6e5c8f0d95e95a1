use proptest::collection::vec;
use proptest::prelude::*;

use super::pair::{Pair, VIEWER};
use crate::memory::within_mib;
use crate::net::wire::bits::BitReader;
use crate::net::wire::history::{History, Placement, PredictionTarget, State};
use crate::net::wire::inputs::Receipt;
use crate::net::wire::motion::{Momentum, Pose, UpdateTier};
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::{MAX_STATE_WORDS, Word, backlog, forgery};

/// As many words of noise as one state holds.
const LARGEST: Word = 76;

fn state(words: &[Word]) -> State {
    State { words: words.to_vec(), ..State::default() }
}

/// Words that do not compress.
fn noise(seed: Word, len: Word) -> Vec<Word> {
    (1..=len).map(|index| (seed * len + index).wrapping_mul(0x5851_f42d_4c95_7f2d)).collect()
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
        history.publish(slot, &mut state(words), Placement::default()).unwrap();
    }
    let mut pair = Pair::new(history);
    pair.exchange();
    let mut shown = Vec::new();
    pair.receiver.play(3.0, |slot, it| shown.push((slot, it.sample.words.len())));
    assert_eq!(shown, [(0, 0)]);
}

#[test]
fn nothing_starves_when_far_more_changes_than_fits() {
    let mut pair = Pair::new(History::default());
    let mut last_heard = [0; 200];
    for round in 1..200 {
        for slot in 0..200 {
            // One is as large as a whole snapshot allows.
            pair.set(slot, &noise(round * 200 + slot as Word, if slot == 150 { LARGEST } else { 4 }));
        }
        pair.exchange();
        pair.arrivals().into_iter().for_each(|slot| last_heard[slot] = round);
        assert!(last_heard.iter().all(|heard| round - heard <= 60), "round {round}: {last_heard:?}");
    }
}

#[test]
fn a_player_and_a_backlog_of_the_largest_states_take_turns() {
    let mut pair = Pair::new(History::default());
    (1..=50).for_each(|slot| pair.set(slot, &noise(slot as Word, LARGEST)));
    let mut heard = Vec::new();
    for round in 0..110 {
        let words = noise(round, 20);
        pair.set_state(0, State { words: words.clone(), ..players(words) });
        pair.exchange();
        heard.extend(pair.arrivals());
    }
    assert!((1..=50).all(|slot| heard.contains(&slot)), "{heard:?}");
    assert!(heard.iter().filter(|&&slot| slot == 0).count() >= 55, "{heard:?}");
}

fn players(owner_words: Vec<Word>) -> State {
    State { owner: Some(VIEWER), owner_words, prediction_target: PredictionTarget::ThoseNear, ..state(&[1]) }
}

fn body_at(metres: Word, round: Word) -> State {
    let (pose, momentum) = (
        Pose { position: [metres * 4096, round * 77, 0], ..Pose::default() },
        Momentum { linear: [0, round, 0], ..Momentum::default() },
    );
    State { pose, momentum, prediction_target: PredictionTarget::ThoseNear, ..state(&[1]) }
}

#[test]
fn what_is_near_is_exact_the_next_nearest_are_in_every_snapshot_and_the_rest_in_every_third() {
    let mut pair = Pair::new(History::default());
    pair.set_state(0, players(vec![1]));
    for round in 0..30 {
        (1..=40).for_each(|slot| pair.set_state(slot, body_at(3 * slot as Word, round)));
        pair.exchange();
    }
    let seen = |slot| (pair.receiver.latest(slot).unwrap().level, pair.sender.sends(slot));
    assert_eq!(
        [3, 5, 20, 30].map(seen),
        [(UpdateTier::Exact, 30), (UpdateTier::Frequent, 30), (UpdateTier::Frequent, 30), (UpdateTier::Slow, 10)]
    );
    let (exact, truth) = (pair.receiver.latest(3).unwrap(), body_at(9, 29));
    assert_eq!((exact.pose, exact.momentum), (truth.pose, truth.momentum));

    // What comes to rest ends with every bit of its pose.
    (0..8).for_each(|_| _ = pair.exchange());
    assert_eq!(pair.receiver.latest(30).unwrap().pose, body_at(90, 29).pose);
}

#[test]
fn a_state_that_cannot_fit_is_refused_and_the_last_one_stays() {
    let mut pair = Pair::new(History::default());
    pair.set(0, &[1]);
    pair.exchange();
    for words in [noise(1, 120), vec![0; MAX_STATE_WORDS + 1]] {
        pair.set(0, &words);
        assert!(pair.publish().is_err());
        pair.exchange();
    }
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
    pair.receiver.play(pair.tick as f64 - 2.0, |_, _| {});
    pair.set(0, &[13]);
    pair.exchange();
    let mut blends = Vec::new();
    for ticks_ago in [4.0, 1.5] {
        pair.receiver.play(pair.tick as f64 - ticks_ago, |_, shown| {
            blends.extend(shown.towards.map(|(to, progress)| (shown.sample.words[0], to.words[0], progress)));
        });
    }
    assert_eq!(blends, [(10, 13, 0.5)]);
}

#[test]
fn deltas_go_on_across_every_power_of_two_of_the_tick() {
    for bits in 8..38 {
        let mut pair = Pair::new(History::default());
        pair.tick = ((1 << bits) / 3 - 5) * 3;
        for round in 0..10 {
            pair.set(0, &[round]);
            pair.exchange();
            assert_eq!(pair.seen(0), [round], "{bits}");
        }
    }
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
            pair.receiver.play(pair.tick as f64 - 7.0, |_, _| {});
        }
        (0..24).for_each(|_| _ = pair.exchange());
        prop_assert_eq!((0..12).map(|slot| pair.seen(slot)).collect::<Vec<_>>(), truth);
    }

    #[test]
    fn a_damaged_backlog_is_refused_whole_or_stays_within_the_limits(damage in vec((1..400_usize, 0..8_u8), 0..4)) {
        let states: Vec<_> = (0..9).map(|seed| State { words: noise(seed, 5), ..body_at(seed, 1) }).collect();
        let (mut message, count) = backlog::write(7, VIEWER, states.iter().enumerate());
        let (mut receiver, len) = (SnapshotReceiver::default(), message.len());
        damage.iter().for_each(|(byte, bit)| message[1 + byte % (len - 1)] ^= 1_u8 << bit);
        let (taken, mut shown) = (receiver.read_backlog(&message), Vec::new());
        receiver.play(f64::INFINITY, |_, it| shown.push((it.sample.words.to_vec(), it.sample.pose)));
        prop_assert!(taken.is_some() || shown.is_empty());
        prop_assert!(shown.iter().all(|(words, _)| words.len() <= MAX_STATE_WORDS));
        if damage.is_empty() {
            prop_assert_eq!((count, shown), (9, states.into_iter().map(|it| (it.words, it.pose)).collect()));
        }
    }

    #[test]
    fn arbitrary_bytes_show_nothing_beyond_the_limits(packets in vec(vec(any::<u8>(), 0..40), 1..200)) {
        let mut receiver = SnapshotReceiver::default();
        for packet in packets {
            if let Some(tick) = receiver.read(&mut BitReader::new(&packet)) {
                receiver.play(tick as f64 - 1.0, |_, shown| {
                    assert!(shown.sample.words.len() <= MAX_STATE_WORDS);
                    assert!(shown.towards.is_none_or(|(_, progress)| (0.0..=1.0).contains(&progress)));
                });
            }
        }
    }
}

#[test]
fn snapshots_that_would_fill_the_client_are_dropped() {
    const RECORDS: usize = 64;
    let (mut receiver, receipt) = (SnapshotReceiver::default(), Receipt { newest: 0, echo: None });
    // Zeros cost almost no bytes. The last word of a forged record's head counts those that follow.
    let mut records = vec![vec![0; 17 + MAX_STATE_WORDS]; RECORDS];
    let is_taken = |&number: &usize| {
        for (slot, record) in (number * RECORDS..).zip(&mut records) {
            (record[0], record[16]) = (slot as Word, MAX_STATE_WORDS as Word);
        }
        let packet = forgery::forge(receipt, number as u64, &records);
        let from = &mut BitReader::new(&packet);
        Receipt::read(from).and_then(|_| receiver.read(from)).is_some()
    };
    let taken = within_mib(270, || (1..200).take_while(is_taken).count());
    assert_eq!(taken, (256 << 20) / (RECORDS * MAX_STATE_WORDS * size_of::<Word>()) - 1);
}

#[test]
fn a_backlog_that_would_fill_the_client_is_refused() {
    // States that differ in one word cost a few bytes each.
    let states = [1, 2].map(|last| state(&[vec![0; MAX_STATE_WORDS - 1], vec![last]].concat()));
    let (mut receiver, mut slots) = (SnapshotReceiver::default(), 0);
    let mut is_taken = || {
        let (message, count) = backlog::write(1, VIEWER, (slots..).zip(states.iter().cycle()));
        slots += count;
        receiver.read_backlog(&message).is_some()
    };
    let taken = within_mib(270, || (0..100).take_while(|_| is_taken()).count());
    assert!((1..100).contains(&taken), "{taken}");
}
