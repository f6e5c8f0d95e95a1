//! Connections on real sockets, whose addresses change or are not the server's first.

use std::collections::HashSet;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use crate::process::{Run, names};

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket
}

fn receive(socket: &UdpSocket) -> (Vec<u8>, SocketAddr) {
    let mut buffer = [0; 2048];
    let (length, from) = socket.recv_from(&mut buffer).unwrap();
    (buffer[..length].to_vec(), from)
}

#[test]
fn a_repeated_request_gets_one_answer_again_and_another_socket_gets_its_own() {
    let (_server, address) = Run::server(&[]);
    let trap = socket();
    let _client = Run::start(&["join", &trap.local_addr().unwrap().to_string(), "--headless"]);
    let (request, _) = receive(&trap);
    let answers = [socket(), socket()].map(|socket| {
        let ask = |_| socket.send_to(&request, &address).map(|_| receive(&socket).0).unwrap();
        (0..8).map(ask).collect::<HashSet<_>>()
    });
    assert_eq!(answers.each_ref().map(HashSet::len), [1, 1]);
    assert_ne!(answers[0], answers[1]);
    assert!(answers.iter().flatten().all(|answer| answer.len() < request.len()));
}

#[test]
fn a_client_plays_on_when_its_router_gives_it_another_port() {
    let (mut server, address) = Run::server(&[]);
    let (inside, outside) = (socket(), [socket(), socket()]);
    let mut client = Run::start(&["join", &inside.local_addr().unwrap().to_string(), "--headless", "--json"]);
    let (_, behind) = receive(&inside);
    outside.iter().chain([&inside]).for_each(|socket| socket.set_nonblocking(true).unwrap());
    let mut buffer = [0; 2048];
    for port in &outside {
        // Two seconds of snapshots.
        let mut passed_down = 0;
        while passed_down < 40 {
            assert!(client.is_running(), "{}", client.whole_log());
            while let Ok(length) = inside.recv(&mut buffer) {
                port.send_to(&buffer[..length], &address).unwrap();
            }
            while let Ok(length) = port.recv(&mut buffer) {
                passed_down += inside.send_to(&buffer[..length], behind).map_or(0, |_| 1);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
    assert!(server.wait_for("moved ").ends_with(&format!("to={}", outside[1].local_addr().unwrap())));
}

/// Elsewhere, 127.0.0.1 is the only loopback address.
#[cfg(target_os = "linux")]
#[test]
fn a_server_on_every_address_answers_from_the_one_that_was_dialled() {
    let has_ipv6 = UdpSocket::bind("[::1]:0").is_ok();
    for listen in ["0.0.0.0:0"].into_iter().chain(has_ipv6.then_some("[::]:0")) {
        let mut server = Run::start(&["server", "--unlisted", "--listen", listen]);
        let port = server.wait_for("listening on ").parse::<SocketAddr>().unwrap().port();
        let report = Run::start(&["join", &format!("127.0.1.1:{port}"), "--headless", "--seconds", "0", "--json"]);
        assert_eq!(names(&report.json()["clients"]), ["player"]);
    }
}

#[test]
fn a_swarm_with_passengers_reports_the_players() {
    let (_server, address) = Run::server(&[]);
    let report = Run::start(&["swarm", &address, "--clients", "17", "--seconds", "3", "--json"]).json();
    assert_eq!(names(&report["players"]), names(&report["clients"]));
}
