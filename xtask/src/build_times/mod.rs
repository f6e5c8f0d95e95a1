//! `cargo xtask build-times`: how long a user waits for the compiler, beside bevy_ecs.

mod editing;
mod programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use self::programs::{BEVY, GRAFTWORK};
use crate::cargo::{self, Workspace};

const LARGEST_CLEAN_SHARE: f64 = 0.5;
const TYPES: usize = 200;
const LONGEST_EDIT_SECONDS: f64 = 3.0;
/// Of what takes a second or two, this many runs give the median.
const RUNS: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Measure only these
    cases: Vec<Case>,
    /// Leave out bevy_ecs, which takes minutes
    #[arg(long)]
    no_peer: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Case {
    /// Build a small program and all its dependencies
    Clean,
    /// Check a crate with 200 annotated types
    Check,
    /// Rebuild the demo after a change to one system
    Edit,
}

pub fn run(args: &Args) -> Result<()> {
    let workspace = Workspace::current()?;
    let folder = workspace.target_directory.join("build-times");
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    for &case in if args.cases.is_empty() { Case::value_variants() } else { &args.cases } {
        let (title, measure, largest_share): (_, fn(&Contestant) -> _, _) = match case {
            Case::Clean => ("clean build".to_owned(), Contestant::clean_build, LARGEST_CLEAN_SHARE),
            Case::Check => (format!("check of {TYPES} types"), Contestant::check, 1.0),
            Case::Edit => {
                let seconds = editing::measure(&workspace, &folder.join("demo"))?;
                let verdict = verdict(seconds < LONGEST_EDIT_SECONDS);
                println!("edit of one system: {seconds:.2} s; under {LONGEST_EDIT_SECONDS} s: {verdict}");
                continue;
            }
        };
        let ours = measure(&Contestant::graftwork(&workspace.root, &folder)?)?;
        if args.no_peer {
            println!("{title}: {ours:.2} s");
            continue;
        }
        let theirs = measure(&Contestant::bevy(&workspace.root, &folder)?)?;
        let (share, verdict) = (ours / theirs, verdict(ours / theirs <= largest_share));
        println!("{title}: {ours:.2} s, bevy_ecs {theirs:.2} s; {share:.2} of it, at most {largest_share}: {verdict}");
    }
    Ok(())
}

/// A user's crate with one dependency, and Cargo's default settings.
struct Contestant {
    folder: PathBuf,
    program: &'static str,
}

impl Contestant {
    fn graftwork(root: &Path, folder: &Path) -> Result<Self> {
        let dependency = format!("graftwork.path = {:?}", root.join("core"));
        Self::new(folder.join("graftwork"), GRAFTWORK, &dependency, &root.join("Cargo.lock"))
    }

    /// The newest version that the benchmarks use.
    fn bevy(root: &Path, folder: &Path) -> Result<Self> {
        let lock = root.join("benches/Cargo.lock");
        let text = fs::read_to_string(&lock)?;
        let entry = text.rsplit_once("name = \"bevy_ecs\"").and_then(|(_, rest)| rest.split('"').nth(1));
        let version = entry.context("the benchmarks do not use bevy_ecs")?;
        Self::new(folder.join("bevy_ecs"), BEVY, &format!("bevy_ecs = \"={version}\""), &lock)
    }

    fn new(folder: PathBuf, program: &'static str, dependency: &str, lock: &Path) -> Result<Self> {
        fs::create_dir_all(folder.join("src"))?;
        let manifest =
            format!("[workspace]\n[package]\nname = 'user'\nedition = '2024'\n[dependencies]\n{dependency}\n");
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(lock, folder.join("Cargo.lock"))?;
        let contestant = Self { folder, program };
        contestant.write(program)?;
        cargo::run(&mut contestant.cargo("fetch", "check"))?;
        Ok(contestant)
    }

    fn clean_build(&self) -> Result<f64> {
        let target = self.folder.join("build");
        if target.exists() {
            fs::remove_dir_all(&target)?;
        }
        let seconds = time(&mut self.cargo("build --offline --timings", "build"))?;
        let printed = self.cargo("run --offline", "build").output()?.stdout;
        let printed = String::from_utf8_lossy(&printed);
        ensure!(printed.trim() == programs::PRINTS, "the program in {} printed {printed:?}", self.folder.display());
        Ok(seconds)
    }

    /// The whole crate each time, with its dependencies ready.
    fn check(&self) -> Result<f64> {
        median_after_first(|_| {
            self.write(&(self.program.to_owned() + &programs::types(TYPES)))?;
            time(self.cargo("check --offline", "check").env("CARGO_INCREMENTAL", "0"))
        })
    }

    fn write(&self, source: &str) -> Result<()> {
        Ok(fs::write(self.folder.join("src/main.rs"), source)?)
    }

    fn cargo(&self, line: &str, target: &str) -> Command {
        let mut command = cargo::command();
        command.args(line.split(' ')).arg("--quiet").current_dir(&self.folder);
        command.env("CARGO_TARGET_DIR", self.folder.join(target));
        command
    }
}

/// In seconds.
fn time(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    // A compiler cache would be measured in place of the compiler.
    cargo::run(command.env("RUSTC_WRAPPER", ""))?;
    Ok(start.elapsed().as_secs_f64())
}

/// The first run builds the dependencies.
fn median_after_first(run: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    let mut seconds = (0..=RUNS).map(run).collect::<Result<Vec<_>>>()?.split_off(1);
    seconds.sort_by(f64::total_cmp);
    Ok(seconds[RUNS / 2])
}
