use std::net::Ipv4Addr;

use super::*;
use crate::memory::within_mib;
use crate::net::transport::{Arrival, ClientEndpoint, Closed, Key, ServerEndpoint, Token};

const TICK: Duration = Duration::from_millis(16);
const HOUR: Duration = Duration::from_secs(3600);

/// A label: these tests open no socket.
fn address(host: u32, port: u16) -> SocketAddr {
    (Ipv4Addr::from_bits(host), port).into()
}

fn client(token: Option<&Token>) -> ClientEndpoint {
    ClientEndpoint::new(address(0, 0), token).unwrap()
}

fn locked(key: &Key) -> ServerEndpoint {
    let mut server = ServerEndpoint::new(4);
    server.lock().insert(Lock::new(key.clone(), Some("home:1".to_owned()))).calendar = HOUR;
    server
}

/// One round trip. Returns what the server has sent.
fn exchange(server: &mut ServerEndpoint, client: &mut ClientEndpoint, from: SocketAddr) -> Vec<Vec<u8>> {
    client.update(TICK);
    client.outbox.drain(|_, datagram| _ = server.receive(from, &mut datagram.to_vec()));
    let mut sent = Vec::new();
    server.outbox.drain(|_, datagram| sent.push(datagram.to_vec()));
    sent.iter().for_each(|datagram| _ = client.receive(&mut datagram.clone()));
    sent
}

fn connect(server: &mut ServerEndpoint, token: Option<&Token>, from: SocketAddr) -> Result<(), Option<Closed>> {
    let mut client = client(token);
    (0..3).for_each(|_| _ = exchange(server, &mut client, from));
    if client.is_connecting() || client.closed().is_some() { Err(client.closed()) } else { Ok(()) }
}

#[test]
fn only_a_token_of_this_key_for_this_server_and_this_time_connects() {
    let key = Key::generate();
    let (mut server, good) = (locked(&key), key.sign("home:1", "ann", 2 * HOUR));
    let cases = [
        (None, Refusal::NoToken),
        (Some(Key::generate().sign("home:1", "ann", 2 * HOUR)), Refusal::OtherKey),
        (Some(key.sign("home:2", "ann", 2 * HOUR)), Refusal::OtherServer),
        (Some(Lock::new(key.clone(), None).own_token("bot")), Refusal::OtherServer),
        (Some(key.sign("home:1", "ann", HOUR)), Refusal::Expired),
    ];
    for (token, refusal) in cases {
        assert_eq!(connect(&mut server, token.as_ref(), address(1, 1)), Err(Some(Closed::Refused(refusal))));
    }
    assert_eq!((server.half_open(), server.refusals), (0, 5));
    let overheard = Token { secret: Secret::default(), ..good.clone() };
    assert_eq!(connect(&mut server, Some(&overheard), address(1, 1)), Err(None));
    assert_eq!(connect(&mut server, Some(&good), address(1, 1)), Ok(()));
    assert_eq!((server.connections(), server.pass(0).unwrap().name.as_str()), (1, "ann"));
    let refused = connect(&mut ServerEndpoint::new(4), Some(&good), address(1, 1));
    assert_eq!(refused, Err(Some(Closed::Refused(Refusal::NoKey))));
}

#[test]
fn the_longest_name_fits_and_no_changed_character_of_a_file_goes_unnoticed() {
    let key: Key = Key::generate().to_text().parse().unwrap();
    let text = key.sign("home:1", &"🦀".repeat(32), 2 * HOUR).to_text();
    let token: Token = format!("\u{feff}{}\r\n", text.trim()).parse().unwrap();
    assert_eq!(connect(&mut locked(&key), Some(&token), address(1, 1)), Ok(()));
    for place in 0..text.len() - 1 {
        let other = if &text[place..=place] == "A" { "B" } else { "A" };
        assert!([&text[..place], other, &text[place + 1..]].concat().parse::<Token>().is_err(), "{place}");
        assert!(text[..place].parse::<Token>().is_err(), "{place}");
    }
    assert_eq!(
        key.to_text().parse::<Token>().err().unwrap().to_string(),
        "this is not a token; the command `token` makes one"
    );
}

#[test]
fn requests_from_forged_addresses_take_little_room_and_keep_nobody_out() {
    within_mib(40, || {
        let (mut server, mut forger, mut request) = (ServerEndpoint::new(4), client(None), Vec::new());
        forger.update(TICK);
        forger.outbox.drain(|_, datagram| request = datagram.to_vec());
        for second in 0..20 {
            (0..500).for_each(|host| _ = server.receive(address(1000 * second + host, 9), &mut request.clone()));
            server.outbox.drain(|_, answer| assert!(answer.len() < request.len() / 3));
            assert!(server.half_open() < MAX_HALF_OPEN);
            assert_eq!(connect(&mut server, None, address(1, 1)), Ok(()));
            server.update(Duration::from_secs(1));
        }
        server.update(SILENCE);
        assert_eq!(server.half_open(), 0);
    });
}

#[test]
fn one_host_that_leaves_its_handshakes_half_open_keeps_no_other_out() {
    let mut server = ServerEndpoint::new(4);
    for port in 0..MAX_HALF_OPEN as u16 + 20 {
        let mut loiterer = client(None);
        // A cookie is shorter than a challenge, and costs a second request.
        if exchange(&mut server, &mut loiterer, address(1, port))[0].len() < 100 {
            exchange(&mut server, &mut loiterer, address(1, port));
        }
    }
    assert_eq!(server.half_open(), MAX_HALF_OPEN);
    assert_eq!(connect(&mut server, None, address(1, 999)), Err(None));
    assert_eq!(connect(&mut server, None, address(2, 1)), Ok(()));
}

#[test]
fn a_full_server_says_so_but_takes_one_who_comes_back_from_the_same_address() {
    let mut server = ServerEndpoint::new(1);
    let outcomes = [1, 2, 1].map(|host| connect(&mut server, None, address(host, 1)));
    assert_eq!((outcomes, server.connections()), ([Ok(()), Err(Some(Closed::Refused(Refusal::Full))), Ok(())], 1));
}

#[test]
fn a_reply_to_another_request_is_dropped() {
    let mut client = client(None);
    client.receive(&mut Reply::Refused(Refusal::Full).write(&Nonce::default()));
    assert_eq!((client.closed(), client.stats.dropped_datagrams), (None, 1));
}

#[test]
fn a_connection_repeats_no_number_of_its_challenges() {
    let (mut server, mut client, mut numbers) = (ServerEndpoint::new(4), client(None), Vec::new());
    let number = |datagram: &[u8]| if datagram[0] >> 4 == 0 { 0 } else { datagram[1] };
    for _ in 0..3 {
        client.update(KEEP_ALIVE_AFTER);
        client.outbox.drain(|_, it| assert_eq!(server.receive(address(1, 1), &mut it.to_vec()), Arrival::Nothing));
    }
    (0..2).for_each(|_| numbers.extend(exchange(&mut server, &mut client, address(1, 1)).iter().map(|it| number(it))));
    assert_eq!((numbers, client.is_connecting()), (vec![0, 1, 2, 3], false));
}
