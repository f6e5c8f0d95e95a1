//! A list of words as its difference from a list that the receiver already has.

use super::Word;
use super::bits::{BitReader, BitWriter};

/// Writes the new length, then each word that differs: how far on it is, and by how much. Words past the end of
/// `base` count as zero. An unchanged list takes two bits.
pub(super) fn write(out: &mut BitWriter, base: &[Word], words: &[Word]) {
    out.near(base.len() as u64, words.len() as u64);
    let mut next = 0;
    for (index, word) in words.iter().enumerate() {
        let change = word.wrapping_sub(base.get(index).copied().unwrap_or(0));
        if change != 0 {
            out.flag(true);
            out.unsigned((index - next) as u64);
            out.signed(change);
            next = index + 1;
        }
    }
    out.flag(false);
}

/// Appends at most `max_words` words to `words`.
pub(super) fn read(from: &mut BitReader<'_>, base: &[Word], max_words: usize, words: &mut Vec<Word>) -> Option<()> {
    let len = from.near(base.len() as u64, max_words as u64)? as usize;
    let mut next = words.len();
    words.extend_from_slice(&base[..len.min(base.len())]);
    words.resize(next + len, 0);
    while from.flag()? {
        next += from.at_most(len as u64)? as usize;
        let word = words.get_mut(next)?;
        *word = word.wrapping_add(from.signed()?);
        next += 1;
    }
    Some(())
}
