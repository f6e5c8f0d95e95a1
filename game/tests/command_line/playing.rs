use std::net::UdpSocket;

use serde_json::Value;

use crate::process::{Run, names};

#[test]
fn a_server_and_two_clients_agree_on_the_players_despite_malformed_datagrams() {
    let (server, address) = Run::server(&["--seconds", "5", "--bots", "1", "--json"]);
    let joins =
        ["ann", "b \"ö\""].map(|name| Run::start(&["join", &address, "--name", name, "--bot", "--headless", "--json"]));
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    for prefix in (0..=u8::MAX).step_by(5) {
        stranger.send_to(&vec![prefix; usize::from(prefix) * 7], &address).unwrap();
    }

    let server = server.json();
    assert_eq!(names(&server["players"]), ["ann", "b \"ö\"", "bot-1"]);
    assert_eq!((names(&server["clients"]), server["state_hash"].as_str().unwrap().len()), (vec!["bot-1"], 16));
    for client in joins.map(Run::json) {
        assert_eq!(names(&client["players"]), names(&server["players"]));
        for (ours, theirs) in client["players"].as_array().unwrap().iter().zip(server["players"].as_array().unwrap()) {
            assert_eq!((&ours["name"], &ours["score"]), (&theirs["name"], &theirs["score"]));
            let axis = |player: &Value, axis: usize| player["position"][axis].as_f64().unwrap();
            assert!((0..3).all(|index| (axis(ours, index) - axis(theirs, index)).abs() < 0.001), "{ours} {theirs}");
        }
        assert!(client.get("state_hash").is_none() && client["ticks"].as_u64().unwrap() > 0);
        assert!(
            ["down_bytes_per_second", "up_bytes_per_second"]
                .iter()
                .all(|key| client["clients"][0][key].as_f64().unwrap() > 0.0)
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_plays_headless_with_a_scoreboard() {
    let output = Run::start(&["--seconds", "2"]).output();
    let (board, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && log.contains("so playing headless for 2 seconds"), "{output:?}");
    let mut players: Vec<_> = board.lines().skip(1).filter_map(|row| row.split_whitespace().nth(1)).collect();
    players.sort_unstable();
    assert_eq!(players, ["bot-1", "bot-2", "bot-3", "player"]);
}

#[test]
fn a_client_that_stops_first_says_goodbye() {
    let (mut server, address) = Run::server(&["--seconds", "9"]);
    let client = Run::start(&["join", &address, "--name", "brief", "--headless", "--seconds", "0.5", "--json"]).json();
    assert_eq!(names(&client["players"]), ["brief"]);
    // The server would end before it noticed a silence.
    server.wait_for("left name=\"brief\"");
}

#[test]
fn a_swarm_joins_a_host_and_ends_with_it() {
    let line = "host --listen 127.0.0.1:0 --name ann --headless --bots 1 --seconds 4 --json";
    let mut host = Run::start(&Vec::from_iter(line.split(' ')));
    let swarm = Run::start(&["swarm", &host.wait_for("listening on "), "--clients", "2", "--json"]).json();
    let host = host.json();
    assert_eq!((names(&host["clients"]), names(&swarm["clients"])), (vec!["ann", "bot-1"], vec!["swarm-1", "swarm-2"]));
    assert_eq!([&host, &swarm].map(|run| names(&run["players"])), [["ann", "bot-1", "swarm-1", "swarm-2"]; 2]);
    assert!(host["state_hash"].is_string() && swarm.get("state_hash").is_none());
}

#[test]
fn a_simulation_is_decided_by_its_seed() {
    let start = |seed| {
        let line = "simulate --clients 2 --rtt 150 --jitter 15 --loss 5 --seconds 2.5 --json --seed";
        Run::start(&Vec::from_iter(line.split(' ').chain([seed])))
    };
    let [first, again, other] = ["1", "1", "2"].map(start).map(Run::json);
    assert_eq!(first, again);
    assert_ne!(first["state_hash"], other["state_hash"]);
    assert_eq!((first["ticks"].as_u64(), names(&first["players"])), (Some(150), vec!["bot-1", "bot-2"]));
    // Neither can foresee the other's keys.
    assert!(first["clients"][0]["rollbacks"].as_u64() > Some(0), "{first}");
}

#[test]
fn check_passes_a_sound_scene() {
    let file = tempfile::Builder::new().suffix(".ron").tempfile().unwrap();
    std::fs::write(&file, r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    let output = Run::start(&["check", file.path().to_str().unwrap()]).output();
    assert!(output.status.success() && output.stdout.ends_with(b": no faults\n"), "{output:?}");
}

#[test]
fn help_lists_the_commands() {
    let output = Run::start(&["--help"]).output();
    let help = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && ["server", "join", "check", "--seconds"].iter().all(|word| help.contains(word)));
}
