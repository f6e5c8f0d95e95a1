use std::net::{TcpStream, UdpSocket};
use std::time::Duration;

use serde_json::Value;

use crate::process::{Run, names};
use crate::recording::path_in;
use crate::scrape::Monitor;

#[test]
fn a_signal_tells_the_clients_finishes_the_recording_and_exits_with_0() {
    for signal in ["INT", "TERM"].into_iter().chain(cfg!(target_os = "linux").then_some("HUP")) {
        let folder = tempfile::tempdir().unwrap();
        let file = path_in(&folder, "match.rec");
        let (server, address, monitor) = Monitor::server(&["--record", &file, "--json"]);
        let mut client = Run::start(&["join", &address, "--bot", "--headless", "--json"]);
        let joined = monitor.wait_for("players", 1.0)["ticks_total"];
        monitor.wait_for("ticks_total", joined + 10.0);
        server.signal(signal);
        client.wait_for("the server is shutting down");
        let (live, replayed) = (server.json(), Run::start(&["replay", &file, "--headless", "--json"]).output());
        assert!(replayed.stderr.is_empty(), "{replayed:?}");
        assert_eq!(serde_json::from_slice::<Value>(&replayed.stdout).unwrap()["state_hash"], live["state_hash"]);
    }
}

#[test]
fn a_server_under_nohup_plays_on_after_a_hangup() {
    let mut server = Run::start_through("nohup", &["server", "--listen", "127.0.0.1:0"]);
    let address = server.wait_for("listening on ");
    server.signal("HUP");
    let report = Run::start(&["join", &address, "--headless", "--seconds", "1", "--json"]).json();
    assert!(names(&report["players"]) == ["player"] && server.is_running());
}

#[test]
fn a_client_says_goodbye_on_a_signal_and_a_deserted_server_can_stop() {
    let (mut server, address) = Run::server(&["--until-empty", "0.1", "--bots", "1", "--json"]);
    let client = Run::start(&["join", &address, "--headless", "--json"]);
    server.wait_for("joined name=\"player\"");
    client.signal("INT");
    client.json();
    assert!(server.wait_for("left name=\"player\"").ends_with("reason=\"goodbye\""));
    server.wait_for("all players have left");
    assert_eq!(names(&server.json()["players"]), ["bot-1"]);
}

#[test]
fn a_stall_is_skipped_and_counted_and_the_players_stay() {
    let (mut server, address, monitor) = Monitor::server(&[]);
    let _client = Run::start(&["join", &address, "--bot", "--headless"]);
    monitor.wait_for("players", 1.0);
    server.signal("STOP");
    std::thread::sleep(Duration::from_secs(1));
    server.signal("CONT");
    server.wait_for("the server was held up, and skips ");
    let stalled = monitor.wait_for("skipped_seconds_total", 0.7);
    let later = monitor.wait_for("ticks_total", stalled["ticks_total"] + 60.0);
    assert_eq!((later["players"], later["joins_total"]), (1.0, 1.0));
}

#[test]
fn metrics_are_served_beside_a_connection_that_says_nothing() {
    let (_server, _, monitor) = Monitor::server(&["--bots", "2"]);
    let _silent = TcpStream::connect(&monitor.0).unwrap();
    let reading = monitor.wait_for("players", 2.0);
    assert_eq!(reading["tick_seconds_bucket{le=\"+Inf\"}"], reading["ticks_total"]);
    assert!(reading["entities"] > 100.0 && reading["received_bytes_total"] > 0.0, "{reading:?}");
    assert!(
        monitor.ask("GET /").starts_with("HTTP/1.1 404") && monitor.ask("PUT /metrics").starts_with("HTTP/1.1 400")
    );
    let (_, line) = Run::start(&["server", "--listen", "127.0.0.1:0", "--metrics", &monitor.0]).failure();
    assert_eq!(line, format!("error: cannot listen on {}: the port is in use", monitor.0));
}

#[test]
fn in_a_json_log_a_name_stays_a_value() {
    let mut server = Run::start(&["server", "--listen", "127.0.0.1:0", "--log-json"]);
    let mut next = || serde_json::from_str::<Value>(&server.wait_for("")).unwrap();
    let address = next()["message"].as_str().unwrap().replace("listening on ", "");
    let name = r#"a", "level": "ERROR"#;
    let _client = Run::start(&["join", &address, "--headless", "--name", name]);
    let line = std::iter::repeat_with(next).find(|line| line["message"] == "joined").unwrap();
    assert!(line["name"] == name && line["level"] == "INFO" && line["timestamp"].is_string(), "{line}");
    assert!(line["peer"].as_str().unwrap().starts_with("127.0.0.1:"), "{line}");
}

#[test]
fn it_plays_over_ipv6() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("SKIPPED: this machine has no IPv6");
    }
    let mut server = Run::start(&["server", "--listen", "[::1]:0", "--bots", "1"]);
    let address = server.wait_for("listening on ");
    let report = Run::start(&["join", &address, "--headless", "--seconds", "1", "--json"]).json();
    assert_eq!(names(&report["players"]), ["bot-1", "player"]);
    assert!(server.wait_for("joined name=\"player\"").starts_with(" peer=[::1]:"));
}
