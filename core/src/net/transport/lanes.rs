//! The two lanes of one connection: messages that must arrive, in order, and packets that may be lost.

use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::guard::{self, RenetPacket};

/// The first byte of each payload.
const RELIABLE: u8 = 0;
const UNRELIABLE: u8 = 1;

const CHANNEL: u8 = 0;

/// The longest reliable message.
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 10;
const CHANNEL_BYTES: usize = 2 * MAX_MESSAGE_BYTES;

/// Short enough that renet never slices a piece. Each starts with a byte that says whether more follow.
const PIECE_BYTES: usize = 1000;

/// Renet acknowledges acknowledgements, for ever. Answering only every few lets that exchange die out.
const ACKS_PER_ANSWER: u32 = 8;

pub(super) enum Incoming<'a> {
    Unreliable(&'a [u8]),
    /// Whatever it completed is in [`Lanes::next_message`].
    Reliable,
    Dropped,
}

pub(super) struct Lanes {
    renet: RenetClient,
    /// Reaches `ACKS_PER_ANSWER` when the peer is owed an acknowledgement.
    owed: u32,
    partial: Vec<u8>,
    payload: Vec<u8>,
}

impl Lanes {
    pub fn new() -> Self {
        let send_type = SendType::ReliableOrdered { resend_time: Duration::from_millis(200) };
        let channels = vec![ChannelConfig { channel_id: CHANNEL, max_memory_usage_bytes: CHANNEL_BYTES, send_type }];
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: 8 * PIECE_BYTES as u64,
            server_channels_config: channels.clone(),
            client_channels_config: channels,
        });
        renet.set_connected();
        Self { renet, owed: 0, partial: Vec::new(), payload: Vec::new() }
    }

    /// Whether the peer broke the rules of the reliable lane, or stopped emptying it.
    pub fn is_broken(&self) -> bool {
        self.renet.is_disconnected()
    }

    pub fn receive<'a>(&mut self, payload: &'a [u8]) -> Incoming<'a> {
        match payload.split_first() {
            Some((&UNRELIABLE, packet)) => Incoming::Unreliable(packet),
            Some((&RELIABLE, packet)) => {
                let Some(kind) = guard::classify(packet) else { return Incoming::Dropped };
                self.owed = self.owed.saturating_add(if kind == RenetPacket::Acks { 1 } else { ACKS_PER_ANSWER });
                if guard::contain(|| self.renet.process_packet(packet)).is_none() {
                    self.renet.disconnect();
                }
                if self.is_broken() { Incoming::Dropped } else { Incoming::Reliable }
            }
            _ => Incoming::Dropped,
        }
    }

    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        loop {
            let piece = self.renet.receive_message(CHANNEL)?;
            let (&more, bytes) = piece.split_first()?;
            if self.partial.len() + bytes.len() > MAX_MESSAGE_BYTES {
                self.renet.disconnect();
                return None;
            }
            self.partial.extend_from_slice(bytes);
            if more == 0 {
                return Some(std::mem::take(&mut self.partial));
            }
        }
    }

    pub fn queue_message(&mut self, mut message: &[u8]) {
        loop {
            let (piece, rest) = message.split_at(message.len().min(PIECE_BYTES));
            self.renet.send_message(CHANNEL, [&[u8::from(!rest.is_empty())], piece].concat());
            if rest.is_empty() {
                return;
            }
            message = rest;
        }
    }

    /// The payload that carries `packet` on the unreliable lane.
    pub fn unreliable(&mut self, packet: &[u8]) -> &[u8] {
        self.frame(UNRELIABLE, packet)
    }

    /// Sends the payloads that the reliable lane has due.
    pub fn update(&mut self, elapsed: Duration, mut send: impl FnMut(&[u8])) {
        self.renet.update(elapsed);
        let unacknowledged = self.renet.channel_available_memory(CHANNEL) < CHANNEL_BYTES;
        if unacknowledged || self.owed >= ACKS_PER_ANSWER {
            self.owed = 0;
            for packet in self.renet.get_packets_to_send() {
                send(self.frame(RELIABLE, &packet));
            }
        }
    }

    fn frame(&mut self, lane: u8, packet: &[u8]) -> &[u8] {
        self.payload.clear();
        self.payload.push(lane);
        self.payload.extend_from_slice(packet);
        &self.payload
    }
}
