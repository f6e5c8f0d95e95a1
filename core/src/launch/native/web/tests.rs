use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant, SystemTime};

use hyper::header::HeaderMap;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message};
use wtransport::tls::Sha256Digest;
use wtransport::{ClientConfig, Connection, Endpoint};

use super::lines::{MAX_DATAGRAM_BYTES, MAX_WAITING};
use super::seats::{MAX_CONNECTIONS, MAX_FOR_A_HOST};
use super::*;
use crate::memory::within_mib;
use crate::net::{Outbox, Stats, host_of};

const PATIENCE: Duration = Duration::from_secs(60);

/// A gateway whose root lies beside a secret.
fn gateway() -> (Gateway, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("page");
    fs::create_dir_all(root.join("assets")).unwrap();
    let files = [
        ("secret", "SECRET"),
        ("page/.hidden", "SECRET"),
        ("page/index.html", "the page"),
        ("page/assets/a b.png", "a picture"),
        ("page/game.wasm", "plain"),
        ("page/game.wasm.gz", "packed"),
    ];
    files.into_iter().for_each(|(path, text)| fs::write(folder.path().join(path), text).unwrap());
    #[cfg(unix)]
    for (target, link) in [("../secret", "link"), ("..", "up"), ("../secret", "index.html.gz")] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    (Gateway::open(address::ANY_LOOPBACK_PORT, &root).unwrap(), folder)
}

fn connect(gateway: &Gateway) -> TcpStream {
    let stream = TcpStream::connect(gateway.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

fn get(gateway: &Gateway, path: &str) -> String {
    let (mut stream, mut answer) = (connect(gateway), String::new());
    _ = write!(stream, "GET {path} HTTP/1.1\r\nHost: a\r\nAccept-Encoding: gzip\r\nConnection: close\r\n\r\n");
    _ = stream.read_to_string(&mut answer);
    answer
}

/// Plays the game's part: waits for a datagram and sends it back, beside one for a client on UDP at the same port.
fn echo(gateway: &Gateway) -> (SocketAddr, Vec<u8>) {
    let (lines, start, mut heard) = (gateway.lines(), Instant::now(), None);
    while lines.receive(1, |from, datagram| heard = Some((from.peer, datagram.to_vec()))) == 0 {
        assert!(start.elapsed() < PATIENCE);
        thread::sleep(Duration::from_millis(1));
    }
    let ((from, datagram), mut outbox) = (heard.unwrap(), Outbox::default());
    outbox.push(SocketAddr::new(from.ip(), from.port()).into(), b"for UDP", &mut Stats::default());
    outbox.push(from.into(), &datagram, &mut Stats::default());
    lines.send(&mut outbox);
    assert_eq!(outbox.count(), 1);
    (from, datagram)
}

#[test]
fn the_page_is_served_and_nothing_outside_it() {
    let (gateway, folder) = gateway();
    for (path, kind, body) in [
        ("/?name=%3Cb%3E", "text/html", "the page"),
        ("/assets/a%20b.png", "image/png", "a picture"),
        ("/game.wasm", "application/wasm", "packed"),
    ] {
        let answer = get(&gateway, path);
        assert!(answer.starts_with("HTTP/1.1 200") && answer.contains(kind) && answer.ends_with(body), "{answer}");
    }
    let absolute = format!("/{}", folder.path().join("secret").display());
    let paths =
        "/../secret /%2e%2e/secret /assets/..%2f..%2fsecret /..%5csecret /link /up/secret /.hidden /assets /%00 /%ff";
    for path in paths.split(' ').chain([&*absolute]) {
        let answer = get(&gateway, path);
        assert!(answer.starts_with("HTTP/1.1 404") && !answer.contains("SECRET"), "{path}: {answer}");
    }
    assert!(!get(&gateway, &format!("/?{}", "a".repeat(20_000))).starts_with("HTTP/1.1 200"));
    let fault = Gateway::open(address::ANY_LOOPBACK_PORT, folder.path()).err().unwrap().to_string();
    assert!(fault.contains("has no page; write one with `cargo xtask dist web"), "{fault}");
}

#[test]
fn a_websocket_carries_datagrams_for_the_server_s_own_page_only() {
    let (gateway, _folder) = gateway();
    let open = |origin: &str| {
        let mut request = format!("ws://{}/line", gateway.address).into_client_request().unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        request.headers_mut().insert("x-forwarded-for", "10.0.0.1, 192.0.2.7".parse().unwrap());
        tungstenite::client(request, connect(&gateway)).ok().map(|(socket, _)| socket)
    };
    assert!(open("http://elsewhere.example").is_none());
    let mut socket = open(&format!("http://{}", gateway.address)).unwrap();
    socket.send(Message::binary(vec![7; MAX_DATAGRAM_BYTES])).unwrap();
    assert_eq!(host_of(echo(&gateway).0), IpAddr::from([192, 0, 2, 7]));
    assert_eq!(socket.read().unwrap(), Message::binary(vec![7; MAX_DATAGRAM_BYTES]));
    socket.send(Message::binary(vec![7; MAX_DATAGRAM_BYTES + 1])).unwrap();
    assert!(socket.read().is_err());

    let claim = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), "10.0.0.1".parse().unwrap())]);
    assert_eq!(http::forwarded(&claim, ([192, 0, 2, 7], 1).into()), None);
}

async fn dial(description: &str) -> Option<Connection> {
    let description: serde_json::Value = serde_json::from_str(description).unwrap();
    let hash = Sha256Digest::new(serde_json::from_value(description["certificate"].clone()).unwrap());
    let config = ClientConfig::builder().with_bind_address(address::ANY_LOOPBACK_PORT);
    let endpoint = Endpoint::client(config.with_server_certificate_hashes([hash]).build()).unwrap();
    endpoint.connect(format!("https://127.0.0.1:{}/", description["port"])).await.ok()
}

#[test]
fn webtransport_carries_a_long_datagram_and_outlives_its_certificate() {
    let (gateway, _folder) = gateway();
    let (webtransport, now) = (&gateway.shared.webtransport, SystemTime::now());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let gateway = &gateway;
    let carries = |connection: &Connection| {
        thread::scope(|scope| {
            let game = scope.spawn(|| echo(gateway).1);
            let halves = [1, 2].map(|half| vec![half; 651]);
            halves.iter().for_each(|half| connection.send_datagram(half).unwrap());
            for half in &halves {
                let next = async { tokio::time::timeout(PATIENCE, connection.receive_datagram()).await };
                assert_eq!(*runtime.block_on(next).unwrap().unwrap(), **half);
            }
            assert_eq!(game.join().unwrap(), [[1; 650], [2; 650]].concat());
        });
    };
    // The clock is set back for the first, so that both are valid today.
    let first = webtransport.description_at(now - Duration::from_hours(8 * 24));
    let early = runtime.block_on(dial(&first)).unwrap();
    assert_eq!(webtransport.description_at(now - Duration::from_hours(2 * 24)), first);
    let second = get(gateway, "/join.json").split_once("\r\n\r\n").unwrap().1.to_owned();
    assert!(runtime.block_on(dial(&first)).is_none());
    carries(&runtime.block_on(dial(&second)).unwrap());
    carries(&early);
}

#[test]
fn a_browser_that_floods_or_hoards_takes_only_its_share() {
    let (lines, seats) = (Arc::<Lines>::default(), Arc::<Seats>::default());
    let peer = |host: usize| SocketAddr::from(([192, 0, 2, host as u8], 1));
    let [(flooding, _), (quiet, _)] = [(); 2].map(|()| lines.open(peer(1)));
    within_mib(1, || (0..10_000).for_each(|_| flooding.deliver(&[0; MAX_DATAGRAM_BYTES])));
    quiet.deliver(&[1]);
    let mut senders = Vec::new();
    assert_eq!(lines.receive(usize::MAX, |from, _| senders.push(from)), MAX_WAITING + 1);
    assert_ne!(senders.first(), senders.last());

    let hoard = |host| Vec::from_iter(std::iter::from_fn(|| seats.take(peer(host))));
    let mut hoards = Vec::from_iter((0..20).map(hoard));
    assert_eq!((hoards[0].len(), hoards.iter().flatten().count()), (MAX_FOR_A_HOST, MAX_CONNECTIONS));
    hoards[0].clear();
    assert_eq!(hoard(19).len(), MAX_FOR_A_HOST);
}
