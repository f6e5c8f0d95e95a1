//! The names by which the tools show entities.

use crate::ecs::{Entity, World};
use crate::input::text;
use crate::scene::{FromPrefab, Name};

/// The entity's player name, `Name` or prefab, or else its id.
pub(super) fn label(world: &World, entity: Entity) -> String {
    #[cfg(feature = "net")]
    if let Ok(player) = world.get::<crate::net::Player>(entity) {
        return printable(player.name());
    }
    let name = world.get::<Name>(entity).map(Name::as_str).or_else(|_| world.get(entity).map(FromPrefab::name));
    name.map_or_else(|_| entity.to_string(), printable)
}

/// Replaces control characters, and ends a text that is too long with `…`.
pub(super) fn printable(text: &str) -> String {
    let mut shown = String::new();
    text::append(&mut shown, text);
    if text.chars().nth(crate::render::HudLine::MAX_CHARS).is_some() { shown + "…" } else { shown }
}
