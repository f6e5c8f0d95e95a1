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

/// Flips a bit of the last hash in a recording, and mends that record's check.
fn spoil_the_last_hash(bytes: &mut [u8]) {
    // The end record takes 11 bytes. Before it come a kind, a hash and their check.
    let end = bytes.len() - 11;
    let (record, check) = bytes[end - 13..end].split_at_mut(9);
    assert_eq!(record[0], 7);
    record[1] ^= 1;
    let fnv = record
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |sum, byte| (sum ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3));
    check.copy_from_slice(&((fnv ^ fnv >> 32) as u32).to_le_bytes());
}

#[test]
fn a_match_that_fails_its_check_is_shown_as_played_and_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let file = path_in(&folder, "match.rec");
    let live = Run::start(&["simulate", "--seconds", "1.5", "--record", &file, "--json"]).json();
    let mut bytes = fs::read(&file).unwrap();
    spoil_the_last_hash(&mut bytes);
    fs::write(&file, bytes).unwrap();
    let mut replay = replay(&file);
    replay.wait_for("match.rec: this is the match as played, but from tick 61 on its inputs give another");
    let replayed = replay.json();
    assert_eq!([&replayed["ticks"], &replayed["players"]], [&live["ticks"], &live["players"]]);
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

#[test]
fn a_new_recording_keeps_the_earlier_ones_and_is_private() {
    let folder = tempfile::tempdir().unwrap();
    let file = path_in(&folder, "match.rec");
    let contents = ["0.1", "0.2", "0.3"].map(|seconds| {
        Run::start(&["simulate", "--seconds", seconds, "--record", &file, "--json"]).json();
        fs::read(&file).unwrap()
    });
    let kept = ["match.1.rec", "match.2.rec", "match.rec"].map(|name| fs::read(path_in(&folder, name)).unwrap());
    assert!(kept == contents && contents[0] != contents[1] && folder.path().read_dir().unwrap().count() == 3);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(file).unwrap()) & 0o777, 0o600);
}

#[test]
#[cfg(unix)]
fn a_recording_that_is_being_written_keeps_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = path_in(&folder, "match.rec");
    let (server, _) = Run::server(&["--bots", "0", "--record", &file]);
    let mut second = Run::start(&["simulate", "--seconds", "0.5", "--record", &file, "--json"]);
    second.wait_for("match.rec is in use; recording to");
    assert_eq!(second.json()["state_hash"], replay(&path_in(&folder, "match.1.rec")).json()["state_hash"]);
    drop(server);
    replay(&file).wait_for("the recording is cut short after tick ");
}
