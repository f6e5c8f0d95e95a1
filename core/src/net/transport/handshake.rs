//! The datagrams that carry a Noise handshake, and the reasons for refusing one.
//!
//! | datagram | bytes |
//! |---|---|
//! | request | `GW`, the version, a cookie, the ticket's length, the ticket, Noise's first message, padding |
//! | reply | its kind; Noise's second message, a cookie or a refusal's number; a check |
//!
//! A request is longer than any reply, so a forged address gains nothing. The check ties a reply to the request as it
//! arrived: only one who has seen the request can forge a refusal, and a request that was damaged gets none.

use std::fmt;
use std::hash::Hasher;

use crate::registry::Digest;

const MAGIC: &[u8; 2] = b"GW";

/// The version of the datagrams here and in `cipher`. Every version starts a request, and refuses another version,
/// alike.
const VERSION: u8 = 2;

const REQUEST_BYTES: usize = 320;

// A reply's first byte. That of a sealed datagram is 128 or more.
const ACCEPTED: u8 = 1;
const COOKIE: u8 = 2;
const REFUSED: u8 = 3;

/// Tells one connection's requests from another's. It cannot be guessed, as a request holds a fresh public key.
pub(super) type Fingerprint = u64;

/// Shows that the sender receives what is sent to its address.
pub(super) type Cookie = [u8; 8];

pub(super) struct Request<'a> {
    version: u8,
    pub cookie: Cookie,
    body: &'a [u8],
}

impl<'a> Request<'a> {
    pub fn read(datagram: &'a [u8]) -> Option<Self> {
        let (&version, rest) = datagram.strip_prefix(MAGIC)?.split_first()?;
        let (&cookie, body) = rest.split_first_chunk()?;
        (datagram.len() == REQUEST_BYTES).then_some(Self { version, cookie, body })
    }

    /// Encodes a request with no cookie. Returns `None` if the ticket is longer than any that a key signs.
    pub fn write(ticket: &[u8], noise: &[u8]) -> Option<Vec<u8>> {
        let length = u8::try_from(ticket.len()).ok()?;
        let mut datagram = [MAGIC, &[VERSION][..], &Cookie::default(), &[length], ticket, noise].concat();
        datagram.resize(REQUEST_BYTES, 0);
        Some(datagram)
    }

    /// Puts a cookie into what [`write`](Self::write) gave, and returns whether it had another.
    pub fn set_cookie(datagram: &mut [u8], cookie: Cookie) -> bool {
        let place = &mut datagram[MAGIC.len() + 1..][..cookie.len()];
        let is_new = *place != cookie;
        place.copy_from_slice(&cookie);
        is_new
    }

    pub fn fingerprint(&self) -> Fingerprint {
        digest(self.version.into(), self.body)
    }

    /// The ticket, and Noise's message with the padding after it.
    pub fn contents(&self) -> Result<(&'a [u8], &'a [u8]), Refusal> {
        let (&length, rest) =
            self.body.split_first().filter(|_| self.version == VERSION).ok_or(Refusal::OtherVersion)?;
        Ok(rest.split_at(length.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reply<'a> {
    /// Noise's second message.
    Accepted(&'a [u8]),
    /// The client must repeat its request with this cookie.
    Cookie(Cookie),
    Refused(Refusal),
}

impl<'a> Reply<'a> {
    pub fn write(self, request: Fingerprint) -> Vec<u8> {
        let mut datagram = match self {
            Self::Accepted(noise) => [&[ACCEPTED], noise].concat(),
            Self::Cookie(cookie) => [&[COOKIE], &cookie[..]].concat(),
            Self::Refused(refusal) => vec![REFUSED, refusal as u8],
        };
        datagram.extend(digest(request, &datagram).to_le_bytes());
        datagram
    }

    /// Returns `None` unless the datagram is a reply to the request with that fingerprint.
    pub fn read(datagram: &'a [u8], request: Fingerprint) -> Option<Self> {
        let (content, &check) = datagram.split_last_chunk()?;
        match content {
            _ if u64::from_le_bytes(check) != digest(request, content) => None,
            [ACCEPTED, noise @ ..] => Some(Self::Accepted(noise)),
            [COOKIE, cookie @ ..] => cookie.try_into().ok().map(Self::Cookie),
            [REFUSED, number] => Refusal::ALL.into_iter().find(|it| *it as u8 == *number).map(Self::Refused),
            _ => None,
        }
    }
}

/// The digest need not be cryptographic: whoever has seen a request could as well keep it from arriving.
fn digest(seed: u64, bytes: &[u8]) -> u64 {
    let mut digest = Digest::default();
    digest.write(&seed.to_le_bytes());
    digest.write(bytes);
    digest.finish()
}

/// Why a server makes no connection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::net) enum Refusal {
    Full = 1,
    Closing,
    NoToken,
    NoKey,
    OtherKey,
    OtherServer,
    Expired,
    OtherVersion,
}

impl Refusal {
    const ALL: [Self; 8] = [
        Self::Full,
        Self::Closing,
        Self::NoToken,
        Self::NoKey,
        Self::OtherKey,
        Self::OtherServer,
        Self::Expired,
        Self::OtherVersion,
    ];
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => "the server is full",
            Self::Closing => "the server is shutting down",
            Self::NoToken => "bad token: the server needs one, and none was given",
            Self::NoKey => "bad token: the server has no key, so join without one",
            Self::OtherKey => "bad token: the server's key did not sign it",
            Self::OtherServer => "bad token: it is for another address than the server's public one",
            Self::Expired => "bad token: it has expired",
            Self::OtherVersion => "other version: the server shakes hands in another way",
        })
    }
}
