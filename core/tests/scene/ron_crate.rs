//! What the `ron` crate reads, a scene reads as the same value: through the derive, and through serde.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::fmt::Debug;
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo};

use graftwork::prelude::*;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{num, option};
use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Component, Authoring, Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Tree {
    Leaf,
    Numbers(u8, i32, u64, i64, f32, f64),
    Text(String),
    Flags { on: bool, r#type: Option<Option<bool>> },
    Wrapped(Metres),
    Record(Pair),
    Tuple((i8, Mark)),
    Maybe(Option<Box<Tree>>),
    List(Vec<Tree>),
    Table(BTreeMap<String, Tree>, BTreeMap<i16, Metres>),
    Rare(Rare),
}

#[derive(Authoring, Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Metres(f32);

#[derive(Authoring, Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Mark;

#[derive(Authoring, Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Pair {
    left: Metres,
    right: Option<(u16, u16)>,
}

/// Only serde has forms for these.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Rare {
    LargeNumber(u64),
    Letter(char),
    Bytes(CString),
    Ranges(Range<i32>, RangeInclusive<f32>, RangeFrom<u8>, RangeTo<i8>),
}

/// Hands its content to serde.
#[derive(Serialize, Deserialize, Debug)]
#[serde(transparent)]
struct Plain<T>(T);

macro_rules! holders {
    ($($holder:ident($ty:ty))*) => {$(
        #[derive(Component, Authoring, Debug)]
        struct $holder {
            derived: Option<$ty>,
            plain: Option<Plain<$ty>>,
        }

        impl Holder for $holder {
            type Value = $ty;
            const NAME: &str = stringify!($holder);

            fn values(&self) -> [Option<&$ty>; 2] {
                [self.derived.as_ref(), self.plain.as_ref().map(|it| &it.0)]
            }
        }
    )*};
}

trait Holder: Component {
    type Value: DeserializeOwned + Debug;
    const NAME: &str;

    fn values(&self) -> [Option<&Self::Value>; 2];
}

holders!(OfTree(Tree) OfF32(f32) OfF64(f64) OfU8(u8) OfI64(i64) OfText(String));

/// Returns whether `ron` reads it. Values are compared as they print, which tells 0 from -0.
#[track_caller]
fn assert_agrees<H: Holder>(attributes: &str, value: &str) -> bool {
    let Ok(expected) = ron::from_str::<H::Value>(&format!("{attributes}{value}")) else { return false };
    let fields = format!("derived: Some({value}), plain: Some({value})");
    let text = format!("{attributes}(version: 1, entities: [(components: {{{:?}: ({fields})}})])", H::NAME);
    let (mut world, expected) = (World::new(), format!("{:?}", Some(expected)));
    match Scene::from_ron(&text) {
        Ok(scene) => _ = scene.spawn(&mut world).unwrap(),
        Err(error) if expected.contains("inf") && error.to_string().contains("finite") => return true,
        Err(error) => panic!("{error}\n{text}"),
    }
    let found = world.view::<&H>().into_iter().next().unwrap().values();
    assert_eq!(found.map(|it| format!("{it:?}")), [expected.as_str(); 2], "{text}");
    true
}

fn tree() -> impl Strategy<Value = Tree> {
    let (single, double) = (num::f32::NORMAL | num::f32::NEGATIVE | num::f32::ZERO, num::f64::NORMAL | num::f64::ZERO);
    let text = "[\\PC\\n\\t\"\\\\#\\x00]{0,8}";
    let rare = prop_oneof![
        any::<u64>().prop_map(Rare::LargeNumber),
        any::<char>().prop_map(Rare::Letter),
        vec(1..=255_u8, 0..6).prop_map(|bytes| Rare::Bytes(CString::new(bytes).unwrap())),
        (any::<(i32, i32, u8, i8)>(), single).prop_map(|((a, b, c, d), e)| Rare::Ranges(a..b, e..=1.5, c.., ..d)),
    ];
    let leaf = prop_oneof![
        Just(Tree::Leaf),
        (any::<(u8, i32, u64, i64)>(), single, double).prop_map(|((a, b, c, d), e, f)| Tree::Numbers(a, b, c, d, e, f)),
        text.prop_map(Tree::Text),
        any::<(bool, Option<Option<bool>>)>().prop_map(|(on, r#type)| Tree::Flags { on, r#type }),
        single.prop_map(|it| Tree::Wrapped(Metres(it))),
        (single, any::<Option<(u16, u16)>>()).prop_map(|(it, right)| Tree::Record(Pair { left: Metres(it), right })),
        any::<i8>().prop_map(|it| Tree::Tuple((it, Mark))),
        rare.prop_map(Tree::Rare),
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let lengths = btree_map(any::<i16>(), single.prop_map(Metres), 0..3);
        prop_oneof![
            option::of(inner.clone().prop_map(Box::new)).prop_map(Tree::Maybe),
            vec(inner.clone(), 0..3).prop_map(Tree::List),
            (btree_map(text, inner, 0..3), lengths).prop_map(|(a, b)| Tree::Table(a, b)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_ron_writes_in_any_style(tree in tree(), switches: [bool; 5], extensions in 0..16_usize) {
        let [names, suffixes, escapes, ranges, numbered] = switches;
        let style = PrettyConfig::new().struct_names(names).number_suffixes(suffixes).escape_strings(escapes);
        let style = style.compact_ranges(ranges).enumerate_arrays(numbered);
        let text = ron::ser::to_string_pretty(&tree, style.extensions(Extensions::from_bits_truncate(extensions))).unwrap();
        let attributes: usize = text.lines().take_while(|it| it.starts_with("#!")).map(|it| it.len() + 1).sum();
        prop_assume!(assert_agrees::<OfTree>(&text[..attributes], &text[attributes..]));
    }

    #[test]
    fn any_spelling_of_a_decimal(
        number in "[+-]?([0-9][0-9_]{0,4}(\\.([0-9][0-9_]{0,4})?)?|\\.[0-9][0-9_]{0,4})([eE][+-]?_?[0-9][0-9_]?)?(f32|f64)?"
    ) {
        prop_assume!(assert_agrees::<OfF32>("", &number) | assert_agrees::<OfF64>("", &number));
    }

    #[test]
    fn any_spelling_of_a_whole_number(
        number in r"[+-]?(0b[01][01_]{0,8}|0o[0-7][0-7_]{0,3}|0x[0-9a-fA-F][0-9a-f_]{0,3}|[0-9][0-9_]{0,18})(u8|i64)?|b'([ -~]|\\[nrt0'\\]|\\x[0-9a-f]{2})'"
    ) {
        prop_assume!(assert_agrees::<OfU8>("", &number) | assert_agrees::<OfI64>("", &number));
    }

    #[test]
    fn any_spelling_of_text(
        text in r##""([a é\n\t']|\\[nrt0'"\\]|\\x[0-7][0-9a-f]|\\xc3\\xa9|\\xe2\\x82\\xac|\\u\{[1-9a-c][0-9a-f]{0,3}\}|\\\n[ \t\n]{0,2}){0,6}"|r#"[a"\\\n]{0,6}"#"##
    ) {
        prop_assume!(assert_agrees::<OfText>("", &text));
    }
}

#[test]
fn spellings_that_ron_reads_and_never_writes() {
    let attributes = "# ! [ enable ( implicit_some , ) ] #![type = \"a::B\"] /* c */ #![schema = \"./d.ron\"]\n";
    let values = [
        "\u{200e}List\u{200f}(\u{2028}[\u{85}r#Leaf\u{b},\u{c}],)",
        "Wrapped(Metres(1.0f32,),)",
        "Flags(r#on: true, type: false)",
        "Rare(bytes(br#\"a\"b\"#))",
        "Rare(ranges(-0x10..1_0, 1.0..=2e1, 3u8.., ..-1))",
        "Tuple((-128i8, ()))",
    ];
    for value in values {
        assert!(assert_agrees::<OfTree>(attributes, value), "{value}");
    }
}

#[test]
fn a_range_of_the_wrong_kind_is_a_fault() {
    let value = r#""Tree": Rare(ranges(1..=5, 1.0..=2.0, 3.., ..1))"#;
    assert!(crate::faults(&format!("entities: [(components: {{ {value} }})]")).starts_with("<ron>:1:60: "));
}
