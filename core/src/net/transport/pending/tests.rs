use std::net::Ipv4Addr;

use super::*;
use crate::memory::within_mib;
use crate::net::transport::{ClientEndpoint, Closed, Key, ServerEndpoint, Token};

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
    let token: Token = format!("{}\r\n", text.trim()).parse().unwrap();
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
    within_mib(2, || {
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
        exchange(&mut server, &mut loiterer, address(1, port));
        // A cookie costs a second request.
        if !loiterer.has_keys() {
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
    client.receive(&mut Reply::Refused(Refusal::Full).write(0));
    assert_eq!((client.closed(), client.stats.dropped_datagrams), (None, 1));
}

fn request_of(client: &mut ClientEndpoint) -> Vec<u8> {
    let mut request = Vec::new();
    client.update(TICK);
    client.outbox.drain(|_, datagram| request = datagram.to_vec());
    request
}

#[test]
fn a_key_and_a_token_of_version_1_still_connect() {
    let key = "graftwork-key-1.CqV1DWwop12Q1q8ZxRqiICpbL4aykfjon9nuy3L4Da7cO3ttJ7t27Q";
    let token = "graftwork-token-1.efJFdMpctBoLWRsC965BSYmiywPdph_u3yx5PmebrTsEWm_Dq1g1vd7tU9OIKmhDckOJqjQd\
        DeB3VlXXAqA4M5w-gd28D4mQIqhRKIkmuBa6Bbgy206OrS69EkHZ7MgOHMkeacP4kdXZcjXzaHpjv3Q2128mhmBqrxbYISb5W-3VhZ5BG_5ZyzQ";
    let mut server = ServerEndpoint::new(4);
    *server.lock() = Some(Lock::new(key.parse().unwrap(), Some("game.example:7979".to_owned())));
    assert_eq!(connect(&mut server, Some(&token.parse().unwrap()), address(1, 1)), Ok(()));
    assert_eq!(server.pass(0).unwrap().name, "Zoë");
}

#[test]
fn a_client_with_a_token_takes_no_server_that_lacks_the_key() {
    let token = Key::generate().sign("home:1", "ann", 2 * HOUR);
    let mut client = client(Some(&token));
    let datagram = request_of(&mut client);
    let request = Request::read(&datagram).unwrap();
    let (ticket, noise) = request.contents().unwrap();
    assert!(Responder::new(Some(&Secret::default()), ticket, noise).is_none());
    // An answer in which no secret plays a part, and then the true one.
    for (secret, is_taken) in [(None, false), (Some(&token.secret), true)] {
        let (_, answer) = Responder::new(secret, ticket, noise).unwrap().finish(1).unwrap();
        client.receive(&mut Reply::Accepted(&answer).write(request.fingerprint()));
        assert_eq!(client.has_keys(), is_taken);
    }
}

#[test]
fn a_damaged_request_or_reply_is_no_refusal() {
    let key = Key::generate();
    let token = key.sign("home:1", "ann", 2 * HOUR);
    let (mut server, mut client) = (locked(&key), client(Some(&token)));
    let request = request_of(&mut client);
    for place in 0..request.len() {
        let mut damaged = request.clone();
        damaged[place] ^= 1;
        server.receive(address(2, place as u16), &mut damaged);
        server.outbox.drain(|_, reply| {
            let mut reply = reply.to_vec();
            // The cookie is no part of the fingerprint, so a request that is damaged there gets a true reply.
            reply[0] ^= u8::from((3..11).contains(&place)) << 1;
            client.receive(&mut reply);
        });
    }
    assert_eq!((client.closed(), client.has_keys()), (None, false));
    assert!(server.refusals > 80, "each byte of the ticket gets one");
}

#[test]
fn a_request_of_another_version_is_told_so() {
    let (mut server, mut request) = (ServerEndpoint::new(4), request_of(&mut client(None)));
    request[2] += 1;
    let (fingerprint, mut reply) = (Request::read(&request).unwrap().fingerprint(), Vec::new());
    server.receive(address(1, 1), &mut request);
    server.outbox.drain(|_, datagram| reply = datagram.to_vec());
    assert_eq!(Reply::read(&reply, fingerprint), Some(Reply::Refused(Refusal::OtherVersion)));
}

#[test]
fn one_host_gets_only_so_many_handshakes_a_second() {
    within_mib(2, || {
        let mut server = ServerEndpoint::new(4);
        let mut connects = |host| connect(&mut server, None, address(host, 1)).is_ok();
        assert_eq!(((0..520).filter(|_| connects(1)).count(), connects(2)), (512, true));
        server.update(Duration::from_secs(1));
        assert_eq!(connect(&mut server, None, address(1, 1)), Ok(()));
    });
}
