//! A type's actions, checked. A field whose options are misused is reported and then left out.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Expr, Fields, Type, Visibility};

use crate::support::{Errors, Options};

const USAGE: &[&str] = &[
    "held = [Key::Space]",
    "pressed = [Key::G]",
    "negative = [Key::Q]",
    "positive = [Key::E]",
    "wasd",
    "forward = [Key::W]",
    "left = [Key::A]",
    "back = [Key::S]",
    "right = [Key::D]",
    "yaw",
    "pitch",
    "label = \"Jump\"",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Held,
    Pressed,
    Axis,
    Wasd,
    Plane,
    Yaw,
    Pitch,
}

/// The options that make each kind. An action has all of one row, and nothing of another.
const KINDS: [(Kind, &[&str]); 7] = [
    (Kind::Held, &["held"]),
    (Kind::Pressed, &["pressed"]),
    (Kind::Axis, &["negative", "positive"]),
    (Kind::Wasd, &["wasd"]),
    (Kind::Plane, DIRECTIONS),
    (Kind::Yaw, &["yaw"]),
    (Kind::Pitch, &["pitch"]),
];

pub const DIRECTIONS: &[&str] = &["forward", "left", "back", "right"];

pub struct Model<'a> {
    pub name: &'a Ident,
    pub visibility: &'a Visibility,
    pub actions: Vec<Action<'a>>,
}

pub struct Action<'a> {
    pub field: &'a Ident,
    pub ty: &'a Type,
    pub label: String,
    pub kind: Kind,
    /// Each option that has controls, and those.
    pub directions: Vec<(&'static str, Vec<Expr>)>,
}

impl<'a> Model<'a> {
    pub fn parse(input: &'a DeriveInput, errors: &mut Errors) -> Option<Self> {
        for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("action")) {
            errors.at(attribute, "`#[action]` goes on a field; move it to the field that it is meant for");
        }
        let Data::Struct(syn::DataStruct { fields: Fields::Named(fields), .. }) = &input.data else {
            errors.at(&input.ident, "`Actions` needs a struct with named fields, since those name the actions");
            return None;
        };
        if !input.generics.params.is_empty() {
            errors.at(&input.generics, "`Actions` cannot be derived for a generic type; use concrete types");
            return None;
        }
        let marked =
            fields.named.iter().filter_map(|it| Some((it, it.attrs.iter().find(|it| it.path().is_ident("action"))?)));
        if marked.clone().next().is_none() {
            errors.at(&input.ident, "no field is an action; mark one like `#[action(held = [Key::Space])]`");
        }
        let actions = marked.filter_map(|(field, attribute)| Action::parse(field, attribute, errors)).collect();
        Some(Self { name: &input.ident, visibility: &input.vis, actions })
    }
}

impl<'a> Action<'a> {
    fn parse(field: &'a syn::Field, attribute: &syn::Attribute, errors: &mut Errors) -> Option<Self> {
        let before = errors.count();
        let options = Options::of("action", &field.attrs, USAGE, errors);
        let mut given =
            KINDS.iter().filter_map(|&(kind, keys)| Some((kind, keys, keys.iter().find_map(|key| options.flag(key))?)));
        let Some((kind, keys, first)) = given.next() else {
            if errors.count() == before {
                errors.at(attribute, "say what works this action, like `#[action(held = [Key::Space])]`");
            }
            return None;
        };
        if let Some((.., other)) = given.next() {
            errors.at(other, format!("`{other}` cannot go with `{first}`; give each a field of its own"));
            return None;
        }
        let missing: Vec<_> = keys.iter().copied().filter(|key| options.flag(key).is_none()).collect();
        if !missing.is_empty() {
            if errors.count() == before {
                errors.at(first, format!("`{first}` needs `{}` beside it; `[]` is no control", missing.join("`, `")));
            }
            return None;
        }
        let controls = |value: &Expr| match value {
            Expr::Array(list) => list.elems.iter().cloned().collect(),
            one => vec![one.clone()],
        };
        let directions = keys.iter().filter_map(|&key| Some((key, controls(options.value(key)?)))).collect();
        let name = field.ident.as_ref()?;
        let label = options.text("label", errors).map_or_else(|| sentence(&name.unraw().to_string()), |it| it.value());
        Some(Self { field: name, ty: &field.ty, label, kind, directions })
    }
}

/// "Throw grenade" for `throw_grenade`.
fn sentence(name: &str) -> String {
    let words = name.trim_matches('_').replace('_', " ");
    let mut characters = words.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
