//! What only a server that breaks the protocol can send.

use proptest::collection::vec;
use proptest::prelude::*;

use super::catalog::catalog;
use super::mirror::Mirror;
use super::state::write_part;
use crate::Component;
use crate::ecs::World;
use crate::net::Input;
use crate::net::input::InputType;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::history::{History, State};
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::sender::SnapshotSender;
use crate::net::wire::{SNAPSHOT_INTERVAL, Word};
use crate::scene::Scene;

const SLOTS: usize = 5;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Nod;

/// Near enough to a sound state to get past the first checks: cycles of parents, members claimed twice, and so on.
fn state() -> impl Strategy<Value = Vec<Word>> {
    let reference = || 0..=SLOTS as Word;
    let origin = prop_oneof![
        Just(vec![0]),
        (0..3_i64).prop_map(|gone| vec![1, 1, Word::from(b'p'), 1, gone]),
        (reference(), 0..3_i64).prop_map(|(root, index)| vec![2, root, index]),
        vec(-1..3_i64, 0..4),
    ];
    let part = (0..catalog().len(), vec(prop_oneof![9 => 0..4_i64, 1 => any::<Word>()], 9..12));
    (0..2_i64, 0..3_i64, reference(), origin, vec(part, 0..3)).prop_map(|(generation, role, parent, origin, parts)| {
        let mut words = [vec![generation, role, parent], origin].concat();
        parts.into_iter().for_each(|(ty, part)| write_part(&mut words, ty, |words| words.extend(part)));
        words
    })
}

proptest! {
    #[test]
    fn whatever_states_arrive_the_client_ends_clean_once_they_are_withdrawn(
        rounds in vec(vec((0..SLOTS, state()), 0..6), 1..12),
    ) {
        let mut world = World::new();
        let level = r#"(version: 1, prefabs: [(name: "p", children: [(name: "a"), (name: "b")])])"#;
        Scene::from_ron(level).unwrap().spawn(&mut world).unwrap();
        let mut mirror = Mirror::new(&[], InputType::of::<Nod>());
        let (mut history, mut receiver) = (History::default(), SnapshotReceiver::default());
        let mut sender = SnapshotSender::new(0, &history);
        let withdrawal = (0..SLOTS).map(|slot| (slot, Vec::new())).collect();
        for (round, states) in (1..).zip(rounds.into_iter().chain([withdrawal])) {
            for (slot, words) in states {
                history.publish(slot, &mut State { words, ..State::default() }).unwrap();
            }
            let mut packet = BitWriter::default();
            sender.write(round * SNAPSHOT_INTERVAL, &history, &mut packet);
            let tick = receiver.read(&mut BitReader::new(packet.bytes())).unwrap() as f64;
            sender.acknowledge(receiver.ack());
            mirror.play(&mut world, &mut receiver, tick - 1.0);
            mirror.play(&mut world, &mut receiver, tick);
        }
        prop_assert_eq!(world.len(), 0);
    }
}
