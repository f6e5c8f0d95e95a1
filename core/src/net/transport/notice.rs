//! What the two ends of a connection say about the connection itself.

use super::handshake::Cookie;

/// The first byte of a payload that holds a notice.
pub(super) const MARK: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notice {
    KeepAlive,
    Goodbye,
    /// A server sends this to a new address from which it has begun to hear a client.
    Challenge(Cookie),
    /// The client's answer, which moves the connection there.
    Response(Cookie),
}

impl Notice {
    pub fn to_payload(self) -> Vec<u8> {
        match self {
            Self::KeepAlive => Vec::new(),
            Self::Goodbye => vec![MARK, 0],
            Self::Challenge(cookie) => [&[MARK, 1], &cookie[..]].concat(),
            Self::Response(cookie) => [&[MARK, 2], &cookie[..]].concat(),
        }
    }

    pub fn from_payload(payload: &[u8]) -> Option<Self> {
        match payload {
            [] => Some(Self::KeepAlive),
            [MARK, 0] => Some(Self::Goodbye),
            [MARK, 1, cookie @ ..] => cookie.try_into().ok().map(Self::Challenge),
            [MARK, 2, cookie @ ..] => cookie.try_into().ok().map(Self::Response),
            _ => None,
        }
    }
}
