//! A state's words in a snapshot: a flag, and then a [`delta`] or a [`patch`], whichever is shorter.

use super::bits::{BitReader, BitWriter};
use super::{MAX_STATE_WORDS, Word, delta, patch};

/// A longer delta suggests that words have shifted, so that a patch is worth a try.
const SHORT_DELTA_BITS: usize = 200;

pub(super) fn write(out: &mut BitWriter, base: &[Word], words: &[Word]) {
    let start = out.position();
    out.flag(false);
    delta::write(out, base, words);
    let delta_bits = out.position() - start;
    if delta_bits > SHORT_DELTA_BITS && !base.is_empty() {
        let mut other = BitWriter::default();
        other.flag(true);
        patch::write(&mut other, base, words);
        if other.position() < delta_bits {
            out.rewind(start);
            out.append(&other, 0..other.position());
        }
    }
}

/// Fills `words`. `cost` is told the bits that each changed word took.
#[inline]
pub(super) fn read(
    from: &mut BitReader<'_>,
    base: &[Word],
    words: &mut Vec<Word>,
    cost: impl FnMut(usize, usize),
) -> Option<()> {
    if from.flag()? {
        return patch::apply(from, base, words, MAX_STATE_WORDS, cost);
    }
    words.clear();
    words.extend_from_slice(base);
    delta::apply(from, words, MAX_STATE_WORDS, cost)
}

/// How many bits the list takes with no base.
pub(in crate::net) fn whole_bits(words: &[Word]) -> usize {
    let mut ruler = BitWriter::default();
    write(&mut ruler, &[], words);
    ruler.position()
}

/// Whether a snapshot can hold these lists, and they take no more than `bytes` together.
pub(in crate::net) fn fit_in(bytes: usize, lists: [&[Word]; 2]) -> bool {
    const WORST_BYTES_A_WORD: usize = 12;
    let [first, second] = lists.map(<[Word]>::len);
    (first + second) * WORST_BYTES_A_WORD <= bytes
        || first.max(second) <= MAX_STATE_WORDS && lists.map(whole_bits).iter().sum::<usize>() <= 8 * bytes
}
