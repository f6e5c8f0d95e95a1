//! The Noise handshake, which gives each connection keys of its own.
//!
//! With no token it is `NN`, which keeps out onlookers. With one it is `NNpsk0` on the token's secret, which only the
//! token's holder and the key's owner know, so each end also knows who the other is.

use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::{CryptoResolver, DefaultResolver};
use snow::types::{self, Dh, Hash, Random};
use snow::{Builder, HandshakeState};

use super::cipher::{Cipher, ConnectionId, TAG_BYTES};
use super::token::Secret;
use crate::platform::random_bytes;

const OPEN: &str = "Noise_NN_25519_ChaChaPoly_BLAKE2s";
const WITH_TOKEN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";

const PUBLIC_KEY_BYTES: usize = 32;

/// The second message has the connection's id as its payload. The first has none.
const LONGEST_MESSAGE: usize = PUBLIC_KEY_BYTES + size_of::<ConnectionId>() + TAG_BYTES;

/// Snow's own, with the platform's random numbers, since snow has no way to a browser's.
pub(super) struct Primitives;

impl Random for Primitives {
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), snow::Error> {
        bytes.chunks_mut(32).for_each(|part| part.copy_from_slice(&random_bytes::<32>()[..part.len()]));
        Ok(())
    }
}

impl CryptoResolver for Primitives {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Some(Box::new(Self))
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn Dh>> {
        DefaultResolver.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn Hash>> {
        DefaultResolver.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn types::Cipher>> {
        DefaultResolver.resolve_cipher(choice)
    }
}

/// The ticket is part of the prologue, so it cannot be swapped on the way.
fn start(secret: Option<&Secret>, ticket: &[u8], is_client: bool) -> Result<HandshakeState, snow::Error> {
    let (pattern, prologue) = (if secret.is_some() { WITH_TOKEN } else { OPEN }, [b"graftwork", ticket].concat());
    #[cfg(not(test))]
    let builder = Builder::with_resolver(pattern.parse()?, Box::new(Primitives));
    #[cfg(test)]
    let builder = Builder::with_resolver(pattern.parse()?, Box::new(super::tests::nonces::Witness));
    let builder =
        secret.into_iter().try_fold(builder.prologue(&prologue)?, |builder, secret| builder.psk(0, secret))?;
    if is_client { builder.build_initiator() } else { builder.build_responder() }
}

fn write(state: &mut HandshakeState, payload: &[u8]) -> Result<Vec<u8>, snow::Error> {
    let mut message = [0; LONGEST_MESSAGE];
    let length = state.write_message(payload, &mut message)?;
    Ok(message[..length].to_vec())
}

/// A client that waits for the second message.
pub(super) struct Initiator(Option<Box<HandshakeState>>);

impl Initiator {
    /// Starts a handshake, and also returns its first message.
    pub fn new(secret: Option<&Secret>, ticket: &[u8]) -> Result<(Self, Vec<u8>), snow::Error> {
        let mut state = start(secret, ticket, true)?;
        write(&mut state, &[]).map(|message| (Self(Some(Box::new(state))), message))
    }

    /// Succeeds once at most. A message that is not the server's changes nothing.
    pub fn finish(&mut self, message: &[u8]) -> Option<Cipher> {
        let (message, mut id) = (<&[u8; LONGEST_MESSAGE]>::try_from(message).ok()?, [0; size_of::<ConnectionId>()]);
        self.0.as_mut()?.read_message(message, &mut id).ok()?;
        Some(Cipher::new(self.0.take()?.into_stateless_transport_mode().ok()?, ConnectionId::from_be_bytes(id)))
    }
}

/// A server that has read the first message, which takes none of the costly arithmetic.
pub(super) struct Responder(HandshakeState);

impl Responder {
    /// `None` if the sender does not know the secret. What follows the message in `padded` is ignored.
    pub fn new(secret: Option<&Secret>, ticket: &[u8], padded: &[u8]) -> Option<Self> {
        let message = padded.get(..PUBLIC_KEY_BYTES + secret.map_or(0, |_| TAG_BYTES))?;
        let mut state = start(secret, ticket, false).ok()?;
        state.read_message(message, &mut []).ok().map(|_| Self(state))
    }

    /// Returns the cipher and the second message. Each call draws a new private key, so a repeated request repeats no
    /// keys.
    pub fn finish(mut self, id: ConnectionId) -> Option<(Cipher, Vec<u8>)> {
        let message = write(&mut self.0, &id.to_be_bytes()).ok()?;
        Some((Cipher::new(self.0.into_stateless_transport_mode().ok()?, id), message))
    }
}
