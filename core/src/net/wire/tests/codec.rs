use glam::{Quat, Vec3};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::motion::Pose;
use crate::net::wire::{Word, delta};
use crate::spatial::Transform;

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
    fn any_triples_come_back(triples in vec([word(), word(), word()], 0..20)) {
        let mut out = BitWriter::default();
        triples.iter().for_each(|&triple| out.triple(triple));
        let mut from = BitReader::new(out.bytes());
        for &triple in &triples {
            prop_assert_eq!(from.triple(), Some(triple));
        }
    }

    #[test]
    fn a_rounded_pose_rounds_to_itself(parts in [-1.0..1.0_f32, -1.0..1.0, -1.0..1.0, 0.4899..0.4901], x in -900.0..900.0_f32) {
        let three = Vec3::from_slice(&parts).normalize_or(Vec3::X) * (1.0 - parts[3] * parts[3]).sqrt();
        for rotation in [Quat::from_vec4(three.extend(parts[3])), Quat::from_rotation_y(x)] {
            let pose = Pose::of(&Transform { rotation, ..Transform::from_xyz(x, 0.0, -x) });
            let rounded = pose.with_scale(Vec3::ONE);
            prop_assert_eq!(Pose::of(&rounded), pose);
            prop_assert!(rounded.rotation.dot(rotation).abs() > 0.999_999 && (rounded.position.x - x).abs() < 2e-4);
        }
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
        let (mut out, mut read) = (BitWriter::default(), base.clone());
        delta::write(&mut out, &base, &words);
        prop_assert!(delta::apply(&mut BitReader::new(out.bytes()), &mut read, 30, |_, _| ()).is_some());
        prop_assert_eq!(read, words);
    }

    #[test]
    fn arbitrary_bytes_never_give_more_words_than_allowed(bytes in vec(any::<u8>(), 0..64), base in vec(word(), 0..8)) {
        let mut read = base;
        delta::apply(&mut BitReader::new(&bytes), &mut read, 16, |_, _| ());
        prop_assert!(read.len() <= 16);
    }
}
