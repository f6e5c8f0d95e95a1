//! Generators and project chores: `cargo xtask --help`.

mod bench;
mod build_times;
mod cargo;
mod ci;
mod expand;
mod fuzz;
mod new;
mod sanitize;
mod source;
mod window;

use std::process::ExitCode;

use clap::Parser;

/// Generators and project chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write a new source file from a template, and declare its module
    #[command(subcommand)]
    New(new::Kind),
    /// Show what Graftwork's macros generate for a file
    Expand(expand::Args),
    /// Race Graftwork against its peers
    Bench(bench::Args),
    /// Time the compiler, beside bevy_ecs
    BuildTimes(build_times::Args),
    /// Measure the demo's frames under Xvfb
    Frames(window::frames::Args),
    /// Make the README's picture under Xvfb
    Screenshot(window::screenshot::Args),
    /// Fuzz the parsers
    Fuzz(fuzz::Args),
    /// Run the storage's tests under AddressSanitizer
    Sanitize(sanitize::Args),
    /// Run the checks that a change must pass
    Ci(ci::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::New(kind) => new::run(&kind),
        Task::Expand(args) => expand::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::BuildTimes(args) => build_times::run(&args),
        Task::Frames(args) => window::frames::run(&args),
        Task::Screenshot(args) => window::screenshot::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Sanitize(args) => sanitize::run(&args),
        Task::Ci(args) => ci::run(&args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
