//! `cargo xtask sanitize`: the tests that cover the `unsafe` code, under AddressSanitizer.

use anyhow::Result;

use crate::cargo::{self, Workspace};

#[derive(clap::Args)]
pub struct Args {
    /// Run only the tests whose names contain this
    filter: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut test = cargo::nightly()?;
    test.current_dir(Workspace::current()?.root);
    // The property test makes `Drop` panic, and an error on its way out of a function is then never freed. The test
    // counts its own components, so it still finds one that leaks.
    test.env("ASAN_OPTIONS", "detect_leaks=0").env("RUSTFLAGS", "-Zsanitizer=address");
    test.args(["test", "--profile", "quick", "--package", "graftwork", "--test", "ecs", "--test", "model"]);
    // Naming the target keeps the flag from the macros, which run inside the compiler.
    cargo::run(test.args(["--target", &cargo::host()?]).args(&args.filter))
}
