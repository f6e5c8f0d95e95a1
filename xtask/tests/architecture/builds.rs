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

fn window_crates(features: &str) -> Vec<&'static str> {
    let line = "tree --offline --package capsules --edges normal --prefix none --no-default-features --features";
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.current_dir(crate::repository()).args(line.split(' ')).arg(features).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let tree = String::from_utf8(output.stdout).unwrap();
    WINDOW.into_iter().filter(|name| tree.lines().any(|line| line.split(' ').next() == Some(name))).collect()
}

#[test]
fn only_a_build_with_a_client_links_window_code() {
    assert_eq!(window_crates("server"), [""; 0]);
    assert_eq!(window_crates("client"), WINDOW);
}
