//! Watches the cipher itself, beneath Noise.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use proptest::collection::vec;
use proptest::prelude::*;
use snow::params::{CipherChoice, DHChoice, HashChoice};
use snow::resolvers::CryptoResolver;
use snow::types::{Cipher, Dh, Hash, Random};

use crate::net::transport::Wiretap;
use crate::net::transport::noise::Primitives;

type KeyAndNonce = ([u8; 32], u64);

thread_local! {
    /// Each key and nonce that has sealed something, while a test asks for them.
    static USED: RefCell<Option<HashSet<KeyAndNonce>>> = const { RefCell::new(None) };
    static REPEATS: Cell<usize> = const { Cell::new(0) };
}

/// The usual primitives, with a cipher that tells what it seals with.
pub(in crate::net::transport) struct Witness;

impl CryptoResolver for Witness {
    fn resolve_rng(&self) -> Option<Box<dyn Random>> {
        Primitives.resolve_rng()
    }

    fn resolve_dh(&self, choice: &DHChoice) -> Option<Box<dyn Dh>> {
        Primitives.resolve_dh(choice)
    }

    fn resolve_hash(&self, choice: &HashChoice) -> Option<Box<dyn Hash>> {
        Primitives.resolve_hash(choice)
    }

    fn resolve_cipher(&self, choice: &CipherChoice) -> Option<Box<dyn Cipher>> {
        Some(Box::new(Watched { cipher: Primitives.resolve_cipher(choice)?, key: [0; 32] }))
    }
}

struct Watched {
    cipher: Box<dyn Cipher>,
    key: [u8; 32],
}

impl Cipher for Watched {
    fn name(&self) -> &'static str {
        self.cipher.name()
    }

    fn set(&mut self, key: &[u8; 32]) {
        self.key = *key;
        self.cipher.set(key);
    }

    fn encrypt(&self, nonce: u64, data: &[u8], plaintext: &[u8], out: &mut [u8]) -> usize {
        let is_repeat = USED.with_borrow_mut(|used| used.as_mut().is_some_and(|used| !used.insert((self.key, nonce))));
        REPEATS.set(REPEATS.get() + usize::from(is_repeat));
        self.cipher.encrypt(nonce, data, plaintext, out)
    }

    fn decrypt(&self, nonce: u64, data: &[u8], ciphertext: &[u8], out: &mut [u8]) -> Result<usize, snow::Error> {
        self.cipher.decrypt(nonce, data, ciphertext, out)
    }
}

/// How many times `run` seals, and how many of those repeat a key and a nonce.
fn watch(run: impl FnOnce()) -> (usize, usize) {
    USED.set(Some(HashSet::new()));
    run();
    (USED.take().unwrap().len() + REPEATS.get(), REPEATS.take())
}

#[test]
fn the_witness_sees_a_repeat() {
    let cipher = Witness.resolve_cipher(&CipherChoice::ChaChaPoly).unwrap();
    assert_eq!(
        watch(|| [0, 1, 0].into_iter().for_each(|nonce| _ = cipher.encrypt(nonce, &[], &[], &mut [0; 16]))),
        (3, 1)
    );
}

/// Mostly time, honest delivery and undamaged repeats, so that connections are made and then meddled with.
fn step() -> impl Strategy<Value = (u8, Vec<u8>)> {
    prop_oneof![
        3 => (0..20_u8).prop_map(|ticks| (0, vec![ticks])),
        3 => Just((1, Vec::new())),
        6 => (10..12_u8, 0..3_u8, 0..8_u8, 0..40_u8).prop_map(|(kind, client, port, back)| (kind, vec![client, port, back])),
        2 => (any::<u8>(), vec(any::<u8>(), 0..12)),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn no_key_and_nonce_seal_twice_whatever_is_repeated_or_reordered(has_key: bool, steps in vec(step(), 50..200)) {
        let (seals, repeats) = watch(|| {
            let mut wiretap = Wiretap::new(has_key);
            steps.iter().for_each(|(kind, bytes)| wiretap.step(*kind, bytes));
        });
        prop_assert!(seals >= 3 && repeats == 0, "{repeats} of {seals}");
    }
}
