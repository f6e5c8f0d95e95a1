//! Encodes text as words that make small deltas if its numbers change often and the rest seldom.
//!
//! | words | meaning |
//! |---|---|
//! | count, pieces | the text around the numbers |
//! | numbers | each run of digits, with a 1 in front to keep its zeros |
//!
//! A negative piece is up to seven bytes, likewise with a 1 in front. [`NUMBER`] stands for the next number. Any
//! other piece repeats earlier ones: it is how far back they start, times [`LONGEST_REPEAT`], plus how many they are.

use crate::net::wire::Word;

const NUMBER: Word = 0;
const LONGEST_REPEAT: usize = 64;

/// How far back a repeat is looked for, which bounds the time that a long text takes.
const WINDOW: usize = 256;

const MAX_PIECES: usize = 1 << 14;

pub(super) fn write(text: &str, out: &mut Vec<Word>) {
    let (mut pieces, mut numbers) = (Vec::new(), Vec::new());
    // Pieces start where names do, so that the same name gives the same pieces.
    let continues = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit() && (a.is_ascii_alphabetic() || !b.is_ascii_alphabetic())
    };
    for run in text.as_bytes().chunk_by(continues) {
        if run[0].is_ascii_digit() {
            for digits in run.chunks(18) {
                pieces.push(NUMBER);
                numbers.push(digits.iter().fold(1, |word, digit| word * 10 + Word::from(digit - b'0')));
            }
        } else {
            pieces.extend(run.chunks(7).map(|bytes| -bytes.iter().fold(1, |word, &it| word << 8 | Word::from(it))));
        }
    }
    super::state::counted(out, |out| {
        let mut at = 0;
        while let Some(&piece) = pieces.get(at) {
            let length = |back: usize| {
                let pairs = pieces[at..].iter().zip(&pieces[at - back..]).take(LONGEST_REPEAT - 1);
                pairs.take_while(|(a, b)| a == b).count()
            };
            let best = (1..=at.min(WINDOW)).map(|back| (length(back), back)).max();
            let repeat = best.filter(|&(length, _)| length > usize::from(piece == NUMBER));
            out.push(repeat.map_or(piece, |(length, back)| (back * LONGEST_REPEAT + length) as Word));
            at += repeat.map_or(1, |(length, _)| length);
        }
    });
    out.extend(numbers);
}

pub(super) fn read(words: &[Word]) -> Option<String> {
    let (count, words) = words.split_first()?;
    let (packed, numbers) = words.split_at_checked(usize::try_from(*count).ok()?)?;
    let mut pieces = Vec::new();
    for &piece in packed {
        match usize::try_from(piece) {
            Ok(repeat @ 1..) if pieces.len() < MAX_PIECES => {
                let start = pieces.len().checked_sub(repeat / LONGEST_REPEAT)?;
                for index in start..start + repeat % LONGEST_REPEAT {
                    pieces.push(*pieces.get(index)?);
                }
            }
            Ok(1..) => return None,
            _ => pieces.push(piece),
        }
    }
    let (mut text, mut numbers) = (Vec::new(), numbers.iter());
    for piece in pieces {
        match piece {
            NUMBER => text.extend(numbers.next()?.to_string().bytes().skip(1)),
            _ => text.extend(piece.unsigned_abs().to_be_bytes().into_iter().skip_while(|&byte| byte == 0).skip(1)),
        }
    }
    String::from_utf8(text).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_text_comes_back(part in "(\\PC|[0-9]{1,40}|\0){0,12}", times in 0..90_usize) {
            let (text, mut words) = (part.repeat(times), Vec::new());
            write(&text, &mut words);
            prop_assert_eq!(read(&words), Some(text));
        }

        #[test]
        fn any_words_give_a_bounded_text(words in proptest::collection::vec(-300..300 as Word, 0..400)) {
            let text = read(&[vec![words.len() as Word / 2], words].concat());
            prop_assert!(text.is_none_or(|text| text.len() <= 20 * MAX_PIECES));
        }
    }
}
