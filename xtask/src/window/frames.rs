//! `cargo xtask frames`: what a frame of the demo costs, under software OpenGL at 1280 by 720.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::display::{Display, Process};
use super::{Demo, start_server};

const MOST_OWN_MS: f64 = 2.0;
const LEAST_FRAMES_A_SECOND: f64 = 30.0;

#[derive(clap::Args)]
pub struct Args {
    /// How long each of the three runs lasts, the first two seconds of which do not count
    #[arg(long, value_name = "S", default_value_t = 15, value_parser = clap::value_parser!(u16).range(3..))]
    seconds: u16,
}

/// What `--frame-times` writes.
#[derive(Deserialize)]
struct Times {
    simulation_ms: Summary,
    drawing_ms: Summary,
    own_ms: Summary,
    driver_ms: Summary,
    wall_ms: Summary,
}

#[derive(Deserialize)]
struct Summary {
    mean: f64,
    p99: f64,
}

pub fn run(args: &Args) -> Result<()> {
    let (display, demo) = (Display::start()?, Demo::optimised()?);
    let measure = |arguments: &[&str]| -> Result<Times> {
        let (file, mut command) = (demo.scratch.join("frames.json"), display.command(&demo.binary));
        command.args(arguments).args(["--bot", "--seconds", &args.seconds.to_string(), "--frame-times"]).arg(&file);
        eprintln!("$ {command:?}");
        Process::start(&mut command)?.finish(Duration::from_secs(args.seconds.into())).context("the game")?;
        Ok(serde_json::from_str(&fs::read_to_string(file)?)?)
    };
    let default = measure(&[])?;
    let hosting = measure(&["--bots", "15"])?;
    let (_server, [address]) =
        start_server(&mut demo.command("server --listen 127.0.0.1:0 --bots 15"), ["listening on "])?;
    let joined = measure(&["join", &address])?;

    println!("{:<36}simulation  drawing     own  own p99   driver  frames/s", "CPU ms a frame, window's thread");
    for (name, times) in [
        ("default: server, player and 3 bots", &default),
        ("one client among 16 players", &joined),
        ("server and all 16 in one process", &hosting),
    ] {
        let Times { simulation_ms, drawing_ms, own_ms, driver_ms, wall_ms } = times;
        print!("{name:<36}{:>10.2}{:>9.2}{:>8.2}", simulation_ms.mean, drawing_ms.mean, own_ms.mean);
        println!("{:>9.2}{:>9.2}{:>10.1}", own_ms.p99, driver_ms.mean, 1e3 / wall_ms.mean);
    }
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    println!("own time under {MOST_OWN_MS} ms among 16 players: {}", verdict(joined.own_ms.mean < MOST_OWN_MS));
    let is_smooth = 1e3 / default.wall_ms.mean >= LEAST_FRAMES_A_SECOND;
    println!("{LEAST_FRAMES_A_SECOND} frames a second by default: {}", verdict(is_smooth));
    Ok(())
}
