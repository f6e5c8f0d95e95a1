//! Writes a world as a scene.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use super::catalog::catalog;
use super::expand::is_valid_name;
use super::files::VERSION;
use super::form::Output;
use super::instance::Name;
use super::limits::{DEPTH, FILE_BYTES};
use super::lookup::DESPAWNED;
use super::prefab::KnownScenes;
use super::text::{Format, too_large};
use super::{Scene, globals};
use crate::ecs::{Entity, World};
use crate::{Error, ErrorKind, Result};

impl World {
    /// Writes a scene that [`Scene::load`] and [`Scene::spawn`] turn into an equal world: JSON if the path ends in
    /// `.json`, else RON.
    ///
    /// It holds every entity with its parent, the components and resources that derive `Authoring`, the prefabs and
    /// the state of the random numbers. The file is replaced in one step, and only by text that has been seen to load.
    ///
    /// # Errors
    /// If a value cannot be written, a limit of scenes is passed, or the system refuses. The old file is kept then.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let save = || {
            let format = Format::of(path);
            let scene = Scene::parse(Path::new("<save>"), format, write(self, format)?)
                .map_err(|error| error.context("it would not load"))?;
            Ok(replace(path, &scene.0.files.documents[0].text)?)
        };
        save().map_err(|error: Error| error.context(format_args!("cannot save {}", path.display())))
    }
}

/// What references call each entity: its name if that is usable and its alone, else `#` and a number.
fn labels(world: &World) -> HashMap<Entity, String> {
    let names = world.view::<(Entity, &Name)>();
    let mut holders = HashMap::new();
    for (entity, name) in
        names.iter().filter(|(_, name)| is_valid_name(name.as_str()) && !name.as_str().starts_with('#'))
    {
        holders.entry(name.as_str()).and_modify(|holder| *holder = None).or_insert(Some(entity));
    }
    let mut labels: HashMap<_, _> = world.entities().map(|entity| (entity, format!("#{}", entity.index()))).collect();
    labels.extend(holders.into_iter().filter_map(|(name, holder)| Some((holder?, name.to_owned()))));
    labels
}

fn write(world: &World, format: Format) -> Result<String> {
    let labels = labels(world);
    let label = |entity| labels.get(&entity).map_or(DESPAWNED, String::as_str);
    let mut roots: Vec<_> = world.entities().filter(|&entity| world.parent(entity).is_none()).collect();
    roots.sort_by_key(|entity| entity.index());
    let mut output = Output::new(format, &label);
    output.record(|output| {
        output.line(1);
        output.key("version").literal(VERSION);
        globals::write(world, output)?;
        output.line(1);
        output.key("saved_prefabs").list(|output| write_prefabs(world, output));
        output.line(1);
        output.key("entities").list(|output| roots.iter().try_for_each(|&root| write_entity(world, root, 1, output)))
    })?;
    Ok(output.into_text() + "\n")
}

/// Each as the text that it was read from, which may be in the other format.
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
        match world.children(entity) {
            [] => Ok(()),
            children => output
                .key("children")
                .list(|output| children.iter().try_for_each(|&child| write_entity(world, child, depth + 1, output))),
        }
    })
}

fn write_components(world: &World, entity: Entity, output: &mut Output<'_>) -> Result<()> {
    super::behaviours::write(world, entity, output)?;
    for ty in world.types_of(entity)? {
        let Some((entry, role)) =
            catalog().of_type(ty.type_id()).and_then(|entry| Some((entry, entry.component.as_ref()?)))
        else {
            continue;
        };
        let value = world.get_any(entity, ty)?;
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

/// Writes a neighbour and renames it, so that a crash leaves the old file or the new one, whole.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    static SAVES: AtomicU64 = AtomicU64::new(0);
    // A link keeps pointing at the save.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (draft, mut file) = loop {
        let draft = folder.join(format!(".save-{}-{}.tmp", std::process::id(), SAVES.fetch_add(1, Ordering::Relaxed)));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => break (draft, created?),
        }
    };
    let permissions = fs::metadata(&path).map_or(Ok(()), |old| file.set_permissions(old.permissions()));
    let written = permissions.and_then(|()| file.write_all(text.as_bytes())).and_then(|()| file.sync_all());
    drop(file);
    written.and_then(|()| fs::rename(&draft, &path)).inspect_err(|_| _ = fs::remove_file(&draft))?;
    // Makes the rename last through a power cut, where the system can open a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
