//! `cargo xtask screenshot`: the README's picture.

use std::time::Duration;

use anyhow::{Context, Result};

use super::Demo;
use super::display::{Display, Process};

#[derive(clap::Args)]
pub struct Args {
    /// Make the manual's picture of the tools instead
    #[arg(long)]
    tools: bool,
    /// How long the bots play first [default: 2, or 30 with --tools]
    #[arg(long, value_name = "S")]
    seconds: Option<u16>,
}

pub fn run(args: &Args) -> Result<()> {
    let (display, demo) = (Display::start()?, Demo::optimised()?);
    let (file, usual_seconds) = if args.tools { ("docs/tools.png", 30) } else { ("docs/capsules.png", 2) };
    let (file, seconds) = (demo.root.join(file), args.seconds.unwrap_or(usual_seconds));
    let draft = demo.scratch.join("picture.png");
    let mut command = display.command(&demo.binary);
    // With smooth edges and fine shadows, as a graphics card draws it; but the tools would show what those cost here.
    command.env("GRAFTWORK_QUALITY", if args.tools { "low" } else { "high" });
    command.args(args.tools.then_some("--bot"));
    let game = Process::start(command.args(["--seconds", &seconds.to_string(), "--screenshot"]).arg(&draft))?;
    if args.tools {
        display.focus_demo()?;
        display.xdotool("key F3 sleep 8 key F4 F4")?;
    }
    game.finish(Duration::from_secs(seconds.into())).context("the game")?;
    std::fs::copy(draft, &file)?;
    println!("wrote {}", file.display());
    Ok(())
}
