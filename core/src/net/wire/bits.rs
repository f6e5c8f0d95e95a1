//! Bit packing, with short codes for small numbers.

/// Appends bits, lowest first, to a buffer that is reused from packet to packet.
#[derive(Default)]
pub(in crate::net) struct BitWriter {
    bytes: Vec<u8>,
    bits: usize,
}

impl BitWriter {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many bits have been written.
    pub fn position(&self) -> usize {
        self.bits
    }

    /// Forgets everything after the first `position` bits.
    pub fn rewind(&mut self, position: usize) {
        self.bits = position;
        self.bytes.truncate(position.div_ceil(8));
        if let (Some(last), used @ 1..) = (self.bytes.last_mut(), position % 8) {
            *last &= (1 << used) - 1;
        }
    }

    pub fn flag(&mut self, on: bool) {
        self.fixed(on.into(), 1);
    }

    /// The lowest `count` bits of `value`.
    pub fn fixed(&mut self, value: u64, count: u32) {
        let used = self.bits % 8;
        let mut pending = (u128::from(value) & ((1 << count) - 1)) << used;
        if used > 0 {
            pending |= u128::from(self.bytes.pop().unwrap_or(0));
        }
        self.bits += count as usize;
        let missing = self.bits.div_ceil(8) - self.bytes.len();
        self.bytes.extend_from_slice(&pending.to_le_bytes()[..missing]);
    }

    /// The value's width in an exp-Golomb code, then its bits below the top one: 0 takes 1 bit, 1,000 takes 16.
    pub fn unsigned(&mut self, value: u64) {
        let width = u64::BITS - value.leading_zeros();
        let prefix = (width + 1).ilog2();
        self.fixed(1 << prefix, prefix + 1);
        self.fixed((width + 1).into(), prefix);
        self.fixed(value, width.saturating_sub(1));
    }

    pub fn signed(&mut self, value: i64) {
        self.unsigned(((value << 1) ^ (value >> 63)).cast_unsigned());
    }

    /// The counterpart of [`BitReader::near`].
    pub fn near(&mut self, origin: u64, value: u64) {
        self.signed(value.wrapping_sub(origin).cast_signed());
    }
}

/// Reads what a [`BitWriter`] wrote. `None` means that the bytes ran out or make no sense.
pub(in crate::net) struct BitReader<'a> {
    bytes: &'a [u8],
    bits: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, bits: 0 }
    }

    pub fn flag(&mut self) -> Option<bool> {
        Some(self.fixed(1)? == 1)
    }

    pub fn fixed(&mut self, count: u32) -> Option<u64> {
        let end = self.bits + count as usize;
        let touched = self.bytes.get(self.bits / 8..end.div_ceil(8))?;
        let window = touched.iter().rev().fold(0, |window, &byte| window << 8 | u128::from(byte));
        let value = window >> (self.bits % 8) & ((1 << count) - 1);
        self.bits = end;
        Some(value as u64)
    }

    pub fn unsigned(&mut self) -> Option<u64> {
        let mut prefix = 0;
        while !self.flag()? {
            prefix += 1;
            if prefix > (u64::BITS + 1).ilog2() {
                return None;
            }
        }
        match (1 << prefix | self.fixed(prefix)?) - 1 {
            0 => Some(0),
            width @ ..=64 => Some(1 << (width - 1) | self.fixed(width as u32 - 1)?),
            _ => None,
        }
    }

    /// An unsigned number that may not exceed `limit`.
    pub fn at_most(&mut self, limit: u64) -> Option<u64> {
        self.unsigned().filter(|&value| value <= limit)
    }

    pub fn signed(&mut self) -> Option<i64> {
        let zigzag = self.unsigned()?;
        Some((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())
    }

    /// A number that was written as its signed distance from `origin`, and may not exceed `limit`.
    pub fn near(&mut self, origin: u64, limit: u64) -> Option<u64> {
        origin.checked_add_signed(self.signed()?).filter(|&value| value <= limit)
    }
}
