//! Changing the scene of a running game.

use super::replicate::ids::NetIds;
use crate::app::Time;
use crate::ecs::{Commands, Entity, Side, World};
use crate::message::To;
use crate::scene::{FromPrefab, Loading, Scene, SceneInstance, Source};
use crate::{Error, ErrorKind, Message, Resource, Result};

/// Sent to everything, on the server and on each client, when one scene has replaced another.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneChanged {
    /// What [`Game::named_scene`](super::Game::named_scene) calls the new scene, if anything.
    pub name: Option<String>,
}

/// The change that a server's game has asked for.
#[derive(Resource)]
#[resource(outside)]
pub(super) enum NextScene {
    Named(String),
    Given(Scene),
}

impl NextScene {
    pub fn take(world: &mut World) -> Option<Self> {
        world.has_resource::<Self>().then(|| world.remove_resource().ok())?
    }

    fn request(self, world: &mut World) -> Result<()> {
        match world.side() {
            Side::Server => world.insert_resource(self),
            Side::Client => {}
            _ => return Err(Error::new(ErrorKind::Invalid, "only a game's server changes scenes; use `Scene::spawn`")),
        }
        Ok(())
    }
}

impl World {
    /// At the end of the server's tick, replaces the scene with one that
    /// [`Game::named_scene`](super::Game::named_scene) has named. On a client it does nothing.
    ///
    /// What came from the old scene or from a prefab is despawned, and players are spawned anew. Connections,
    /// resources and other entities stay. If the new scene cannot be played, the tick gives an error and all stays.
    ///
    /// # Errors
    /// In a world that stands alone.
    pub fn change_scene(&mut self, name: &str) -> Result<()> {
        NextScene::Named(name.to_owned()).request(self)
    }

    /// [`change_scene`](Self::change_scene), to any scene. Clients that lack it are sent its text.
    ///
    /// A save replaces the whole game, as [`World::load`] does, and each player gets the body saved under their name.
    ///
    /// # Errors
    /// In a world that stands alone.
    pub fn change_scene_to(&mut self, scene: Scene) -> Result<()> {
        NextScene::Given(scene).request(self)
    }
}

impl Commands<'_> {
    /// Queues [`World::change_scene`].
    pub fn change_scene(&mut self, name: &str) {
        let next = NextScene::Named(name.to_owned());
        self.run(move |world| next.request(world));
    }

    /// Queues [`World::change_scene_to`].
    pub fn change_scene_to(&mut self, scene: Scene) {
        self.run(move |world| world.change_scene_to(scene));
    }
}

/// The scene that a world plays.
pub(super) struct Level {
    pub instance: SceneInstance,
    /// What clients make: the same scene, or for a server's save the level that its game began with.
    pub shared: Scene,
    /// How many scenes the server has played before this one.
    pub number: u64,
    pub seed: u64,
    /// The `lead` of the world's [`Time`], which changes only with the scene.
    pub lead: u64,
}

impl Level {
    /// Spawns `scene`, and calls `untouched` with its entities before any hook can make the two sides differ.
    ///
    /// With `old`, that level, the listed entities and all prefab instances are despawned. After an error nothing has
    /// changed.
    pub fn enter<T>(
        world: &mut World,
        scene: &Scene,
        (number, seed): (u64, u64),
        old: Option<(&Self, &[Entity])>,
        untouched: impl FnOnce(&World, &[Entity]) -> T,
    ) -> Result<(Self, T)> {
        if scene.is_save() {
            let mut loading = Loading::begin(scene, world)?;
            old.into_iter().for_each(|(old, others)| old.clear(world, others));
            super::saves::prepare(&mut loading, world);
            let (instance, made) = loading.finish(world, untouched);
            super::server::secret::reseed(world);
            return Ok((Self { instance, shared: scene.clone(), number, seed, lead: Time::of(world).lead }, made));
        }
        let random = world.random().clone();
        world.set_seed(seed);
        world.postpone_hooks(|world| {
            let instance = scene.spawn(world).inspect_err(|_| world.set_random(random))?;
            super::server::secret::reseed(world);
            let made = untouched(world, instance.entities());
            if let Some((old, others)) = old {
                old.clear(world, others);
            }
            Ok((Self { instance, shared: scene.clone(), number, seed, lead: Time::of(world).lead }, made))
        })
    }

    fn clear(&self, world: &mut World, others: &[Entity]) {
        despawn(world, others.to_vec());
        despawn(world, prefab_instances(world));
        self.instance.despawn(world);
        // Despawning can spawn more prefabs, such as a wreck.
        despawn(world, prefab_instances(world));
        self.instance.forget_prefabs(world);
    }

    /// Tells the world that this level has replaced another.
    pub fn announce(&self, world: &mut World, game: &super::Game) {
        world.send(None, To::All, SceneChanged { name: game.name_of(self.instance.scene()).map(str::to_owned) });
    }
}

/// The scene that a server means: one of the game's own, or else the one in `sources`. No file is read.
pub(super) fn find(game: &super::Game, hash: u64, sources: Vec<Source>) -> Result<Scene> {
    if let Some(known) = game.scenes().find(|scene| scene.hash() == hash) {
        return Ok(known.clone());
    }
    Scene::from_sources(sources).map_err(|error| {
        Error::new(error.kind(), super::printable(error.to_string().lines().next().unwrap_or_default()))
    })
}

/// The entities of a client's world that the server sent, or that stand in for ones that it will send.
pub(super) fn from_server(world: &World, ids: &NetIds) -> Vec<Entity> {
    world.entities().filter(|&it| world.has::<crate::ecs::Predicted>(it) || ids.slot(it).is_some()).collect()
}

fn prefab_instances(world: &World) -> Vec<Entity> {
    world.view::<&FromPrefab>().iter().flat_map(FromPrefab::entities).copied().collect()
}

fn despawn(world: &mut World, entities: Vec<Entity>) {
    entities.into_iter().for_each(|entity| world.commands().despawn_if_alive(entity));
    world.flush();
}
