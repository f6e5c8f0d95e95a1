//! A lone bot and its server, as two processes with a bad network between them.

use serde_json::Value;

use crate::process::{Run, names};
use crate::relay::{Conditions, Relay, Tally};

const BAD: Conditions = Conditions { rtt_ms: 150.0, jitter_ms: 15.0, loss_percent: 5.0 };

/// The client's report.
fn play(seconds: &str) -> (Value, Tally) {
    let (_server, address) = Run::server(&[]);
    let relay = Relay::start(address.parse().unwrap(), BAD);
    let address = relay.address.to_string();
    let report = Run::start(&["join", &address, "--bot", "--headless", "--seconds", seconds, "--json"]).json();
    (report, relay.stop())
}

#[test]
fn a_bot_plays_through_delay_jitter_and_loss() {
    let (report, tally) = play("5");
    assert_eq!(names(&report["players"]), ["player"]);
    assert!(report["players"][0]["score"].as_i64() > Some(0), "{report}");
    assert!(tally.lost > 0 && tally.passed > 5 * tally.lost, "{tally:?}");
}

#[test]
#[ignore = "a measurement, which takes a minute"]
fn measure_a_minute() {
    let (report, Tally { passed, lost, total_delay }) = play("60");
    let corrected = report["clients"][0]["corrections_over_1cm"].as_f64().unwrap() / report["ticks"].as_f64().unwrap();
    println!("{report}");
    println!("relay: {passed} datagrams passed, {lost} lost, {:.1?} each way", total_delay / passed);
    println!("corrections over 1 cm: {:.3}% of ticks", 100.0 * corrected);
    assert!(corrected <= 0.001);
}
