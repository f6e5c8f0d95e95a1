//! `cargo xtask fuzz`: builds the targets in `fuzz/` with cargo-fuzz, and runs them one after another.

mod sample;
mod target;

use std::fs;

use anyhow::{Context, Result, ensure};

use self::target::{Tally, Target};
use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Run only these targets
    targets: Vec<String>,
    /// How much processor time each target gets
    #[arg(long, default_value_t = 600, value_name = "S", value_parser = clap::value_parser!(u64).range(1..))]
    seconds: u64,
    /// Then renew the sample in fuzz/kept, which `cargo test` runs
    #[arg(long)]
    keep: bool,
    /// Build with AddressSanitizer, which needs a nightly toolchain and is slower
    #[arg(long)]
    sanitize: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let workspace = Workspace::current()?;
    let fuzz = Workspace::around(&workspace.root.join("fuzz"))?;
    let known = target_names(&fuzz)?;
    for name in &args.targets {
        ensure!(known.contains(name), "there is no target `{name}`; they are {}", known.join(", "));
    }
    build(&fuzz, args.sanitize)?;

    let (host, mut faults) = (cargo::host()?, Vec::new());
    println!("| target | runs | processor time | edges covered | faults |\n|---|---|---|---|---|");
    for name in if args.targets.is_empty() { &known } else { &args.targets } {
        let target = Target {
            program: fuzz.target_directory.join(&host).join("release").join(name),
            work: fuzz.target_directory.join("runs").join(name),
            kept: fuzz.root.join("kept").join(name),
        };
        let Tally { runs, seconds, edges, faults: found } = target.fuzz(args.seconds)?;
        println!("| `{name}` | {runs} | {seconds} s | {edges} | {} |", found.len());
        faults
            .extend(found.iter().map(|input| format!("{} {}", workspace.show(&target.program), workspace.show(input))));
        if args.keep {
            sample::renew(&target)?;
        }
    }
    let advice = "mend each, and then move its input to fuzz/kept under a name that says what it holds";
    ensure!(faults.is_empty(), "these commands show the faults; {advice}\n{}", faults.join("\n"));
    Ok(())
}

fn target_names(fuzz: &Workspace) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for file in fs::read_dir(fuzz.root.join("targets")).context("cannot list fuzz/targets")? {
        names.extend(file?.path().file_stem().map(|name| name.to_string_lossy().into_owned()));
    }
    names.sort();
    Ok(names)
}

fn build(fuzz: &Workspace, sanitize: bool) -> Result<()> {
    let is_installed = cargo::command().args(["fuzz", "--version"]).output().is_ok_and(|it| it.status.success());
    ensure!(is_installed, "cargo-fuzz is not installed; run `cargo install --locked cargo-fuzz`");
    let (mut build, sanitizer) = if sanitize { (cargo::nightly()?, "address") } else { (cargo::command(), "none") };
    // Tracing comparisons would slow physics and encryption, and the dictionaries hold what it would find.
    build.args(["fuzz", "build", "--sanitizer", sanitizer, "--no-trace-compares", "--codegen-units", "16"]);
    cargo::run(build.current_dir(&fuzz.root))
}
