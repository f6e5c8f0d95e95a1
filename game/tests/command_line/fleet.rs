//! `--agones`, against a sidecar that the test plays.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use crate::keys::{key, token};
use crate::process::{Run, names};

/// It answers only while a test waits for a request, and is otherwise a sidecar that hangs.
struct Sidecar {
    listener: TcpListener,
    /// Of the game server.
    status: &'static str,
    /// Every request so far.
    heard: Vec<String>,
}

const STARTING: &str = r#"{"state": "Starting"}"#;
const SCHEDULED: &str = r#"{"state": "Scheduled", "address": "192.0.2.7", "ports": [{"name": "game", "port": 7123}]}"#;
const ALLOCATED: &str = r#"{"state": "Allocated", "address": "192.0.2.7", "ports": [{"name": "game", "port": 7123}]}"#;

impl Sidecar {
    fn new(status: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { listener, status, heard: Vec::new() }
    }

    fn server(&self, arguments: &[&str]) -> (Run, String) {
        let mut run = self.start(&[&["server", "--listen", "127.0.0.1:0", "--agones", "--json"], arguments].concat());
        let address = run.wait_for("listening on ");
        (run, address)
    }

    fn start(&self, arguments: &[&str]) -> Run {
        let port = self.listener.local_addr().unwrap().port().to_string();
        Run::start_with(arguments, &[("AGONES_SDK_HTTP_PORT", &port)])
    }

    /// Answers requests up to the next `wanted`, and that one with `code`.
    fn expect(&mut self, wanted: &str, code: u16) {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < Duration::from_secs(60), "no {wanted} after {:?}", self.heard);
            let Ok((mut stream, _)) = self.listener.accept() else {
                std::thread::sleep(Duration::from_millis(5));
                continue;
            };
            let request = read_request(&stream);
            let body = match request.as_str() {
                "GET /gameserver" => format!(r#"{{"object_meta": {{"name": "a"}}, "status": {}}}"#, self.status),
                _ => "{}".to_owned(),
            };
            let (code, is_last) = if request == wanted { (code, true) } else { (200, false) };
            // In chunks, as Go's server sends what is long.
            let headers = "Content-Type: application/json\r\nTransfer-Encoding: chunked";
            _ = write!(stream, "HTTP/1.1 {code} Said\r\n{headers}\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
            self.heard.push(request);
            if is_last {
                return;
            }
        }
    }

    fn count(&self, request: &str) -> usize {
        self.heard.iter().filter(|heard| *heard == request).count()
    }
}

/// The method and the path. A `POST` must have an empty object as its body.
fn read_request(stream: &TcpStream) -> String {
    stream.set_nonblocking(false).unwrap();
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    if head[0].starts_with("POST") {
        let mut body = [0; 2];
        reader.read_exact(&mut body).unwrap();
        assert!(&body == b"{}" && head.contains(&"Content-Type: application/json".to_owned()), "{head:?}");
    }
    head[0].rsplit_once(' ').unwrap().0.to_owned()
}

#[test]
fn a_match_from_a_late_and_failing_sidecar_to_the_signal() {
    let (folder, mut sidecar) = (tempfile::tempdir().unwrap(), Sidecar::new(STARTING));
    let key = key(&folder, "key");
    let (mut server, address) = sidecar.server(&["--key", &key, "--until-empty", "0"]);
    server.wait_for("the Agones sidecar fails, and is tried again");
    (0..2).for_each(|_| sidecar.expect("POST /health", 500));
    sidecar.status = "nonsense";
    sidecar.expect("GET /gameserver", 200);
    assert_eq!(sidecar.count("POST /ready"), 0, "no token can get in before the address is known");

    sidecar.status = SCHEDULED;
    sidecar.expect("POST /ready", 503);
    sidecar.expect("POST /ready", 200);
    let token = token(&key, "192.0.2.7:7123", "ann", &[]);
    let client = Run::start(&["join", &address, "--token", &token, "--headless", "--json"]);
    server.wait_for("joined name=\"ann\"");
    (0..2).for_each(|_| sidecar.expect("POST /health", 200));
    assert_eq!((sidecar.count("POST /ready"), sidecar.count("POST /shutdown")), (2, 0));

    client.signal("TERM");
    assert_eq!(names(&client.json()["clients"]), ["ann"]);
    sidecar.expect("POST /shutdown", 500);
    sidecar.expect("POST /shutdown", 200);
    server.wait_for("asked Agones for a shutdown");
    std::thread::sleep(Duration::from_millis(300));
    assert!(server.is_running());
    server.signal("TERM");
    assert_eq!(server.whole_log().matches("the public address is 192.0.2.7:7123").count(), 1);
    server.json();
}

#[test]
fn an_allocated_server_is_not_made_ready_again_and_ends_if_nobody_comes() {
    let mut sidecar = Sidecar::new(SCHEDULED);
    let (server, _) = sidecar.server(&["--until-empty", "1"]);
    // The answer is an error, but the request took effect.
    sidecar.expect("POST /ready", 504);
    sidecar.status = ALLOCATED;
    sidecar.expect("POST /shutdown", 200);
    assert_eq!(sidecar.count("POST /ready"), 1);
    server.signal("TERM");
    server.json();
}

#[test]
fn a_server_that_restarts_in_an_allocated_pod_never_says_that_it_is_ready() {
    let mut sidecar = Sidecar::new("nonsense");
    let (_server, _) = sidecar.server(&[]);
    (0..3).for_each(|_| sidecar.expect("POST /health", 200));
    sidecar.status = ALLOCATED;
    (0..2).for_each(|_| sidecar.expect("POST /health", 200));
    assert_eq!(sidecar.count("POST /ready"), 0);
}

#[test]
fn the_manifest_s_arguments_start_a_server_that_gets_ready() {
    let (folder, mut sidecar) = (tempfile::tempdir().unwrap(), Sidecar::new(SCHEDULED));
    let key = key(&folder, "key");
    let manifest = include_str!("../../../deploy/fleet.yaml");
    let arguments = manifest.lines().find_map(|line| line.trim().strip_prefix("args: ")).unwrap();
    let arguments: Vec<&str> = serde_json::from_str(arguments).unwrap();
    let local = |argument| match argument {
        "/secret/key" => key.as_str(),
        _ if argument.starts_with("0.0.0.0:") => "127.0.0.1:0",
        _ => argument,
    };
    let mut server = sidecar.start(&arguments.into_iter().map(local).collect::<Vec<_>>());
    sidecar.expect("POST /ready", 200);
    server.wait_for("told Agones that the server is ready");
}
