//! What we add to renetcode's handshake, which meets all that it dislikes with silence.
//!
//! | datagram | bytes |
//! |---|---|
//! | request | renetcode's; then, if there is either, a cookie and a ticket |
//! | reply | `0x0f`, a refusal's number or 0, the request's nonce, a cookie |
//!
//! A reply is not encrypted. Only one who has seen the request can forge it, and it is far shorter than that.

use std::fmt;

/// Renetcode's request: its kind, version, protocol and expiry; a nonce; and a sealed token.
const NONCE_AT: usize = 1 + 13 + 8 + 8;
const REQUEST_BYTES: usize = NONCE_AT + size_of::<Nonce>() + 1024;

const REPLY: u8 = 0x0f;

/// Random, and the same in every request of one connection.
pub(super) type Nonce = [u8; 24];

/// Shows that the sender receives what is sent to its address.
pub(super) type Cookie = [u8; 8];

pub(super) struct Request<'a> {
    pub netcode: &'a mut [u8],
    pub nonce: Nonce,
    pub cookie: Cookie,
    pub ticket: &'a [u8],
}

impl<'a> Request<'a> {
    pub fn read(datagram: &'a mut [u8]) -> Option<Self> {
        let (netcode, rest) = datagram.split_at_mut_checked(REQUEST_BYTES)?;
        let (&cookie, ticket) = if rest.is_empty() { (&Cookie::default(), &[][..]) } else { rest.split_first_chunk()? };
        Some(Self { nonce: *netcode[NONCE_AT..].first_chunk()?, netcode, cookie, ticket })
    }

    pub fn write(netcode: &[u8], cookie: Option<Cookie>, ticket: &[u8]) -> Vec<u8> {
        if cookie.is_none() && ticket.is_empty() {
            return netcode.to_vec();
        }
        [netcode, &cookie.unwrap_or_default(), ticket].concat()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reply {
    /// Ask again with this.
    Cookie(Cookie),
    Refused(Refusal),
}

impl Reply {
    pub fn write(self, nonce: &Nonce) -> Vec<u8> {
        let (number, cookie) = match self {
            Self::Cookie(cookie) => (0, cookie),
            Self::Refused(refusal) => (refusal as u8, Cookie::default()),
        };
        [&[REPLY, number][..], nonce, &cookie].concat()
    }

    /// `None` unless it answers the request with `nonce`.
    pub fn read(datagram: &[u8], nonce: &Nonce) -> Option<Self> {
        let (&number, rest) = datagram.strip_prefix(&[REPLY])?.split_first()?;
        let cookie = rest.strip_prefix(nonce)?.try_into().ok()?;
        let refusal = Refusal::ALL.into_iter().find(|refusal| *refusal as u8 == number);
        if number == 0 { Some(Self::Cookie(cookie)) } else { refusal.map(Self::Refused) }
    }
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
}

impl Refusal {
    const ALL: [Self; 7] =
        [Self::Full, Self::Closing, Self::NoToken, Self::NoKey, Self::OtherKey, Self::OtherServer, Self::Expired];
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
        })
    }
}
