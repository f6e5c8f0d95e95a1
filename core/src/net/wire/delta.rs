//! A list of words as its difference from a list that the receiver already has.

use super::Word;
use super::bits::{BitReader, BitWriter};

/// Writes the new length, then each word that differs: how far on it is, and by how much. Words past the end of
/// `base` count as zero. An unchanged list takes two bits.
pub(in crate::net) fn write(out: &mut BitWriter, base: &[Word], words: &[Word]) {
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

/// Turns the base in `words` into the new list, of at most `max_words`. `cost` is told the bits that each changed
/// word took.
#[inline]
pub(in crate::net) fn apply(
    from: &mut BitReader<'_>,
    words: &mut Vec<Word>,
    max_words: usize,
    mut cost: impl FnMut(usize, usize),
) -> Option<()> {
    words.resize(from.near(words.len() as u64, max_words as u64)? as usize, 0);
    let (mut next, mut start) = (0, from.position());
    while from.flag()? {
        next += from.at_most(words.len() as u64)? as usize;
        let word = words.get_mut(next)?;
        *word = word.wrapping_add(from.signed()?);
        cost(next, from.position() - std::mem::replace(&mut start, from.position()));
        next += 1;
    }
    Some(())
}
