//! The peers' network. Graftwork's `Lab` takes no other link than its own, so this is the same model, with the same
//! parameters and the same order of events in a tick.

use std::collections::VecDeque;
use std::time::Duration;

use rand_core::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::{fraction, signed_fraction};

pub const ROUND_TRIP_MS: u32 = 150;
/// Each datagram is up to this much early or late.
pub const JITTER_MS: u32 = 15;
/// In each direction.
pub const LOSS_PERCENT: f64 = 5.0;

/// One direction of a link.
pub struct Pipe {
    random: Pcg64Mcg,
    /// The datagrams with their arrival times, in order of arrival.
    in_flight: VecDeque<(Duration, Vec<u8>)>,
    /// All that was sent, whether it arrived or not.
    pub bytes: u64,
}

impl Pipe {
    fn new(seed: u64, number: u64) -> Self {
        Self { random: Pcg64Mcg::seed_from_u64(seed ^ number.rotate_right(24)), in_flight: VecDeque::new(), bytes: 0 }
    }

    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        self.bytes += datagram.len() as u64;
        if fraction(&mut self.random) * 100.0 < LOSS_PERCENT {
            return;
        }
        let delay_ms = f64::from(ROUND_TRIP_MS) / 2.0 + f64::from(JITTER_MS) * signed_fraction(&mut self.random);
        let arrival = now + Duration::from_secs_f64(delay_ms / 1000.0);
        self.in_flight.insert(self.in_flight.partition_point(|other| other.0 <= arrival), (arrival, datagram.to_vec()));
    }

    /// The next datagram that has arrived by `now`.
    pub fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.in_flight.pop_front_if(|first| first.0 <= now).map(|(_, datagram)| datagram)
    }
}

/// Both directions between one client and the server.
pub struct Wire {
    pub up: Pipe,
    pub down: Pipe,
}

impl Wire {
    pub fn new(seed: u64, client: usize) -> Self {
        Self { up: Pipe::new(seed, 2 * client as u64), down: Pipe::new(seed, 2 * client as u64 + 1) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pipe_loses_and_delays_as_stated() {
        let mut pipe = Wire::new(1, 0).down;
        (0..10_000).for_each(|_| pipe.send(Duration::ZERO, &[0]));
        let mut arrived_by = |ms: u32| std::iter::from_fn(|| pipe.receive(Duration::from_millis(ms.into()))).count();
        assert_eq!(arrived_by(ROUND_TRIP_MS / 2 - JITTER_MS - 1), 0);
        assert!((4_550..4_950).contains(&arrived_by(ROUND_TRIP_MS / 2)));
        assert!((4_550..4_950).contains(&arrived_by(ROUND_TRIP_MS / 2 + JITTER_MS)));
        assert_eq!(arrived_by(10_000), 0);
    }
}
