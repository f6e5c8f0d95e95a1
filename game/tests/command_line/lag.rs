//! A lone bot and its server, as two processes with a bad network between them.

use std::time::Duration;

use crate::process::{Run, names};
use crate::relay::{Conditions, Relay};

#[test]
fn a_bot_plays_through_delay_jitter_and_loss() {
    let (_server, address) = Run::server(&[]);
    let relay =
        Relay::start(address.parse().unwrap(), Conditions { rtt_ms: 150.0, jitter_ms: 15.0, loss_percent: 5.0 });
    let address = relay.address.to_string();
    let report = Run::start(&["join", &address, "--bot", "--headless", "--seconds", "5", "--json"]).json();
    assert_eq!(names(&report["players"]), ["player"]);
    assert!(report["players"][0]["score"].as_i64() > Some(0), "{report}");
    let tally = relay.stop();
    assert!(tally.lost > 0 && tally.passed > 5 * tally.lost, "{tally:?}");
    // A slow machine only adds to it.
    assert!(tally.total_delay >= tally.passed * Duration::from_millis(60), "{tally:?}");
}
