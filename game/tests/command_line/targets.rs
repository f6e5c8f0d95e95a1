//! Short forms of what `examples/servers` measures.

#[path = "../../examples/servers/flood.rs"]
mod flood;
#[path = "../../examples/servers/kills.rs"]
mod kills;
#[allow(dead_code, reason = "the example prints the rest")]
#[path = "../../examples/servers/swarm.rs"]
mod swarm;

use std::time::Duration;

#[test]
fn a_swarm_too_large_for_a_world_each_plays_until_the_server_ends() {
    let load = swarm::measure(24, Duration::from_secs(2), false);
    assert_eq!((load.last["players"], load.last["joins_total"]), (24.0, 24.0));
    assert!(load.growth["ticks_total"] > 0.0 && load.growth["sent_bytes_total"] > 0.0);
}

#[test]
fn a_flood_and_a_client_that_does_not_acknowledge_cost_the_others_nothing() {
    let flood::Siege { datagrams_sent, readings, still_playing } = flood::measure(2);
    let growth = |name: &str| readings[2][name] - readings[0][name];
    assert!(datagrams_sent > 1000 && growth("dropped_datagrams_total") > 1000.0, "{readings:?}");
    assert_eq!((still_playing, readings[2]["players"]), (4, 6.0));
    assert!(!cfg!(target_os = "linux") || growth("process_resident_memory_bytes") < flood::MOST_GROWTH_BYTES);
}

#[test]
fn a_kill_leaves_a_save_that_loads() {
    // This test is its own child.
    kills::save_for_ever();
    let wreckage = kills::saves(4, &["a_kill_leaves_a_save_that_loads"]);
    assert!(wreckage.faults.is_empty(), "{wreckage:?}");
}

#[test]
fn a_kill_leaves_a_recording_that_plays() {
    let wreckage = kills::recordings(4);
    assert!(wreckage.faults.is_empty() && wreckage.drafts == 0, "{wreckage:?}");
}
