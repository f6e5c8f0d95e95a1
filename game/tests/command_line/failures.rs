use std::net::UdpSocket;

use crate::process::Run;

#[test]
fn a_wrong_command_line_gets_one_line_that_names_the_mistake() {
    let cases: [(&[&str], &str); 15] = [
        (&["--secnods", "1"], "'--seconds'"),
        (&["sever"], "'sever'"),
        (&["--seconds", "-1"], "0 or more"),
        (&["--seconds", "nan"], "0 or more"),
        (&["--name", "two\nlines"], "no control characters"),
        (&["--headless", "--screenshot", "shot.png"], "cannot be used with"),
        (&["server", "--listen", "here"], "write an IP address and a port"),
        (&["server", "--bots", "3", "--max-players", "2"], "--bots 3 is more than --max-players 2"),
        (
            &["host", "--listen", "127.0.0.1:0", "--bots", "2", "--max-players", "2"],
            "--bots 2 and you are more than --max-players 2",
        ),
        (&["server", "--max-players", "1001"], "1000"),
        (&["swarm"], "--clients"),
        (&["simulate", "--loss", "101"], "from 0 to 100"),
        (&["simulate", "--rtt", "10001"], "0..=10000"),
        (&["join"], "<HOST[:PORT]>"),
        (&["join", "no..host"], "neither an address nor a host's name"),
    ];
    for (arguments, mistake) in cases {
        let (code, line) = Run::start(arguments).failure();
        assert!(code == 2 && line.contains(mistake), "{arguments:?}: {line}");
    }
}

#[test]
fn a_port_in_use_is_named() {
    let taken = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let failure = Run::start(&["server", "--listen", &address]).failure();
    assert_eq!(failure, (1, format!("error: cannot listen on {address}: the port is in use")));
}

#[test]
fn a_host_that_does_not_answer_is_a_failure_however_short_the_run() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let failure = Run::start(&["join", &address, "--seconds", "1", "--json"]).failure();
    assert_eq!(failure, (1, format!("error: cannot join {address}: the server does not answer")));
}

#[test]
fn a_full_server_says_so() {
    let (mut server, address) = Run::server(&["--max-players", "1", "--bots", "1", "--seconds", "30"]);
    server.wait_for("joined name=\"bot-1\"");
    let failure = Run::start(&["join", &address, "--headless"]).failure();
    assert_eq!(failure, (1, format!("error: cannot join {address}: refused: the server is full (its limit is 1)")));
    assert_eq!(Run::start(&["swarm", &address, "--clients", "2"]).failure(), failure);
}

#[test]
#[cfg(target_os = "linux")]
fn a_screenshot_with_no_display_is_refused() {
    let (code, line) = Run::start(&["--screenshot", "shot.png"]).failure();
    assert!(code == 1 && line.contains("--screenshot needs a window"), "{line}");
}

#[test]
fn check_reports_each_absent_model_and_texture_with_its_line() {
    let file = tempfile::Builder::new().suffix(".ron").tempfile().unwrap();
    let scene = r#"(version: 1, prefabs: [(name: "player"),
        (name: "unused", components: { "Mesh": Model(path: "ship.glb") })], entities: [
        (components: { "Material": (pattern: Texture(path: "grass.png", size: 1)) }),
        (components: { "Transform": (), "Collider": (shape: Model(path: "hill.glb")) })])"#;
    std::fs::write(&file, scene).unwrap();
    let output = Run::start(&["check", file.path().to_str().unwrap()]).output();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), errors.lines().count()), (Some(1), 3), "{errors}");
    for ((line, number), name) in errors.lines().zip(2..).zip(["`ship.glb`", "`grass.png`", "`hill.glb`"]) {
        assert!(line.contains(&format!(".ron:{number}:")) && line.contains(name), "{line}");
    }
}

#[test]
fn check_and_server_report_a_scene_s_fault_with_its_line() {
    let file = tempfile::Builder::new().suffix(".ron").tempfile().unwrap();
    std::fs::write(&file, "(version: 1, entities: [\n(components: { \"Transfrom\": () }),\n])").unwrap();
    let path = file.path().to_str().unwrap();
    for arguments in [&["check", path][..], &["server", "--listen", "127.0.0.1:0", "--scene", path]] {
        let (code, line) = Run::start(arguments).failure();
        assert!(code == 1 && line.contains(&format!("{path}:2:")) && line.contains("Transform"), "{line}");
    }
}
