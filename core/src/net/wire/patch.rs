//! A list of words as stretches copied from a list that the receiver has, and the words between them.
//!
//! Unlike a [`delta`](super::delta), it stays short when an insertion or a removal shifts all that follows.
//!
//! | bits | meaning |
//! |---|---|
//! | length | of the new list |
//! | jump, copied | how far the place in the base moves, and how many words are taken from there |
//! | count, words | each whole, or as its difference from the base's. These two rows repeat until the list is full |

use super::Word;
use super::bits::{BitReader, BitWriter};

/// A stretch this long is taken without a look for a better one.
const GOOD_RUN: usize = 16;

/// A jump has to gain this many words to be worth its bits.
const LEAST_GAIN: usize = 4;

/// How far to each side a shifted stretch is looked for, before the whole base is indexed.
const NEAR: usize = 64;

pub(in crate::net) fn write(out: &mut BitWriter, base: &[Word], words: &[Word]) {
    out.unsigned(words.len() as u64);
    let mut finder = Finder { base, words, index: Vec::new() };
    let (mut at, mut from) = (0, 0);
    let (mut source, mut copied) = (0, finder.run(0, 0));
    while at < words.len() {
        out.near(from as u64, source as u64);
        out.unsigned(copied as u64);
        (at, from) = (at + copied, source + copied);
        let next = (0..words.len() - at).find_map(|count| Some((count, finder.find(at + count, from + count, count)?)));
        let count;
        (count, (source, copied)) = next.unwrap_or((words.len() - at, (0, 0)));
        out.unsigned(count as u64);
        for (offset, &word) in words[at..at + count].iter().enumerate() {
            let change = word.wrapping_sub(base.get(from + offset).copied().unwrap_or(0));
            let is_change = change.unsigned_abs() < word.unsigned_abs();
            out.flag(is_change);
            out.signed(if is_change { change } else { word });
        }
        (at, from) = (at + count, from + count);
    }
}

/// Fills `words` with the new list, of at most `max_words`. `cost` is told the bits that each new word took.
pub(in crate::net) fn apply(
    bits: &mut BitReader<'_>,
    base: &[Word],
    words: &mut Vec<Word>,
    max_words: usize,
    mut cost: impl FnMut(usize, usize),
) -> Option<()> {
    let (mut start, mut from) = (bits.position(), 0);
    let len = bits.at_most(max_words as u64)? as usize;
    words.clear();
    while words.len() < len {
        from = bits.near(from as u64, base.len() as u64)? as usize;
        let copied = bits.at_most((len - words.len()) as u64)? as usize;
        words.extend_from_slice(base.get(from..from + copied)?);
        from += copied;
        for _ in 0..bits.at_most((len - words.len()) as u64)? {
            let origin = if bits.flag()? { base.get(from).copied().unwrap_or(0) } else { 0 };
            words.push(origin.wrapping_add(bits.signed()?));
            cost(words.len() - 1, bits.position() - std::mem::replace(&mut start, bits.position()));
            from += 1;
        }
    }
    Some(())
}

struct Finder<'a> {
    base: &'a [Word],
    words: &'a [Word],
    /// By the hash of [`LEAST_GAIN`] words, the first place in the base that has them. Empty until it is needed.
    index: Vec<u32>,
}

impl Finder<'_> {
    fn run(&self, at: usize, source: usize) -> usize {
        let base = self.base.get(source..).unwrap_or_default();
        self.words[at..].iter().zip(base).take_while(|(word, old)| word == old).count()
    }

    /// The stretch of the base to copy to `at`, if any is worth it. `from` is the place that needs no jump, and
    /// `misses` counts the words since the last stretch.
    fn find(&mut self, at: usize, from: usize, misses: usize) -> Option<(usize, usize)> {
        let straight = self.run(at, from);
        if straight >= GOOD_RUN || at + straight == self.words.len() {
            return Some((from, straight));
        }
        let from_the_end = (at + self.base.len()).checked_sub(self.words.len());
        let indexed = (misses >= LEAST_GAIN).then(|| self.look_up(at)).flatten();
        let near = from.saturating_sub(NEAR)..self.base.len().min(from + NEAR);
        let sources = from_the_end.into_iter().chain(indexed).chain(near);
        let best = sources.map(|source| (source, self.run(at, source))).max_by_key(|&(_, copied)| copied);
        best.filter(|&(_, copied)| copied >= straight + LEAST_GAIN).or((straight >= 3).then_some((from, straight)))
    }

    fn look_up(&mut self, at: usize) -> Option<usize> {
        let size = self.base.len().next_power_of_two();
        let place = |words: &[Word]| {
            let mix =
                |hash: u64, word: &Word| (hash.rotate_left(23) ^ *word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (words.iter().fold(0, mix) >> 32) as usize % size
        };
        if self.index.is_empty() {
            self.index.resize(size, 0);
            for (source, words) in self.base.windows(LEAST_GAIN).enumerate().rev() {
                self.index[place(words)] = source as u32;
            }
        }
        Some(self.index[place(self.words.get(at..at + LEAST_GAIN)?)] as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// The bytes that it takes, once it has been checked to give `words` back.
    fn bytes(base: &[Word], words: &[Word]) -> usize {
        let (mut out, mut back) = (BitWriter::default(), Vec::new());
        write(&mut out, base, words);
        apply(&mut BitReader::new(out.bytes()), base, &mut back, words.len(), |_, _| ()).unwrap();
        assert_eq!(back, words);
        out.bytes().len()
    }

    #[test]
    fn an_edit_costs_about_its_own_words_wherever_it_is() {
        let noise: Vec<Word> = (1..=20_000_i64).map(|it| it.wrapping_mul(0x5851_f42d_4c95_7f2d)).collect();
        let pattern: Vec<Word> = (0..20_000).map(|it| it % 7).collect();
        for base in [noise, pattern] {
            for at in [0, 9_000, 19_990] {
                let edited = |removed: usize, added: &[Word]| [&base[..at], added, &base[at + removed..]].concat();
                let mut moved = base.clone();
                moved[at..].rotate_left(5);
                for words in [edited(1, &[77]), edited(0, &[77, 78, 79]), edited(5, &[])] {
                    assert!(bytes(&base, &words) <= 24, "{} at {at}", bytes(&base, &words));
                }
                assert!(bytes(&base, &moved) <= 70, "{} at {at}", bytes(&base, &moved));
            }
        }
    }

    proptest! {
        #[test]
        fn any_list_comes_back(
            base in vec(prop_oneof![0..3_i64, any::<Word>()], 0..200),
            edits in vec((0..200_usize, 0..30_usize, vec(prop_oneof![0..3_i64, any::<Word>()], 0..12)), 0..6),
        ) {
            let mut words = base.clone();
            for (at, removed, added) in edits {
                let at = at.min(words.len());
                words.splice(at..words.len().min(at + removed), added);
            }
            prop_assert!(bytes(&base, &words) <= 12 * words.len() + 8);
        }

        #[test]
        fn any_bytes_give_a_bounded_list(bytes in vec(any::<u8>(), 0..60), base in vec(0..9_i64, 0..40)) {
            let mut words = Vec::new();
            apply(&mut BitReader::new(&bytes), &base, &mut words, 100, |_, _| ());
            prop_assert!(words.len() <= 100);
        }
    }
}
