//! Which snapshots have arrived, by their numbers.

use super::MAX_TICK;
use super::bits::{BitReader, BitWriter};

/// How many snapshots before the newest an acknowledgement covers.
const SPAN: u64 = u32::BITS as u64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::net) struct Ack {
    /// The number of the newest snapshot that has arrived, or 0 before the first.
    pub(super) newest: u64,
    /// Bit `n` is set if snapshot `newest - 1 - n` is missing, so that a good link takes one bit.
    missing: u32,
}

impl Ack {
    pub(super) fn add(&mut self, number: u64) {
        let gap = number - self.newest;
        let known = self.newest > 0 && gap <= SPAN;
        self.missing = if known { (u64::from(self.missing) << gap | ((1 << (gap - 1)) - 1)) as u32 } else { u32::MAX };
        self.newest = number;
    }

    pub(super) fn contains(self, number: u64) -> bool {
        match self.newest.checked_sub(number) {
            Some(0) => true,
            Some(age @ ..=SPAN) => self.missing >> (age - 1) & 1 == 0,
            _ => false,
        }
    }

    pub(super) fn write(self, out: &mut BitWriter) {
        out.unsigned(self.newest);
        out.unsigned(self.missing.into());
    }

    pub(super) fn read(from: &mut BitReader<'_>) -> Option<Self> {
        Some(Self { newest: from.at_most(MAX_TICK)?, missing: from.unsigned()?.try_into().ok()? })
    }
}
