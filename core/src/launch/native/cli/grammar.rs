//! The commands and their flags. The doc comments here are the help text.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand};

use crate::launch::native::address::{DEFAULT_LISTEN, Host, parse_address};
use crate::net::{MAX_PLAYERS, check_name};

#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
/// With no command, plays at once: a server on loopback, a window and bots
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub local: LocalArgs,
}

#[derive(Subcommand)]
pub(in crate::launch) enum Command {
    #[command(skip)]
    Local(LocalArgs),
    /// Play at once, on a server that others can join
    Host(HostArgs),
    /// Run a server with no window
    Server(ServerArgs),
    /// Play on a server
    Join(JoinArgs),
    /// Join a server with many bots, each on its own socket
    Swarm(SwarmArgs),
    /// Run a server and bots over a simulated network, as fast as possible
    Simulate(SimulateArgs),
    /// Play a recording again
    Replay(ReplayArgs),
    /// List a scene's faults, each with its line; exit 1 if it has any
    Check {
        /// A scene in RON or JSON
        file: PathBuf,
    },
    /// Make a key, for a server that lets in only those with a token
    Key {
        /// A new file, which only you can read
        file: PathBuf,
    },
    /// Print a token, with which one player can join one server
    Token(TokenArgs),
}

#[derive(Args)]
pub(in crate::launch) struct TokenArgs {
    /// The server's key
    #[arg(long, value_name = "FILE")]
    pub key: PathBuf,
    /// The server's public address
    #[arg(long, value_name = "ADDR:PORT")]
    pub server: Host,
    /// The player's name
    #[arg(long, value_parser = parse_name)]
    pub name: String,
    /// For how many seconds it can be used to join
    #[arg(long, value_name = "S", default_value = "3600", value_parser = parse_seconds, allow_negative_numbers = true)]
    pub expires_in: Duration,
}

#[derive(Args)]
pub(in crate::launch) struct LocalArgs {
    /// How many bots to play against [default: 3]
    #[arg(long, value_name = "N", value_parser = count(0, MAX_PLAYERS - 1))]
    pub bots: Option<usize>,
    #[command(flatten)]
    pub world: WorldArgs,
    #[command(flatten)]
    pub seat: SeatArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(in crate::launch) struct ServerArgs {
    /// Where to listen; port 0 takes any that is free
    #[arg(long, value_name = "ADDR:PORT", default_value_t = DEFAULT_LISTEN, value_parser = parse_address)]
    pub listen: SocketAddr,
    /// How many bots to add [default: 3 for `host`, 0 for `server`]
    #[arg(long, value_name = "N", value_parser = count(0, MAX_PLAYERS))]
    pub bots: Option<usize>,
    /// The most players at once, bots included [default: the game's limit, or 256]
    #[arg(long, value_name = "N", value_parser = count(1, MAX_PLAYERS))]
    pub max_players: Option<usize>,
    #[command(flatten)]
    pub service: ServiceArgs,
    #[command(flatten)]
    pub world: WorldArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

// The flags of a server that others can reach.
#[derive(Args, Default)]
pub(in crate::launch) struct ServiceArgs {
    /// Let in only those with a token that this key has signed
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// The address that players dial and tokens name [default: from --agones or --listen]
    #[arg(long, value_name = "ADDR:PORT")]
    pub public: Option<Host>,
    /// Serve Prometheus metrics there, at /metrics
    #[arg(long, value_name = "ADDR:PORT")]
    pub metrics: Option<SocketAddr>,
    /// Serve the game's page there, and let browsers join. It takes that port of TCP and of UDP
    #[arg(long, value_name = "ADDR:PORT", requires = "web_root")]
    pub web: Option<SocketAddr>,
    /// The folder that `cargo xtask dist web` wrote
    #[arg(long, value_name = "DIR", requires = "web")]
    pub web_root: Option<PathBuf>,
    /// Do not list the game on the local network
    #[arg(long)]
    pub unlisted: bool,
    /// Log a JSON object a line
    #[arg(long)]
    pub log_json: bool,
    /// Stop once all players have been gone for this long [default: 30 with --agones]
    #[arg(long, value_name = "S", value_parser = parse_seconds, allow_negative_numbers = true)]
    pub until_empty: Option<Duration>,
    /// Report to the Agones sidecar
    #[arg(long, hide = cfg!(not(feature = "agones")))]
    pub agones: bool,
}

#[derive(Args)]
pub(in crate::launch) struct HostArgs {
    #[command(flatten)]
    pub seat: SeatArgs,
    #[command(flatten)]
    pub server: ServerArgs,
}

#[derive(Args)]
pub(in crate::launch) struct SwarmArgs {
    /// The server; the port is 7979 unless given
    #[arg(value_name = "HOST[:PORT]")]
    pub host: Host,
    /// How many bots
    #[arg(long, value_name = "N", value_parser = count(1, MAX_PLAYERS))]
    pub clients: usize,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(in crate::launch) struct SimulateArgs {
    /// How many bots [default: 4]
    #[arg(long, value_name = "N", value_parser = count(0, MAX_PLAYERS))]
    pub clients: Option<usize>,
    /// Each one's round trip
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = milliseconds())]
    pub rtt: u32,
    /// How much early or late each datagram may be
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = milliseconds())]
    pub jitter: u32,
    /// How many datagrams are lost, each way
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = parse_percent)]
    #[arg(allow_negative_numbers = true)]
    pub loss: f64,
    #[command(flatten)]
    pub world: WorldArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub(in crate::launch) struct ReplayArgs {
    /// What --record wrote
    pub file: PathBuf,
    /// Open no window, and play as fast as possible
    #[arg(long)]
    pub headless: bool,
    /// Save the last frame as a PNG image
    #[arg(long, value_name = "FILE", conflicts_with = "headless", hide = cfg!(not(feature = "render")))]
    pub screenshot: Option<PathBuf>,
    #[command(flatten)]
    pub end: EndArgs,
}

// The flags of each command that starts a server.
#[derive(Args)]
pub(in crate::launch) struct WorldArgs {
    /// Seeds the game's random numbers, the server's secret ones too, so that a run repeats
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Record the game, for `replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
}

#[derive(Args)]
pub(in crate::launch) struct JoinArgs {
    /// The server; the port is 7979 unless given
    #[arg(value_name = "HOST[:PORT]")]
    pub host: Host,
    /// For a server with a key. You play under the name in it
    #[arg(long, value_name = "FILE")]
    pub token: Option<PathBuf>,
    #[command(flatten)]
    pub seat: SeatArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

// The player of this process. (A doc comment would replace the help of each command that has these.)
#[derive(Args, Default)]
pub(in crate::launch) struct SeatArgs {
    /// Your name on the scoreboard [default: in a window, the one in your settings; or else player]
    #[arg(long, value_parser = parse_name)]
    pub name: Option<String>,
    /// Let a bot play for you
    #[arg(long)]
    pub bot: bool,
    /// Open no window
    #[arg(long)]
    pub headless: bool,
    /// Save the last frame as a PNG image
    #[arg(long, value_name = "FILE", conflicts_with = "headless", hide = cfg!(not(feature = "render")))]
    pub screenshot: Option<PathBuf>,
    /// Measure the CPU time of each frame, and save a summary as JSON
    #[arg(long, value_name = "FILE", conflicts_with = "headless", hide = cfg!(not(feature = "render")))]
    pub frame_times: Option<PathBuf>,
}

impl SeatArgs {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or("player")
    }

    /// The arguments for someone who only watches a replay.
    pub fn watching(headless: bool, screenshot: Option<PathBuf>) -> Self {
        Self { name: Some("watcher".to_owned()), headless, screenshot, ..Self::default() }
    }
}

#[derive(Args)]
pub(in crate::launch) struct RunArgs {
    /// Play this scene instead of the built-in one. A server reloads it when it is saved; a client needs the same
    #[arg(long, value_name = "FILE")]
    pub scene: Option<PathBuf>,
    #[command(flatten)]
    pub end: EndArgs,
}

#[derive(Args)]
pub(in crate::launch) struct EndArgs {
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

/// Parses a delay, which may be as long as a connection's timeout.
fn milliseconds() -> RangedU64ValueParser<u32> {
    RangedU64ValueParser::new().range(0..=10_000)
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).ok_or("write a number from 0 to 100")
}

fn parse_name(name: &str) -> Result<String, String> {
    check_name(name).map(|()| name.to_owned())
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("write a number of seconds, 0 or more")
}
