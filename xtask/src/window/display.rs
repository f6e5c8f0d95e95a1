//! An X server with no screen, and the processes on it.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

/// For anything that should take a few seconds, on a machine that is slow and busy.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub const ADVICE: &str = "on Debian, install xvfb xdotool libxi6 libxkbcommon0 libgl1 libgl1-mesa-dri x11-xkb-utils";

/// The first program that a display needs and this machine lacks.
pub fn missing_program() -> Option<&'static str> {
    ["Xvfb", "xdotool", "setxkbmap"].into_iter().find(|name| !is_installed(name))
}

pub fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

/// A child that does not outlive its owner.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        child.map(Self).with_context(|| format!("cannot start {}", command.get_program().display()))
    }

    /// Waits for it to succeed, `expected` from now or somewhat later, and returns what it printed.
    pub fn finish(mut self, expected: Duration) -> Result<String> {
        let start = Instant::now();
        while self.0.try_wait()?.is_none() {
            ensure!(start.elapsed() < expected + PATIENCE, "it has not ended after {} s", start.elapsed().as_secs());
            std::thread::sleep(Duration::from_millis(20));
        }
        let (status, mut printed) = (self.0.wait()?, String::new());
        ensure!(status.success(), "it failed ({status})");
        self.0.stdout.take().context("it has no output")?.read_to_string(&mut printed)?;
        Ok(printed)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Display {
    name: String,
    pub settings: tempfile::TempDir,
    _server: Process,
}

impl Display {
    /// One of 1280 by 720, under a number that is free.
    pub fn start() -> Result<Self> {
        Self::of_size("1280x720")
    }

    pub fn of_size(size: &str) -> Result<Self> {
        if let Some(program) = missing_program() {
            bail!("{program} is not installed; {ADVICE}");
        }
        let options = format!("-displayfd 1 -screen 0 {size}x24 -nolisten tcp -noreset");
        let mut server = Process::start(Command::new("Xvfb").args(options.split(' ')).stderr(Stdio::null()))?;
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().context("Xvfb has no output")?).read_line(&mut number)?;
        ensure!(!number.trim().is_empty(), "`Xvfb {options}` did not start");
        Ok(Self { name: format!(":{}", number.trim()), settings: tempfile::tempdir()?, _server: server })
    }

    /// A program that will draw in software on this display, whatever the machine has.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        self.show(&mut command);
        command
    }

    pub fn show<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        // The player's own settings would change the keys.
        command.env("XDG_CONFIG_HOME", self.settings.path());
        command.env("DISPLAY", &self.name).env("LIBGL_ALWAYS_SOFTWARE", "1").env("GRAFTWORK_QUALITY", "low")
    }

    /// Waits for the demo's window. With no window manager, the keys go to the one under the pointer.
    pub fn focus_demo(&self) -> Result<()> {
        self.xdotool("search --sync --onlyvisible --name ^capsules$ mousemove 640 20")
            .context("no window has opened")?;
        Ok(())
    }

    pub fn xdotool(&self, words: &str) -> Result<String> {
        let finished = Process::start(self.command("xdotool").args(words.split(' ')))?.finish(Duration::ZERO);
        finished.with_context(|| format!("`xdotool {words}`"))
    }
}
