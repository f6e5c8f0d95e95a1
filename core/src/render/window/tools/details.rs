//! What the inspector says of one entity.

use std::fmt::Write;

use super::messages;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::render::hud;
use crate::scene::{FromPrefab, Name};

const MAX_MESSAGES: usize = 4;

#[derive(Debug, PartialEq)]
pub(super) enum Detail {
    Section(&'static str),
    /// A name, and a fainter remark beside it.
    Item(String, String),
    Value(String),
    /// A name and its value, on one line.
    Pair(String, String),
}

/// What a person would call it.
pub(super) fn label(world: &World, entity: Entity) -> String {
    #[cfg(feature = "net")]
    if let Ok(player) = world.get::<crate::net::Player>(entity) {
        return printable(player.name());
    }
    let name = world.get::<Name>(entity).map(Name::as_str).or_else(|_| world.get(entity).map(FromPrefab::name));
    name.map_or_else(|_| entity.to_string(), printable)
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

    // The game's own come first.
    let mut types = world.types_of(entity).unwrap_or_default();
    types.sort_by_key(|ty| {
        (ty.name().module().starts_with("graftwork::"), ty.name().short() != "Transform", ty.name().short())
    });
    let components = types.into_iter().flat_map(|ty| {
        let value =
            world.describe(entity, ty).unwrap_or_else(|| format!("({})", world.transcribe(entity, ty).join(", ")));
        let value = (value != "()").then(|| printable(&rounded(&value)));
        [Some(Detail::Item(ty.to_string(), ancestry(ty))), value.map(Detail::Value)].into_iter().flatten()
    });
    section(&mut details, "COMPONENTS", components);
    section(&mut details, "MESSAGES", mail);
    details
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

/// With two decimals at most, outside quotes. Only as much as can be shown.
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

fn printable(text: &str) -> String {
    let mut shown = String::new();
    hud::append(&mut shown, text);
    if text.chars().nth(crate::render::HudLine::MAX_CHARS).is_some() { shown + "…" } else { shown }
}
