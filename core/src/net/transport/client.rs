//! A client's end of its connection.

use std::net::SocketAddr;
use std::time::Duration;

use renetcode::{ClientAuthentication, ConnectToken, DisconnectReason, NETCODE_KEY_BYTES, NetcodeClient};

use super::lanes::{DOWN, Incoming, Lanes, UP};
use super::{GOODBYES, Outbox, PROTOCOL_ID, SILENCE, Stats, guard};
use crate::{Error, ErrorKind, Result};

/// An open server's tokens protect nothing, so they last long enough for a clock set to the wrong time zone.
const TOKEN_LIFE: Duration = Duration::from_secs(26 * 60 * 60);

/// Why a connection is over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) enum Closed {
    ByUs,
    ByServer,
    Full,
    Silent,
    Broken,
}

pub(in crate::net) struct ClientEndpoint {
    netcode: NetcodeClient,
    lanes: Lanes,
    pub outbox: Outbox,
    pub stats: Stats,
}

impl ClientEndpoint {
    /// Starts to connect to an open server. `calendar` is the time since 1970.
    pub fn new(calendar: Duration, server: SocketAddr) -> Result<Self> {
        let failed = |error: &dyn std::fmt::Display| Error::new(ErrorKind::Io, format!("cannot connect: {error}"));
        let id = u64::from_le_bytes(renetcode::generate_random_bytes());
        let (life, silence, open_key) = (TOKEN_LIFE.as_secs(), SILENCE.as_secs() as i32, [0; NETCODE_KEY_BYTES]);
        let connect_token =
            ConnectToken::generate(calendar, PROTOCOL_ID, life, id, silence, vec![server], None, &open_key)
                .map_err(|error| failed(&error))?;
        let netcode = NetcodeClient::new(calendar, ClientAuthentication::Secure { connect_token })
            .map_err(|error| failed(&error))?;
        Ok(Self { netcode, lanes: Lanes::new(UP, DOWN), outbox: Outbox::default(), stats: Stats::default() })
    }

    pub fn is_connecting(&self) -> bool {
        self.netcode.is_connecting()
    }

    pub fn closed(&self) -> Option<Closed> {
        if self.lanes.is_broken() {
            return Some(Closed::Broken);
        }
        Some(match self.netcode.disconnect_reason()? {
            DisconnectReason::DisconnectedByClient => Closed::ByUs,
            DisconnectReason::DisconnectedByServer => Closed::ByServer,
            DisconnectReason::ConnectionDenied => Closed::Full,
            _ => Closed::Silent,
        })
    }

    /// Returns the unreliable packet in a datagram from the server, if that is what it holds.
    pub fn receive<'a>(&mut self, datagram: &'a mut [u8]) -> Option<&'a [u8]> {
        self.stats.bytes_received += datagram.len() as u64;
        let sound = guard::is_sound_datagram(datagram);
        let housekeeping = sound && guard::is_housekeeping(datagram);
        let netcode = &mut self.netcode;
        let payload = if sound { guard::contain(move || netcode.process_packet(datagram)).flatten() } else { None };
        match payload.map(|payload| self.lanes.receive(payload)) {
            Some(Incoming::Unreliable(packet)) => return Some(packet),
            Some(Incoming::Reliable) => {}
            None if housekeeping => {}
            Some(Incoming::Dropped) | None => self.stats.dropped_datagrams += 1,
        }
        None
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
        if let Ok((to, datagram)) = self.netcode.generate_payload_packet(self.lanes.unreliable(packet)) {
            self.outbox.push(to, datagram, &mut self.stats);
        }
    }

    /// Sends what is due.
    pub fn update(&mut self, elapsed: Duration) {
        if let Some((datagram, to)) = self.netcode.update(elapsed) {
            self.outbox.push(to, datagram, &mut self.stats);
        }
        if self.netcode.is_connected() {
            self.lanes.update(elapsed, |payload| {
                if let Ok((to, datagram)) = self.netcode.generate_payload_packet(payload) {
                    self.outbox.push(to, datagram, &mut self.stats);
                }
            });
        }
    }

    pub fn disconnect(&mut self) {
        if !self.netcode.is_disconnected()
            && let Ok((to, goodbye)) = self.netcode.disconnect()
        {
            (0..GOODBYES).for_each(|_| self.outbox.push(to, goodbye, &mut self.stats));
        }
    }

    /// Encrypts and sends any payload at all, as a hostile client could.
    #[cfg(test)]
    pub fn send_raw(&mut self, payload: &[u8]) {
        let (to, datagram) = self.netcode.generate_payload_packet(payload).unwrap();
        self.outbox.push(to, datagram, &mut self.stats);
    }
}
