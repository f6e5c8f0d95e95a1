//! Graftwork's side of the race, in its `Lab`.

pub mod physics;
pub mod swarm;

use course::link::{JITTER_MS, LOSS_PERCENT, ROUND_TRIP_MS};
use graftwork::net::Link;

fn link(seed: u64) -> Link {
    Link::default().rtt_ms(ROUND_TRIP_MS).jitter_ms(JITTER_MS).loss_percent(LOSS_PERCENT).seed(seed)
}
