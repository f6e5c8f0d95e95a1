//! The `platforms` step of `cargo xtask ci`: what `cargo xtask dist` makes for a page, for Windows and for aarch64 plays
//! one recorded match to the same state, and the Windows build joins a server and draws.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::chromium::{self, Chromium};
use super::{report, toolchain};
use crate::cargo;
use crate::window::Demo;
use crate::window::check::{check_picture, floor_color};
use crate::window::display::Display;

const PACKAGES: &str = "brotli unzip wine wine64 gcc-mingw-w64-x86-64-win32 qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
    xvfb xdotool x11-xkb-utils libxi6 libxkbcommon0 libgl1 libglx-mesa0 libgl1-mesa-dri";

const MATCH: &str = "simulate --clients 8 --rtt 150 --loss 5 --seconds 600 --seed 7 --json --record";
const REPLAY: [&str; 3] = ["replay", "--headless", "--json"];

/// Rust's standard library asks for this function, which Wine 8 has only under its older name.
const RANDOM_NUMBERS: &str = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n";

pub fn run() -> Result<()> {
    toolchain::install(&format!("{PACKAGES} {}", chromium::PACKAGES))?;
    let native = Demo::for_browsers("release")?;
    let page = native.page("web")?;
    let recording = page.join("match.rec");
    _ = fs::remove_file(&recording);
    let played = report(native.command(MATCH).arg(&recording))?;
    let start = Instant::now();
    compare("this machine", &played, &report(Command::new(&native.binary).args(REPLAY).arg(&recording))?)?;
    eprintln!("it replayed {} ticks in {} ms", played["ticks"], start.elapsed().as_millis());

    let (server, mut chromium) = (native.serve(&page)?, Chromium::start()?);
    chromium.open(&format!("{}?replay=match.rec", server.link))?;
    compare("Chromium", &played, &chromium.report()?)?;
    chromium.console()?;
    drop(chromium);

    let program = unpack(&native, "aarch64-unknown-linux-gnu", " --no-default-features")?.join("capsules");
    let mut qemu = Command::new("qemu-aarch64");
    qemu.args(["-L", "/usr/aarch64-linux-gnu"]).arg(program).args(REPLAY).arg(&recording);
    compare("aarch64", &played, &report(&mut qemu)?)?;

    let (program, display) =
        (unpack(&native, "x86_64-pc-windows-gnu", "")?.join("capsules.exe"), Display::of_size("1600x900")?);
    let prefix = native.scratch.join("wine");
    let wine = |program: &Path| {
        let mut wine = display.command("wine");
        wine.env("WINEPREFIX", &prefix)
            .env("WINEDEBUG", "-all")
            .env("WINEDLLOVERRIDES", "mscoree,mshtml=")
            .arg(program);
        wine
    };
    cargo::run(wine(Path::new("wineboot")).arg("--init"))?;
    add_random_numbers(&prefix)?;
    compare("Windows", &played, &report(wine(&program).args(REPLAY).arg(&recording))?)?;

    let picture = native.scratch.join("windows.png");
    _ = fs::remove_file(&picture);
    let joined = report(
        wine(&program).args(["join", &server.address, "--json", "--seconds", "10", "--screenshot"]).arg(&picture),
    )?;
    ensure!(joined["players"][0]["name"] == "player", "the Windows build has not joined: {joined}");
    check_picture(&picture, floor_color(&native.root)?).with_context(|| format!("the frame is {}", picture.display()))
}

fn compare(platform: &str, played: &Value, replayed: &Value) -> Result<()> {
    let (ticks, same) = (&played["ticks"], &replayed["same_until_tick"]);
    ensure!(same.is_u64() && same == ticks, "on {platform} the world is the same only until tick {same} of {ticks}");
    eprintln!("on {platform} the world is the same for all {ticks} ticks, and its hash is {}", replayed["state_hash"]);
    Ok(())
}

/// Makes the archive for `target`, and returns the folder that comes out of it.
fn unpack(native: &Demo, target: &str, options: &str) -> Result<PathBuf> {
    let folder = native.scratch.join(target);
    toolchain::dist(&native.root, target, &format!("--target {target}{options}"), &folder)?;
    cargo::run(Command::new("unzip").current_dir(&folder).args(["-q", "-o", &format!("capsules-{target}.zip")]))?;
    Ok(folder.join("capsules"))
}

fn add_random_numbers(prefix: &Path) -> Result<()> {
    let (library, exports) = (prefix.join("drive_c/windows/system32/bcryptprimitives.dll"), prefix.join("exports.def"));
    if !library.exists() {
        fs::write(&exports, RANDOM_NUMBERS)?;
        cargo::run(Command::new("x86_64-w64-mingw32-gcc").arg("-shared").arg(exports).arg("-o").arg(library))?;
    }
    Ok(())
}

#[test]
fn a_replay_that_differs_or_checks_nothing_fails() {
    let played = serde_json::json!({ "ticks": 120 });
    let passes = |tick: Option<u64>| compare("a", &played, &serde_json::json!({ "same_until_tick": tick })).is_ok();
    assert_eq!([Some(120), Some(60), None].map(passes), [true, false, false]);
}
