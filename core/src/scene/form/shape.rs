//! Describes a file form, for messages, the list of types and the schema.

use std::any::TypeId;

use super::{Codec, FieldNames, codec};
use crate::scene::Section;
use crate::scene::text::Format;

/// What a value looks like in a file.
#[derive(Clone)]
#[allow(missing_docs, reason = "only generated code names these")]
pub enum Shape {
    Bool,
    Integer {
        min: i64,
        max: u64,
    },
    Number,
    Text,
    Entity,
    Prefab,
    /// One of the types of a section, by its name.
    Choice(Section),
    /// A vector, with the names of its axes.
    Vector(&'static [FieldNames]),
    Rotation,
    Optional(Box<Shape>),
    /// A list, with its length if that is fixed.
    List(Box<Shape>, Option<usize>),
    Tuple(Vec<Shape>),
    Map(Box<(Shape, Shape)>),
    /// Known only to the serde impl of the type with this name.
    Serde(&'static str),
    /// A struct, enum or variant. It is defined on demand, because it may contain itself.
    Named {
        names: FieldNames,
        path: &'static str,
        docs: &'static str,
        define: fn() -> Body,
    },
}

/// What a struct, enum or variant holds.
pub enum Body {
    /// Named fields, or none.
    Fields(Vec<FieldShape>),
    /// Unnamed fields.
    Parts(Vec<FieldShape>),
    /// Each is a [`Shape::Named`].
    Variants(Vec<Shape>),
    /// The form of another type.
    Via(Shape),
}

/// A field of a struct, enum or variant.
#[derive(Clone)]
pub struct FieldShape {
    pub(crate) names: FieldNames,
    pub(crate) docs: &'static str,
    pub(crate) shape: Shape,
    pub(crate) required: bool,
    pub(crate) base: Option<TypeId>,
}

impl FieldShape {
    /// `names` are its name and then its aliases.
    pub fn new<T>(names: FieldNames, docs: &'static str, codec: Codec<T>, has_default: bool) -> Self {
        let required = !has_default && (codec.absent)().is_none();
        Self { names, docs, shape: (codec.shape)(), required, base: None }
    }

    /// A `#[base]` field.
    pub fn base<T: 'static>(names: FieldNames, docs: &'static str, codec: Codec<T>) -> Self {
        Self { base: Some(TypeId::of::<T>()), ..Self::new(names, docs, codec, false) }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.names[0]
    }

    /// An example of the field, as `name: value`.
    pub(crate) fn example(&self, format: Format) -> String {
        self.example_within(format, EXAMPLE_DEPTH)
    }

    fn example_within(&self, format: Format, depth: u32) -> String {
        let quote = format.pick("", "\"");
        format!("{quote}{}{quote}: {}", self.name(), self.shape.example_within(format, depth))
    }
}

const EXAMPLE_DEPTH: u32 = 3;

impl Shape {
    /// The shape of `T`, whose file names are `names`.
    pub fn named<T>(names: FieldNames, docs: &'static str, define: fn() -> Body) -> Self {
        Self::Named { names, path: std::any::type_name::<T>(), docs, define }
    }

    /// One variant of an enum.
    #[must_use]
    pub fn variant(self, index: usize) -> Self {
        if let Some(Body::Variants(mut all)) = self.body() { all.swap_remove(index) } else { self }
    }

    pub(crate) fn body(&self) -> Option<Body> {
        if let Self::Named { define, .. } = self { Some(define()) } else { None }
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Named { names, .. } => names[0],
            Self::Vector(axes) => ["Vec2", "Vec3", "Vec4"][axes.len() - 2],
            Self::Rotation => "Quat",
            _ => "",
        }
    }

    /// The `#[base]` field.
    pub(crate) fn base(&self) -> Option<FieldShape> {
        let Body::Fields(fields) = self.body()? else { return None };
        fields.into_iter().find(|field| field.base.is_some())
    }

    /// Whether `name` may stand before the brackets: the type's own, or that of a base that it replaces.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        let own = if let Self::Named { names, .. } = self { names.contains(&name) } else { self.name() == name };
        own || self.base().is_some_and(|base| base.shape.is_called(name))
    }

    pub(crate) fn has_named_fields(&self) -> bool {
        matches!(self.body(), Some(Body::Fields(_)))
    }

    pub(crate) fn takes_empty_brackets(&self) -> bool {
        !matches!(self, Self::Bool | Self::Integer { .. } | Self::Number | Self::Text | Self::Entity | Self::Prefab)
            && !matches!(self.body(), Some(Body::Variants(_)))
    }

    /// The named fields, with those of the base in its place.
    pub(crate) fn fields(&self) -> Vec<FieldShape> {
        let axes =
            |axes: &[FieldNames]| axes.iter().map(|names| FieldShape::new(names, "", codec::<f32>(), false)).collect();
        match (self, self.body()) {
            (Self::Vector(names), _) => axes(names),
            (Self::Rotation, _) => axes(&[&["x"], &["y"], &["z"], &["w"]]),
            (_, Some(Body::Via(form))) => form.fields(),
            (_, Some(Body::Fields(fields))) => {
                let inherited = |field: &FieldShape| field.base.is_some() && field.shape.has_named_fields();
                fields.into_iter().flat_map(|f| if inherited(&f) { f.shape.fields() } else { vec![f] }).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The shape in words, such as "a number".
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Bool => "`true` or `false`".to_owned(),
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::Number => "a number".to_owned(),
            Self::Text => "text".to_owned(),
            Self::Entity => "the name of an entity".to_owned(),
            Self::Prefab => "the name of a prefab".to_owned(),
            Self::Choice(section) => format!("a {}", section.noun()),
            Self::Vector(axes) => format!("{} numbers", axes.len()),
            Self::Rotation => "3 angles in degrees or a quaternion".to_owned(),
            Self::Optional(inner) => format!("{}, or nothing", inner.describe()),
            Self::List(_, None) => "a list".to_owned(),
            Self::List(_, Some(length)) => format!("a list of {length}"),
            Self::Tuple(parts) => format!("{} values", parts.len()),
            Self::Map(_) => "keys with values".to_owned(),
            Self::Serde(name) => format!("a `{name}`"),
            Self::Named { define, .. } => match define() {
                Body::Fields(fields) if fields.is_empty() => "no value".to_owned(),
                Body::Fields(_) => "named fields".to_owned(),
                Body::Parts(parts) if parts.len() == 1 => parts[0].shape.describe(),
                Body::Parts(parts) => format!("{} values", parts.len()),
                Body::Variants(all) => {
                    format!("one of `{}`", all.iter().map(Self::name).collect::<Vec<_>>().join("`, `"))
                }
                Body::Via(form) => form.describe(),
            },
        }
    }

    /// A value of this shape, as `format` writes it.
    pub(crate) fn example(&self, format: Format) -> String {
        self.example_within(format, EXAMPLE_DEPTH)
    }

    fn example_within(&self, format: Format, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "…".to_owned() };
        let of = |shape: &Shape| shape.example_within(format, depth);
        let within = |ron, json, parts: Vec<String>| {
            let [open, close]: [char; 2] = format.pick(ron, json);
            format!("{open}{}{close}", parts.join(", "))
        };
        let tuple = |parts| within(['(', ')'], ['[', ']'], parts);
        match self {
            Self::Bool => "true".to_owned(),
            Self::Integer { .. } => "1".to_owned(),
            Self::Number => "1.5".to_owned(),
            Self::Text => "\"text\"".to_owned(),
            Self::Entity | Self::Prefab => "\"name\"".to_owned(),
            Self::Choice(Section::Behaviours) => {
                format.pick("Wait(seconds: 1)", "{\"Wait\": {\"seconds\": 1}}").to_owned()
            }
            Self::Choice(_) => format.pick("Name(…)", "{\"Name\": …}").to_owned(),
            Self::Vector(axes) => tuple(vec!["1".to_owned(); axes.len()]),
            Self::Rotation => tuple(["0", "90", "0"].map(str::to_owned).into()),
            Self::Optional(inner) => of(inner),
            Self::List(item, _) => format!("[{}, …]", of(item)),
            Self::Tuple(parts) => tuple(parts.iter().map(of).collect()),
            Self::Map(entry) => format!("{{{}: {}}}", of(&entry.0), of(&entry.1)),
            Self::Serde(_) => "…".to_owned(),
            Self::Named { define, .. } => match define() {
                Body::Fields(_) => {
                    let mut shown = self.fields();
                    let needed = shown.iter().filter(|field| field.required).count();
                    shown.sort_by_key(|field| !field.required);
                    shown.truncate(needed.max(1));
                    within(
                        ['(', ')'],
                        ['{', '}'],
                        shown.iter().map(|field| field.example_within(format, depth)).collect(),
                    )
                }
                Body::Parts(parts) if parts.len() == 1 => of(&parts[0].shape),
                Body::Parts(parts) => tuple(parts.iter().map(|part| of(&part.shape)).collect()),
                Body::Variants(all) => {
                    all.first().map_or_else(String::new, |first| first.variant_example(format, depth))
                }
                Body::Via(form) => form.example_within(format, depth + 1),
            },
        }
    }

    fn variant_example(&self, format: Format, depth: u32) -> String {
        let (name, content) = (self.name(), self.example_within(format, depth + 1));
        match (format, content.as_str()) {
            (Format::Ron, "()") => name.to_owned(),
            (Format::Json, "{}") => format!("\"{name}\""),
            (Format::Ron, _) if content.starts_with('(') => format!("{name}{content}"),
            (Format::Ron, _) => format!("{name}({content})"),
            (Format::Json, _) => format!("{{\"{name}\": {content}}}"),
        }
    }
}
