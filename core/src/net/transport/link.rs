//! A simulated network.

use std::collections::VecDeque;
use std::time::Duration;

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::{Error, ErrorKind, Result};

/// The network between a client and the server in a [`Lab`](crate::net::Lab). The default one is perfect.
///
/// Each percentage applies to each direction by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Link {
    rtt_ms: u32,
    jitter_ms: u32,
    loss_percent: f64,
    duplicate_percent: f64,
    damage_percent: f64,
    seed: u64,
}

impl Link {
    /// The time there and back.
    pub fn rtt_ms(self, rtt_ms: u32) -> Self {
        Self { rtt_ms, ..self }
    }

    /// Each datagram is up to this much early or late, so some overtake others.
    pub fn jitter_ms(self, jitter_ms: u32) -> Self {
        Self { jitter_ms, ..self }
    }

    /// How many datagrams never arrive.
    pub fn loss_percent(self, loss_percent: f64) -> Self {
        Self { loss_percent, ..self }
    }

    /// How many datagrams arrive twice.
    pub fn duplicate_percent(self, duplicate_percent: f64) -> Self {
        Self { duplicate_percent, ..self }
    }

    /// How many datagrams arrive cut short or with a wrong byte.
    pub fn damage_percent(self, damage_percent: f64) -> Self {
        Self { damage_percent, ..self }
    }

    /// Decides the fate of every datagram, and seeds the game: the same seed gives the same run.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(in crate::net) fn game_seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn check(&self) -> Result<()> {
        let shares =
            [("loss", self.loss_percent), ("duplicate", self.duplicate_percent), ("damage", self.damage_percent)];
        Error::all(shares.into_iter().filter(|(_, share)| !(0.0..=100.0).contains(share)).map(|(name, share)| {
            Error::new(ErrorKind::Invalid, format!("a link's `{name}_percent` is from 0 to 100, not {share}"))
        }))
    }
}

/// One direction of a link.
pub(crate) struct Pipe {
    pub link: Link,
    random: Pcg64Mcg,
    /// The datagrams with their arrival times, in order of arrival.
    in_flight: VecDeque<(Duration, Vec<u8>)>,
    spare: Vec<Vec<u8>>,
}

impl Pipe {
    /// Pipes of one link differ by their `number`.
    pub fn new(link: Link, number: u64) -> Self {
        let random = Pcg64Mcg::seed_from_u64(link.seed ^ number.rotate_right(24));
        Self { link, random, in_flight: VecDeque::new(), spare: Vec::new() }
    }

    pub fn send(&mut self, now: Duration, datagram: &[u8]) {
        if self.chance(self.link.loss_percent) {
            return;
        }
        for _ in 0..=u8::from(self.chance(self.link.duplicate_percent)) {
            let mut bytes = self.spare.pop().unwrap_or_default();
            datagram.clone_into(&mut bytes);
            if self.chance(self.link.damage_percent) {
                self.damage(&mut bytes);
            }
            let jitter_ms = f64::from(self.link.jitter_ms) * (2.0 * self.fraction() - 1.0);
            let delay_ms = (f64::from(self.link.rtt_ms) / 2.0 + jitter_ms).max(0.0);
            let arrival = now + Duration::from_secs_f64(delay_ms / 1000.0);
            self.in_flight.insert(self.in_flight.partition_point(|other| other.0 <= arrival), (arrival, bytes));
        }
    }

    /// Hands over the datagrams that have arrived by `now`.
    pub fn receive(&mut self, now: Duration, mut take: impl FnMut(&mut [u8])) {
        while let Some((_, mut bytes)) = self.in_flight.pop_front_if(|first| first.0 <= now) {
            take(&mut bytes);
            self.spare.push(bytes);
        }
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        let place = (self.fraction() * bytes.len() as f64) as usize;
        if self.chance(50.0) {
            bytes.truncate(place);
        } else if let Some(byte) = bytes.get_mut(place) {
            *byte ^= (self.random.next_u32() as u8).max(1);
        }
    }

    fn chance(&mut self, percent: f64) -> bool {
        self.fraction() * 100.0 < percent
    }

    /// From 0 up to, but not including, 1.
    fn fraction(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }
}
