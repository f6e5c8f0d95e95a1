//! Writes a world as text.

use std::collections::HashMap;

use super::rules::{self, Treatment};
use super::state::State;
use super::{modules, placing};
use crate::ecs::{Entity, Random, World};
use crate::scene::expand::is_valid_name;
use crate::scene::files::VERSION;
use crate::scene::form::{Output, Probe, SerdeFallback};
use crate::scene::instance::Name;
use crate::scene::limits::{DEPTH, FILE_BYTES};
use crate::scene::lookup::DESPAWNED;
use crate::scene::prefab::KnownScenes;
use crate::scene::text::{Format, too_large};
use crate::{Error, ErrorKind, Result};

pub(super) fn write(world: &World, format: Format) -> Result<String> {
    let entities = rules::saved_entities(world);
    let mut refusals = rules::refusals(world, &entities);
    let state = State::of(world, &entities, &mut refusals);
    Error::all(refusals)?;

    let labels = labels(world, &entities);
    let label = |entity| labels.get(&entity).map_or(DESPAWNED, String::as_str);
    let mut roots = entities.iter().filter(|&&entity| world.parent(entity).is_none());
    let mut output = Output::new(format, &label);
    output.record(|output| {
        output.line(1);
        output.key("version").literal(VERSION);
        output.line(1);
        output.field("random", Probe::<Random>::codec(), world.random());
        output.line(1);
        output.key("resources").table(|output| write_resources(world, output))?;
        output.line(1);
        output.key("saved_prefabs").list(|output| write_prefabs(world, output));
        output.line(1);
        output.key("entities").list(|output| roots.try_for_each(|&root| write_entity(world, root, 1, output)))?;
        output.line(1);
        output.key("modules").table(|output| modules::write(world, output))?;
        output.line(1);
        output.field("state", Probe::<State>::codec(), &state);
        output.refusal(|| "a waiting message".to_owned())
    })?;
    Ok(output.into_text() + "\n")
}

/// What references call each entity: its name if that is usable and its alone, else `#` and a number.
fn labels(world: &World, entities: &[Entity]) -> HashMap<Entity, String> {
    let mut holders = HashMap::new();
    let names = entities.iter().filter_map(|&entity| Some((entity, world.get_optional::<Name>(entity)?.as_str())));
    for (entity, name) in names.filter(|(_, name)| is_valid_name(name) && !name.starts_with('#')) {
        holders.entry(name).and_modify(|holder| *holder = None).or_insert(Some(entity));
    }
    let mut labels: HashMap<_, _> = entities.iter().map(|&entity| (entity, format!("#{}", entity.index()))).collect();
    labels.extend(holders.into_iter().filter_map(|(name, holder)| Some((holder?, name.to_owned()))));
    labels
}

fn write_resources(world: &World, output: &mut Output<'_>) -> Result<()> {
    rules::saved_resources(world).try_for_each(|(entry, role)| {
        if let Some(value) = (role.get)(world) {
            output.line(2);
            (role.write)(value, output.quoted_key(&entry.key));
        }
        output.refusal(|| format!("the resource `{}`", entry.name()))
    })
}

/// Writes each known prefab as the text that it was read from, which may be in the other format.
fn write_prefabs(world: &World, output: &mut Output<'_>) {
    let known = KnownScenes::of(world);
    for (index, home) in known.iter().enumerate() {
        let content = &home.scene().0;
        let hidden = |name: &str| known[index + 1..].iter().any(|newer| newer.scene().has_prefab(name));
        for prefab in content.prefabs.all.iter().filter(|prefab| !hidden(&prefab.name)) {
            output.line(2);
            output.item().text(content.files.node(prefab.node).source());
        }
    }
}

fn write_entity(world: &World, entity: Entity, depth: u32, output: &mut Output<'_>) -> Result<()> {
    if depth > DEPTH {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("{entity} is nested too deeply; the limit is {DEPTH} levels"),
        ));
    }
    if output.len() > FILE_BYTES {
        return Err(too_large("the text"));
    }
    output.line(depth as usize + 1);
    output.item().record(|output| {
        output.key("name").entity(entity);
        output.key("components").table(|output| write_components(world, entity, output))?;
        let mut children = world.children(entity).iter().filter(|&&child| !rules::is_marked(world, child)).peekable();
        if children.peek().is_none() {
            return Ok(());
        }
        output.key("children").list(|output| children.try_for_each(|&it| write_entity(world, it, depth + 1, output)))
    })
}

fn write_components(world: &World, entity: Entity, output: &mut Output<'_>) -> Result<()> {
    crate::scene::behaviours::write(world, entity, output)?;
    for (ty, value) in placing::components(world, entity) {
        let Treatment::Write(entry, role) = rules::treatment(world, ty) else { continue };
        if value
            .downcast_ref::<Name>()
            .is_some_and(|name| !name.as_str().starts_with('#') && name.as_str() == output.name_of(entity))
        {
            continue;
        }
        (role.write)(value, output.quoted_key(&entry.key));
        output.refusal(|| format!("`{}` of {entity}", entry.name()))?;
    }
    Ok(())
}
