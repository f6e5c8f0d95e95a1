//! `cargo xtask ci`: the checks that a change must pass.

use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;

use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Run only these steps
    steps: Vec<Step>,
    /// Leave out a step
    #[arg(long, value_name = "STEP")]
    skip: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Step {
    /// rustfmt has nothing to change
    Format,
    /// The workspace's tests pass
    Test,
    /// Clippy finds nothing, in tests and examples too
    Lint,
    /// The runtime is clean with no feature, and with each alone; so is the game as only a client, and only a server
    Features,
    /// The API docs build without a warning
    Docs,
    /// A hierarchy across two crates has the same ids and order with fat LTO
    Lto,
    /// The benchmark is clean, and its harness passes its tests
    Benches,
}

impl Step {
    /// Cargo's arguments. Lints use the `quick` profile because each set of features rebuilds the macros'
    /// dependencies, and `dev` would optimise them every time.
    fn commands(self) -> &'static [&'static str] {
        match self {
            Self::Format => &["fmt --all --check", "fmt --all --check --manifest-path benches/Cargo.toml"],
            Self::Test => &["test --workspace"],
            Self::Lint => &["clippy --profile quick --workspace --all-targets -- -D warnings"],
            Self::Features => &[
                "clippy --profile quick --package graftwork -- -D warnings",
                "clippy --profile quick --package graftwork --features net -- -D warnings",
                "clippy --profile quick --package graftwork --features physics -- -D warnings",
                "clippy --profile quick --package graftwork --features render -- -D warnings",
                "clippy --profile quick --package capsules --no-default-features --features client -- -D warnings",
                "clippy --profile quick --package capsules --no-default-features --features server -- -D warnings",
            ],
            Self::Docs => &["doc --profile quick --workspace --no-deps"],
            Self::Lto => &["test --profile fat-lto --package fixture-derived"],
            Self::Benches => &[
                "clippy --manifest-path benches/Cargo.toml --workspace --all-targets -- -D warnings",
                "test --manifest-path benches/Cargo.toml --package harness",
            ],
        }
    }
}

pub fn run(args: &Args) -> Result<()> {
    let root = Workspace::current()?.root;
    let steps = if args.steps.is_empty() { Step::value_variants() } else { &args.steps };
    for step in steps.iter().filter(|step| !args.skip.contains(step)) {
        let start = Instant::now();
        for line in step.commands() {
            eprintln!("$ cargo {line}");
            let mut command = cargo::command();
            command.envs((*step == Step::Docs).then_some(("RUSTDOCFLAGS", "-D warnings")));
            cargo::run(command.current_dir(&root).args(line.split(' ')))?;
        }
        eprintln!("{step:?} passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}
