use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use graftwork::prelude::*;
use graftwork::scene::Prefab;
use serde::{Deserialize, Serialize};

use crate::{Body, Node, Points, faults, spawn};

#[derive(Authoring, Clone, Debug, PartialEq)]
pub enum Figure {
    Point,
    Ball(f32),
    Line(Vec2, Vec2),
    #[authoring(rename = "Box", alias = "Cube")]
    Cuboid {
        half_extents: Vec3,
        #[authoring(default)]
        hollow: bool,
    },
    Around(Entity),
    Group(Vec<Figure>),
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub enum Weather {
    Calm,
    Rain(f32),
    Storm { gusts: (u8, Option<Knots>), names: BTreeMap<u8, char> },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Knots(i64);

#[derive(Authoring, Clone, Debug, PartialEq)]
#[authoring(via = String)]
pub struct Tint(u32);

impl From<&Tint> for String {
    fn from(tint: &Tint) -> Self {
        format!("#{:06x}", tint.0)
    }
}

impl TryFrom<String> for Tint {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.strip_prefix('#')
            .and_then(|hex| u32::from_str_radix(hex, 16).ok())
            .map(Self)
            .ok_or("write it like #ff8800")
    }
}

#[derive(Authoring, Clone, Debug, PartialEq)]
pub struct Span<T>(T, T);

#[derive(Component, Authoring, Clone, Debug, PartialEq)]
pub struct Everything {
    pub figures: Vec<Figure>,
    #[authoring(rename = "label", alias = ["title", "caption"], default = "untitled")]
    r#type: String,
    #[authoring(skip, default = 7)]
    uses: u32,
    seed: u64,
    spare: Option<Box<Span<i8>>>,
    ammo: Option<Prefab>,
    tint: Tint,
    corners: [(u8, bool); 2],
    pub damage: HashMap<Entity, f64>,
    levels: BTreeMap<u8, Points>,
    weather: Vec<Weather>,
    pause: Option<Duration>,
}

pub const EVERYTHING_RON: &str = r##"prefabs: [(name: "shell")], entities: [(name: "a", components: { "Everything": Everything(
    figures: [Point, Ball(1), Line((0, 1), (x: 2, y: 3)), Cube(half_extents: (1, 2, 3)), Group([Around("a")])],
    caption: "say \"hi\"\n", seed: 18446744073709551615, spare: Some((-1, 1)), ammo: "shell", tint: "#ff8800",
    corners: [(1, true), (2, false)], damage: { "a": 0.1 }, levels: { 1: 10, 2: Points(20), 3: (30) },
    weather: [Calm, Rain(2), Storm(gusts: (3, Some(Knots(-4))), names: { 5: 'é' })],
) })]"##;

const EVERYTHING_JSON: &str = r##"{"version": 1, "prefabs": [{"name": "shell"}], "entities": [{"name": "a", "components": {"Everything": {
    "figures": ["Point", {"Ball": 1}, {"Line": [[0, 1], {"x": 2, "y": 3}]}, {"Box": {"half_extents": [1, 2, 3]}}, {"Group": [{"Around": "a"}]}],
    "label": "say \"hi\"\n", "seed": 18446744073709551615, "spare": [-1, 1], "ammo": "shell", "tint": "#ff8800",
    "corners": [[1, true], [2, false]], "damage": {"a": 0.1}, "levels": {"1": 10, "2": 20, "3": 30}, "pause": null,
    "weather": ["Calm", {"Rain": 2}, {"Storm": {"gusts": [3, -4], "names": {"5": "\u00e9"}}}]
}}}]}"##;

pub fn everything(a: Entity) -> Everything {
    Everything {
        figures: vec![
            Figure::Point,
            Figure::Ball(1.0),
            Figure::Line(Vec2::Y, Vec2::new(2.0, 3.0)),
            Figure::Cuboid { half_extents: Vec3::new(1.0, 2.0, 3.0), hollow: false },
            Figure::Group(vec![Figure::Around(a)]),
        ],
        r#type: "say \"hi\"\n".to_owned(),
        uses: 7,
        seed: u64::MAX,
        spare: Some(Box::new(Span(-1, 1))),
        ammo: Some("shell".into()),
        tint: Tint(0xff8800),
        corners: [(1, true), (2, false)],
        damage: [(a, 0.1)].into(),
        levels: [(1, Points(10)), (2, Points(20)), (3, Points(30))].into(),
        weather: vec![
            Weather::Calm,
            Weather::Rain(2.0),
            Weather::Storm { gusts: (3, Some(Knots(-4))), names: [(5, 'é')].into() },
        ],
        pause: None,
    }
}

#[test]
fn every_kind_of_field_reads_alike_from_ron_and_json() {
    for scene in [crate::scene(EVERYTHING_RON), Scene::from_json(EVERYTHING_JSON)] {
        let mut world = World::new();
        let a = scene.unwrap().spawn(&mut world).unwrap().entity("a").unwrap();
        assert_eq!(world.get::<Everything>(a).unwrap(), &everything(a));
    }
}

#[test]
fn references_are_visited_inside_lists_maps_variants_options_and_bases() {
    let mut world = World::new();
    let (old, new) = (world.spawn(()), world.spawn(()));
    let (mut all, mut body) = (everything(old), Body { node: Node { height: 0.0, anchor: Some(old) }, mass: 1.0 });
    all.visit_entities(&mut |entity| *entity = new);
    body.visit_entities(&mut |entity| *entity = new);
    assert_eq!((all, body.anchor), (everything(new), Some(new)));
}

#[derive(Component, Authoring, Debug, PartialEq)]
#[authoring(default, check = Self::check, alias = "Motor")]
struct Engine {
    power: f32,
    gears: u8,
}

impl Default for Engine {
    fn default() -> Self {
        Self { power: 90.0, gears: 5 }
    }
}

impl Engine {
    fn check(&self) -> graftwork::Result<()> {
        if self.gears == 0 { Err(graftwork::Error::other("it needs a gear")) } else { Ok(()) }
    }
}

#[test]
fn a_type_with_default_fills_in_from_it_and_answers_to_its_alias() {
    let (world, level) = spawn(r#"entities: [(components: { "Motor": (gears: 6) }), (components: { "Engine": () })]"#);
    let engines: Vec<_> = level.entities().iter().map(|&entity| world.get::<Engine>(entity).unwrap()).collect();
    assert_eq!(engines, [&Engine { power: 90.0, gears: 6 }, &Engine::default()]);
}

#[test]
fn what_a_types_own_code_refuses_is_a_fault_with_its_place() {
    assert_eq!(
        faults(r#"entities: [(components: { "Engine": (gears: 0) })]"#),
        "<ron>:1:50: `Engine`: it needs a gear"
    );
    let broken =
        faults(&EVERYTHING_RON.replace("#ff8800", "orange").replace("Rain(2)", "Rian(2)").replace("gusts", "gust"));
    let expected = "<ron>:3:101: `tint`: write it like #ff8800\n<ron>:5:21: `weather`: unknown choice `Rian`; did you mean `Rain`?";
    assert_eq!(broken, expected);
}

#[test]
fn a_serde_field_is_held_to_the_same_rules() {
    let unknown = faults(&EVERYTHING_RON.replace("gusts", "gust"));
    assert_eq!(unknown, "<ron>:5:36: `weather`: unknown field `gust`; did you mean `gusts`?");
    assert!(faults(&EVERYTHING_RON.replace("Rain(2)", "Rain(1e39)")).contains("`1e39` is not finite"));
}

#[hybrid_component]
#[derive(Authoring)]
struct Shadowing {
    #[base]
    node: Node,
    height: f32,
}

#[test]
fn a_field_that_hides_one_of_its_base_is_a_fault() {
    let found = faults(r#"entities: [(components: { "Shadowing": (height: 1) })]"#);
    assert!(found.contains("`Shadowing` and its base both have a field `height`"), "{found}");
}

mod north {
    #[derive(graftwork::Component, graftwork::Authoring)]
    pub struct Flag;

    #[derive(graftwork::Component, graftwork::Authoring, Debug, PartialEq)]
    pub struct Name(pub u8);
}

mod south {
    #[derive(graftwork::Component, graftwork::Authoring)]
    pub struct Flag;
}

#[test]
fn types_with_one_name_are_told_apart_by_their_modules() {
    let expected = "<ron>:1:40: `Flag` is ambiguous; write `scene::forms::north::Flag` or `scene::forms::south::Flag`";
    assert_eq!(faults(r#"entities: [(components: { "Flag": () })]"#), expected);
    let (world, level) = spawn(r#"entities: [(components: { "south::Flag": () })]"#);
    assert!(world.has::<south::Flag>(level.entities()[0]) && !world.has::<north::Flag>(level.entities()[0]));
}

#[test]
fn a_games_type_hides_the_frameworks_of_the_same_name() {
    let (world, level) = spawn(r#"entities: [(components: { "Name": 3, "graftwork::Name": "three" })]"#);
    assert_eq!(world.get::<north::Name>(level.entities()[0]).unwrap(), &north::Name(3));
    assert_eq!(world.get::<graftwork::scene::Name>(level.entities()[0]).unwrap().as_str(), "three");
}
