//! A server's key, and the tokens that it signs.
//!
//! A token is a secret, and a ticket that holds the same secret sealed under the key. A client shows the ticket, and
//! both sides then mix the secret into their handshake. Each connection has fresh keys, so a token can be used again.

use std::hash::Hasher;
use std::str::FromStr;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};

use super::handshake::Refusal;
use crate::net::check_name;
use crate::platform::random_bytes;
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// The format version of both key files and token files.
const VERSION: &str = "1";

pub(super) type Secret = [u8; 32];

/// Random, and new for each token.
type Nonce = [u8; 24];

/// Like [`Token`], it has neither `Debug` nor `Display`, so that it cannot end up in a log.
#[derive(Clone)]
pub(crate) struct Key(Secret);

#[derive(Clone)]
pub(crate) struct Token {
    pub name: String,
    pub(super) secret: Secret,
    pub(super) ticket: Vec<u8>,
}

/// The identity that a valid ticket proves.
#[derive(Clone, PartialEq)]
pub(in crate::net) struct Pass {
    /// Tells two tokens for one name apart.
    id: Nonce,
    pub name: String,
}

impl Key {
    pub fn generate() -> Self {
        Self(random_bytes())
    }

    /// `server` is what that server calls its public address, and `expires` the time since 1970.
    pub fn sign(&self, server: &str, name: &str, expires: Duration) -> Token {
        let (secret, nonce): (Secret, Nonce) = (random_bytes(), random_bytes());
        let claims = [&secret[..], &expires.as_secs().to_le_bytes(), &digest(server), name.as_bytes()].concat();
        let sealed = self.cipher().encrypt(&nonce.into(), &claims[..]).expect("only gigabytes are too long to seal");
        Token { name: name.to_owned(), secret, ticket: [&nonce[..], &sealed].concat() }
    }

    pub fn to_text(&self) -> String {
        to_text("key", &self.0)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.0.into())
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        from_text("key", text, |bytes| bytes.try_into().ok().map(Self))
    }
}

impl Token {
    pub fn to_text(&self) -> String {
        to_text("token", &[&self.secret[..], &[self.name.len() as u8], self.name.as_bytes(), &self.ticket].concat())
    }
}

impl FromStr for Token {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        from_text("token", text, |bytes| {
            let (&secret, rest) = bytes.split_first_chunk()?;
            let (&name_bytes, rest) = rest.split_first()?;
            let (name, ticket) = rest.split_at_checked(name_bytes.into())?;
            let name = str::from_utf8(name).ok().filter(|name| check_name(name).is_ok())?.to_owned();
            Some(Self { name, secret, ticket: ticket.to_vec() })
        })
    }
}

/// What a server checks tickets against.
pub(crate) struct Lock {
    key: Key,
    /// The public address that tokens must name. Until it is known, only the tokens of this process are accepted.
    pub public: Option<String>,
    /// The time since 1970.
    pub calendar: Duration,
    /// A random name for this server, which the tokens of its own process use in place of an address.
    private: String,
}

impl Lock {
    pub fn new(key: Key, public: Option<String>) -> Self {
        Self { key, public, calendar: Duration::ZERO, private: BASE64.encode(random_bytes::<16>()) }
    }

    /// Signs a token for a client in the server's own process. No other server accepts it.
    pub fn own_token(&self, name: &str) -> Token {
        self.key.sign(&self.private, name, Duration::MAX)
    }

    pub(super) fn open(&self, ticket: &[u8]) -> Result<(Secret, Pass), Refusal> {
        let unseal = || {
            let (&id, sealed): (&Nonce, _) = ticket.split_first_chunk()?;
            let claims = self.key.cipher().decrypt(&id.into(), sealed).ok()?;
            let (&secret, rest) = claims.split_first_chunk()?;
            let (&expires, rest) = rest.split_first_chunk()?;
            let (&server, name) = rest.split_first_chunk()?;
            let pass = Pass { id, name: str::from_utf8(name).ok()?.to_owned() };
            Some((secret, u64::from_le_bytes(expires), server, pass))
        };
        let (secret, expires, server, pass) = unseal().ok_or(Refusal::OtherKey)?;
        if !self.public.iter().chain([&self.private]).any(|name| digest(name) == server) {
            Err(Refusal::OtherServer)
        } else if self.calendar.as_secs() >= expires {
            Err(Refusal::Expired)
        } else {
            Ok((secret, pass))
        }
    }
}

/// It only has to tell apart what the key's owner wrote, so it need not be cryptographic.
fn digest(bytes: impl AsRef<[u8]>) -> [u8; 8] {
    let mut digest = Digest::default();
    digest.write(bytes.as_ref());
    digest.finish().to_le_bytes()
}

fn to_text(kind: &str, bytes: &[u8]) -> String {
    format!("graftwork-{kind}-{VERSION}.{}\n", BASE64.encode([bytes, &digest(bytes)].concat()))
}

/// An error never quotes the text.
fn from_text<T>(kind: &str, text: &str, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
    let invalid = |message| Error::new(ErrorKind::Invalid, message);
    let rest = text.trim().strip_prefix(&format!("graftwork-{kind}-"));
    let (version, code) = rest
        .and_then(|rest| rest.split_once('.'))
        .ok_or_else(|| invalid(format!("this is not a {kind}; the command `{kind}` makes one")))?;
    if version != VERSION {
        return Err(invalid(format!("this {kind} has another version of the format than {VERSION}")));
    }
    let bytes = BASE64.decode(code).unwrap_or_default();
    let checked = bytes.split_last_chunk().filter(|(bytes, check)| digest(bytes) == **check);
    checked.and_then(|(bytes, _)| parse(bytes)).ok_or_else(|| invalid(format!("this {kind} is damaged")))
}
