//! `cargo xtask sanitize`: the tests that cover the `unsafe` code, under AddressSanitizer.

use anyhow::Result;

use crate::cargo::{self, Workspace};

#[derive(clap::Args, Default)]
pub struct Args {
    /// Run only the tests whose names contain this
    filter: Option<String>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut test = cargo::command();
    test.current_dir(Workspace::current()?.root);
    // The stable compiler ships the sanitizer's runtime, and keeps only the flag behind this switch.
    test.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", "-Zsanitizer=address");
    // The property test makes `Drop` panic, and an error on its way out of a function is then never freed. The test
    // counts its own components, so it still finds one that leaks.
    test.env("ASAN_OPTIONS", "detect_leaks=0");
    test.args(["test", "--profile", "quick", "--package", "graftwork", "--test", "ecs", "--test", "model"]);
    // Prediction, which the model test enters, is part of this feature.
    test.args(["--features", "net"]);
    // A folder of its own, as the switch makes build scripts run again.
    test.args(["--target-dir", "target/sanitize"]);
    // Naming the target keeps the flag from the macros, which run inside the compiler.
    cargo::run(test.args(["--target", &cargo::host()?]).args(&args.filter))
}
