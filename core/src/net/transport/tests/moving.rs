//! A connection follows its client, and nobody else.

use super::*;

fn port(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// What the client sends for one packet.
fn datagram(ends: &mut Ends) -> Vec<u8> {
    let mut sent = Vec::new();
    ends.client.send_packet(b"an input of some length");
    ends.client.outbox.drain(|_, datagram| sent = datagram.to_vec());
    sent
}

#[test]
fn a_connection_follows_its_client_over_a_bad_link_and_loses_no_message() {
    let mut ends =
        Ends::connected(Link::default().rtt_ms(100).jitter_ms(30).loss_percent(20.0).duplicate_percent(10.0));
    for number in [2, 3, 1] {
        ends.address = port(number);
        ends.client.send_message(&[number as u8]);
        for _ in 0..120 {
            ends.client.send_packet(b"input");
            ends.run(1);
        }
        assert_eq!((ends.server.peer_at(ends.address), ends.server.connections()), (Some(0), 1));
        ends.server.send_message(0, &b"found you"[..]);
        ends.run(120);
        assert_eq!(ends.client.next_message().unwrap(), b"found you");
    }
    assert_eq!((&ends.messages[..], ends.server.peer_at(port(3))), (&[vec![2], vec![3], vec![1]][..], None));
}

#[test]
fn an_idle_connection_follows_too() {
    let mut ends = Ends::connected(Link::default());
    ends.address = port(2);
    ends.run(1000);
    assert_eq!((ends.client.closed(), ends.server.peer_at(port(2))), (None, Some(0)));
}

#[test]
fn a_replayed_datagram_gets_no_answer_and_one_that_wins_the_race_only_a_challenge() {
    let mut ends = Ends::connected(Link::default());
    let (old, late) = (datagram(&mut ends), datagram(&mut ends));
    let mut newest = datagram(&mut ends);
    ends.server.receive(ADDRESS, &mut old.clone());
    ends.server.receive(ADDRESS, &mut newest);
    [old, late].iter().for_each(|datagram| _ = ends.server.receive(port(9), &mut datagram.clone()));
    ends.server.outbox.drain(|to, _| panic!("sent to {to}"));

    let (mut stolen, mut challenges) = (datagram(&mut ends), Vec::new());
    ends.server.receive(port(9), &mut stolen);
    ends.server.outbox.drain(|to, challenge| challenges.push((to, challenge.to_vec())));
    let [(to, challenge)] = &mut challenges[..] else { panic!("{challenges:?}") };
    assert!(*to == port(9) && challenge.len() <= stolen.len());
    // The answer to it is good for that address alone.
    ends.client.receive(challenge);
    ends.client.outbox.drain(|_, answer| _ = ends.server.receive(port(8), &mut answer.to_vec()));
    assert_eq!([ADDRESS, port(8), port(9)].map(|it| ends.server.peer_at(it)), [Some(0), None, None]);
    ends.assert_still_talking();
}

#[test]
fn bytes_from_one_address_buy_no_challenge_to_another() {
    let mut ends = Ends::connected(Link::default());
    for number in 2..10 {
        ends.client.send_raw(&[]);
        ends.client.outbox.drain(|_, keep_alive| _ = ends.server.receive(port(number), &mut keep_alive.to_vec()));
    }
    ends.server.outbox.drain(|to, _| panic!("sent to {to}"));
}

#[test]
fn a_connection_outlasts_the_low_end_of_its_numbers_and_takes_no_datagram_twice() {
    let mut ends = Ends::connected(Link::default());
    let first = datagram(&mut ends);
    for _ in 0..700 {
        let batch: Vec<_> = (0..100).map(|_| datagram(&mut ends)).collect();
        for datagram in batch.iter().rev().chain(&batch[..2]).chain([&first]) {
            ends.packets +=
                usize::from(matches!(ends.server.receive(ADDRESS, &mut datagram.clone()), Arrival::Packet(..)));
        }
        ends.server.update(Duration::ZERO);
    }
    assert_eq!(ends.packets, 70_001);
}
