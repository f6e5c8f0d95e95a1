use graftwork::scene::{Section, json_schema, types};
use serde_json::{Value, json};

#[test]
fn every_type_is_listed_with_its_fields_and_those_of_its_base() {
    let listed = |name| types().find(|ty| ty.name() == name).unwrap();
    let expected = "Body (component)\n  height: a number\n  anchor: the name of an entity, or nothing (optional)\n  mass: a number";
    assert_eq!(listed("Body").to_string(), expected);
    assert_eq!(listed("Points").to_string(), "Points (component): a whole number from 0 to 4294967295");
    assert_eq!(
        (listed("Door").docs(), listed("Door").fields()[0].docs()),
        ("Opens onto another place.", "Where it goes.")
    );
    assert_eq!(listed("Round").section(), Section::Resources);
    assert!(types().all(|ty| ty.name() != "Figure"));
}

#[test]
fn the_schema_requires_fields_only_where_no_prefab_could_give_them() {
    let schema: Value = serde_json::from_str(&json_schema()).unwrap();
    let follow = |reference: &Value| schema.pointer(&reference["$ref"].as_str().unwrap()[1..]).unwrap();
    let whole = follow(&schema["definitions"]["entity"]["else"]["properties"]["components"]["properties"]["Door"]);
    let partial = follow(&schema["definitions"]["components"]["properties"]["Door"]);
    assert_eq!((&whole["required"], &partial["required"]), (&json!(["leads_to"]), &json!([])));
    assert_eq!(
        (&whole["properties"]["delay"], &whole["additionalProperties"]),
        (&json!({"type": "number"}), &json!(false))
    );
}

#[test]
fn every_reference_in_the_schema_is_defined() {
    let text = json_schema();
    let schema: Value = serde_json::from_str(&text).unwrap();
    let references: Vec<_> = text.split("\"$ref\": \"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(references.contains(&"/definitions/scene.forms.Figure"));
    assert!(references.iter().all(|pointer| schema.pointer(pointer).is_some_and(Value::is_object)));
}
