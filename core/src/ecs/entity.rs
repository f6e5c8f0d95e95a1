//! Entity ids.

use std::fmt;
use std::num::NonZeroU32;

/// How many bits a generation has. The storage relies on no id having more.
pub(super) const GENERATION_BITS: u32 = 20;

/// The id of a thing in a [`World`](super::World). Once it is despawned, its id is an error everywhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Entity {
    index: u32,
    generation: NonZeroU32,
}

impl Entity {
    /// An id that is never alive, for a field that is filled in later.
    pub const PLACEHOLDER: Self = Self { index: u32::MAX, generation: NonZeroU32::MIN };

    #[inline(always)]
    pub(super) const fn new(index: u32, generation: NonZeroU32) -> Self {
        Self { index, generation }
    }

    /// A small number that no other living entity has. It is used again after a despawn.
    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.index
    }

    #[inline(always)]
    pub(super) const fn generation(self) -> NonZeroU32 {
        self.generation
    }

    /// The id as one number, which means something only in its own world.
    pub const fn to_bits(self) -> u64 {
        (self.generation.get() as u64) << 32 | self.index as u64
    }

    /// The id that gave these [bits](Self::to_bits), if any could have.
    pub const fn from_bits(bits: u64) -> Option<Self> {
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) if generation.get() >> GENERATION_BITS == 0 => Some(Self::new(bits as u32, generation)),
            _ => None,
        }
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index, self.generation)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
