//! The demo on other platforms: in Chromium, under Wine and on an emulated aarch64.

pub mod browser;
mod chromium;
pub mod emulated;
pub mod scripts;
mod toolchain;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::cargo::{self, Workspace};
use crate::window::display::Process;

/// The demo for this machine, which the others play against and are compared with.
struct Native {
    root: PathBuf,
    binary: PathBuf,
    scratch: PathBuf,
}

impl Native {
    /// Builds a server that browsers can join, with no window.
    fn build(profile: &str) -> Result<Self> {
        let Workspace { root, target_directory, .. } = Workspace::current()?;
        let line = format!("build --profile {profile} --package capsules --no-default-features --features web");
        eprintln!("$ cargo {line}");
        cargo::run(cargo::command().current_dir(&root).args(line.split(' ')))?;
        let scratch = target_directory.join("platforms");
        fs::create_dir_all(&scratch)?;
        Ok(Self { root, binary: target_directory.join(profile).join("capsules"), scratch })
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(words.split(' '));
        command
    }

    /// Builds the demo's page.
    fn page(&self, profile: &str) -> Result<PathBuf> {
        let page = self.scratch.join(profile);
        toolchain::dist(&self.root, toolchain::WASM, &format!("web --profile {profile}"), &page)?;
        Ok(page)
    }

    fn serve(&self, page: &Path) -> Result<Server> {
        let mut command = self.command("server --listen 127.0.0.1:0 --web 127.0.0.1:0 --web-root");
        let mut process = Process::start(command.arg(page).stderr(Stdio::piped()))?;
        let mut log = BufReader::new(process.0.stderr.take().context("it has no log")?).lines().map_while(Result::ok);
        let mut after = |words| {
            let found = log.find_map(|line| Some(line.split_once(words)?.1.to_owned()));
            found.with_context(|| format!("the server has not said `{words}`"))
        };
        let (link, address) = (after("browsers join at ")?, after("listening on ")?);
        std::thread::spawn(move || log.for_each(|line| eprintln!("server: {line}")));
        Ok(Server { link, address, _process: process })
    }

    /// Where a client on UDP sees the player of that name.
    fn sees(&self, server: &Server, name: &str) -> Result<Option<[f64; 3]>> {
        let seen = report(self.command("join --headless --json --seconds 1 --name onlooker").arg(&server.address))?;
        let player = seen["players"].as_array().into_iter().flatten().find(|player| player["name"] == name);
        Ok(player.map(|player| serde_json::from_value(player["position"].clone())).transpose()?)
    }
}

struct Server {
    link: String,
    address: String,
    _process: Process,
}

/// Runs a game that has been given `--json`.
fn report(command: &mut Command) -> Result<Value> {
    let printed = Process::start(command)?.finish(Duration::from_secs(300));
    serde_json::from_str(&printed.with_context(|| format!("{command:?}"))?).context("the game's report")
}
