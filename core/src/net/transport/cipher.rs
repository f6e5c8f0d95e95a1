//! Seals and opens the datagrams of one connection.
//!
//! | bytes | |
//! |---|---|
//! | 2 | a set bit, and the connection's id, by which a server knows a client at any address |
//! | 2 | the low end of the datagram's number, which is its nonce |
//! | the rest | a Noise transport message |

use std::time::Duration;

use snow::StatelessTransportState;

use super::{Outbox, Route, Stats};

/// Identifies a connection in its datagrams, and is below [`ID_COUNT`].
pub(super) type ConnectionId = u16;
pub(super) const ID_COUNT: u16 = 1 << 15;

const HEADER_BYTES: usize = 4;
pub(super) const TAG_BYTES: usize = 16;
pub(super) const OVERHEAD_BYTES: usize = HEADER_BYTES + TAG_BYTES;

/// More than the longest payload of either channel.
const MAX_PAYLOAD_BYTES: usize = 1300;

/// A datagram that has been overtaken by this many is dropped.
const REPLAY_WINDOW: usize = 256;

/// An end that has had nothing to say for this long sends an empty payload.
const KEEP_ALIVE_AFTER: Duration = Duration::from_millis(250);

pub(super) struct Cipher {
    /// It cannot be cloned, and only [`send`](Self::send) seals with it, so no nonce is used twice.
    keys: StatelessTransportState,
    id: ConnectionId,
    next_number: u64,
    /// One more than the highest number that has been opened.
    expected: u64,
    /// At each remainder modulo the window: one more than the last number that was opened with that remainder.
    opened: Box<[u64; REPLAY_WINDOW]>,
    since_sent: Duration,
    since_opened: Duration,
}

/// The connection that a datagram claims to be of, if it is a sealed one.
pub(super) fn id_of(datagram: &[u8]) -> Option<ConnectionId> {
    u16::from_be_bytes(*datagram.first_chunk()?).checked_sub(ID_COUNT)
}

impl Cipher {
    pub fn new(keys: StatelessTransportState, id: ConnectionId) -> Self {
        Self {
            keys,
            id,
            next_number: 0,
            expected: 0,
            opened: Box::new([0; REPLAY_WINDOW]),
            since_sent: KEEP_ALIVE_AFTER,
            since_opened: Duration::ZERO,
        }
    }

    pub fn id(&self) -> ConnectionId {
        self.id
    }

    /// How long the peer has been silent.
    pub fn silence(&self) -> Duration {
        self.since_opened
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.since_sent += elapsed;
        self.since_opened += elapsed;
    }

    pub fn keep_alive(&mut self, to: Route, outbox: &mut Outbox, stats: &mut Stats) {
        if self.since_sent >= KEEP_ALIVE_AFTER {
            self.send(&[], to, outbox, stats);
        }
    }

    /// A payload that is too long for a datagram is lost.
    pub fn send(&mut self, payload: &[u8], to: Route, outbox: &mut Outbox, stats: &mut Stats) {
        let (number, mut datagram) = (self.next_number, [0; OVERHEAD_BYTES + MAX_PAYLOAD_BYTES]);
        self.next_number += 1;
        datagram[..2].copy_from_slice(&(ID_COUNT | self.id).to_be_bytes());
        datagram[2..HEADER_BYTES].copy_from_slice(&(number as u16).to_be_bytes());
        if let Ok(length) = self.keys.write_message(number, payload, &mut datagram[HEADER_BYTES..]) {
            self.since_sent = Duration::ZERO;
            outbox.push(to, &datagram[..HEADER_BYTES + length], stats);
        }
    }

    /// The number and the payload of a datagram that the peer has sealed, the first time that it comes.
    pub fn open<'a>(&mut self, datagram: &'a mut [u8]) -> Option<(u64, &'a [u8])> {
        let fits = (OVERHEAD_BYTES..=OVERHEAD_BYTES + MAX_PAYLOAD_BYTES).contains(&datagram.len());
        if !fits || id_of(datagram) != Some(self.id) {
            return None;
        }
        let number = nearest(self.expected, u16::from_be_bytes([datagram[2], datagram[3]]))?;
        let last = &mut self.opened[(number % REPLAY_WINDOW as u64) as usize];
        if number < *last || number + (REPLAY_WINDOW as u64) < self.expected {
            return None;
        }
        let mut payload = [0; MAX_PAYLOAD_BYTES];
        let length = self.keys.read_message(number, &datagram[HEADER_BYTES..], &mut payload).ok()?;
        (*last, self.expected, self.since_opened) = (number + 1, self.expected.max(number + 1), Duration::ZERO);
        datagram[..length].copy_from_slice(&payload[..length]);
        Some((number, &datagram[..length]))
    }
}

/// The number with this low end that is nearest to `expected`. A connection times out long before it has lost 32,768
/// datagrams in a row.
fn nearest(expected: u64, low: u16) -> Option<u64> {
    expected.checked_add_signed(low.wrapping_sub(expected as u16).cast_signed().into())
}
