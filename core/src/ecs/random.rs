//! Seeded random numbers.

use std::cell::RefCell;
use std::ops::Range;

use rand_core::{Rng, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

#[cfg(feature = "net")]
use super::prediction::Actors;

/// Random numbers (PCG32) that are the same on every machine for one seed. A world's own rewind with it.
///
/// In the code that clients predict, each entity draws from numbers of its own: a listener or a behaviour for its
/// entity, and a system for the entity that its query is at.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Saved", into = "Saved")]
pub struct Random {
    pub(super) own: RefCell<Pcg32>,
    /// Set while predicted code runs, when numbers come from the current actor's stream instead of `own`.
    #[cfg(feature = "net")]
    pub(super) actors: Option<Actors>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Random")]
struct Saved(Pcg32);

impl From<Saved> for Random {
    fn from(Saved(own): Saved) -> Self {
        Self {
            own: own.into(),
            #[cfg(feature = "net")]
            actors: None,
        }
    }
}

impl From<Random> for Saved {
    fn from(random: Random) -> Self {
        Self(random.own.into_inner())
    }
}

impl std::fmt::Debug for Random {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Random").field(&self.own).finish()
    }
}

impl PartialEq for Random {
    fn eq(&self, other: &Self) -> bool {
        self.own == other.own
    }
}

impl Eq for Random {}

impl Default for Random {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Random {
    /// A generator with this seed. Every seed is equally good, including 0.
    pub fn new(seed: u64) -> Self {
        Saved(Pcg32::seed_from_u64(seed)).into()
    }

    #[cfg(feature = "net")]
    pub(crate) fn from_state(state: [u8; 16]) -> Self {
        Saved(Pcg32::from_seed(state)).into()
    }

    #[inline]
    fn draw<T>(&self, draw: impl Fn(&mut Pcg32) -> T) -> T {
        #[cfg(feature = "net")]
        if let Some(drawn) = self.actors.as_ref().and_then(|actors| actors.draw(&draw)) {
            return drawn;
        }
        draw(&mut self.own.borrow_mut())
    }

    /// Any 64-bit number.
    pub fn u64(&self) -> u64 {
        self.draw(Pcg32::next_u64)
    }

    /// A number in `0.0..1.0`.
    pub fn f32(&self) -> f32 {
        const BITS: u32 = f32::MANTISSA_DIGITS;
        (self.draw(Pcg32::next_u32) >> (32 - BITS)) as f32 / (1 << BITS) as f32
    }

    /// A number in `0..count`, or 0 if `count` is 0.
    pub fn below(&self, count: usize) -> usize {
        ((u128::from(self.u64()) * count as u128) >> 64) as usize
    }

    /// A number that is uniformly distributed between the ends of `range`.
    pub fn range(&self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.f32()
    }
}
