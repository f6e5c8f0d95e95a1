//! The `window` step of `cargo xtask ci`: models are drawn right, a real key that the settings name moves the
//! player in another layout, and the frame shows the arena.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Demo;
use super::display::{ADVICE, Display, Process, missing_program};
use crate::cargo;

/// In metres. A key that is seen for a single tick moves the player less.
const LEAST_MOVE: f64 = 1.5;

/// Why the check cannot run on this machine.
pub fn obstacle() -> Option<String> {
    missing_program().map(|program| format!("{program} is not installed; {ADVICE}"))
}

pub fn run() -> Result<()> {
    let (display, demo) = (Display::start()?, Demo::unoptimised()?);
    check_features(&display, &demo.root)?;
    // On AZERTY, the key in Q's place types an A, and the one in A's place a Q.
    cargo::run(display.command("setxkbmap").arg("fr"))?;
    let settings = display.settings.path().join("graftwork/capsules");
    fs::create_dir_all(&settings)?;
    fs::write(settings.join("settings.ron"), r#"(version: 1, controls: {"Keys.walk.left": ["Key.Q"]})"#)?;
    let picture = demo.scratch.join("check.png");
    // A busy machine may take longer to draw its first frame than the key is held, so each try holds it longer.
    let mut outcome = Ok(());
    for seconds in [2, 6, 18] {
        let start = play(&display, &demo, "q", seconds, &picture)?;
        let end = play(&display, &demo, "a", seconds, &picture)?;
        outcome = check_move(start, end).and_then(|()| check_picture(&picture, floor_color(&demo.root)?));
        match &outcome {
            Ok(()) => break,
            Err(error) => eprintln!("with the key held for {seconds} s: {error:#}"),
        }
    }
    outcome.with_context(|| format!("the last frame is {}", picture.display()))
}

/// Runs the one test that needs a display, with the shaders for software and those for a graphics card.
fn check_features(display: &Display, root: &Path) -> Result<()> {
    for quality in ["low", "high"] {
        let line = "test --workspace --test render -- --ignored pictures";
        eprintln!("$ GRAFTWORK_QUALITY={quality} cargo {line}");
        let mut command = cargo::command();
        display.show(&mut command).env("GRAFTWORK_QUALITY", quality);
        cargo::run(command.current_dir(root).args(line.split(' ')))?;
    }
    Ok(())
}

/// Holds `key`, quits through the menu, and returns where the server last had the player.
fn play(display: &Display, demo: &Demo, key: &str, seconds: u64, picture: &Path) -> Result<[f64; 3]> {
    _ = fs::remove_file(picture);
    eprintln!("$ capsules --bots 0 --json --screenshot {}, holding {key}", picture.display());
    let mut command = display.command(&demo.binary);
    let game = Process::start(command.args(["--bots", "0", "--json", "--screenshot"]).arg(picture))?;
    display.focus_demo()?;
    display.xdotool(&format!("keydown {key} sleep {seconds} keyup {key} key Escape Up Return"))?;
    let report = game.finish(Duration::ZERO).context("the game, told to quit")?;
    let report: serde_json::Value = serde_json::from_str(&report).context("the game's report")?;
    serde_json::from_value(report["players"][0]["position"].clone()).context("the player's position")
}

pub fn check_move(start: [f64; 3], end: [f64; 3]) -> Result<()> {
    let (left, aside) = (start[0] - end[0], (start[2] - end[2]).abs());
    eprintln!("without the key the player was at {start:.2?}, and with it at {end:.2?}");
    ensure!(left >= LEAST_MOVE && left > aside, "the key has not moved the player {LEAST_MOVE} m to the left");
    Ok(())
}

pub fn floor_color(root: &Path) -> Result<[u8; 3]> {
    let arena = fs::read_to_string(root.join("game/scenes/arena.ron"))?;
    let digits = arena.split_once("(name: \"floor\"").and_then(|(_, floor)| floor.split_once("color: \"#")?.1.get(..6));
    let [_, rgb @ ..] = u32::from_str_radix(digits.context("the arena has no coloured \"floor\"")?, 16)?.to_be_bytes();
    Ok(rgb)
}

pub fn check_picture(picture: &Path, floor: [u8; 3]) -> Result<()> {
    let mut reader = png::Decoder::new(File::open(picture).context("there is no screenshot")?).read_info()?;
    let mut samples = vec![0; reader.output_buffer_size()];
    let frame = reader.next_frame(&mut samples)?;
    ensure!((frame.width, frame.height) == (1280, 720), "the frame is {} by {}", frame.width, frame.height);
    let pixels = samples.chunks(frame.color_type.samples()).filter_map(|pixel| pixel.first_chunk().copied());
    check_pixels(&Vec::from_iter(pixels), floor)
}

/// Much of the frame must be floor, and enough of it something else, in the many shades that lighting gives.
fn check_pixels(pixels: &[[u8; 3]], floor: [u8; 3]) -> Result<()> {
    // A colour's share of each channel stays much the same in sun and shade.
    let shares = |color: [u8; 3]| color.map(|it| f32::from(it) / color.map(f32::from).iter().sum::<f32>());
    let is_floor = |pixel: &&[u8; 3]| shares(**pixel).iter().zip(shares(floor)).all(|(a, b)| (a - b).abs() < 0.03);
    let percent = 100 * pixels.iter().filter(is_floor).count() / pixels.len();
    let colors = pixels.iter().collect::<HashSet<_>>().len();
    eprintln!("the frame is {percent}% floor, and has {colors} colours");
    ensure!((15..=92).contains(&percent) && colors >= 2000, "the frame does not show the arena");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_frame_with_a_floor_and_things_on_it_passes() {
        let floor = [127, 184, 119];
        let things: Vec<_> = (0..3000u16).map(|number| [250, (number / 100) as u8, (number % 100) as u8]).collect();
        let shaded_floor = vec![[64, 92, 60]; 3000];
        assert!(check_pixels(&[&things[..], &shaded_floor].concat(), floor).is_ok());
        for wrong in [things, vec![[0; 3]; 3000], [shaded_floor, vec![[200, 220, 250]; 3000]].concat()] {
            assert!(check_pixels(&wrong, floor).is_err());
        }
    }

    #[test]
    fn only_a_move_to_the_left_passes() {
        let ends = [[-3.0, 1.0, 1.0], [0.0, 1.0, 0.0], [3.0, 1.0, 0.0], [-3.0, 1.0, 9.0]];
        assert_eq!(ends.map(|end| check_move([0.0, 1.0, 0.0], end).is_ok()), [true, false, false, false]);
    }
}
