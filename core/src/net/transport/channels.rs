//! The two channels of one connection: messages that must arrive, in order, and packets that may be lost.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};

use super::congestion::{Congestion, MAX_WINDOW_BYTES, RESEND_AFTER};
use super::guard::{self, RenetPacket};
use super::notice::{self, Notice};

/// The first byte of a reliable payload. An unreliable one starts with its scene's number, which wraps from 254 to 1.
const RELIABLE: u8 = 0;

const CHANNEL: u8 = 0;

/// The longest reliable message from a client, and from a server.
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 10;
pub(in crate::net) const MAX_SERVER_MESSAGE_BYTES: usize = 1 << 20;

/// The most that waits for room in the window, where each message counts a little more than its length.
const BACKLOG_BYTES: usize = 2 * MAX_SERVER_MESSAGE_BYTES;
const MESSAGE_OVERHEAD: usize = 32;

/// The limits of one direction of the reliable channel.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    longest_message: usize,
    bytes_a_second: usize,
}

pub(super) const UP: Flow = Flow { longest_message: MAX_MESSAGE_BYTES, bytes_a_second: 64_000 };
pub(super) const DOWN: Flow = Flow { longest_message: MAX_SERVER_MESSAGE_BYTES, bytes_a_second: 256_000 };

impl Flow {
    /// The size of the receive buffer. Renet keeps sending while a lost piece holds up the rest, and disconnects when
    /// the buffer is full. So it holds four seconds' worth, in which a piece is sent twenty times.
    fn held_bytes(self) -> usize {
        4 * self.bytes_a_second
    }
}

/// Short enough that renet never slices a piece. Each starts with a byte that says whether more follow.
const PIECE_BYTES: usize = 1000;
const BURST_BYTES: usize = 8 * PIECE_BYTES;

/// Renet acknowledges acknowledgements, for ever. Answering only every few lets that exchange die out.
const ACKS_PER_ANSWER: u32 = 8;

pub(super) enum Incoming<'a> {
    Unreliable(&'a [u8]),
    /// Any messages that the payload completed are in [`Channels::next_message`].
    Reliable,
    Notice(Notice),
    Dropped,
}

pub(super) struct Channels {
    renet: RenetClient,
    /// Reaches `ACKS_PER_ANSWER` when the peer is owed an acknowledgement.
    owed: u32,
    partial: Vec<u8>,
    payload: Vec<u8>,
    sending: Flow,
    receiving: Flow,
    /// The messages that wait for room in the window. They are shared, because a server sends the same to many peers.
    backlog: VecDeque<Rc<[u8]>>,
    backlog_bytes: usize,
    /// How much of the backlog's first message has been sent.
    front_sent: usize,
    /// The bytes that the flow's rate allows now.
    allowance: usize,
    scene: u8,
    congestion: Congestion,
    since_acknowledged: Duration,
    since_download: Duration,
}

impl Channels {
    pub fn new(sending: Flow, receiving: Flow) -> Self {
        let channel = |max_memory_usage_bytes| {
            let send_type = SendType::ReliableOrdered { resend_time: RESEND_AFTER };
            vec![ChannelConfig { channel_id: CHANNEL, max_memory_usage_bytes, send_type }]
        };
        // Both ends are renet's clients, which send on the clients' channels.
        let mut renet = RenetClient::new(ConnectionConfig {
            available_bytes_per_tick: BURST_BYTES as u64,
            server_channels_config: channel(receiving.held_bytes()),
            client_channels_config: channel(MAX_WINDOW_BYTES),
        });
        renet.set_connected();
        Self {
            renet,
            owed: 0,
            partial: Vec::new(),
            payload: Vec::new(),
            sending,
            receiving,
            backlog: VecDeque::new(),
            backlog_bytes: 0,
            front_sent: 0,
            allowance: BURST_BYTES,
            scene: 1,
            congestion: Congestion::new(),
            since_acknowledged: Duration::ZERO,
            since_download: Duration::ZERO,
        }
    }

    /// Whether the peer broke the rules of the reliable channel, or stopped emptying it.
    pub fn is_broken(&self) -> bool {
        self.renet.is_disconnected()
    }

    /// Whether a message waits, or is not yet acknowledged, and can still arrive.
    pub fn has_undelivered(&self) -> bool {
        (self.unacknowledged_bytes() > 0 || !self.backlog.is_empty()) && !self.is_broken()
    }

    /// How long ago the peer last acknowledged a piece.
    pub fn since_acknowledged(&self) -> Duration {
        self.since_acknowledged
    }

    /// How long ago a piece of a message that has several was last read.
    pub fn since_download(&self) -> Duration {
        self.since_download
    }

    fn unacknowledged_bytes(&self) -> usize {
        MAX_WINDOW_BYTES - self.renet.channel_available_memory(CHANNEL)
    }

    /// From now on, only packets that the peer sent after its own call of this are taken.
    pub fn next_scene(&mut self) {
        self.scene = self.scene % (notice::MARK - 1) + 1;
    }

    pub fn receive<'a>(&mut self, payload: &'a [u8]) -> Incoming<'a> {
        match payload.split_first() {
            Some((&scene, packet)) if scene == self.scene => Incoming::Unreliable(packet),
            Some((&RELIABLE, packet)) => self.receive_reliable(packet).unwrap_or(Incoming::Dropped),
            _ => Notice::from_payload(payload).map_or(Incoming::Dropped, Incoming::Notice),
        }
    }

    fn receive_reliable<'a>(&mut self, packet: &[u8]) -> Option<Incoming<'a>> {
        let (kind, before) = (guard::classify(packet)?, self.unacknowledged_bytes());
        if guard::contain(|| self.renet.process_packet(packet)).is_none() {
            self.renet.disconnect();
        }
        let freed = before - self.unacknowledged_bytes();
        self.owed = self.owed.saturating_add(match kind {
            RenetPacket::Messages { .. } => ACKS_PER_ANSWER,
            RenetPacket::Acks { newest } => {
                self.congestion.note_acknowledged(newest, freed);
                1
            }
        });
        if freed > 0 {
            self.since_acknowledged = Duration::ZERO;
        }
        (!self.is_broken()).then_some(Incoming::Reliable)
    }

    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        loop {
            let piece = self.renet.receive_message(CHANNEL)?;
            let (&more, bytes) = piece.split_first()?;
            if self.partial.len() + bytes.len() > self.receiving.longest_message {
                self.renet.disconnect();
                return None;
            }
            self.partial.extend_from_slice(bytes);
            if more == 0 {
                return Some(std::mem::take(&mut self.partial));
            }
            self.since_download = Duration::ZERO;
        }
    }

    /// What waits for room in the window.
    pub fn backlog_bytes(&self) -> usize {
        self.backlog_bytes
    }

    pub fn has_room_for(&self, message: &[u8]) -> bool {
        self.backlog_bytes + message.len() + MESSAGE_OVERHEAD <= BACKLOG_BYTES
    }

    /// A message for which there is no room breaks the channel, because those after it must not arrive without it.
    pub fn queue_message(&mut self, message: Rc<[u8]>) {
        if !self.has_room_for(&message) {
            return self.renet.disconnect();
        }
        self.backlog_bytes += message.len() + MESSAGE_OVERHEAD;
        self.backlog.push_back(message);
    }

    /// Hands renet as many pieces as the window and the rate allow.
    fn feed(&mut self, elapsed: Duration) {
        let earned = (elapsed.as_secs_f64() * self.sending.bytes_a_second as f64).ceil() as usize;
        self.allowance = self.allowance.saturating_add(earned).min(BURST_BYTES);
        while let Some(message) = self.backlog.front() {
            let end = message.len().min(self.front_sent + PIECE_BYTES);
            let (piece, more) = (&message[self.front_sent..end], end < message.len());
            let cost = piece.len() + MESSAGE_OVERHEAD;
            if cost > self.allowance || self.unacknowledged_bytes() + 1 + piece.len() > self.congestion.window_bytes() {
                return;
            }
            self.allowance -= cost;
            self.renet.send_message(CHANNEL, [&[u8::from(more)], piece].concat());
            self.front_sent = if more { end } else { 0 };
            if !more {
                self.backlog_bytes -= end + MESSAGE_OVERHEAD;
                self.backlog.pop_front();
            }
        }
    }

    /// The payload that carries `packet` on the unreliable channel.
    pub fn unreliable(&mut self, packet: &[u8]) -> &[u8] {
        self.frame(self.scene, packet)
    }

    /// Sends the payloads that are due on the reliable channel.
    pub fn update(&mut self, elapsed: Duration, mut send: impl FnMut(&[u8])) {
        self.since_acknowledged += elapsed;
        self.since_download += elapsed;
        let elapsed = self.congestion.advance(elapsed);
        self.renet.update(elapsed);
        self.feed(elapsed);
        if self.unacknowledged_bytes() > 0 || self.owed >= ACKS_PER_ANSWER {
            self.owed = 0;
            for packet in self.renet.get_packets_to_send() {
                if let Some(RenetPacket::Messages { sequence }) = guard::classify(&packet) {
                    self.congestion.note_sent(sequence);
                }
                send(self.frame(RELIABLE, &packet));
            }
        }
    }

    fn frame(&mut self, channel: u8, packet: &[u8]) -> &[u8] {
        self.payload.clear();
        self.payload.push(channel);
        self.payload.extend_from_slice(packet);
        &self.payload
    }
}
