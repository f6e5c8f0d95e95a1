//! Writes a glTF file's nodes and their custom properties as the text of a prefab.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

use glam::{Quat, Vec3};
use serde_json::{Map, Value};

use crate::asset::gltf::{Gltf, GltfLight, LightShape, Node};
use crate::asset::{AssetPath, Assets};
use crate::scene::catalog::{Section, catalog};
use crate::scene::limits::{DEPTH, FAULTS, FILE_BYTES};
use crate::scene::text::{Document, Format, too_large};
use crate::spatial::Transform;
use crate::suggest::{closest, quoted};
use crate::{Error, ErrorKind, Result};

/// The custom properties that are not components.
const OWN_PROPERTIES: [&str; 2] = ["collider", "prefab"];

/// Reads the file called `name` as the document number `id`. Also returns where it is, unless it is built in.
pub(super) fn read(id: u32, name: &str, assets: &Assets) -> Result<(Document, Option<PathBuf>)> {
    let path: AssetPath = name.parse()?;
    let gltf = assets.load::<Gltf>(&path)?;
    if !gltf.clips.is_empty() || !gltf.skins.is_empty() {
        let message = "a level cannot be animated or have a skin; export each such object as a model of its own, and \
            place it with a `prefab` property";
        return Err(invalid(message).context(name));
    }
    let mut writer = Writer { gltf: &gltf, path: &path, text: String::new(), labels: Vec::new(), faults: Vec::new() };
    let mut children = vec![Vec::new(); gltf.nodes_in_scene + 1];
    for (index, node) in gltf.nodes[..gltf.nodes_in_scene].iter().enumerate() {
        children[node.parent.unwrap_or(gltf.nodes_in_scene)].push(index);
    }
    _ = write!(writer.text, "(name: {}, components: {{ \"graftwork::Transform\": () }}, ", literal(name));
    writer.write_children(gltf.nodes_in_scene, (&children, &unique_names(&gltf)), 1);
    Error::all(writer.faults)?;
    if writer.text.len() > FILE_BYTES {
        return Err(too_large(name));
    }
    let mut document = Document::parse(id, name.to_owned(), Format::Ron, writer.text)?;
    document.labels = writer.labels;
    Ok((document, assets.locate(&path)))
}

/// Each node's name. One that is taken gets a number, and a node with none gets no `Name`.
fn unique_names(gltf: &Gltf) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(index, node): (usize, &Node)| {
        let mut name = if node.name.is_empty() { format!("#{index}") } else { node.name.replace('/', "_") };
        while matches!(name.as_str(), "." | "..") || !taken.insert(name.clone()) {
            _ = write!(name, " {index}");
        }
        name
    };
    gltf.nodes[..gltf.nodes_in_scene].iter().enumerate().map(name).collect()
}

struct Writer<'a> {
    gltf: &'a Gltf,
    path: &'a AssetPath,
    text: String,
    labels: Vec<(usize, String)>,
    faults: Vec<Error>,
}

impl Writer<'_> {
    /// Writes the last field of an entity, and closes it.
    fn write_children(&mut self, parent: usize, (children, names): (&[Vec<usize>], &[String]), depth: u32) {
        self.text += "children: [\n";
        for &index in &children[parent] {
            let label = format!("the object {}", quoted(&names[index]));
            let object = match depth {
                DEPTH.. => Err(Error::new(ErrorKind::Limit, crate::scene::outline::too_deep())),
                _ => self.object(&self.gltf.nodes[index]),
            };
            match object {
                _ if self.text.len() > FILE_BYTES || self.faults.len() >= FAULTS => break,
                Ok(fields) => {
                    self.labels.push((self.text.len(), label));
                    _ = write!(self.text, "(name: {}, {fields}", literal(&names[index]));
                    self.write_children(index, (children, names), depth + 1);
                    self.text += ",\n";
                }
                Err(error) => self.faults.push(error.context(label).context(self.path)),
            }
        }
        self.text += "])";
    }

    /// The `prefab` and `components` fields of a node's entity.
    fn object(&self, node: &Node) -> Result<String> {
        let properties: Map<String, Value> =
            node.extras.as_ref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let (mut components, mut fields) = (Components::default(), String::new());
        components.add_transform(&node.rest);
        let mesh = node.mesh.filter(|_| !self.gltf.primitives(node).is_empty()).map(|mesh| self.path_of(mesh));
        let is_drawn = catalog().find("graftwork::Mesh", Section::Components).is_some();
        if let Some(mesh) = mesh.as_ref().filter(|_| is_drawn) {
            components.of("graftwork::Mesh").whole = Some(format!("Model(path: {mesh})"));
        }
        node.light.filter(|_| is_drawn).into_iter().for_each(|light| components.add_light(&light));
        if let Some(value) = properties.get("collider") {
            components.add_collider(value, mesh)?;
        }
        match properties.get("prefab") {
            Some(Value::String(name)) => _ = write!(fields, "prefab: {}, ", literal(name.trim())),
            Some(other) => {
                return Err(invalid(format!("`prefab` takes a prefab's name, not {other}; make it a string")));
            }
            None => {}
        }
        for (key, value) in properties.iter().filter(|(key, _)| !OWN_PROPERTIES.contains(&key.as_str())) {
            components.add_property(key.trim(), value)?;
        }
        fields += "components: { ";
        for Component { key, whole, fields: own } in &components.0 {
            let record = || {
                format!(
                    "{{{}}}",
                    own.iter().map(|(name, value)| format!("{}: {value}, ", literal(name))).collect::<String>()
                )
            };
            _ = write!(fields, "{}: {}, ", literal(key), whole.clone().unwrap_or_else(record));
        }
        Ok(fields + "}, ")
    }

    /// The path of one mesh, in quotes. It goes by its name, which outlasts a new export, if a path can hold that.
    fn path_of(&self, mesh: usize) -> String {
        let name = &self.gltf.meshes[mesh].name;
        let named = format!("{}#{name}", self.path);
        let is_usable = !name.is_empty()
            && !name.contains(['/', '#'])
            && named.parse::<AssetPath>().is_ok()
            && self.gltf.find_mesh(name) == Some(mesh);
        literal(&if is_usable { named } else { format!("{}#{mesh}", self.path) })
    }
}

#[derive(Default)]
struct Components(Vec<Component>);

/// A component as text: its whole value, or else its fields.
struct Component {
    key: String,
    whole: Option<String>,
    fields: Vec<(String, String)>,
}

impl Component {
    fn set(&mut self, field: &str, value: impl ToString) -> &mut Self {
        self.fields.retain(|(name, _)| name != field);
        self.fields.push((field.to_owned(), value.to_string()));
        self
    }
}

impl Components {
    fn of(&mut self, written: &str) -> &mut Component {
        let type_of = |key: &str| catalog().find(key, Section::Components).map(|entry| entry.type_id);
        let is_same =
            |it: &Component| it.key == written || type_of(written).is_some_and(|ty| type_of(&it.key) == Some(ty));
        let index = self.0.iter().position(is_same).unwrap_or_else(|| {
            self.0.push(Component { key: written.to_owned(), whole: None, fields: Vec::new() });
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// A rotation or a scale that changes nothing is left out, so that a prefab keeps its own.
    fn add_transform(&mut self, &Transform { position, rotation, scale }: &Transform) {
        let transform = self.of("graftwork::Transform").set("position", format!("{:?}", position.to_array()));
        if rotation != Quat::IDENTITY {
            transform.set("rotation", format!("{:?}", rotation.to_array()));
        }
        if scale != Vec3::ONE {
            transform.set("scale", format!("{:?}", scale.to_array()));
        }
    }

    fn add_light(&mut self, light: &GltfLight) {
        let kind = match light.shape {
            LightShape::Sun => "Sun".to_owned(),
            LightShape::Point => "Point".to_owned(),
            LightShape::Spot(angles) => {
                let [inner, outer] = angles.map(|angle| angle.to_degrees().clamp(0.0, 90.0));
                format!("Spot(inner_degrees: {:?}, outer_degrees: {outer:?})", inner.min(outer))
            }
        };
        let [r, g, b] = light.color.to_array().map(crate::asset::srgb::encode);
        self.of("graftwork::Light")
            .set("kind", kind)
            .set("color", format!("\"#{r:02x}{g:02x}{b:02x}\""))
            .set("intensity", format!("{:?}", light.intensity))
            .set("range", format!("{:?}", light.reach()));
    }

    fn add_collider(&mut self, value: &Value, mesh: Option<String>) -> Result<()> {
        let (convex, is_drawn) = match value {
            Value::String(word) if matches!(word.trim(), "mesh" | "") => (false, true),
            Value::String(word) if word.trim() == "convex" => (true, true),
            Value::String(word) if word.trim() == "invisible" => (false, false),
            Value::Bool(false) => return Ok(()),
            Value::Number(number) if number.as_f64() == Some(0.0) => return Ok(()),
            Value::Bool(true) | Value::Number(_) => (false, true),
            _ => return Err(invalid(format!("`collider` is {value}; make it 1, `convex` or `invisible`"))),
        };
        let mesh = mesh.ok_or_else(|| invalid("`collider` needs a mesh, and it has none; set it on one that has"))?;
        self.0.retain(|component| is_drawn || component.key != "graftwork::Mesh");
        self.of("graftwork::Collider").set("shape", format!("Model(path: {mesh}, convex: {convex})"));
        Ok(())
    }

    /// `Type` sets a component, and `Type.field` one of its fields. Other tools' properties start in lower case.
    fn add_property(&mut self, key: &str, value: &Value) -> Result<()> {
        let (ty, field) = key.split_once('.').map_or((key, None), |(ty, field)| (ty, Some(field)));
        if !ty.rsplit("::").next().is_some_and(|name| name.starts_with(char::is_uppercase)) {
            let names = catalog().section(Section::Components).map(|entry| entry.name());
            let is_slip = |meant: &&str| meant.len().abs_diff(ty.len()) <= 1;
            let meant =
                closest(ty, OWN_PROPERTIES).filter(is_slip).or(names.clone().find(|it| it.eq_ignore_ascii_case(ty)));
            let fault = |meant| invalid(format!("unknown property {}; did you mean {}?", quoted(key), quoted(meant)));
            return meant.map_or(Ok(()), |meant| Err(fault(meant)));
        }
        let text = match value {
            Value::String(text) if text.trim().is_empty() => "()".to_owned(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        // On its own first, so that no value can reach into the text around it.
        let parsed = Document::parse(0, format!("the property {}", quoted(key)), Format::Ron, text)?;
        let (root, component) = (parsed.root(), self.of(ty));
        let (mut fields, had_fields) = (root.keys().peekable(), !component.fields.is_empty());
        match field {
            Some(_) if component.whole.is_some() && !had_fields => {
                return Err(invalid(format!("{} is also given whole; join the two", quoted(key))));
            }
            Some(field) => component.set(field, root.source()).whole = None,
            None if root.is_empty_record() => {}
            None => {
                // A record that nothing is merged with stays as it was written, which a type that serde reads may need.
                component.whole = (fields.peek().is_none() || !had_fields).then(|| root.source().to_owned());
                fields.for_each(|key| _ = component.set(key.name().unwrap_or_default(), key.next().source()));
            }
        }
        Ok(())
    }
}

/// `text` in quotes, with escapes.
fn literal(text: &str) -> String {
    Value::from(text).to_string()
}

fn invalid(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
