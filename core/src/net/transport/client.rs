//! A client's end of its connection.

use std::net::SocketAddr;
use std::time::Duration;

use super::channels::{Channels, DOWN, Incoming, UP};
use super::cipher::Cipher;
use super::handshake::{Fingerprint, Refusal, Reply, Request};
use super::noise::Initiator;
use super::notice::Notice;
use super::{GOODBYES, Outbox, Route, SILENCE, STILL_THERE, Stats, Token};
use crate::{Error, ErrorKind, Result};

const ASK_AGAIN_AFTER: Duration = Duration::from_millis(250);

/// Why a connection is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) enum Closed {
    ByUs,
    ByServer,
    Refused(Refusal),
    Silent,
    Broken,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The state until the server's first sealed datagram arrives.
    Connecting,
    Connected,
    /// The client will say goodbye once its messages have been acknowledged.
    Leaving,
    Closed(Closed),
}

pub(in crate::net) struct ClientEndpoint {
    server: Route,
    state: State,
    noise: Initiator,
    request: Vec<u8>,
    fingerprint: Fingerprint,
    /// How long the client has been sending requests, and when it sends the next.
    asked_for: Duration,
    next_request: Duration,
    /// `None` until the server has accepted the request.
    cipher: Option<Cipher>,
    channels: Channels,
    pub outbox: Outbox,
    pub stats: Stats,
}

impl ClientEndpoint {
    /// Starts to connect. A server with a key needs a token, and any other refuses one.
    pub fn new(server: SocketAddr, token: Option<&Token>) -> Result<Self> {
        let ticket = token.map_or(&[][..], |token| &token.ticket);
        let (noise, message) = Initiator::new(token.map(|token| &token.secret), ticket)
            .map_err(|error| Error::new(ErrorKind::Io, format!("cannot connect: {error}")))?;
        let request = Request::write(ticket, &message);
        let request = request.ok_or_else(|| Error::new(ErrorKind::Invalid, "this token is damaged"))?;
        Ok(Self {
            server: server.into(),
            state: State::Connecting,
            noise,
            fingerprint: Request::read(&request).expect("it was just written").fingerprint(),
            request,
            asked_for: Duration::ZERO,
            next_request: Duration::ZERO,
            cipher: None,
            channels: Channels::new(UP, DOWN),
            outbox: Outbox::default(),
            stats: Stats::default(),
        })
    }

    pub fn is_connecting(&self) -> bool {
        self.state == State::Connecting
    }

    /// Whether a server has accepted its request.
    pub fn has_keys(&self) -> bool {
        self.cipher.is_some()
    }

    /// Whether it is leaving, and its last messages may yet arrive.
    pub fn is_delivering(&self) -> bool {
        self.state == State::Leaving && self.silence() < STILL_THERE
    }

    /// How long ago a part of a long message last came.
    pub fn since_download(&self) -> Duration {
        self.channels.since_download()
    }

    pub fn closed(&self) -> Option<Closed> {
        match self.state {
            State::Closed(cause) => Some(cause),
            _ => self.channels.is_broken().then_some(Closed::Broken),
        }
    }

    fn silence(&self) -> Duration {
        self.cipher.as_ref().map_or(self.asked_for, Cipher::silence)
    }

    /// Returns the unreliable packet in a datagram from the server, if that is what it holds.
    pub fn receive<'a>(&mut self, datagram: &'a mut [u8]) -> Option<&'a [u8]> {
        self.stats.bytes_received += datagram.len() as u64;
        self.admit(datagram).unwrap_or_else(|| {
            self.stats.dropped_datagrams += 1;
            None
        })
    }

    /// Returns `None` if the datagram is dropped, and `Some(None)` if it is taken but holds no unreliable packet.
    fn admit<'a>(&mut self, datagram: &'a mut [u8]) -> Option<Option<&'a [u8]>> {
        if self.closed().is_some() {
            return None;
        } else if let Some(reply) = self.is_connecting().then(|| Reply::read(datagram, self.fingerprint)).flatten() {
            return self.take_reply(reply).map(|()| None);
        }
        let (_, payload) = self.cipher.as_mut()?.open(datagram)?;
        if self.is_connecting() {
            self.state = State::Connected;
        }
        match self.channels.receive(payload) {
            Incoming::Unreliable(packet) => return Some(Some(packet)),
            Incoming::Reliable | Incoming::Notice(Notice::KeepAlive) => {}
            Incoming::Notice(Notice::Goodbye) => self.state = State::Closed(Closed::ByServer),
            Incoming::Notice(Notice::Challenge(cookie)) => self.send_raw(&Notice::Response(cookie).to_payload()),
            Incoming::Notice(Notice::Response(_)) | Incoming::Dropped => return None,
        }
        Some(None)
    }

    fn take_reply(&mut self, reply: Reply<'_>) -> Option<()> {
        match reply {
            Reply::Accepted(message) => self.cipher = Some(self.noise.finish(message)?),
            Reply::Refused(refusal) => self.state = State::Closed(Closed::Refused(refusal)),
            Reply::Cookie(cookie) if !self.has_keys() && Request::set_cookie(&mut self.request, cookie) => {
                self.outbox.push(self.server, &self.request, &mut self.stats);
            }
            Reply::Cookie(_) => return None,
        }
        Some(())
    }

    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        self.channels.next_message()
    }

    /// The message waits until the connection is made. If too many wait already, it is dropped and counted, and the
    /// result is false.
    pub fn send_message(&mut self, message: &[u8]) -> bool {
        let has_room = self.channels.has_room_for(message);
        if has_room {
            self.channels.queue_message(message.into());
        }
        self.stats.dropped_messages += u64::from(!has_room);
        has_room
    }

    /// From now on, drops the packets that belong to the previous scene.
    pub fn next_scene(&mut self) {
        self.channels.next_scene();
    }

    pub fn send_packet(&mut self, packet: &[u8]) {
        if let (Some(cipher), State::Connected) = (&mut self.cipher, self.state) {
            cipher.send(self.channels.unreliable(packet), self.server, &mut self.outbox, &mut self.stats);
        }
    }

    /// Sends what is due.
    pub fn update(&mut self, elapsed: Duration) {
        if let State::Closed(_) = self.state {
            return;
        }
        let (outbox, stats) = (&mut self.outbox, &mut self.stats);
        if let Some(cipher) = &mut self.cipher {
            cipher.advance(elapsed);
            if self.state != State::Connecting {
                self.channels.update(elapsed, |payload| cipher.send(payload, self.server, outbox, stats));
            }
            cipher.keep_alive(self.server, outbox, stats);
        } else {
            self.asked_for += elapsed;
            if self.asked_for >= self.next_request {
                self.next_request = self.asked_for + ASK_AGAIN_AFTER;
                outbox.push(self.server, &self.request, stats);
            }
        }
        if self.silence() > SILENCE {
            self.close(Closed::Silent);
        } else if self.state == State::Leaving {
            // Nobody reads the messages any more, but a channel that fills up would break.
            while self.channels.next_message().is_some() {}
            self.leave();
        }
    }

    /// Says goodbye once the server has all messages. Until then it needs its datagrams and its updates.
    pub fn leave(&mut self) {
        match self.state {
            State::Connected | State::Leaving if self.channels.has_undelivered() => self.state = State::Leaving,
            _ => self.disconnect(),
        }
    }

    /// Says goodbye at once.
    pub fn disconnect(&mut self) {
        self.close(Closed::ByUs);
    }

    fn close(&mut self, cause: Closed) {
        if !matches!(self.state, State::Closed(_)) {
            // A client that has only timed out says no goodbye, because it may want its seat back.
            let goodbyes = if matches!(cause, Closed::Silent) && self.state != State::Leaving { 0 } else { GOODBYES };
            (0..goodbyes).for_each(|_| self.send_raw(&Notice::Goodbye.to_payload()));
            self.state = State::Closed(self.closed().unwrap_or(cause));
        }
    }

    /// Seals and sends any payload at all, as a hostile client could.
    pub fn send_raw(&mut self, payload: &[u8]) {
        if let Some(cipher) = &mut self.cipher {
            cipher.send(payload, self.server, &mut self.outbox, &mut self.stats);
        }
    }
}
