//! The command line. The doc comments here are its help text.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::address::{DEFAULT_LISTEN, Host, parse_address};
use crate::net::{Game, MAX_PLAYERS, check_name};

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
/// With no command, plays at once: a server on loopback, a window and bots
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    local: LocalArgs,
}

#[derive(Subcommand)]
pub(super) enum Command {
    #[command(skip)]
    Local(LocalArgs),
    /// Run a server with no window
    Server(ServerArgs),
    /// Play on a server
    Join(JoinArgs),
    /// List a scene's faults, each with its line; exit 1 if it has any
    Check {
        /// A scene in RON or JSON
        file: PathBuf,
    },
}

#[derive(Args)]
pub(super) struct LocalArgs {
    /// How many bots to play against [default: 3]
    #[arg(long, value_name = "N", value_parser = count(0, MAX_PLAYERS - 1))]
    pub bots: Option<usize>,
    /// Seeds the game's random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub seat: SeatArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(super) struct ServerArgs {
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "ADDR:PORT", default_value_t = DEFAULT_LISTEN, value_parser = parse_address)]
    pub listen: SocketAddr,
    /// How many bots to add
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = count(0, MAX_PLAYERS))]
    pub bots: usize,
    /// The most players at once, bots included
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = count(1, MAX_PLAYERS))]
    pub max_players: usize,
    /// Seeds the game's random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(super) struct JoinArgs {
    /// The server; the port is 7979 unless given
    #[arg(value_name = "HOST[:PORT]")]
    pub host: Host,
    #[command(flatten)]
    pub seat: SeatArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

// The player of this process. (A doc comment would replace the help of each command that has these.)
#[derive(Args)]
pub(super) struct SeatArgs {
    /// Your name on the scoreboard
    #[arg(long, default_value = "player", value_parser = parse_name)]
    pub name: String,
    /// Let a bot play for you
    #[arg(long)]
    pub bot: bool,
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// Save the last frame as a PNG image
    #[arg(long, value_name = "FILE", conflicts_with = "headless", hide = cfg!(not(feature = "render")))]
    pub screenshot: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct RunArgs {
    /// Play this scene instead of the built-in one; a client needs the same as its server
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,
    /// Stop after this long
    #[arg(long, value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    pub seconds: Option<Duration>,
    /// At the end, print one JSON object instead of the scoreboard
    #[arg(long)]
    pub json: bool,
}

fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

fn parse_name(name: &str) -> Result<String, String> {
    check_name(name).map(|()| name.to_owned())
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("write a number of seconds, 0 or more")
}

pub(super) enum Parsed {
    Run(Command),
    Help(String),
    /// One line.
    Wrong(String),
}

pub(super) fn parse(game: &Game, words: impl IntoIterator<Item = OsString>) -> Parsed {
    let mut grammar = Cli::command();
    if game.bot.is_none() {
        grammar = hide_bots(grammar).mut_subcommands(hide_bots);
    }
    match grammar.try_get_matches_from(words).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(Cli { command: Some(Command::Server(server)), .. }) if server.bots > server.max_players => {
            Parsed::Wrong(format!("--bots {} is more than --max-players {}", server.bots, server.max_players))
        }
        Ok(cli) => Parsed::Run(cli.command.unwrap_or(Command::Local(cli.local))),
        Err(error) if error.use_stderr() => Parsed::Wrong(one_line(&error.to_string())),
        Err(help) => Parsed::Help(help.to_string()),
    }
}

fn hide_bots(command: clap::Command) -> clap::Command {
    command.mut_args(|arg| if matches!(arg.get_id().as_str(), "bot" | "bots") { arg.hide(true) } else { arg })
}

/// Clap's cause and its tip, without the usage.
fn one_line(message: &str) -> String {
    let paragraphs = message.trim_start_matches("error: ").split("\n\n");
    let kept = paragraphs.take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    let lines: Vec<_> = kept.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    format!("{} (see --help)", lines.join("; "))
}
