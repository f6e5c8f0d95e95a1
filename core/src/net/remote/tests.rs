//! What only a peer that breaks the protocol can send.

use proptest::collection::vec;
use proptest::prelude::*;

use super::rpc_payload::MAX_WORDS;
use super::*;
use crate::app::App;
use crate::ecs::Side;
use crate::memory::within_mib;
use crate::message::To;
use crate::net::input::InputType;
use crate::net::predict::Predictor;
use crate::net::replicate::mirror::Mirror;
use crate::net::replicate::words::Writer;
use crate::net::replicate::{EXACT, Replicate};
use crate::net::varint;
use crate::net::wire::Word;
use crate::scene::{Name, Scene, Spawner};
use crate::spatial::Transform;

#[derive(crate::Message, Clone)]
#[message(net = to_client)]
struct Decree(String);

#[derive(crate::Component, crate::net::Input, Clone, Default, PartialEq)]
struct Nod(bool);

fn end(side: Side) -> App {
    let mut app = App::with_side(side);
    install(app.world_mut(), &[ComponentType::of::<Name>(), ComponentType::of::<Transform>()]);
    app
}

fn bytes_of(words: &[Word]) -> Vec<u8> {
    // The mark, the scene, and no entities mentioned.
    let mut bytes = vec![0, 0, 0];
    varint::write_words(&mut bytes, words);
    bytes
}

/// Returns whether the payload was admitted, and asserts that a dropped one leaves no entity behind.
fn admit(app: &mut App, words: &[Word]) -> bool {
    let (rpc_payload, before) = (RpcPayload::from_bytes(&bytes_of(words)).unwrap(), app.world().len());
    Admission::new(app.world_mut(), &NetIds::default(), 0).admit(&rpc_payload, Entity::PLACEHOLDER);
    let is_taken = take_dropped(app.world_mut()) == 0;
    assert!(is_taken || app.world().len() == before);
    is_taken
}

/// An entity with one component in JSON.
fn entity_with<T: crate::ecs::Component>(json: &str) -> Vec<Word> {
    let (mut words, ids) = (vec![Content::ENTITY], NetIds::default());
    [ComponentType::of::<T>().name().path(), json.to_owned()].to_words(&mut Writer::new(&mut words, &ids, true), EXACT);
    words.push(0);
    words
}

fn decree(text: &str) -> RpcPayload {
    let mut server = end(Side::Server);
    server.world_mut().send(None, To::All, Decree(text.to_owned()));
    server.tick().unwrap();
    take_outgoing(server.world_mut()).remove(0).seal(&NetIds::default(), 0)
}

#[test]
fn a_message_is_taken_only_whole_and_by_the_side_that_it_is_for() {
    let words = decree("hear ye").words;
    assert_eq!([Side::Client, Side::Server].map(|side| admit(&mut end(side), &words)), [true, false]);
    assert!(!admit(&mut end(Side::Client), &[&words[..], &[0]].concat()));
    assert!((0..words.len()).all(|length| !admit(&mut end(Side::Client), &words[..length])));
}

#[test]
fn the_handshake_names_every_message_that_travels() {
    assert!(rpc::layouts().any(|(name, _)| name == "graftwork::net::remote::tests::Decree"));
}

#[test]
fn json_that_is_wrong_or_would_spawn_more_is_dropped() {
    let mut client = end(Side::Client);
    assert!(admit(&mut client, &entity_with::<Name>(r#""sound""#)));
    for json in ["", "7", r#""open"#, &"[".repeat(20_000)] {
        assert!(!admit(&mut client, &entity_with::<Name>(json)));
    }
    Scene::from_ron(r#"(version: 1, prefabs: [(name: "p")])"#).unwrap().spawn(client.world_mut()).unwrap();
    let spawner = r#"{"prefab": "p", "count": 1000, "half_extents": [1, 1, 1]}"#;
    assert!(!admit(&mut client, &entity_with::<Spawner>(spawner)));
}

#[test]
fn a_client_holds_only_so_much_of_what_a_server_sends() {
    within_mib(9, || {
        assert!(RpcPayload::from_bytes(&bytes_of(&[0; MAX_WORDS + 1])).is_none());
        let (mut inbox, largest) = (Inbox::default(), bytes_of(&[0; MAX_WORDS]));
        assert_eq!((0..1000).filter(|_| inbox.push(&largest).is_some()).count(), 255);
    });
}

#[test]
fn a_message_waits_only_so_long_and_not_at_all_for_an_entity_that_has_gone() {
    let (mut server, mut ids) = (end(Side::Server), NetIds::default());
    let sender = server.world_mut().spawn(());
    ids.bind(0, 1, sender);
    server.world_mut().send(sender, To::All, Decree(String::new()));
    server.tick().unwrap();
    let bytes = take_outgoing(server.world_mut()).remove(0).seal(&ids, 0).to_bytes();
    let arrives_at = |ids: NetIds| {
        let (mut client, mut inbox, input) = (end(Side::Client), Inbox::default(), InputType::of::<Nod>());
        let mut mirror = Mirror::new(client.world(), &[], input);
        let predictor = Predictor::new(client.world_mut(), &mirror, input, 0);
        mirror.ids = ids;
        inbox.push(&bytes).unwrap();
        (1..1000).find(|_| {
            inbox.admit(client.world_mut(), &mut mirror, &predictor, 0);
            !exchange(client.world_mut()).arrived.is_empty()
        })
    };
    ids.release(0);
    assert_eq!([ids, NetIds::default()].map(arrives_at), [Some(1), Some(120)]);
}

#[test]
fn a_scene_that_is_sent_follows_no_import() {
    let file = tempfile::Builder::new().suffix(".ron").tempfile().unwrap();
    std::fs::write(&file, r#"(version: 1, prefabs: [(name: "secret")])"#).unwrap();
    let scene = Scene::from_ron(&format!("(version: 1, imports: [{:?}])", file.path())).unwrap();
    let mut sources = scene.sources();
    assert!(Scene::from_sources(sources.clone()).unwrap().has_prefab("secret"));
    sources.truncate(1);
    assert!(!Scene::from_sources(sources).unwrap().has_prefab("secret"));
}

proptest! {
    #[test]
    fn parcels_survive_the_round_trip(text: String, words in vec(any::<Word>(), 0..20)) {
        prop_assert_eq!(RpcPayload::from_bytes(&decree(&text).to_bytes()), Some(decree(&text)));
        prop_assert_eq!(RpcPayload::from_bytes(&bytes_of(&words)).unwrap().words, words);
    }

    #[test]
    fn any_bytes_give_at_most_a_word_each(bytes in vec(prop_oneof![0..4_u8, any::<u8>()], 0..40)) {
        let rpc_payload = RpcPayload::from_bytes(&[&[0], &bytes[..]].concat());
        prop_assert!(rpc_payload.is_none_or(|rpc_payload| rpc_payload.words.len() <= bytes.len()));
    }

    #[test]
    fn spoilt_words_are_taken_or_leave_nothing(place in 0..16_usize, word in prop_oneof![-2..9 as Word, any::<Word>()]) {
        for mut words in [decree("hear ye").words, entity_with::<Name>(r#""a name""#)] {
            let place = place % words.len();
            words[place] = word;
            for mut app in [Side::Client, Side::Server].map(end) {
                admit(&mut app, &words);
                prop_assert!(app.tick().is_ok());
            }
        }
    }
}
