//! The `browser` step of `cargo xtask ci`: the link opens over each transport, a real key moves the player as a native
//! client sees it, and the canvas shows the arena.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Server;
use super::chromium::{self, Chromium, INSECURE_HOST};
use super::toolchain::{self, WASM};
use crate::cargo;
use crate::window::Demo;
use crate::window::check::{check_move, check_picture, floor_color};
use crate::window::display::is_installed;

/// The profile that builds soonest and still plays.
const PROFILE: &str = "brisk";

/// A name that would be markup, if the page took it for that; and as a link has it.
const NAME: [&str; 2] = ["<b>Ada & é", "%3Cb%3EAda%20%26%20%C3%A9"];

pub fn obstacle() -> Option<String> {
    let advice = format!("chromedriver is not installed; on Debian, install {}", chromium::PACKAGES);
    (!is_installed("chromedriver")).then_some(advice)
}

pub fn run() -> Result<()> {
    let native = Demo::for_browsers(PROFILE)?;
    let (page, mut chromium) = (native.page(PROFILE)?, Chromium::start()?);
    for (transport, host) in [("WebTransport", "127.0.0.1"), ("WebSocket", INSECURE_HOST)] {
        let server = native.serve(&page)?;
        chromium.open(&format!("{}?name={}", server.link.replace("127.0.0.1", host), NAME[1]))?;
        play(&native, &server, &mut chromium, transport).with_context(|| format!("over {transport}"))?;
        chromium.open("about:blank")?;
    }
    let server = native.serve(&page)?;
    chromium.open(&format!("{}?alone&seconds=5", server.link))?;
    let players = chromium.report()?["players"].as_array().map_or(0, Vec::len);
    ensure!(players == 4, "alone, the page has {players} players, and not one with three bots");
    drop(chromium);
    lint(&native)
}

/// The other lints do not see the code that only a page has.
fn lint(native: &Demo) -> Result<()> {
    let line = format!("clippy --profile {PROFILE} --target {WASM} --package capsules -- -D warnings");
    eprintln!("$ cargo {line}");
    let mut clippy = Command::new("cargo");
    cargo::run(clippy.envs(toolchain::environment(WASM)?).current_dir(&native.root).args(line.split(' ')))
}

fn play(native: &Demo, server: &Server, chromium: &mut Chromium, transport: &str) -> Result<()> {
    let start = chromium.wait_for("the player", |_| native.sees(server, NAME[0]))?;
    ensure!(chromium.console()?.contains(&format!("the line is {transport}")), "the page has chosen another");
    let (picture, mut outcome) = (native.scratch.join(format!("{transport}.png")), Ok(()));
    // A busy machine may take longer to draw its first frame than the key is held, so each try holds it longer.
    for seconds in [1, 4, 16] {
        chromium.hold('a', seconds)?;
        let end = native.sees(server, NAME[0])?.context("the player has gone")?;
        chromium.screenshot(&picture)?;
        outcome = check_move(start, end).and_then(|()| check_picture(&picture, floor_color(&native.root)?));
        if outcome.is_ok() {
            break;
        }
    }
    chromium.console()?;
    outcome.with_context(|| format!("the last frame is {}", picture.display()))
}
