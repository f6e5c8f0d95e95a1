//! The lone player again, as two processes with a delaying UDP relay between them.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Command, Stdio};

use graftwork::Result;
use serde_json::Value;

use crate::relay::{Conditions, Relay, Tally};
use crate::table::Table;
use crate::table::Target::AtMost;

/// With one of these as its first argument, this program is the game.
pub const COMMANDS: [&str; 2] = ["server", "join"];

const SECONDS: u32 = 60;

pub fn measure(table: &mut Table) -> Result<()> {
    let start = |args: &[&str]| {
        let mut command = Command::new(std::env::current_exe().expect("the program knows its file"));
        command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts")
    };
    let mut server = start(&["server", "--listen", "127.0.0.1:0", "--seconds", &(SECONDS + 10).to_string()]);
    let mut said = BufReader::new(server.stderr.take().expect("it is piped")).lines().map_while(|line| line.ok());
    let address = said.find_map(|line| line.split_whitespace().find_map(|word| word.parse::<SocketAddr>().ok()));
    let conditions = Conditions { rtt_ms: 150.0, jitter_ms: 15.0, loss_percent: 5.0 };
    let relay = Relay::start(address.expect("the server says where it listens"), conditions);

    let client = start(&[
        "join",
        &relay.address.to_string(),
        "--bot",
        "--headless",
        "--json",
        "--seconds",
        &SECONDS.to_string(),
    ]);
    let output = client.wait_with_output().expect("it ends");
    server.kill().and_then(|()| server.wait()).expect("it can be stopped");
    let report: Value = serde_json::from_slice(&output.stdout).expect("the client prints its report");
    let [corrected, ticks] =
        [&report["clients"][0]["corrections_over_1cm"], &report["ticks"]].map(|it| it.as_f64().expect("a count"));
    table.row(
        "a lone player between two processes: ticks corrected by over 1 cm",
        100.0 * corrected / ticks,
        "%",
        AtMost(0.1),
    );
    let Tally { passed, lost, total_delay } = relay.stop();
    let delay = total_delay / passed;
    table.remark(
        format_args!("in those {ticks} ticks"),
        format_args!("{passed} datagrams passed, {lost} lost, {delay:.0?} each way"),
    );
    Ok(())
}
