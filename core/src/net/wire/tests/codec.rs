use proptest::collection::vec;
use proptest::prelude::*;

use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::{Word, delta};

/// Words of every width, with many zeros and extremes.
fn word() -> impl Strategy<Value = Word> {
    prop_oneof![
        Just(0),
        Just(Word::MIN),
        Just(Word::MAX),
        (any::<Word>(), 0..64_u32).prop_map(|(word, shift)| word >> shift)
    ]
}

fn bits_taken(write: impl FnOnce(&mut BitWriter)) -> usize {
    let mut out = BitWriter::default();
    write(&mut out);
    out.position()
}

#[test]
fn small_numbers_and_unchanged_lists_take_few_bits() {
    assert_eq!([0, 1, 1000, u64::MAX].map(|value| bits_taken(|out| out.unsigned(value))), [1, 3, 16, 76]);
    assert_eq!(bits_taken(|out| delta::write(out, &[7; 100], &[7; 100])), 2);
}

proptest! {
    #[test]
    fn any_mix_of_numbers_comes_back(values in vec((word(), 0..=64_u32), 0..40)) {
        let mut out = BitWriter::default();
        for &(value, width) in &values {
            out.signed(value);
            out.fixed(value.cast_unsigned(), width);
            out.unsigned(value.cast_unsigned());
        }
        let mut from = BitReader::new(out.bytes());
        for &(value, width) in &values {
            prop_assert_eq!(from.signed(), Some(value));
            prop_assert_eq!(from.fixed(width), Some((value.cast_unsigned() as u128 % (1 << width)) as u64));
            prop_assert_eq!(from.unsigned(), Some(value.cast_unsigned()));
        }
        prop_assert_eq!(from.fixed(8), None);
    }

    #[test]
    fn rewinding_leaves_no_trace(kept in word(), undone in word(), next in word()) {
        let (mut rewound, mut straight) = (BitWriter::default(), BitWriter::default());
        rewound.signed(kept);
        straight.signed(kept);
        rewound.signed(undone);
        rewound.rewind(straight.position());
        rewound.signed(next);
        straight.signed(next);
        prop_assert_eq!(rewound.bytes(), straight.bytes());
    }

    #[test]
    fn a_delta_gives_back_the_list_on_any_base(base in vec(word(), 0..30), words in vec(word(), 0..30)) {
        let (mut out, mut read) = (BitWriter::default(), Vec::new());
        delta::write(&mut out, &base, &words);
        prop_assert!(delta::read(&mut BitReader::new(out.bytes()), &base, 30, &mut read).is_some());
        prop_assert_eq!(read, words);
    }

    #[test]
    fn arbitrary_bytes_never_give_more_words_than_allowed(bytes in vec(any::<u8>(), 0..64), base in vec(word(), 0..8)) {
        let mut read = Vec::new();
        delta::read(&mut BitReader::new(&bytes), &base, 16, &mut read);
        prop_assert!(read.len() <= 16);
    }
}
