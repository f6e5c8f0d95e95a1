//! What each build of the game links.

use std::process::Command;

/// The crates that open a window, draw in it, decode images, reach devices or list games.
const WINDOW: [&str; 10] = [
    "dejavu",
    "dirs",
    "egui",
    "graftwork-devices",
    "image-webp",
    "macroquad",
    "mdns-sd",
    "miniquad",
    "png",
    "zune-jpeg",
];

fn linked(crates: &[&'static str], features: &str) -> Vec<&'static str> {
    let line = "tree --offline --package capsules --edges normal --prefix none --no-default-features --features";
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.current_dir(crate::repository()).args(line.split(' ')).arg(features).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = String::from_utf8(output.stdout).unwrap();
    crates.iter().copied().filter(|name| tree.lines().any(|line| line.split(' ').next() == Some(name))).collect()
}

#[test]
fn only_a_build_with_a_client_links_window_code() {
    assert_eq!(linked(&WINDOW, "server"), [""; 0]);
    assert_eq!(linked(&WINDOW, "client"), WINDOW);
}

#[test]
fn only_a_build_that_serves_browsers_links_an_async_runtime() {
    let runtimes = ["async-executor", "futures-executor", "tokio"];
    assert_eq!(linked(&runtimes, "client,server,agones"), [""; 0]);
    assert_eq!(linked(&runtimes, "server,web"), ["tokio"]);
}
