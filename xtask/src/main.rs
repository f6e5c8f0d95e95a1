//! Generators and project chores: `cargo xtask --help`.

mod api;
mod bench;
mod build_times;
mod ci;
mod expand;
mod fuzz;
mod platforms;
mod race;
mod sanitize;
mod window;

use std::process::ExitCode;

use clap::Parser;
use graftwork_generators::{New, cargo, dist, report, source};

/// Generators and project chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write a new source file or a new game from a template
    #[command(subcommand)]
    New(New),
    /// Pack a game for its players, as an archive or a page
    Dist(dist::Args),
    /// Show what Graftwork's macros generate for a file
    Expand(expand::Args),
    /// Race Graftwork against its peers
    Bench(bench::Args),
    /// Race the netcode against lightyear and bevy_replicon
    Race(race::Args),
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
    /// Write the listing of the public API, which CI compares
    Api,
    /// Run the checks that a change must pass
    Ci(ci::Args),
}

fn main() -> ExitCode {
    if let Some(code) = api::stand_in_for_rustdoc() {
        return code;
    }
    let outcome = match Task::parse() {
        Task::New(new) => new.run(),
        Task::Dist(args) => dist::run(&args),
        Task::Expand(args) => expand::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Race(args) => race::run(&args),
        Task::BuildTimes(args) => build_times::run(&args),
        Task::Frames(args) => window::frames::run(&args),
        Task::Screenshot(args) => window::screenshot::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Sanitize(args) => sanitize::run(&args),
        Task::Api => api::write(),
        Task::Ci(args) => ci::run(&args),
    };
    report(outcome)
}
