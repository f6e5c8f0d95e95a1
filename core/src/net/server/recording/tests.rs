use std::cell::RefCell;
use std::io::{self, Cursor};
use std::rc::Rc;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::app::{App, Stage, System};
use crate::ecs::{Entity, Query, Side};
use crate::memory::within_mib;
use crate::message::{Mailbox, To};
use crate::net::{Game, Lab, Link, Mine, SendTo};
use crate::scene::{Name, Scene};
use crate::spatial::Transform;
use crate::{Component, Message};

#[derive(Component, crate::net::Input, Clone, Default, PartialEq)]
struct Push(i8);

#[derive(Message, Clone)]
#[message(net = to_server)]
struct Lift(Entity);

const LEVEL: &str = r#"(version: 1, prefabs: [(name: "player", components: { "Transform": () })])"#;

fn game(speed: f32) -> Game {
    let setup = move |app: &mut App| {
        let walk = move |mut walkers: Query<(&Push, &mut Transform)>| {
            walkers.iter_mut().for_each(|(push, it)| it.position.x += f32::from(push.0) * speed);
        };
        let lift = |mail: Mailbox, mut things: Query<&mut Transform>| {
            mail.read::<Lift>().try_for_each(|lift| things.get_mut(lift.0).map(|it| it.position.y += 1.0))
        };
        app.add_system(System::new(walk).stage(Stage::Predict)).add_system(System::new(lift).side(Side::Server));
    };
    let game = Game::new("pushers", setup).scene(Scene::from_ron(LEVEL).unwrap()).player::<Push>("player");
    game.bot(|world, _| Push(world.random().below(3) as i8 - 1)).accept_from_clients::<Name>()
}

#[derive(Clone, Default)]
struct Tape(Rc<RefCell<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A game with every kind of event in it, and its world's hash after each tick, from tick 0.
fn record() -> (Vec<u8>, Vec<u64>) {
    let (game, tape) = (game(1.0), Tape::default());
    let mut lab = Lab::new(&game, Link::default().rtt_ms(30).loss_percent(5.0).seed(7)).unwrap();
    let mut recorder = Recorder::start(&mut lab.server, tape.clone()).unwrap();
    let (first, second) = (lab.join_bot("first").unwrap(), lab.join_bot("second").unwrap());
    let mut hashes = vec![0; lab.server.ticks() as usize + 1];
    for step in 0..120 {
        match step {
            5 => lab.server.change_scene(Scene::from_ron(&LEVEL.replace("()", "(scale: (2, 2, 2))")).unwrap()).unwrap(),
            60 => lab.leave(second),
            70 => {
                let world = lab.client_mut(first).world_mut();
                let me = world.view::<(Entity, &Mine)>().iter().next().unwrap().0;
                world.send(None, To::All, Lift(me));
                world.spawn((Name::new("note"), SendTo::SERVER));
            }
            _ => {}
        }
        lab.run(1).unwrap();
        recorder.catch_up(&mut lab.server).unwrap();
        hashes.push(lab.server().world().state_hash());
    }
    let world = lab.server().world();
    let heights: Vec<_> = world.view::<&Transform>().iter().map(|it| it.position.y).collect();
    assert_eq!((heights, world.view::<&Name>().iter().filter(|it| it.as_str() == "note").count()), (vec![1.0], 1));
    lab.server.close().unwrap();
    recorder.catch_up(&mut lab.server).unwrap();
    (tape.0.take(), hashes)
}

/// Without the records that version 2 has added.
fn as_version_1(mut bytes: &[u8]) -> Vec<u8> {
    let (mut out, mut buffer) = (b"GRAFTREC\x01\0\0\0".to_vec(), Vec::new());
    frames::check_heading(&mut bytes).unwrap();
    while let frames::Frame::Record(record) = frames::read(&mut bytes, &mut buffer).unwrap() {
        (record[0] < 9).then(|| frames::write(&mut out, record).unwrap());
    }
    out
}

/// The last tick, the hash then, and whether the file was cut.
fn replay(game: &Game, bytes: &[u8]) -> Result<(u64, u64, bool)> {
    let (mut replay, mut server, _) = Replay::open(game, Cursor::new(bytes.to_vec()))?;
    while !replay.is_over() {
        replay.step(&mut server)?;
    }
    Ok((server.ticks(), server.app().world().state_hash(), replay.is_cut()))
}

#[test]
fn a_replay_has_the_servers_world_after_every_tick() {
    let (bytes, hashes) = record();
    for bytes in [as_version_1(&bytes), bytes] {
        let (mut replay, mut server, _) = Replay::open(&game(1.0), Cursor::new(bytes)).unwrap();
        for &expected in &hashes[1..] {
            replay.step(&mut server).unwrap();
            assert!(expected == 0 || Some(expected) == replay.outcome(&server).1, "tick {}", server.ticks());
        }
        replay.step(&mut server).unwrap();
        assert_eq!((replay.is_over(), replay.is_cut(), server.ticks() + 1), (true, false, hashes.len() as u64));
        assert_eq!(replay.divergence(), None);
    }
}

#[test]
fn under_other_rules_the_match_ends_as_it_did_and_the_check_says_from_which_tick() {
    let (bytes, _) = record();
    let [(same, _), (other, said)] = [1.0, 1.5].map(|speed| {
        let (mut replay, mut server, _) = Replay::open(&game(speed), Cursor::new(bytes.clone())).unwrap();
        while !replay.is_over() {
            replay.step(&mut server).unwrap();
        }
        let (server, hash) = replay.outcome(&server);
        ((Vec::from_iter(server.app().world().view::<&Transform>().iter().copied()), hash), replay.divergence())
    });
    assert!(same == other && same.0[0].position.x != 0.0 && same.1.is_some(), "{same:?} {other:?}");
    assert!(said.unwrap().starts_with("this is the match as played, but from tick 1 on its inputs give another"));
}

#[test]
fn a_reload_keeps_the_players_unless_their_prefab_has_changed_and_so_does_its_replay() {
    let (game, tape) = (game(1.0), Tape::default());
    let mut lab = Lab::new(&game, Link::default().rtt_ms(100).loss_percent(5.0).seed(7)).unwrap();
    let mut recorder = Recorder::start(&mut lab.server, tape.clone()).unwrap();
    let client = lab.join("first").unwrap();
    let with_a_rock = LEVEL.replace("prefabs: [", r#"entities: [(name: "rock")], prefabs: [(name: "other"), "#);
    for (text, height) in [
        (with_a_rock, 1.0),
        (LEVEL.replace("()", "(scale: (2, 2, 2))"), 0.0),
        (LEVEL.replace("()", "(scale: (2,2,2))"), 1.0),
    ] {
        let world = lab.client_mut(client).world_mut();
        let me = world.view::<(Entity, &Mine)>().iter().next().unwrap().0;
        world.send(None, To::All, Lift(me));
        lab.run(30).unwrap();
        lab.server.reload(Scene::from_ron(&text).unwrap()).unwrap();
        lab.run(90).unwrap();
        for app in [lab.server(), lab.client(client)] {
            assert_eq!(Vec::from_iter(app.world().view::<&Transform>().iter().map(|it| it.position.y)), [height]);
            assert_eq!(app.world().view::<&Name>().iter().any(|it| it.as_str() == "rock"), text.contains("rock"));
        }
        assert_eq!(lab.differences(client), []);
    }
    lab.server.close().unwrap();
    recorder.catch_up(&mut lab.server).unwrap();
    let (mut replay, mut server, _) = Replay::open(&game, Cursor::new(tape.0.take())).unwrap();
    while !replay.is_over() {
        replay.step(&mut server).unwrap();
    }
    assert_eq!(replay.divergence(), None);
    assert_eq!(Vec::from_iter(server.app().world().view::<&Transform>().iter().map(|it| it.position.y)), [1.0]);
}

#[test]
fn each_built_in_component_has_a_text_and_a_name_of_its_own() {
    use crate::net::replicate::catalog::built_ins;
    let names = built_ins().map(|(_, ty)| {
        assert!(ty.component.and_then(crate::scene::JsonForm::of).is_some(), "{}", ty.name);
        changes::Declaration::of(ty, false).name
    });
    assert_eq!(names.collect::<std::collections::HashSet<_>>().len(), built_ins().count());
}

#[test]
fn in_version_1_a_match_that_now_goes_otherwise_plays_every_record_and_says_from_which_tick() {
    let (bytes, hashes) = record();
    let (mut replay, mut server, _) = Replay::open(&game(1.5), Cursor::new(as_version_1(&bytes))).unwrap();
    while !replay.is_over() {
        replay.step(&mut server).unwrap();
    }
    assert_eq!((replay.is_cut(), server.ticks() + 1), (false, hashes.len() as u64));
    assert!(server.app().world().view::<&Name>().iter().any(|name| name.as_str() == "note"));
    let said = replay.divergence().unwrap();
    let expected = "from tick 1 on this is no longer the match as played: the world is as recorded at tick 0, and";
    assert!(said.starts_with(expected), "{said}");
}

#[test]
fn a_file_cut_anywhere_plays_up_to_the_cut() {
    let ((bytes, hashes), game, mut reached) = (record(), game(1.0), None);
    for length in (0..20).chain((20..bytes.len() - 40).step_by(61)).chain(bytes.len() - 40..bytes.len()) {
        match replay(&game, &bytes[..length]) {
            Ok((tick, _, is_cut)) => assert!(is_cut && reached.replace(tick) <= Some(tick), "{length}"),
            Err(error) => assert!(reached.is_none() && error.to_string().contains("cut short"), "{length}: {error}"),
        }
    }
    assert_eq!(reached, Some(hashes.len() as u64 - 1));
}

#[test]
fn a_wrong_byte_anywhere_is_reported() {
    let ((bytes, _), game) = (record(), game(1.0));
    for place in (0..bytes.len()).step_by(53) {
        let mut bytes = bytes.clone();
        bytes[place] ^= 1 << (place % 8);
        let error = replay(&game, &bytes).unwrap_err().to_string();
        assert!(error.contains(if place < 8 { "not a recording" } else { "is damaged after tick" }), "{error}");
    }
}

#[test]
fn other_rules_and_other_versions_are_reported_as_such() {
    let (mut bytes, _) = record();
    let error = |game: Game, bytes: &[u8]| replay(&game, bytes).unwrap_err().to_string();
    let chess = Game::new("chess", |_| {}).player::<Push>("player");
    assert_eq!(error(chess, &bytes), "recorded with different game rules: it is of the game `pushers`");
    bytes[8] = 3;
    assert!(error(game(1.0), &bytes).contains("has version 3 of the format, and this program reads up to version 2"));
}

/// The same bytes, again and again.
struct Endless(Cursor<Vec<u8>>);

impl io::Read for Endless {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.set_position(self.0.position() % self.0.get_ref().len() as u64);
        self.0.read(bytes)
    }
}

#[test]
fn a_record_or_a_tick_without_end_is_damage() {
    let (game, tape) = (game(1.0), Tape::default());
    Recorder::start(&mut Lab::new(&game, Link::default()).unwrap().server, tape.clone()).unwrap();
    let mut start = tape.0.take();
    frames::write(&mut start, b"\x01\x00ann").unwrap();
    let [mut leaving, mut sending] = [Vec::new(), Vec::new()];
    frames::write(&mut leaving, &[2, 1]).unwrap();
    let mut rpc_payload = vec![3, 0, 0, 0, 0];
    crate::net::varint::write_words(&mut rpc_payload, &[i64::MAX; 4096]);
    frames::write(&mut sending, &rpc_payload).unwrap();
    let length = ((64_u32 << 20) + 1).to_le_bytes();
    for frame in [[&length[..], &frames::check::<2>(&length)].concat(), leaving, sending] {
        let file = io::Read::chain(Cursor::new(start.clone()), Endless(Cursor::new(frame)));
        let (mut replay, mut server, _) = Replay::open(&game, file).unwrap();
        let error = within_mib(40, || replay.step(&mut server)).unwrap_err();
        assert_eq!(error.to_string(), "the recording is damaged after tick 0");
    }
}

#[test]
fn changes_that_would_pile_up_in_a_tick_are_damage() {
    use changes::{Change, Declaration, SpawnOrigin, Splice};
    let (game, tape) = (game(1.0), Tape::default());
    Recorder::start(&mut Lab::new(&game, Link::default()).unwrap().server, tape.clone()).unwrap();
    let frame = |changes: &[Change]| {
        let (mut record, mut frame) = (vec![9], Vec::new());
        changes.iter().for_each(|change| change.write(&mut record));
        frames::write(&mut frame, &record).map(|()| frame).unwrap()
    };
    let player = crate::net::replicate::catalog::derived().find(|(_, ty)| ty.name.short() == "Player").unwrap().1;
    let (long, value) = (vec![0; 1 << 20], |splice| Change::Words { subject: 1, ty: 0, splice });
    let start = frame(&[
        Change::Declare(Declaration::of(player, false)),
        Change::Spawn { subject: 1, generation: 1, origin: SpawnOrigin::Plain },
        value(Splice::between(&[], &long)),
    ]);
    let start = [tape.0.take(), start].concat();
    for change in
        [value(Splice::between(&long, &long)), Change::RpcPayload { words: vec![1; 4096], positions: Vec::new() }]
    {
        let file = io::Read::chain(Cursor::new(start.clone()), Endless(Cursor::new(frame(&[change]))));
        let (mut replay, mut server, _) = Replay::open(&game, file).unwrap();
        let error = within_mib(120, || replay.step(&mut server)).unwrap_err();
        assert_eq!(error.to_string(), "the recording is damaged after tick 0");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    /// The frames have valid checks, so their records reach the game.
    #[test]
    fn records_of_any_bytes_end_the_replay_or_are_played(records in vec((1..7_u8, vec(0..4_u8, 0..9)), 1..20)) {
        let (game, tape) = (game(1.0), Tape::default());
        let mut lab = Lab::new(&game, Link::default()).unwrap();
        Recorder::start(&mut lab.server, tape.clone()).unwrap();
        let mut bytes = tape.0.take();
        frames::write(&mut bytes, b"\x01\x00ann").unwrap();
        records.iter().for_each(|(kind, rest)| frames::write(&mut bytes, &[&[*kind], &rest[..]].concat()).unwrap());
        match replay(&game, &bytes) {
            Ok((ticks, _, is_cut)) => prop_assert!(is_cut && ticks <= records.len() as u64),
            Err(error) => prop_assert!(error.to_string().contains("damaged"), "{}", error),
        }
    }
}
