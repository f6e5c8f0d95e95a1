use proptest::collection::vec;
use proptest::prelude::*;

use crate::memory::within_mib;
use crate::net::wire::ack::Ack;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::inputs::{InputReceiver, InputSender, MAX_INPUT_WORDS, Rejected};
use crate::net::wire::{SNAPSHOT_BYTES, Word};

const RIGHT: Word = 1;
const LEFT: Word = -1;

fn packet(sender: &mut InputSender) -> Vec<u8> {
    let mut out = BitWriter::default();
    sender.write(0, Ack::default(), &mut out);
    out.bytes().to_vec()
}

fn first_word(receiver: &mut InputReceiver, tick: u64) -> Option<Word> {
    receiver.at(tick).map(|(_, words)| words[0])
}

#[test]
fn an_input_holds_from_its_tick_until_the_next_or_until_it_expires() {
    let (mut sender, mut receiver) = (InputSender::default(), InputReceiver::default());
    for (tick, word) in [(10, RIGHT), (13, LEFT)] {
        sender.push(tick, &[word, 0]);
        receiver.read(&packet(&mut sender), 5).unwrap();
    }
    let seen = [9, 12, 14, 28, 29].map(|tick| first_word(&mut receiver, tick));
    assert_eq!(seen, [None, Some(RIGHT), Some(LEFT), Some(LEFT), None]);
}

#[test]
fn inputs_are_repeated_until_acknowledged() {
    let (mut sender, mut receiver) = (InputSender::default(), InputReceiver::default());
    (1..=5).for_each(|tick| sender.push(tick, &[tick as Word * 1000, 0]));
    let all_five = packet(&mut sender);
    receiver.read(&all_five, 1).unwrap();
    assert_eq!([1, 2, 3, 4, 5].map(|tick| first_word(&mut receiver, tick)), [1000, 2000, 3000, 4000, 5000].map(Some));
    assert_eq!(packet(&mut sender), all_five);
    sender.acknowledge(receiver.receipt().newest);
    assert_eq!(packet(&mut sender), packet(&mut InputSender::default()));
}

#[test]
fn an_input_for_the_far_future_is_rejected_and_blocks_no_later_one() {
    within_mib(1, || {
        let (mut sender, mut receiver) = (InputSender::default(), InputReceiver::default());
        sender.push(1000, &[LEFT, 0]);
        assert_eq!(receiver.read(&packet(&mut sender), 1), Err(Rejected::TooEarly(Ack::default())));
        sender.push(2, &[RIGHT, 0]);
        receiver.read(&packet(&mut sender), 1).unwrap();
        assert_eq!([2, 1000].map(|tick| first_word(&mut receiver, tick)), [Some(RIGHT), None]);
    });
}

#[test]
fn the_largest_inputs_still_fit_in_a_datagram_with_the_newest_kept() {
    let (mut sender, mut receiver) = (InputSender::default(), InputReceiver::default());
    (1..=40).for_each(|tick| sender.push(tick, &[if tick % 2 == 0 { Word::MIN } else { 0 }; MAX_INPUT_WORDS]));
    let bytes = packet(&mut sender);
    assert!(bytes.len() <= SNAPSHOT_BYTES);
    receiver.read(&bytes, 40).unwrap();
    assert_eq!(first_word(&mut receiver, 40), Some(Word::MIN));
}

/// Ticks 1 to 40 of a button, in packets of three. Those that start at the `late` ticks come with the one after.
fn acted(is_down: fn(u64) -> bool, late: &[u64]) -> Vec<u64> {
    let (mut sender, mut receiver, mut acted) = (InputSender::default(), InputReceiver::default(), Vec::new());
    for first in (1..40).step_by(3) {
        (first..first + 3).for_each(|tick| sender.push(tick, &[is_down(tick).into(), 0]));
        if !late.contains(&first) {
            receiver.read(&packet(&mut sender), first).unwrap();
        }
        acted.extend((first..first + 3).filter(|&tick| first_word(&mut receiver, tick) == Some(1)));
    }
    acted
}

#[test]
fn a_press_that_comes_late_acts_once_and_the_rest_keeps_its_time() {
    assert_eq!(acted(|tick| [8, 20].contains(&tick), &[7]), [10, 20]);
    assert_eq!(acted(|tick| [7, 9, 20].contains(&tick), &[7, 10]), [13, 15, 20]);
    assert_eq!(acted(|tick| (8..=14).contains(&tick), &[7]), [10, 11, 12, 13, 14]);
}

#[test]
fn a_pulse_is_not_repeated_while_its_release_is_late_and_a_held_button_stays_down() {
    assert_eq!(acted(|tick| [2, 12].contains(&tick), &[13]), [2, 12]);
    assert_eq!(
        acted(|tick| [2, 3].contains(&tick) || (12..=17).contains(&tick), &[13]),
        [2, 3, 12, 13, 14, 15, 16, 17]
    );
}

#[test]
fn a_client_cannot_claim_to_show_much_older_than_the_snapshot_that_it_acknowledges() {
    let (mut sender, mut receiver, mut out) = (InputSender::default(), InputReceiver::default(), BitWriter::default());
    let mut ack = Ack::default();
    ack.add(100);
    sender.push(305, &[RIGHT, 4000]);
    sender.write(0, ack, &mut out);
    receiver.read(out.bytes(), 304).unwrap();
    assert_eq!(receiver.at(305), Some((305, &[RIGHT, 4 * (5 + 24)][..])));
}

proptest! {
    #[test]
    fn arbitrary_bytes_queue_nothing_beyond_the_limits(packets in vec(vec(any::<u8>(), 0..40), 1..50)) {
        let mut receiver = InputReceiver::default();
        for (tick, packet) in (1..).zip(packets) {
            _ = receiver.read(&packet, tick);
            prop_assert!(receiver.receipt().newest <= tick + 64);
            prop_assert!(receiver.at(tick).is_none_or(|(_, words)| words.len() <= MAX_INPUT_WORDS + 17));
        }
    }
}
