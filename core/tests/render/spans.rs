#![cfg(feature = "net")]

use std::io::{Read, Seek};

use graftwork::prelude::*;
use tracing::{Dispatch, Level};
use tracing_subscriber::fmt::format::FmtSpan;

fn prepare() {}

fn think() {
    tracing::info!("thinking");
}

/// What a subscriber that listens down to `level` hears of a first tick.
fn heard(level: Level) -> Vec<String> {
    let mut app = App::new();
    app.add_system(System::new(prepare).stage(Stage::Startup)).add_system(think);
    let mut log = tempfile::tempfile().unwrap();
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    let subscriber = format.with_max_level(level).with_span_events(FmtSpan::NEW).with_writer(log.try_clone().unwrap());
    // With only one subscriber in the process, `tracing` lets another test's thread decide that a span is unwanted.
    let _second = Dispatch::new(tracing::subscriber::NoSubscriber::new());
    tracing::subscriber::with_default(subscriber.finish(), || app.tick()).unwrap();
    let mut text = String::new();
    log.rewind().and_then(|()| log.read_to_string(&mut text)).unwrap();
    text.lines().map(|line| line.trim_end_matches(": new").replace("render::spans::", "")).collect()
}

#[test]
fn each_system_has_a_span_inside_its_stage_s_and_only_at_the_trace_level() {
    let expected = [
        "stage{name=Startup}",
        "stage{name=Startup}:system{name=\"prepare\"}",
        "stage{name=Input}",
        "stage{name=Predict}",
        "stage{name=Behaviours}",
        "stage{name=Begin}",
        "modules",
        "stage{name=End}",
        "stage{name=Deliver}",
        "stage{name=Update}",
        "stage{name=Update}:system{name=\"think\"}",
        "stage{name=Update}:system{name=\"think\"}: thinking",
        "stage{name=Late}",
    ];
    assert_eq!(heard(Level::TRACE), expected);
    assert_eq!(heard(Level::DEBUG), ["thinking"]);
}
