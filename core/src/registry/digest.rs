//! The hash of state.

use std::fmt::{self, Debug, Write};
use std::hash::Hasher;

use super::name::{FNV_START, fnv};
use super::unordered::{hash_unordered, opens_map};

/// A 64-bit hash of state that is the same in every process. It finds accidents, not forgeries.
#[derive(Clone, Debug)]
pub struct Digest(u64);

impl Default for Digest {
    fn default() -> Self {
        Self(FNV_START)
    }
}

impl Digest {
    /// Adds a value by its `Debug` text, which tells any two different floats apart. The order of a map's or a set's
    /// entries does not count, as equal hash maps differ in it.
    pub fn debug(&mut self, value: &dyn Debug) {
        let mut plain = Plain { hash: self.0, last: 0, has_map: false };
        // A `Debug` that fails has still contributed what it wrote.
        let _ = write!(plain, "{value:?};");
        if plain.has_map {
            let mut text = String::new();
            let _ = write!(text, "{value:?};");
            plain.hash = hash_unordered(self.0, &text);
        }
        self.0 = plain.hash;
    }
}

/// Hashes text as it is written, with no allocation, and notes whether it has a map or a set and so needs sorting.
struct Plain {
    hash: u64,
    last: u8,
    has_map: bool,
}

impl Write for Plain {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.hash = fnv(self.hash, text.as_bytes());
        for byte in text.bytes() {
            self.has_map |= opens_map(std::mem::replace(&mut self.last, byte), byte);
        }
        Ok(())
    }
}

impl Hasher for Digest {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = fnv(self.0, bytes);
    }

    /// Hashes a `usize` as 64 bits, so that 32-bit and 64-bit machines agree.
    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }
}
