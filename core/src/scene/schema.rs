//! A JSON Schema of scenes, for editors to complete and check them by.

use serde_json::{Map, Value, json};

use super::catalog::{Section, catalog};
use super::files::VERSION;
use super::form::{Body, FieldShape, Shape};

/// The JSON Schema (draft 7) of a scene with the types of this program.
///
/// It requires a field only where no prefab could give it. Names, pools and properties are left to
/// [`Scene::load`](super::Scene::load).
pub fn json_schema() -> String {
    let mut schema = Schema { definitions: Map::new(), whole: true };
    let resources = schema.section(Section::Resources);
    let complete = schema.section(Section::Components);
    schema.whole = false;
    let components = schema.section(Section::Components);
    let mut definitions = schema.definitions;
    let entity = |children: &str| {
        object(json!({
            "name": {"type": "string", "description": "What references call it. A prefab needs one."},
            "prefab": {"type": "string", "description": "The prefab that it starts from."},
            "components": reference("components"),
            "without": {"type": "array", "items": {"type": "string"}, "description": "Components of the prefab to leave out."},
            "overrides": {"type": "object", "additionalProperties": reference("components"), "description": "Changes to the prefab's children, by path."},
            "children": {"type": "array", "items": reference(children)},
        }))
    };
    let mut placed = entity("entity");
    placed["if"] = json!({"required": ["prefab"]});
    placed["else"] = json!({"properties": {"components": complete}});
    definitions.extend(
        [("components", components), ("entity", placed), ("in-prefab", entity("in-prefab"))]
            .map(|(k, v)| (k.to_owned(), v)),
    );
    let mut scene = object(json!({
        "$schema": {"type": "string"},
        "version": {"type": "integer", "minimum": 1, "maximum": VERSION},
        "imports": {"type": "array", "items": {"type": "string"}, "description": "Files whose prefabs this one uses."},
        "prefabs": {"type": "array", "items": {"allOf": [reference("in-prefab")], "required": ["name"]}},
        "entities": {"type": "array", "items": reference("entity")},
        "resources": resources,
        "saved_prefabs": {"type": "array", "items": {"type": "string"}, "description": "Written by saves."},
        "random": {"description": "Written by saves."},
        "state": {"description": "Written by saves."},
        "modules": {"description": "Written by saves."},
    }));
    scene["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    scene["title"] = "Graftwork scene".into();
    scene["required"] = json!(["version"]);
    scene["definitions"] = definitions.into();
    format!("{scene:#}\n")
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties, "additionalProperties": false})
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

/// Draft 7 ignores whatever stands beside a `$ref`.
fn described(schema: Value, docs: &str) -> Value {
    let mut schema = if schema.get("$ref").is_some() && !docs.is_empty() { json!({"allOf": [schema]}) } else { schema };
    if !docs.is_empty() {
        schema["description"] = docs.into();
    }
    schema
}

fn tuple(items: Vec<Value>, required: usize) -> Value {
    json!({"type": "array", "minItems": required, "maxItems": items.len(), "items": items})
}

struct Schema {
    definitions: Map<String, Value>,
    /// Whether values must be complete: there is no prefab under them.
    whole: bool,
}

impl Schema {
    fn section(&mut self, section: Section) -> Value {
        let mut properties = Map::new();
        let mut patterns = Map::new();
        for entry in catalog().section(section) {
            let schema = self.of(&entry.shape);
            let aliases = entry.names[1..].iter().map(|&alias| alias.to_owned());
            properties.extend(aliases.chain([entry.key.clone()]).map(|name| (name, schema.clone())));
            // Any tail of the module path may stand in front.
            let tails = entry.module.split("::").fold(String::new(), |outer, module| format!("({outer}{module}::)?"));
            if entry.name().chars().all(char::is_alphanumeric) {
                patterns.insert(format!("^(?=.*::){tails}{}$", entry.name()), schema);
            }
        }
        let mut schema = object(properties.into());
        schema["patternProperties"] = patterns.into();
        schema
    }

    fn of(&mut self, shape: &Shape) -> Value {
        let numbers = |min: usize, max: usize| json!({"type": "array", "items": {"type": "number"}, "minItems": min, "maxItems": max});
        let axes = || object(shape.fields().iter().map(|axis| (axis.name(), json!({"type": "number"}))).collect());
        match shape {
            Shape::Bool => json!({"type": "boolean"}),
            Shape::Integer { min, max } => json!({"type": "integer", "minimum": min, "maximum": max}),
            Shape::Number => json!({"type": "number"}),
            Shape::Text => json!({"type": "string"}),
            Shape::Entity | Shape::Prefab => json!({"type": "string", "description": shape.describe()}),
            Shape::Choice(section) => self.choice(catalog().section(*section).map(|it| (Some(&*it.key), &it.shape))),
            Shape::Serde(_) => json!({"description": shape.describe()}),
            Shape::Vector(names) => json!({"anyOf": [numbers(names.len(), names.len()), axes()]}),
            Shape::Rotation => json!({"anyOf": [numbers(3, 4), axes()], "description": shape.describe()}),
            Shape::Optional(inner) => json!({"anyOf": [self.of(inner), {"type": "null"}]}),
            Shape::List(item, None) => json!({"type": "array", "items": self.of(item)}),
            Shape::List(item, Some(n)) => {
                json!({"type": "array", "items": self.of(item), "minItems": n, "maxItems": n})
            }
            Shape::Tuple(parts) => tuple(parts.iter().map(|part| self.of(part)).collect(), parts.len()),
            Shape::Map(entry) => {
                let (key, value) = (self.of(&entry.0), self.of(&entry.1));
                json!({"type": ["object", "array"], "additionalProperties": value, "items": tuple(vec![key, value.clone()], 2)})
            }
            Shape::Named { path, docs, .. } => {
                let name =
                    path.replace("::", ".").replace(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c), "-");
                let name = if self.whole { name } else { name + "-override" };
                if !self.definitions.contains_key(&name) {
                    // Entered first, because the type may contain itself.
                    self.definitions.insert(name.clone(), Value::Null);
                    let definition = described(self.body(shape), docs);
                    self.definitions.insert(name.clone(), definition);
                }
                reference(&name)
            }
        }
    }

    fn field(&mut self, field: &FieldShape) -> Value {
        described(self.of(&field.shape), field.docs)
    }

    fn body(&mut self, shape: &Shape) -> Value {
        match shape.body() {
            Some(Body::Fields(_)) => self.record(&shape.fields()),
            Some(Body::Parts(parts)) => match &parts[..] {
                [only] if only.required => self.field(only),
                [only] => json!({"anyOf": [self.field(only), object(json!({}))]}),
                _ => {
                    let required = parts.iter().rposition(|part| part.required).map_or(0, |last| last + 1);
                    tuple(parts.iter().map(|part| self.field(part)).collect(), required)
                }
            },
            Some(Body::Variants(variants)) => self.choice(variants.iter().map(|variant| (None, variant))),
            Some(Body::Via(form)) => self.of(&form),
            None => self.of(shape),
        }
    }

    fn record(&mut self, fields: &[FieldShape]) -> Value {
        let mut properties = Map::new();
        for field in fields {
            let schema = self.field(field);
            properties.extend(field.names.iter().map(|&name| (name.to_owned(), schema.clone())));
        }
        let mut schema = object(properties.into());
        let required = fields.iter().filter(|field| self.whole && field.required && field.names.len() == 1);
        schema["required"] = required.map(FieldShape::name).collect();
        schema
    }

    /// `"Name"` or `{"Name": …}`, for each shape under its own names or under the one given.
    fn choice<'a>(&mut self, choices: impl Iterator<Item = (Option<&'a str>, &'a Shape)>) -> Value {
        let (mut bare, mut properties) = (Vec::new(), Map::new());
        for (key, shape) in choices {
            let Shape::Named { names, docs, .. } = shape else { continue };
            let schema = if key.is_some() { self.of(shape) } else { described(self.body(shape), docs) };
            let needs_nothing = match shape.body() {
                Some(Body::Fields(fields) | Body::Parts(fields)) => {
                    !self.whole || fields.iter().all(|field| !field.required)
                }
                _ => false,
            };
            for name in [key.unwrap_or(names[0])].into_iter().chain(names[1..].iter().copied()) {
                bare.extend(needs_nothing.then_some(name));
                properties.insert(name.to_owned(), schema.clone());
            }
        }
        let mut tagged = object(properties.into());
        (tagged["minProperties"], tagged["maxProperties"]) = (1.into(), 1.into());
        if bare.is_empty() { tagged } else { json!({"anyOf": [{"enum": bare}, tagged]}) }
    }
}
