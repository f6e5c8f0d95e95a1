//! Bit packing, with short codes for small numbers.

use std::ops::Range;

/// The most bits that fit in one 64-bit window, wherever in a byte they start.
const WINDOW: u32 = 56;

fn low_bits(value: u64, count: u32) -> u64 {
    value & u64::MAX.unbounded_shr(u64::BITS - count)
}

fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)).cast_unsigned()
}

fn unzigzag(value: u64) -> i64 {
    (value >> 1).cast_signed() ^ -(value & 1).cast_signed()
}

/// Appends bits, lowest first, to a buffer that is reused from packet to packet.
#[derive(Default)]
pub(in crate::net) struct BitWriter {
    /// Longer than what has been written, so that each write is one store.
    bytes: Vec<u8>,
    bits: usize,
}

impl BitWriter {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.bits.div_ceil(8)]
    }

    /// How many bits have been written.
    pub fn position(&self) -> usize {
        self.bits
    }

    /// Forgets everything after the first `position` bits.
    pub fn rewind(&mut self, position: usize) {
        self.bits = position;
        if let Some(last) = self.bytes.get_mut(position / 8) {
            *last &= (1 << (position % 8)) - 1;
        }
    }

    #[inline]
    pub fn flag(&mut self, on: bool) {
        self.fixed(on.into(), 1);
    }

    /// The lowest `count` bits of `value`.
    #[inline]
    pub fn fixed(&mut self, value: u64, count: u32) {
        if count > WINDOW {
            self.put(value, WINDOW);
            return self.put(value >> WINDOW, count - WINDOW);
        }
        self.put(value, count);
    }

    #[inline(always)]
    fn put(&mut self, value: u64, count: u32) {
        let (at, used) = (self.bits / 8, self.bits % 8);
        if self.bytes.len() < at + 8 {
            self.bytes.resize(at + 256, 0);
        }
        let window = &mut self.bytes[at..at + 8];
        window.copy_from_slice(&(u64::from(window[0]) | low_bits(value, count) << used).to_le_bytes());
        self.bits += count as usize;
    }

    /// Copies some of what another has written.
    #[inline]
    pub fn append(&mut self, other: &Self, Range { start, end }: Range<usize>) {
        let mut from = BitReader { bytes: &other.bytes, bits: start };
        while from.bits < end {
            self.put(from.peek(), WINDOW.min((end - from.bits) as u32));
            from.bits += WINDOW as usize;
        }
    }

    /// The value's width in an exp-Golomb code, then its bits below the top one: 0 takes 1 bit, 1,000 takes 16.
    #[inline]
    pub fn unsigned(&mut self, value: u64) {
        let width = u64::BITS - value.leading_zeros();
        let prefix = (width + 1).ilog2();
        let (head, head_bits) = (1 << prefix | low_bits((width + 1).into(), prefix) << (prefix + 1), 2 * prefix + 1);
        if width <= 32 {
            return self.put(head | value << head_bits, head_bits + width.saturating_sub(1));
        }
        self.put(head, head_bits);
        self.fixed(value, width - 1);
    }

    #[inline]
    pub fn signed(&mut self, value: i64) {
        self.unsigned(zigzag(value));
    }

    /// The counterpart of [`BitReader::near`].
    #[inline]
    pub fn near(&mut self, origin: u64, value: u64) {
        self.signed(value.wrapping_sub(origin).cast_signed());
    }

    /// Three numbers of about one size: one bit if all are zero; else which are not, their width, and their bits.
    #[inline]
    pub fn triple(&mut self, values: [i64; 3]) {
        let values = values.map(zigzag);
        let width = u64::BITS - (values[0] | values[1] | values[2]).leading_zeros();
        if width == 0 {
            return self.put(0, 1);
        }
        let mask = u64::from(values[0] != 0) | u64::from(values[1] != 0) << 1 | u64::from(values[2] != 0) << 2;
        let (code, width) = if width < 32 { (width, width) } else { (0, 64) };
        self.put(1 | mask << 1 | u64::from(code) << 4, 9);
        values.into_iter().for_each(|value| self.fixed(value, if value == 0 { 0 } else { width }));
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

    /// How many bits have been read.
    pub fn position(&self) -> usize {
        self.bits
    }

    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        Some(self.take(1)? == 1)
    }

    #[inline]
    pub fn fixed(&mut self, count: u32) -> Option<u64> {
        if count > WINDOW { Some(self.take(WINDOW)? | self.take(count - WINDOW)? << WINDOW) } else { self.take(count) }
    }

    /// The next bits, and zeros past the end.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.bits / 8..];
        let window = match rest.first_chunk() {
            Some(window) => u64::from_le_bytes(*window),
            None => rest.iter().rev().fold(0, |window, &byte| window << 8 | u64::from(byte)),
        };
        window >> (self.bits % 8)
    }

    #[inline(always)]
    fn take(&mut self, count: u32) -> Option<u64> {
        let (value, end) = (low_bits(self.peek(), count), self.bits + count as usize);
        (end <= self.bytes.len() * 8).then(|| self.bits = end).map(|()| value)
    }

    #[inline]
    pub fn unsigned(&mut self) -> Option<u64> {
        let prefix = Some(self.peek().trailing_zeros()).filter(|&zeros| zeros <= (u64::BITS + 1).ilog2())?;
        match (1 << prefix | self.take(2 * prefix + 1)? >> (prefix + 1)) - 1 {
            0 => Some(0),
            width @ ..=64 => Some(1 << (width - 1) | self.fixed(width as u32 - 1)?),
            _ => None,
        }
    }

    /// An unsigned number that may not exceed `limit`.
    #[inline]
    pub fn at_most(&mut self, limit: u64) -> Option<u64> {
        self.unsigned().filter(|&value| value <= limit)
    }

    #[inline]
    pub fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(unzigzag)
    }

    /// A number that was written as its signed distance from `origin`, and may not exceed `limit`.
    #[inline]
    pub fn near(&mut self, origin: u64, limit: u64) -> Option<u64> {
        origin.checked_add_signed(self.signed()?).filter(|&value| value <= limit)
    }

    pub fn triple(&mut self) -> Option<[i64; 3]> {
        let mut values = [0; 3];
        if self.flag()? {
            let (mask, code) = (self.take(3)?, self.take(5)? as u32);
            for (_, value) in values.iter_mut().enumerate().filter(|(index, _)| mask >> index & 1 == 1) {
                *value = unzigzag(self.fixed(if code == 0 { 64 } else { code })?);
            }
        }
        Some(values)
    }
}
