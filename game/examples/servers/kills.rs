//! Kills a process that saves or records, and opens what it leaves.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use graftwork::net::{Lab, Link};
use graftwork::prelude::*;

use crate::process::Run;

/// With this variable set to a file, the child is to call [`save_for_ever`].
const SAVE_TO: &str = "CAPSULES_SAVE_TO";

#[derive(Debug, Default)]
pub struct Wreckage {
    /// Why each file that does not open does not.
    pub faults: Vec<String>,
    /// Kills that came while a file was being written, which leaves its draft behind.
    pub drafts: usize,
}

/// Returns at once in a process that [`saves`] has not started.
pub fn save_for_ever() {
    let Some(file) = std::env::var_os(SAVE_TO) else { return };
    let mut lab = Lab::new(&capsules::game().unwrap(), Link::default()).unwrap();
    loop {
        lab.run(1).and_then(|()| lab.server().world().save(&file)).unwrap();
    }
}

/// `arguments` have this program call [`save_for_ever`].
pub fn saves(kills: u64, arguments: &[&str]) -> Wreckage {
    let kill = |file: &Path, seed| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut child = command.args(arguments).env(SAVE_TO, file).stdout(Stdio::null()).spawn().unwrap();
        wait_until(|| file.exists());
        // Most of a save is spent making the text, so every other kill waits for the writing.
        if seed % 2 == 0 {
            wait_a_while(seed)
        } else {
            wait_until(|| drafts_beside(file) > 0)
        }
        child.kill().and_then(|()| child.wait()).unwrap();
    };
    wreck(kills, kill, |file| {
        let mut app = App::new();
        capsules::setup(&mut app);
        Scene::load(file).and_then(|scene| scene.spawn(app.world_mut())).err().map(|error| error.to_string())
    })
}

pub fn recordings(kills: u64) -> Wreckage {
    let kill = |file: &Path, seed| {
        let _run = Run::start(&["simulate", "--clients", "2", "--seconds", "1e6", "--record", file.to_str().unwrap()]);
        wait_until(|| file.exists());
        wait_a_while(seed);
    };
    wreck(kills, kill, |file| {
        let output = Run::start(&["replay", file.to_str().unwrap(), "--headless"]).output();
        (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
    })
}

fn wreck(kills: u64, kill: impl Fn(&Path, u64), fault: impl Fn(&Path) -> Option<String>) -> Wreckage {
    let mut wreckage = Wreckage::default();
    for seed in 0..kills {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file.ron");
        kill(&file, seed);
        wreckage.faults.extend(fault(&file));
        wreckage.drafts += drafts_beside(&file);
    }
    wreckage
}

fn drafts_beside(file: &Path) -> usize {
    fs::read_dir(file.parent().unwrap()).unwrap().flatten().filter(|entry| entry.path() != file).count()
}

fn wait_until(has_happened: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !has_happened() && start.elapsed() < Duration::from_secs(30) {
        thread::sleep(Duration::from_micros(20));
    }
}

/// Up to 200 ms, and often next to nothing.
fn wait_a_while(seed: u64) {
    thread::sleep(Duration::from_millis(200).mul_f32(Random::new(seed).f32().powi(3)));
}
