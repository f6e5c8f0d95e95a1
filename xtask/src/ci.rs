//! `cargo xtask ci`: the checks that a change must pass.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use clap::ValueEnum;

use crate::cargo::{self, Workspace};
use crate::{api, platforms, sanitize, window};

#[derive(clap::Args)]
pub struct Args {
    /// Run only these steps
    steps: Vec<Step>,
    /// Leave out a step
    #[arg(long, value_name = "STEP")]
    skip: Vec<Step>,
    /// Fail a step that lacks a program, instead of skipping it
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Step {
    /// rustfmt has nothing to change
    Format,
    /// The workspace's tests pass
    Test,
    /// A real window draws each feature of glTF right, and real keys move the player in the arena
    Window,
    /// Clippy finds nothing, in tests and examples too
    Lint,
    /// flake8 and mypy find nothing in the script that makes the shooter's art
    Python,
    /// ESLint and TypeScript find nothing in the page's scripts
    Scripts,
    /// In Chromium the link opens over each transport, and real keys move the player in the arena
    Browser,
    /// The runtime is clean with no feature, and with each alone; so is the game as only a client, and only a server
    Features,
    /// Sound and gamepads are clean, and pass their tests
    Devices,
    /// The API docs build without a warning
    Docs,
    /// The public API is as listed
    Api,
    /// The published crates can be packaged
    Package,
    /// A hierarchy across two crates has the same ids and order with fat LTO
    Lto,
    /// The tests of the `unsafe` code pass under AddressSanitizer
    Sanitize,
    /// The benchmark is clean, and its harness passes its tests
    Benches,
    /// A page, Windows and aarch64 reach the same state, and Windows draws. Slow, so it runs only when named
    Platforms,
}

/// Blender's modules exist only inside Blender.
const PYTHON_CHECKS: [&[&str]; 2] = [
    &["flake8", "--max-line-length=120"],
    &["mypy", "--strict", "--ignore-missing-imports", "--cache-dir=target/mypy"],
];

impl Step {
    /// What it needs beyond Rust, and this machine lacks.
    fn obstacle(self) -> Option<String> {
        let has_headers =
            || Command::new("pkg-config").args(["--exists", "alsa", "libudev"]).status().is_ok_and(|it| it.success());
        match self {
            Self::Window => window::check::obstacle(),
            Self::Browser => platforms::browser::obstacle(),
            Self::Scripts if !window::display::is_installed("npm") => Some("npm is not installed".to_owned()),
            Self::Python if PYTHON_CHECKS.iter().any(|it| Command::new(it[0]).arg("--version").output().is_err()) => {
                Some("flake8 or mypy is not installed; on Debian, install flake8 mypy".to_owned())
            }
            Self::Devices | Self::Api if cfg!(target_os = "linux") && !has_headers() => {
                Some("headers are missing; on Debian, install libasound2-dev libudev-dev pkg-config".to_owned())
            }
            _ => None,
        }
    }

    /// Cargo's arguments. Lints use the `quick` profile because each set of features rebuilds the macros'
    /// dependencies, and `dev` would optimise them every time.
    fn commands(self) -> &'static [&'static str] {
        match self {
            Self::Format => &["fmt --all --check", "fmt --all --check --manifest-path benches/Cargo.toml"],
            Self::Test => &["test --workspace"],
            Self::Window | Self::Python | Self::Scripts | Self::Api | Self::Sanitize | Self::Platforms => &[],
            Self::Browser => &["test --profile brisk --package graftwork --features physics,web --lib web"],
            Self::Lint => &["clippy --profile quick --workspace --all-targets --features graftwork/web -- -D warnings"],
            Self::Features => &[
                "clippy --profile quick --package graftwork -- -D warnings",
                "clippy --profile quick --package graftwork --features tracing -- -D warnings",
                "clippy --profile quick --package graftwork --features net -- -D warnings",
                "clippy --profile quick --package graftwork --features agones -- -D warnings",
                "clippy --profile quick --package graftwork --features physics -- -D warnings",
                "clippy --profile quick --package graftwork --features render -- -D warnings",
                "clippy --profile quick --package capsules --no-default-features --features client -- -D warnings",
                "clippy --profile quick --package capsules --no-default-features --features server,agones -- -D warnings",
            ],
            Self::Devices => &[
                "clippy --profile quick --package graftwork --package graftwork-devices --features audio,gamepad -- -D warnings",
                "test --profile quick --package graftwork-devices --features audio,gamepad",
            ],
            Self::Docs => &["doc --profile quick --workspace --no-deps"],
            Self::Package => &[
                "package --allow-dirty --no-verify --package graftwork-macros --package graftwork-devices --package graftwork \
                --package graftwork-templates --package graftwork-generators --package capsules",
            ],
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
    let is_left_out = |step: &Step| args.skip.contains(step) || (*step == Step::Platforms && args.steps.is_empty());
    for step in steps.iter().filter(|step| !is_left_out(step)) {
        let start = Instant::now();
        if let Some(obstacle) = step.obstacle().filter(|_| !args.strict) {
            eprintln!("{step:?} SKIPPED: {obstacle}");
            continue;
        }
        match step {
            Step::Window => window::check::run()?,
            Step::Python => PYTHON_CHECKS.iter().try_for_each(|check| {
                cargo::run(Command::new(check[0]).current_dir(&root).args(&check[1..]).arg("examples/shooter/art"))
            })?,
            Step::Scripts => platforms::scripts::run()?,
            Step::Browser => platforms::browser::run()?,
            Step::Platforms => platforms::emulated::run()?,
            Step::Api => api::check()?,
            Step::Sanitize => sanitize::run(&sanitize::Args::default())?,
            _ => {}
        }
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
