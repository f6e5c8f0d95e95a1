use graftwork::prelude::*;
use proptest::prelude::*;

use crate::forms::EVERYTHING_RON;

const LEVEL: &str = r#"(
    version: 1,
    prefabs: [
        (name: "gate", components: { "Points": 5 }, children: [(name: "switch")]),
    ],
    entities: [
        (name: "hall", components: { "Transform": (position: (0, 0, 5)) }),
        (name: "west", prefab: "gate"),
        (name: "back", components: { "Door": (leads_to: "hall", delay: 2.5) }),
        (components: { "Body": (height: 1, mass: 2) }),
    ],
)"#;

fn broken(edits: &[(&str, &str)]) -> String {
    let text = edits.iter().fold(LEVEL.to_owned(), |text, (from, to)| text.replacen(from, to, 1));
    Scene::from_ron(&text).map_or_else(|error| error.to_string(), |_| "no fault".to_owned())
}

#[track_caller]
fn assert_each(cases: &[(&str, &str, &str)]) {
    let outcomes = cases.iter().map(|&(from, to, expected)| (to, broken(&[(from, to)]), expected));
    let wrong: Vec<_> =
        outcomes.filter(|(_, found, expected)| found.strip_prefix("<ron>:") != Some(expected)).collect();
    assert!(
        wrong.is_empty(),
        "{}",
        wrong.iter().map(|(to, found, _)| format!("\n{to} => {found}")).collect::<String>()
    );
}

#[derive(Component)]
struct Unwritten;

#[test]
#[rustfmt::skip]
fn each_slip_of_meaning_is_one_fault_with_its_place_and_a_suggestion() {
    assert_each(&[
        ("\"Door\"", "\"door\"", "9:38: unknown component `door`; did you mean `Door`?"),
        ("\"Door\"", "\"Unwritten\"", "9:38: the component `Unwritten` has no file form; add `#[derive(Authoring)]` to it"),
        ("\"Door\"", "\"Round\"", "9:38: `Round` is a resource, not a component; write it among the resources"),
        ("leads_to", "lead_to", "9:47: `Door` has no field `lead_to`; did you mean `leads_to`?"),
        ("delay", "colour", "9:65: `Door` has no field `colour`; the fields are `leads_to`, `delay`"),
        ("leads_to: \"hall\", ", "", "9:46: `Door` lacks `leads_to`; add `leads_to: \"name\"`"),
        ("delay: 2.5", "delay: 2.5, delay: 3", "9:77: `delay` is also given on line 9; remove one"),
        ("to: \"hall\"", "to: \"hal\"", "9:57: no entity is named `hal`; did you mean `hall`?"),
        ("to: \"hall\"", "to: \"switch\"", "9:57: no entity is named `switch`; did you mean `west/switch`?"),
        ("to: \"hall\"", "to: \"west/swich\"", "9:57: `west` has no child named `swich`; did you mean `switch`?"),
        ("to: \"hall\"", "to: \"gate\"", "9:57: no entity is named `gate`; that is a prefab: give an instance of it a `name`, and write that"),
        ("to: \"hall\"", "to: hall", "9:57: `leads_to` takes the name of an entity, not `hall`; put it in quotes: `\"hall\"`"),
        ("\"back\"", "\"west\"", "9:16: duplicate name `west`, also used on line 8; rename one"),
        ("prefab: \"gate\"", "prefab: \"Gate\"", "8:32: unknown prefab `Gate`; did you mean `gate`?"),
        ("prefab: \"gate\"", "prefab: \"gate\", children: [(name: \"switch\")]", "8:58: duplicate name `switch`, also used on line 4; to change the prefab's child, use `overrides`"),
        ("prefab: \"gate\"", "prefab: \"gate\", overrides: { \"lever\": {} }", "8:53: `west` has no child named `lever`; the named children are `switch`"),
        ("prefab: \"gate\"", "Points: 3", "8:24: an entity has no field `Points`; a component goes inside `components`"),
        ("(name: \"switch\")", "(prefab: \"gate\")", "4:73: prefab cycle: `gate` -> `gate`; a prefab cannot contain itself, so remove one of these uses"),
        ("mass: 2)", "mass: 2), \"Lens\": ()", "10:54: `Lens` and `Body` (line 10) are both in the pool `Placed`, which holds one for each entity; remove one"),
        ("mass: 2)", "mass: 2), \"Node\": (height: 1)", "10:54: `Node` and `Body` (line 10) are both in the pool `Node`, which holds one for each entity; remove one"),
        ("2.5", "NaN", "9:72: `delay` must be finite, and `NaN` is not; write a number within ±3.4e38"),
        ("2.5", "-inf", "9:72: `delay` must be finite, and `-inf` is not; write a number within ±3.4e38"),
        ("2.5", "1e39", "9:72: `delay` must be finite, and `1e39` is not; write a number within ±3.4e38"),
        ("2.5", "\"2.5\"", "9:72: `delay` takes a number, not the text `2.5`; remove the quotes"),
        ("(0, 0, 5)", "(0, 5)", "7:62: `position` takes 3 numbers, not 2 values in brackets; write it like `(1, 1, 1)`"),
        ("5 }", "2.5 }", "4:48: `Points` takes a whole number from 0 to 4294967295, not the number `2.5`; write it like `1`"),
        ("version: 1", "version: 3, lighting: []", "2:14: version 3 is newer than this program, which reads up to version 2; update the program"),
        ("version: 1,", "", "1:1: the scene has no `version`; start it with `version: 1,`"),
        ("entities", "entites", "6:5: a scene has no field `entites`; did you mean `entities`?"),
    ]);
}

#[test]
#[rustfmt::skip]
fn each_slip_of_punctuation_is_one_fault_with_its_place_and_a_suggestion() {
    assert_each(&[
        ("\"gate\"),", "\"gate\")", "8:39: expected `,` or `]`, found `(`; add a comma here"),
        ("5)) }", "5) }", "7:72: found `}` while the `(` of line 7, column 51 is still open; close that with `)`"),
        ("    ],\n)", "    ],\n", "12:1: found the end of the file while the `(` of line 1, column 1 is still open; close that with `)`"),
        ("\"west\"", "\"west", "8:32: expected `,` or `)`, found `gate`; look for a missing `\"` on this line"),
        ("prefab: \"gate\"", "prefab: \"gate", "8:32: this text does not end on its line; add the closing `\"`"),
        ("\"west\"", "'west'", "8:16: text goes in double quotes; write `\"` in place of `'`"),
        ("\"west\"", "“west”", "8:16: expected a value, found `“`; write plain quotes, `\"`"),
        ("2.5", "2,5", "9:73: a comma ends the number here; write decimals with a point, like `2.5`"),
        ("(0, 0, 5)", "0, 0, 5", "7:65: expected a name, found a number; put several numbers in brackets, and write decimals with a point"),
        ("5)) }),", "5)),", "8:9: expected a name, found `(`; close the `{` of line 7, column 36 before it"),
        ("mass: 2)", "mass: 2), \"Lens\"", "10:60: `\"Lens\"` has no value; add `:` and one, or empty brackets if it takes none"),
        ("2.5", "2.5s", "9:72: `2.5s` is not a number; write one like `12`, `-0.5` or `1e-3`, with no unit, or put text in quotes"),
        ("delay:", "delay =", "9:70: expected `:` after a name, found `=`; write `name: value`"),
        ("    prefabs", "# parts\n    prefabs", "3:1: expected a value, found `#`; a comment starts with `//`"),
        ("    prefabs", "<<<<<<< HEAD\n    prefabs", "3:1: expected a value, found `<`; this is a merge conflict: keep one side, and remove the markers"),
        (LEVEL, " ", "1:1: the file is empty; the smallest scene is `(version: 1)`, or `{\"version\": 1}` in JSON"),
    ]);
}

#[test]
fn one_load_reports_every_fault_in_the_order_of_the_file() {
    let report = broken(&[
        ("mass: 2)", "mass: inf, hieght: 1), \"Lens\": ()"),
        ("to: \"hall\"", "to: \"hal\""),
        ("\"back\"", "\"west\""),
        ("\"Transform\"", "\"Transfrom\""),
        ("(name: \"switch\")", "(prefab: \"gate\")"),
    ]);
    let lines: Vec<_> = report.lines().map(|line| line.split(':').nth(1).unwrap()).collect();
    assert_eq!(lines, ["4", "7", "9", "9", "10", "10", "10"], "{report}");
}

#[test]
fn a_fault_in_a_prefab_is_reported_once_even_if_every_instance_overrides_it() {
    let instances = r#"prefab: "gate", components: { "Points": 1 }), (prefab: "gate", components: { "Points": 2 }"#;
    let report = broken(&[("5 }", "true }"), ("prefab: \"gate\"", instances)]);
    assert!(report.starts_with("<ron>:4:48: `Points` takes a whole number") && report.lines().count() == 1, "{report}");
}

#[test]
fn what_only_follows_from_a_fault_in_a_prefab_is_not_reported() {
    let lost_prefab = broken(&[("prefab: \"gate\"", "prefab: \"gat\""), ("to: \"hall\"", "to: \"west/switch\"")]);
    assert_eq!(lost_prefab, "<ron>:8:32: unknown prefab `gat`; did you mean `gate`?");
    let overriding = r#"prefab: "gate", components: { "Door": (delay: 2) }"#;
    let lost_type = broken(&[("\"Points\": 5", r#""Dor": (leads_to: "hall")"#), ("prefab: \"gate\"", overriding)]);
    assert_eq!(lost_type, "<ron>:4:38: unknown component `Dor`; did you mean `Door`?");
}

#[test]
fn text_from_a_file_cannot_break_a_reports_lines() {
    let report = broken(&[("to: \"hall\"", &format!("to: \"a\\n\\u001b[2J{}\"", "x".repeat(500)))]);
    assert!(report.contains(r"`a\n\u{1b}[2Jxxx") && report.len() < 200, "{report}");
}

proptest! {
    #[test]
    fn a_damaged_scene_is_refused_with_a_place_or_spawns(from: prop::sample::Index, length in 0..12usize, other: prop::sample::Index, second: bool) {
        let text = if second { format!("(version: 1, {EVERYTHING_RON})") } else { LEVEL.to_owned() };
        let mut words: Vec<_> = text.split_inclusive([',', ':', '(', '[', '{']).collect();
        let (start, replacement) = (from.index(words.len()), *other.get(&words));
        words.splice(start..(start + length / 4).min(words.len()), [replacement]);
        match Scene::from_ron(&words.concat()) {
            Ok(scene) => prop_assert!(scene.spawn(&mut World::new()).is_ok()),
            Err(error) => prop_assert!(error.to_string().lines().all(|line| line.starts_with("<ron>:")), "{error}"),
        }
    }
}

#[test]
fn places_stay_right_far_into_a_file() {
    let padding = "// größer\r\n".repeat(3000);
    let report = broken(&[("    entities", &format!("{padding}    entities")), ("\"back\"", "\"west\"")]);
    assert_eq!(report, "<ron>:3009:16: duplicate name `west`, also used on line 3008; rename one");
}
