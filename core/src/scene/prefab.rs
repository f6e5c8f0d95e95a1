//! Prefabs at run time.

use std::fmt;
use std::sync::Arc;

use super::build::{Builder, Root};
use super::faults::Read;
use super::form::{Authoring, Input, Output, Shape};
use super::instance::{SceneInstance, transaction};
use super::lookup::LayoutFrame;
use super::text::quoted;
use crate::ecs::{Commands, Entity, World};
use crate::spatial::Transform;
use crate::suggest::advice;
use crate::{Component, Error, ErrorKind, Resource, Result};

/// The name of a prefab, as a field of a component. A scene is refused if it has no such prefab.
///
/// It derefs to the name, so `world.spawn_prefab(&gun.bullet)` works.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Prefab(Arc<str>);

impl Prefab {
    /// The name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Prefab {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl std::ops::Deref for Prefab {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Authoring for Prefab {
    fn read_form(input: Input<'_>) -> Read<Self> {
        input.prefab_name().map(Self::from)
    }

    fn write_form(&self, output: &mut Output<'_>) {
        output.text(self);
    }

    fn form_shape() -> Shape {
        Shape::Prefab
    }
}

/// On the root of a prefab that was spawned with `spawn_prefab`.
#[derive(Component, Clone, Debug)]
// A save lists these apart, since no scene may write one.
#[component(skip_save)]
pub struct FromPrefab(pub(super) SceneInstance);

impl FromPrefab {
    /// The prefab's name.
    pub fn name(&self) -> &str {
        self.0.prefab_name()
    }

    /// The entity with this name or path inside the instance.
    ///
    /// # Errors
    /// If there is none.
    pub fn entity(&self, path: &str) -> Result<Entity> {
        self.0.entity(path)
    }

    /// All that the spawn made, the root first, in an order that is the same in every process.
    pub fn entities(&self) -> &[Entity] {
        self.0.entities()
    }
}

/// The scenes whose prefabs a world can spawn, oldest first.
#[derive(Resource, Clone, Default)]
pub(crate) struct KnownScenes(pub Vec<SceneInstance>);

impl fmt::Debug for KnownScenes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|known| known.entities().first())).finish()
    }
}

impl KnownScenes {
    /// Adds a scene, and forgets older ones whose prefabs it hides completely, so that restarting a level leaks
    /// nothing.
    pub fn add(world: &mut World, instance: &SceneInstance) {
        if instance.scene().prefab_names().next().is_some() {
            let Self(mut known) = world.resource::<Self>().cloned().unwrap_or_default();
            known.retain(|old| !old.scene().prefab_names().all(|name| instance.scene().has_prefab(name)));
            known.push(instance.clone());
            world.insert_resource(Self(known));
        }
    }

    pub fn of(world: &World) -> &[SceneInstance] {
        if world.has_resource::<Self>() { world.resource::<Self>().map_or(&[], |known| &known.0) } else { &[] }
    }
}

/// Builds something from the newest scene that has the prefab `name`, all or nothing.
pub(crate) fn with_prefab<T, R>(
    world: &mut World,
    name: &str,
    build: impl FnOnce(&mut Builder<'_>, &LayoutFrame<'_>, u32) -> Result<T>,
    finish: impl FnOnce(&mut World, T, (&SceneInstance, u32, Vec<Entity>)) -> Result<R>,
) -> Result<R> {
    let known = KnownScenes::of(world);
    let found = known.iter().rev().find_map(|home| Some((home.clone(), home.scene().0.prefabs.find(name)?)));
    let Some((home, prefab)) = found else {
        let advice = match known {
            [] => "spawn the scene that has it first".to_owned(),
            _ => advice(name, "prefabs", known.iter().flat_map(|home| home.scene().0.prefabs.names())),
        };
        return Err(Error::new(ErrorKind::Missing, format!("unknown prefab {}; {advice}", quoted(name))));
    };
    let build = |builder: &mut Builder<'_>| build(builder, &home.frame(), prefab);
    transaction(world, &home.scene().0, build, |world, built, entities| finish(world, built, (&home, prefab, entities)))
}

fn spawn(world: &mut World, name: &str, root: Root) -> Result<Entity> {
    let build = |builder: &mut Builder<'_>, home: &LayoutFrame<'_>, prefab| builder.prefab(prefab, home, 0, root);
    with_prefab(world, name, build, |world, root, (home, prefab, entities)| {
        world.insert(root, FromPrefab(SceneInstance::new(home.scene(), Some(prefab), entities))).map(|()| root)
    })
}

impl World {
    /// Spawns a prefab of a scene that has been spawned in this world, and returns its root.
    ///
    /// If several scenes have the name, the latest decides. Names that the prefab does not have are that scene's.
    ///
    /// # Errors
    /// If there is no such prefab, or it leaves fields or names to those that use it. Nothing is spawned then.
    pub fn spawn_prefab(&mut self, name: &str) -> Result<Entity> {
        spawn(self, name, Root::default())
    }

    /// [`spawn_prefab`](Self::spawn_prefab), with the root at `at`'s position. `at`'s rotation and scale come on top
    /// of the prefab's own.
    ///
    /// # Errors
    /// As for [`spawn_prefab`](Self::spawn_prefab).
    pub fn spawn_prefab_at(&mut self, name: &str, at: Transform) -> Result<Entity> {
        spawn(self, name, Root { entity: None, at: Some(at) })
    }
}

impl Commands<'_> {
    /// Queues [`World::spawn_prefab`], and returns the root to be. If the spawn fails, that entity is despawned.
    pub fn spawn_prefab(&mut self, name: &str) -> Entity {
        self.queue_prefab(name, None)
    }

    /// Queues [`World::spawn_prefab_at`], and returns the root to be.
    pub fn spawn_prefab_at(&mut self, name: &str, at: Transform) -> Entity {
        self.queue_prefab(name, Some(at))
    }

    fn queue_prefab(&mut self, name: &str, at: Option<Transform>) -> Entity {
        let (root, name) = (self.spawn(()), name.to_owned());
        self.run(move |world| {
            let spawned = spawn(world, &name, Root { entity: Some(root), at });
            if spawned.is_err() && world.contains(root) {
                world.despawn(root)?;
            }
            spawned.map(drop)
        });
        root
    }
}
