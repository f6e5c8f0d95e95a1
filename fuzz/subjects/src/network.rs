//! A server and a client, each with a peer that has made a real connection and then follows a script.

use std::sync::LazyLock;

use graftwork::__private::net::rig::{self, ClientRig, Heard, Layer, ServerRig};
use graftwork::net::Connection;
use graftwork::prelude::*;

use crate::game::{self, YARD, game};
use crate::{NUMBERS, Subject, script, words_of};

/// Datagrams to a server.
pub const SERVER: Subject = Subject { run: to_server, seeds: || scripts(|talk| &talk.up), words };

/// Datagrams to a client.
pub const CLIENT: Subject = Subject { run: to_client, seeds: || scripts(|talk| &talk.down), words };

/// What snapshots say, with their bits and their timing right.
pub const SNAPSHOT: Subject = Subject { run: snapshots, seeds: snapshot_seeds, words: || script::words().collect() };

/// A script's first kinds of piece. Each sends its bytes.
const LAYERS: [Layer; 4] = [Layer::Datagram, Layer::Payload, Layer::Message, Layer::Packet];
const TICK: u8 = 4;
/// The first message that an honest peer sends. It names types and hashes, which differ from build to build.
const GREET: u8 = 5;
/// To a server: says goodbye, and connects anew. To a client: a tick too.
const RECONNECT: u8 = 6;
const KINDS: u8 = 7;

/// A script's length would otherwise buy coverage with time.
const MOST_PIECES: usize = 160;

fn words() -> Vec<Vec<u8>> {
    let handshake = r#"{"Play":{"name":"a"}} "Ready" {"Refused":{"reason":""}} \u202e \ud800 true false null [] {}"#;
    // A lane, then renet's packet: one message of one piece, a slice, and acknowledgements.
    let payloads: [&[u8]; 3] =
        [b"\x01\0\0\x09\0\0\x01\x02\x02\0\0", b"\x01\0\x02\x09\0\0\0\x01\x01\0", b"\x01\0\x04\x09\x05\x01\0"];
    script::words().chain(words_of(handshake)).chain(words_of(NUMBERS)).chain(payloads.map(Vec::from)).collect()
}

/// What an honest client and server said to each other, tick by tick.
#[derive(Default)]
struct Talk {
    up: Vec<Heard>,
    down: Vec<Heard>,
}

impl Talk {
    /// `act` is given the tick, the server's world and the client's.
    fn overhear(ticks: u32, act: impl Fn(u32, &mut World, &mut World)) -> Self {
        let (mut server, mut client) = (ServerRig::new(&game()).unwrap(), ClientRig::new(&game()).unwrap());
        let (peer, mut talk) = (server.connect().unwrap(), Self::default());
        let inside = |heard: &Heard| heard.clone().into_iter().filter(|(layer, _)| *layer != Layer::Datagram);
        for tick in 0..ticks {
            act(tick, server.app().world_mut(), client.app().world_mut());
            let up = client.take_heard();
            inside(&up).for_each(|(layer, bytes)| server.send(peer, layer, &bytes));
            server.tick().unwrap();
            let down = server.take_heard(peer);
            inside(&down).for_each(|(layer, bytes)| client.send(layer, &bytes));
            client.tick().unwrap();
            talk.up.push(up);
            talk.down.push(down);
        }
        talk
    }

    fn all() -> [Self; 3] {
        let busy = |tick, server: &mut World, client: &mut World| match tick {
            4 => game::add_things(server),
            14 => game::speak_up(client),
            _ => {}
        };
        let changing = |tick, server: &mut World, _: &mut World| {
            if tick == 11 {
                server.change_scene_to(Scene::from_ron(&YARD.replace("-4", "4")).unwrap()).unwrap();
            }
        };
        [Self::overhear(14, |_, _, _| ()), Self::overhear(26, busy), Self::overhear(26, changing)]
    }
}

fn of_layer(ticks: &[Heard], wanted: Layer) -> impl Iterator<Item = &[u8]> {
    ticks.iter().flatten().filter(move |(layer, _)| *layer == wanted).map(|(_, bytes)| &bytes[..])
}

/// A client's greeting, and a server's welcome.
static GREETINGS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let talk = Talk::overhear(3, |_, _, _| ());
    [talk.up, talk.down].map(|ticks| of_layer(&ticks, Layer::Message).next().unwrap().to_vec())
});

fn scripts(side: fn(&Talk) -> &[Heard]) -> Vec<Vec<u8>> {
    let script = |talk: &Talk, is_verbatim: bool| {
        let piece = |(layer, bytes): &(Layer, Vec<u8>)| match layer {
            _ if !is_verbatim && GREETINGS.contains(bytes) => Some((GREET, Vec::new())),
            Layer::Datagram if !is_verbatim => None,
            _ => Some((LAYERS.iter().position(|it| it == layer)? as u8, bytes.clone())),
        };
        script::join(side(talk).iter().flat_map(|heard| heard.iter().filter_map(piece).chain([(TICK, Vec::new())])))
    };
    let talks = Talk::all();
    talks.iter().map(|talk| script(talk, false)).chain([script(&talks[0], true)]).collect()
}

/// Nothing that one client does gives the server's tick an error, disturbs another, or outlasts its connection.
fn to_server(input: &[u8]) -> bool {
    let mut rig = ServerRig::new(&game()).unwrap();
    let bystander = rig.connect().unwrap();
    rig.send(bystander, Layer::Message, &GREETINGS[0]);
    rig.send(bystander, Layer::Message, br#"{"Play":{"name":"bystander"}}"#);
    rig.tick().unwrap();
    let (entities, mut rogue, mut has_played) = (rig.app().world().len(), rig.connect().unwrap(), false);
    for (kind, bytes) in script::pieces(input).take(MOST_PIECES) {
        match kind % KINDS {
            TICK => rig.tick().unwrap(),
            GREET => rig.send(rogue, Layer::Message, &GREETINGS[0]),
            RECONNECT if rogue < 3 => {
                rig.leave(rogue);
                rogue = rig.connect().unwrap();
            }
            RECONNECT => {}
            layer => rig.send(rogue, LAYERS[usize::from(layer)], bytes),
        }
        has_played |= rig.app().world().view::<&Connection>().iter().count() == 2;
    }
    rig.tick().unwrap();
    rig.leave(rogue);
    rig.tick().unwrap();
    assert!(rig.is_connected(bystander));
    assert_eq!(rig.app().world().len(), entities);
    has_played
}

/// A client may give errors and hang up, as long as it goes on running.
fn to_client(input: &[u8]) -> bool {
    let mut rig = ClientRig::new(&game()).unwrap();
    for (kind, bytes) in script::pieces(input).take(MOST_PIECES) {
        match kind % KINDS {
            TICK | RECONNECT => _ = rig.tick(),
            GREET => rig.send(Layer::Message, &GREETINGS[1]),
            layer => rig.send(LAYERS[usize::from(layer)], bytes),
        }
    }
    finish(rig)
}

fn finish(mut rig: ClientRig) -> bool {
    _ = rig.tick();
    _ = rig.app().draw(0.5);
    rig.leave();
    rig.ticks_played() > 0
}

/// Each piece is a record. One of an odd kind is the last of its snapshot.
fn snapshots(input: &[u8]) -> bool {
    let (mut rig, mut records) = (ClientRig::new(&game()).unwrap(), Vec::new());
    rig.send(Layer::Message, &GREETINGS[1]);
    rig.tick().unwrap();
    for (kind, bytes) in script::pieces(input).take(MOST_PIECES / 3) {
        records.push(script::unpack(bytes));
        if kind % 2 == 1 {
            _ = rig.play_snapshot(&std::mem::take(&mut records));
        }
    }
    finish(rig)
}

fn snapshot_seeds() -> Vec<Vec<u8>> {
    let pieces = |records: Vec<Vec<i64>>| {
        let last = records.len().saturating_sub(1);
        records.into_iter().enumerate().map(move |(index, words)| (u8::from(index == last), script::pack(&words)))
    };
    let seed = |talk: &Talk| {
        script::join(rig::unpack_snapshots(of_layer(&talk.down, Layer::Packet)).into_iter().flat_map(pieces))
    };
    Talk::all()[..2].iter().map(seed).collect()
}
