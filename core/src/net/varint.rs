//! Numbers as whole bytes, seven bits in each, for what is sent reliably or recorded.

use super::wire::Word;

pub(super) fn write(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(super) fn read(from: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *from.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// Writes the count, and then each word zigzag-encoded, so that small negative words stay short.
pub(super) fn write_words(out: &mut Vec<u8>, words: &[Word]) {
    write(out, words.len() as u64);
    words.iter().for_each(|word| write(out, ((word << 1) ^ (word >> 63)).cast_unsigned()));
}

pub(super) fn read_words(from: &mut &[u8], most: usize) -> Option<Vec<Word>> {
    let count = read(from).filter(|&count| count <= most as u64)?;
    (0..count).map(|_| read(from).map(|zigzag| (zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed())).collect()
}
