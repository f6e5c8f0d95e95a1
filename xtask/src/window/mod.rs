//! The demo in a real window, on a display of its own: a check, the README's picture, and the cost of a frame.

pub mod check;
pub mod display;
pub mod frames;
pub mod screenshot;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::cargo::{self, Workspace};
use display::Process;

/// The built demo, and a folder for what its runs write.
pub struct Demo {
    pub root: PathBuf,
    pub binary: PathBuf,
    pub scratch: PathBuf,
}

impl Demo {
    /// Built as `cargo test --workspace` builds it, so that after the tests there is nothing to do.
    fn unoptimised() -> Result<Self> {
        Self::build("test --workspace --no-run --test command_line", "debug")
    }

    fn optimised() -> Result<Self> {
        Self::build("build --release --package capsules", "release")
    }

    pub fn build(arguments: &str, folder: &str) -> Result<Self> {
        let Workspace { root, target_directory, .. } = Workspace::current()?;
        eprintln!("$ cargo {arguments}");
        cargo::run(cargo::command().current_dir(&root).args(arguments.split(' ')))?;
        let scratch = target_directory.join("window");
        fs::create_dir_all(&scratch)?;
        Ok(Self { root, binary: target_directory.join(folder).join("capsules"), scratch })
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(words.split(' '));
        command
    }
}

/// Starts a server, and returns what follows each of the `phrases`, which its log must have in that order.
pub fn start_server<const N: usize>(command: &mut Command, phrases: [&str; N]) -> Result<(Process, [String; N])> {
    let mut server = Process::start(command.stderr(Stdio::piped()))?;
    let mut log = BufReader::new(server.0.stderr.take().context("it has no log")?).lines().map_while(Result::ok);
    let mut said = phrases.map(|_| String::new());
    for (phrase, rest) in phrases.iter().zip(&mut said) {
        let found = log.find_map(|line| Some(line.split_once(phrase)?.1.trim().to_owned()));
        *rest = found.with_context(|| format!("the server has not said `{phrase}`"))?;
    }
    // A pipe that nobody reads would stall the server.
    std::thread::spawn(move || log.for_each(|line| eprintln!("server: {line}")));
    Ok((server, said))
}
