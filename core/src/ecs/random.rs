//! Seeded random numbers.

use std::cell::RefCell;
use std::ops::Range;

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

/// Random numbers (PCG32) that are the same on every machine for one seed. A world's own rewind with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Random(RefCell<Pcg32>);

impl Default for Random {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Random {
    /// Any seed is as good as another, 0 too.
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(Pcg32::seed_from_u64(seed)))
    }

    /// Any 64-bit number.
    pub fn u64(&self) -> u64 {
        self.0.borrow_mut().next_u64()
    }

    /// From 0 up to, and never, 1.
    pub fn f32(&self) -> f32 {
        const BITS: u32 = f32::MANTISSA_DIGITS;
        (self.0.borrow_mut().next_u32() >> (32 - BITS)) as f32 / (1 << BITS) as f32
    }

    /// From 0 up to, and never, `count`; 0 if `count` is.
    pub fn below(&self, count: usize) -> usize {
        ((u128::from(self.u64()) * count as u128) >> 64) as usize
    }

    /// Evenly between the two ends.
    pub fn range(&self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.f32()
    }
}
