//! Spawns a scene, all or nothing, and returns the instance through which its entities are found.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use super::build::{BuildProgress, Builder};
use super::faults::Faults;
use super::lookup::LayoutFrame;
use super::prefab::KnownScenes;
use super::reference_cache::ReferenceCache;
use super::{Content, Loading, Scene, globals, spawner};
use crate::ecs::{Entity, World};
use crate::{Authoring, Component, Result};

/// The `name` that an entity had in its scene.
#[derive(Component, Authoring, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name(Box<str>);

impl Name {
    /// A name for an entity that is made in code.
    pub fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The entities that one spawn of a scene made. Dropping it leaves them in the world.
#[derive(Clone)]
pub struct SceneInstance {
    scene: Scene,
    /// Set for the instance of a prefab.
    prefab: Option<u32>,
    entities: Arc<[Entity]>,
}

impl fmt::Debug for SceneInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SceneInstance").field(&self.entities).finish()
    }
}

impl SceneInstance {
    pub(super) fn new(scene: &Scene, prefab: Option<u32>, entities: Vec<Entity>) -> Self {
        Self { scene: scene.clone(), prefab, entities: entities.into() }
    }

    /// The entity with this name, or at a path such as `gate/switch`. It may have been despawned since.
    ///
    /// # Errors
    /// If the scene has none.
    pub fn entity(&self, path: &str) -> Result<Entity> {
        self.frame().entity(path, 0, None)
    }

    /// All its entities: those of the file in its order, parents first, and then what spawners and converters made. An
    /// index means the same entity in every process.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// The scene that they came from.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Despawns those that are left, and their children.
    pub fn despawn(&self, world: &mut World) {
        despawn_all(world, &self.entities);
    }

    /// Takes from `world` the prefabs that this spawn gave it.
    #[cfg(feature = "net")]
    pub(crate) fn forget_prefabs(&self, world: &mut World) {
        if let Ok(KnownScenes(known)) = world.resource_mut() {
            known.retain(|other| !Arc::ptr_eq(&other.entities, &self.entities));
        }
    }

    pub(super) fn prefab_name(&self) -> &str {
        self.prefab.map_or("", |prefab| &self.scene.0.prefabs.all[prefab as usize].name)
    }

    pub(super) fn frame(&self) -> LayoutFrame<'_> {
        let content = &*self.scene.0;
        let layout = self.prefab.map_or(&content.layout, |prefab| &content.prefab_layouts[prefab as usize]);
        LayoutFrame { content, layout, entities: &self.entities, outer: None, references: None }
    }
}

pub(super) fn despawn_all(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        if world.contains(entity)
            && let Err(error) = world.despawn(entity)
        {
            world.report(error);
        }
    }
}

/// Runs `build` and then `finish` with hooks postponed. If building fails, the new entities are despawned before any
/// hook has run.
pub(super) fn transaction<T, R>(
    world: &mut World,
    content: &Content,
    build: impl FnOnce(&mut Builder<'_>) -> Result<T>,
    finish: impl FnOnce(&mut World, T, Vec<Entity>) -> Result<R>,
) -> Result<R> {
    world.postpone_hooks(|world| {
        let faults = Faults::default();
        let mut progress = BuildProgress::default();
        let built = build(&mut Builder { world: Some(world), faults: &faults, progress: &mut progress });
        let BuildProgress { entities, copies, .. } = progress;
        let built = faults.finish(&content.files.documents).and(built);
        match built.and_then(|built| spawner::adjust(world, &copies).map(|()| built)) {
            Ok(built) => finish(world, built, entities),
            Err(error) => {
                despawn_all(world, &entities);
                Err(error)
            }
        }
    })
}

impl Scene {
    /// Adds the scene's entities and resources to `world`, and lets it spawn the scene's prefabs.
    ///
    /// Hooks and `#[start]` methods run once everything is in place. A save goes on where it left off instead, as
    /// with [`World::load`], but beside what the world already holds.
    ///
    /// # Errors
    /// If a [`Convert`](super::Convert) or an adjuster of copies fails. Nothing is added then.
    pub fn spawn(&self, world: &mut World) -> Result<SceneInstance> {
        if self.is_save() {
            return Ok(Loading::begin(self, world)?.finish(world, |_, _| ()).0);
        }
        let content = &*self.0;
        let build = |builder: &mut Builder<'_>| {
            let entities = builder.reserve(content.layout.size, None)?;
            let references = Some(&ReferenceCache::Replaying(&content.references, Cell::new(0)));
            let frame = LayoutFrame { content, layout: &content.layout, entities: &entities, outer: None, references };
            builder.fill(&frame, None).map(|()| globals::read(&frame, builder.faults))
        };
        transaction(world, content, build, |world, globals, entities| {
            let instance = SceneInstance::new(self, None, entities);
            globals.into_iter().for_each(|insert| insert(world));
            KnownScenes::add(world, &instance);
            Ok(instance)
        })
    }
}
