use std::fs;

use tempfile::TempDir;

use crate::process::{Run, names};

pub fn path_in(folder: &TempDir, name: &str) -> String {
    folder.path().join(name).to_str().unwrap().to_owned()
}

fn replay(file: &str) -> Run {
    Run::start(&["replay", file, "--headless", "--json"])
}

#[test]
fn a_replay_ends_as_the_server_did_and_a_damaged_one_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let file = path_in(&folder, "match.rec");
    let (server, address) = Run::server(&["--bots", "2", "--seed", "5", "--seconds", "3", "--record", &file, "--json"]);
    Run::start(&["join", &address, "--bot", "--headless", "--seconds", "0.5", "--json"]).json();
    let (live, replayed) = (server.json(), replay(&file).json());
    for key in ["ticks", "players", "state_hash"] {
        assert_eq!(live[key], replayed[key], "{key}");
    }

    let mut bytes = fs::read(&file).unwrap();
    let place = bytes.len() - 200;
    bytes[place] ^= 1;
    fs::write(&file, bytes).unwrap();
    let output = replay(&file).output();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && log.contains("match.rec: the recording is damaged after tick"), "{log}");
}

#[test]
fn the_recording_of_a_server_that_was_killed_plays_up_to_the_cut() {
    let folder = tempfile::tempdir().unwrap();
    let file = path_in(&folder, "crash.rec");
    let (server, address) = Run::server(&["--bots", "1", "--record", &file]);
    Run::start(&["join", &address, "--headless", "--seconds", "0.2", "--json"]).json();
    drop(server);
    let mut replay = replay(&file);
    let last_tick = replay.wait_for("the recording is cut short after tick ");
    let report = replay.json();
    assert!(
        report["ticks"].as_u64() == last_tick.parse().ok() && names(&report["players"]).contains(&"bot-1"),
        "{report}"
    );
}

#[test]
fn a_file_that_is_no_recording_is_neither_played_nor_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let file = path_in(&folder, "arena.ron");
    fs::write(&file, capsules::ARENA).unwrap();
    let (code, line) = Run::start(&["simulate", "--record", &file]).failure();
    assert!(code == 1 && line.contains("exists and is not a recording"), "{line}");
    assert_eq!(fs::read_to_string(&file).unwrap(), capsules::ARENA);
    let failure = format!("error: {file}: this is not a recording; `--record FILE` makes one");
    assert_eq!(replay(&file).failure(), (1, failure));
}
