//! The parser against `ron`, `serde_json` and the standard library.

use proptest::prelude::*;

use super::{Document, Format};

fn parse(text: &str) -> crate::Result<Document> {
    Document::parse(0, "test".to_owned(), Format::Ron, text.to_owned())
}

proptest! {
    #[test]
    fn text_reads_as_ron_and_serde_json_wrote_it(text in any::<String>(), control in "[\\x00-\\x1f\"\\\\]{0,4}") {
        let text = text + &control;
        for written in [ron::to_string(&text).unwrap(), serde_json::to_string(&text).unwrap()] {
            let document = parse(&written).unwrap();
            prop_assert_eq!(document.root().text(), Some(&*text));
        }
    }

    #[test]
    fn numbers_round_as_the_standard_library_rounds(digits in "-?[0-9]{1,12}(\\.[0-9]{0,9})?(e-?[0-9]{1,2})?") {
        let document = parse(&digits).unwrap();
        prop_assert_eq!(document.root().f32().map(f32::to_bits), digits.parse().ok().map(f32::to_bits));
        prop_assert_eq!(document.root().f64().map(f64::to_bits), digits.parse().ok().map(f64::to_bits));
    }

    #[test]
    fn any_text_parses_whole_or_is_refused_with_a_place(text in r##"([\[\](){},:"'\\/*#r!\n é0-9.-]|Ab|"a"|\\u12){0,24}"##) {
        match parse(&text) {
            Ok(document) => {
                for node in document.root().descendants() {
                    prop_assert!(node.extent() > 0 && !node.describe().is_empty());
                }
            }
            Err(error) => prop_assert!(error.to_string().starts_with("test:")),
        }
    }
}

#[test]
fn a_decimal_just_past_halfway_between_two_floats_is_rounded_once() {
    for digits in ["16777217.0", "1.00000005960465", "8388608.5000001", "7.038531e-26", "-0", "-0.0"] {
        let expected = digits.parse::<f32>().unwrap().to_bits();
        assert_eq!(parse(digits).unwrap().root().f32().map(f32::to_bits), Some(expected), "{digits}");
    }
}

#[test]
fn whole_numbers_take_every_spelling_of_ron_and_json() {
    let spellings = [("0xff", 255), ("-0b11", -3), ("1_000", 1000), ("+7", 7), ("2.0", 2), ("1e3", 1000)];
    for (digits, value) in spellings.into_iter().chain([("18446744073709551615", u64::MAX.into())]) {
        assert_eq!(parse(digits).unwrap().root().integer(), Some(value), "{digits}");
    }
    assert_eq!(parse("2.5").unwrap().root().integer(), None);
}

#[test]
fn surrogate_pairs_raw_text_and_characters_are_text() {
    for (written, text) in [(r#""\ud83d\ude00""#, "😀"), ("r#\"a\"b\r\nc\"#", "a\"b\nc"), (r"'\''", "'")] {
        assert_eq!(parse(written).unwrap().root().text(), Some(text));
    }
}

#[test]
fn a_name_before_brackets_holds_their_only_value() {
    let document = parse("#![enable(implicit_some)] [A(B([1, 2])), /* a /* nested */ one */ C(1, 2), 3]").unwrap();
    let sources: Vec<_> = document.root().items().unwrap().map(|item| item.source()).collect();
    assert_eq!(sources, ["A(B([1, 2]))", "C(1, 2)", "3"]);
    let (name, inner) = document.node(1).tagged().unwrap();
    assert_eq!((name, inner.tagged().unwrap().1.source()), ("A", "[1, 2]"));
}
