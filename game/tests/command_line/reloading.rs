use std::fs;

use crate::process::Run;
use crate::recording::path_in;

fn player_at(height: i32) -> String {
    format!(r#"(version: 1, prefabs: [(name: "player", components: {{ "Transform": (position: (0, {height}, 0)) }})])"#)
}

#[test]
fn saving_an_import_moves_the_server_its_clients_and_the_recording_to_the_new_scene() {
    // The client has a copy of its own, which nobody edits.
    let [folder, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for place in [folder.path(), copy.path()] {
        fs::write(place.join("main.ron"), r#"(version: 1, imports: ["player.ron"])"#).unwrap();
        fs::write(place.join("player.ron"), player_at(1)).unwrap();
    }
    let [main, import, record] = ["main.ron", "player.ron", "match.rec"].map(|name| path_in(&folder, name));
    let (mut server, address) = Run::server(&["--scene", &main, "--record", &record, "--seconds", "4", "--json"]);
    let client = Run::start(&["join", &address, "--scene", &path_in(&copy, "main.ron"), "--headless", "--json"]);
    server.wait_for("joined name=\"player\"");

    fs::write(&import, player_at(7).replace("position", "positon")).unwrap();
    // On a busy machine the server may first see the file empty, in the middle of that write.
    while !server.wait_for("player.ron:1:").contains("positon") {}
    fs::write(&import, player_at(25)).unwrap();
    server.wait_for("reloaded ");

    let (server, client) = (server.json(), client.json());
    fs::remove_file(&import).unwrap();
    let replay = Run::start(&["replay", &record, "--headless", "--json"]).json();
    assert_eq!([&server, &client, &replay].map(|run| run["players"][0]["position"][1].as_f64()), [Some(25.0); 3]);
    assert_eq!(replay["state_hash"], server["state_hash"]);
}
