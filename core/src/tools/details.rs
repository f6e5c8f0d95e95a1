//! What the inspector says of one entity.

use std::fmt::{Debug, Write};

use super::labels::printable;
use super::messages;
use crate::ecs::{Entity, World};
use crate::registry::{ComponentType, FieldVisitor};

const MAX_MESSAGES: usize = 4;

pub(super) enum Detail {
    Section(&'static str),
    /// A name, and a fainter remark beside it.
    Item(String, String),
    Value(&'static ComponentType, String),
}

pub(super) fn of(world: &World, entity: Entity) -> Vec<Detail> {
    let mut details = Vec::new();
    let state = if world.is_paused(entity) { "paused" } else { "running" };
    let behaviours = world.behaviour_names(entity).into_iter().enumerate();
    let behaviours =
        behaviours.map(|(place, name)| Detail::Item(name.into(), if place == 0 { state } else { "waiting" }.into()));
    section(&mut details, "BEHAVIOURS", behaviours);

    let mail = messages::entries(world).filter(|entry| entry.concerns(entity)).take(MAX_MESSAGES);
    let mail =
        mail.map(|entry| Detail::Item(entry.name(), format!("{}, tick {}", entry.route(world), entry.latest_tick)));

    // The game's own components come first.
    let mut types = world.types_of(entity).unwrap_or_default();
    types.sort_by_key(|ty| {
        (ty.name().module().starts_with("graftwork::"), ty.name().short() != "Transform", ty.name().short())
    });
    let components = types.into_iter().flat_map(|ty| {
        let value = world.describe(entity, ty).unwrap_or_else(|| debug_text(world, entity, ty));
        let value = (value != "()").then(|| printable(&rounded(&value)));
        [Some(Detail::Item(ty.to_string(), ancestry(ty))), value.map(|it| Detail::Value(ty, it))].into_iter().flatten()
    });
    section(&mut details, "COMPONENTS", components);
    section(&mut details, "MESSAGES", mail);
    details
}

/// Formats a component that has no scene form, from the `Debug` output of its fields.
fn debug_text(world: &World, entity: Entity, ty: &'static ComponentType) -> String {
    let mut fields = Fields::default();
    world.visit_fields(entity, ty, &mut fields);
    match fields {
        Fields { variant, texts } if texts.is_empty() && !variant.is_empty() => variant.to_owned(),
        Fields { variant, texts } => format!("{variant}({})", texts.join(", ")),
    }
}

#[derive(Default)]
struct Fields {
    variant: &'static str,
    texts: Vec<String>,
}

impl FieldVisitor for Fields {
    fn variant(&mut self, _: usize, name: &'static str) {
        self.variant = name;
    }

    fn field(&mut self, name: &'static str, value: &dyn Debug) {
        let mut text = if name.is_empty() { String::new() } else { format!("{name}: ") };
        // A `Debug` that fails still shows what it wrote.
        _ = write!(text, "{value:?}");
        self.texts.push(text);
    }
}

fn section(details: &mut Vec<Detail>, title: &'static str, items: impl Iterator<Item = Detail>) {
    let mut items = items.peekable();
    details.extend(items.peek().map(|_| Detail::Section(title)));
    details.extend(items);
}

/// Its bases, nearest first, and then its pool traits.
fn ancestry(ty: &'static ComponentType) -> String {
    let bases: Vec<_> = std::iter::successors(ty.base(), |base| base.base()).collect();
    let traits = ty.pools().skip(1).filter(|pool| bases.iter().all(|base| base.type_id() != pool.type_id()));
    let parts = bases.iter().map(|base| format!("› {base}")).chain(traits.map(|pool| format!("· {pool}")));
    parts.collect::<Vec<_>>().join(" ")
}

/// Rounds the numbers outside quotes to two decimals, and drops what is too long to show.
fn rounded(value: &str) -> String {
    let (mut text, mut is_quoted) = (String::new(), false);
    for piece in value.split_inclusive([',', ' ', '(', ')', '[', ']']).take(200) {
        let word = piece.trim_end_matches([',', ' ', '(', ')', '[', ']']);
        match word.parse::<f64>() {
            Ok(number) if !is_quoted && word.contains(['.', 'e']) && number.abs() < 1e9 => {
                _ = write!(text, "{}{}", (number * 100.0).round() / 100.0 + 0.0, &piece[word.len()..]);
            }
            _ => text.push_str(piece),
        }
        is_quoted ^= piece.replace("\\\"", "").matches('"').count() % 2 == 1;
    }
    text
}
