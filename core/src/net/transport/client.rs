//! A client's end of its connection.

use std::net::SocketAddr;
use std::time::Duration;

use renetcode::{ClientAuthentication, ConnectToken, DisconnectReason, NETCODE_KEY_BYTES, NetcodeClient};

use super::handshake::{Cookie, Nonce, Refusal, Reply, Request};
use super::lanes::{DOWN, Incoming, Lanes, UP};
use super::{GOODBYES, NUDGE, Outbox, PROTOCOL_ID, SILENCE, Stats, TOKEN_ADDRESS, Token, guard};
use crate::{Error, ErrorKind, Result};

/// Of renetcode's token, which is made anew for each connection. A handshake times out long before.
const TOKEN_LIFE: Duration = Duration::from_secs(600);

/// Why a connection is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) enum Closed {
    ByUs,
    ByServer,
    Refused(Refusal),
    Silent,
    Broken,
}

pub(in crate::net) struct ClientEndpoint {
    server: SocketAddr,
    netcode: NetcodeClient,
    nonce: Nonce,
    /// Renetcode's part of the request, and ours.
    request: Vec<u8>,
    cookie: Option<Cookie>,
    ticket: Vec<u8>,
    refusal: Option<Refusal>,
    lanes: Lanes,
    pub outbox: Outbox,
    pub stats: Stats,
}

impl ClientEndpoint {
    /// Starts to connect. A server with a key needs a token, and any other refuses one.
    pub fn new(server: SocketAddr, token: Option<&Token>) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| Error::new(ErrorKind::Io, format!("cannot connect: {error}"));
        let (now, id) = (Duration::ZERO, u64::from_le_bytes(renetcode::generate_random_bytes()));
        let (life, silence) = (TOKEN_LIFE.as_secs(), SILENCE.as_secs() as i32);
        let key = token.map_or([0; NETCODE_KEY_BYTES], |token| token.secret);
        let connect_token =
            ConnectToken::generate(now, PROTOCOL_ID, life, id, silence, vec![TOKEN_ADDRESS], None, &key)
                .map_err(|error| failed(&error))?;
        Ok(Self {
            server,
            nonce: connect_token.xnonce,
            netcode: NetcodeClient::new(now, ClientAuthentication::Secure { connect_token })
                .map_err(|error| failed(&error))?,
            request: Vec::new(),
            cookie: None,
            ticket: token.map(|token| token.ticket.clone()).unwrap_or_default(),
            refusal: None,
            lanes: Lanes::new(UP, DOWN),
            outbox: Outbox::default(),
            stats: Stats::default(),
        })
    }

    pub fn is_connecting(&self) -> bool {
        self.netcode.is_connecting() && self.refusal.is_none()
    }

    pub fn closed(&self) -> Option<Closed> {
        if self.lanes.is_broken() {
            return Some(Closed::Broken);
        } else if let Some(refusal) = self.refusal {
            return Some(Closed::Refused(refusal));
        }
        Some(match self.netcode.disconnect_reason()? {
            DisconnectReason::DisconnectedByClient => Closed::ByUs,
            DisconnectReason::DisconnectedByServer => Closed::ByServer,
            _ => Closed::Silent,
        })
    }

    /// Returns the unreliable packet in a datagram from the server, if that is what it holds.
    pub fn receive<'a>(&mut self, datagram: &'a mut [u8]) -> Option<&'a [u8]> {
        self.stats.bytes_received += datagram.len() as u64;
        self.admit(datagram).unwrap_or_else(|| {
            self.stats.dropped_datagrams += 1;
            None
        })
    }

    /// `None` if it is dropped.
    fn admit<'a>(&mut self, datagram: &'a mut [u8]) -> Option<Option<&'a [u8]>> {
        if let Some(reply) = Reply::read(datagram, &self.nonce).filter(|_| self.is_connecting()) {
            match reply {
                Reply::Refused(refusal) => self.refusal = Some(refusal),
                Reply::Cookie(cookie) if self.cookie.replace(cookie) == Some(cookie) => return None,
                Reply::Cookie(_) => self.send_request(),
            }
            return Some(None);
        }
        let has_payload = guard::kind(datagram)? == guard::PAYLOAD;
        if !has_payload {
            self.advance_netcode(NUDGE);
        }
        let netcode = &mut self.netcode;
        match guard::contain(move || netcode.process_packet(datagram))?.map(|payload| self.lanes.receive(payload)) {
            Some(Incoming::Unreliable(packet)) => Some(Some(packet)),
            Some(Incoming::Reliable) => Some(None),
            None if !has_payload && self.netcode.time_since_last_received_packet().is_zero() => Some(None),
            Some(Incoming::Dropped) | None => None,
        }
    }

    fn advance_netcode(&mut self, elapsed: Duration) {
        match self.netcode.update(elapsed) {
            Some((datagram, _)) if guard::kind(datagram) == Some(guard::REQUEST) => {
                self.request = datagram.to_vec();
                self.send_request();
            }
            Some((datagram, _)) => self.outbox.push(self.server, datagram, &mut self.stats),
            None => {}
        }
    }

    fn send_request(&mut self) {
        self.outbox.push(self.server, &Request::write(&self.request, self.cookie, &self.ticket), &mut self.stats);
    }

    pub fn next_message(&mut self) -> Option<Vec<u8>> {
        self.lanes.next_message()
    }

    /// The message waits until the connection is made. If too many wait already, it is dropped and counted.
    pub fn send_message(&mut self, message: &[u8]) {
        if self.lanes.has_room_for(message) {
            self.lanes.queue_message(message.into());
        } else {
            self.stats.dropped_messages += 1;
        }
    }

    /// Drops from now on the packets that belong to the scene before.
    pub fn next_scene(&mut self) {
        self.lanes.next_scene();
    }

    pub fn send_packet(&mut self, packet: &[u8]) {
        if let Ok((_, datagram)) = self.netcode.generate_payload_packet(self.lanes.unreliable(packet)) {
            self.outbox.push(self.server, datagram, &mut self.stats);
        }
    }

    /// Sends what is due.
    pub fn update(&mut self, elapsed: Duration) {
        self.advance_netcode(elapsed);
        if self.netcode.is_connected() {
            self.lanes.update(elapsed, |payload| {
                if let Ok((_, datagram)) = self.netcode.generate_payload_packet(payload) {
                    self.outbox.push(self.server, datagram, &mut self.stats);
                }
            });
        }
    }

    pub fn disconnect(&mut self) {
        if !self.netcode.is_disconnected()
            && let Ok((_, goodbye)) = self.netcode.disconnect()
        {
            (0..GOODBYES).for_each(|_| self.outbox.push(self.server, goodbye, &mut self.stats));
        }
    }

    /// Encrypts and sends any payload at all, as a hostile client could.
    pub fn send_raw(&mut self, payload: &[u8]) {
        if let Ok((_, datagram)) = self.netcode.generate_payload_packet(payload) {
            self.outbox.push(self.server, datagram, &mut self.stats);
        }
    }
}
