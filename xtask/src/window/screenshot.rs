//! `cargo xtask screenshot`: the README's picture.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Demo;
use super::display::{Display, Process};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it [default: docs/capsules.png]
    file: Option<PathBuf>,
    /// How long the bots play first
    #[arg(long, value_name = "S", default_value_t = 8)]
    seconds: u16,
}

pub fn run(args: &Args) -> Result<()> {
    let (display, demo) = (Display::start()?, Demo::unoptimised()?);
    let file = args.file.clone().unwrap_or_else(|| demo.root.join("docs/capsules.png"));
    let mut command = display.command(&demo.binary);
    // With smooth edges and fine shadows, as a graphics card draws it.
    command.env("GRAFTWORK_QUALITY", "high");
    command.args(["--seconds", &args.seconds.to_string(), "--screenshot"]).arg(&file);
    Process::start(&mut command)?.finish(Duration::from_secs(args.seconds.into())).context("the game")?;
    println!("wrote {}", file.display());
    Ok(())
}
