use std::fs;
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

use crate::process::{Run, names};
use crate::recording::path_in;

pub fn key(folder: &TempDir, name: &str) -> String {
    let file = path_in(folder, name);
    let output = Run::start(&["key", &file]).output();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    file
}

/// Returns the token's file.
pub fn token(key: &str, server: &str, name: &str, more: &[&str]) -> String {
    let output = Run::start(&[&["token", "--key", key, "--server", server, "--name", name], more].concat()).output();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let file = format!("{key}.{name}");
    fs::write(&file, output.stdout).unwrap();
    file
}

#[test]
fn a_key_is_private_new_each_time_and_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [file, other] = ["a", "b"].map(|name| key(&folder, name));
    let text = fs::read_to_string(&file).unwrap();
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_ne!(text, fs::read_to_string(&other).unwrap());
    assert!(Run::start(&["key", &file]).failure().1.ends_with("that file exists; choose another name"));
    assert_eq!(text, fs::read_to_string(&file).unwrap());

    let serve = |key| Run::start(&["server", "--listen", "127.0.0.1:0", "--key", key]).failure();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    let exposed = format!("error: {file}: others have access to this key (its mode is 644); `chmod 600` it");
    assert_eq!(serve(&file), (1, exposed));
    fs::write(&other, &text[..40]).unwrap();
    assert_eq!(serve(&other), (1, format!("error: {other}: this key is damaged")));
}

#[test]
fn a_server_with_a_key_takes_only_its_tokens_and_logs_neither() {
    let folder = tempfile::tempdir().unwrap();
    let [key, other] = ["key", "other"].map(|name| key(&folder, name));
    let (mut server, address) = Run::server(&["--key", &key, "--bots", "1", "--json"]);
    let join = |more: &[&str]| Run::start(&[&["join", &address, "--headless", "--json"], more].concat());
    let refusals = [
        (token(&other, &address, "forged", &[]), "the server's key did not sign it"),
        (token(&key, "127.0.0.1:1", "astray", &[]), "it is for another address than the server's public one"),
        (token(&key, &address, "late", &["--expires-in", "0"]), "it has expired"),
    ];
    let refused = |why| (1, format!("error: cannot join {address}: refused: bad token: {why}"));
    refusals.iter().for_each(|(file, why)| assert_eq!(join(&["--token", file]).failure(), refused(*why)));
    assert_eq!(join(&[]).failure(), refused("the server needs one, and none was given"));

    let ann = token(&key, &address, "ann", &[]);
    let mut first = join(&["--token", &ann, "--name", "mallory"]);
    server.wait_for("joined name=\"ann\"");
    // As after a crash, the old connection is still there.
    let second = join(&["--token", &ann, "--seconds", "1"]).json();
    assert_eq!(names(&second["players"]), ["ann", "bot-1"]);
    first.wait_for("your token has joined from somewhere else");

    server.signal("TERM");
    let log = server.whole_log() + &first.whole_log();
    for file in [&key, &ann] {
        let text = fs::read_to_string(file).unwrap();
        assert!(!log.contains(&text.split_once('.').unwrap().1[..16]), "{log}");
    }
}

#[test]
fn tokens_name_the_public_address_whatever_is_dialled() {
    let folder = tempfile::tempdir().unwrap();
    let key = key(&folder, "key");
    let (_server, address) = Run::server(&["--key", &key, "--public", "game.example:7000"]);
    let join =
        |token: &str| Run::start(&["join", &address, "--headless", "--json", "--seconds", "0", "--token", token]);
    assert_eq!(names(&join(&token(&key, "Game.Example:7000", "ann", &[])).json()["clients"]), ["ann"]);
    assert!(join(&token(&key, &address, "bob", &[])).failure().1.contains("another address"));
    assert_eq!(join(&key).failure().1, format!("error: {key}: this is not a token; the command `token` makes one"));
}

#[test]
fn a_key_and_a_token_that_powershell_has_saved_as_utf_16_work() {
    let save_as_utf_16 = |file: &str| {
        let text = format!("\u{feff}{}\r\n", fs::read_to_string(file).unwrap().trim_end());
        fs::write(file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    };
    let folder = tempfile::tempdir().unwrap();
    let key = key(&folder, "key");
    let token = token(&key, "game.example", "Zoë", &[]);
    [&key, &token].into_iter().for_each(|file| save_as_utf_16(file));
    let (_server, address) = Run::server(&["--key", &key, "--public", "game.example"]);
    let report = Run::start(&["join", &address, "--headless", "--json", "--seconds", "0", "--token", &token]).json();
    assert_eq!(names(&report["clients"]), ["Zoë"]);
}
