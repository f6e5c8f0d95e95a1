use graftwork::prelude::*;

use crate::{faults, scene};

struct Screen;

impl Module for Screen {}

#[derive(Component, Authoring, Clone, PartialEq)]
struct Width(f32);

#[derive(Component, Authoring, Clone, PartialEq)]
struct Caption(String);

#[derive(Component, Clone, PartialEq)]
struct Tooltip;

#[hybrid_component]
#[derive(Authoring)]
struct Panel;

#[binding(module = Screen)]
impl Panel {
    #[make]
    fn make(&mut self, _: &mut Screen) {
        unreachable!("a check makes no object");
    }

    #[apply]
    fn width(&mut self, _: &Width, _: &mut Screen) {}

    #[apply]
    fn tooltip(&mut self, _: Option<&Tooltip>, _: &mut Screen) {}
}

#[hybrid_component]
#[derive(Authoring)]
struct Button(#[base] Panel);

#[binding(module = Screen)]
impl Button {
    #[apply]
    fn caption(&mut self, _: &Caption, _: &mut Screen) {}
}

#[derive(Authoring)]
#[authoring(convert)]
struct Wide;

impl Convert for Wide {
    fn convert(self, cx: &mut Converter) -> graftwork::Result<()> {
        cx.insert(Width(100.0))
    }
}

#[test]
fn missing_properties_are_one_fault_that_names_the_entity_the_main_component_and_all_of_them() {
    let expected = "<ron>:1:25: `ok` lacks `Width` and `Caption`, which its `Button` needs; add what is missing to its `components`";
    assert_eq!(faults(r#"entities: [(name: "ok", components: { "Button": () })]"#), expected);
}

#[test]
fn properties_may_come_from_an_instance_or_a_converter() {
    let level = r#"prefabs: [(name: "button", components: { "Button": (), "Wide": () })],
        entities: [(prefab: "button", components: { "Caption": "Go" })]"#;
    scene(level).unwrap();
    assert!(faults(&level.replace(r#", "Wide": ()"#, "")).contains("this entity lacks `Width`, which"));
}

#[test]
fn a_misspelt_property_is_not_reported_again_as_missing() {
    let found = faults(r#"entities: [(components: { "Panel": (), "Widht": 3 })]"#);
    assert_eq!(found, "<ron>:1:53: unknown component `Widht`; did you mean `Width`?");
}
