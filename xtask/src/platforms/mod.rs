//! The demo on other platforms: in Chromium, under Wine and on an emulated aarch64.

pub mod browser;
mod chromium;
pub mod emulated;
pub mod scripts;
mod toolchain;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::window::display::Process;
use crate::window::{Demo, start_server};

impl Demo {
    /// Builds a server that browsers can join, with no window. The other platforms play against it.
    fn for_browsers(profile: &str) -> Result<Self> {
        Self::build(
            &format!("build --profile {profile} --package capsules --no-default-features --features web"),
            profile,
        )
    }

    /// Builds the demo's page.
    fn page(&self, profile: &str) -> Result<PathBuf> {
        let page = self.scratch.join(profile);
        toolchain::dist(&self.root, toolchain::WASM, &format!("web --profile {profile}"), &page)?;
        Ok(page)
    }

    fn serve(&self, page: &Path) -> Result<Server> {
        let mut command = self.command("server --listen 127.0.0.1:0 --web 127.0.0.1:0 --web-root");
        let (process, [link, address]) = start_server(command.arg(page), ["browsers join at ", "listening on "])?;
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
