//! The values that a scene or a prefab gives an entity. Both sides have them, so they need not be sent.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::catalog::components;
use super::ids::NetIds;
use super::words::Writer;
use crate::ecs::{Entity, World};
use crate::net::wire::Word;
use crate::scene::{FromPrefab, KnownScenes, SceneInstance};

/// A game's own component is kept only from this many words up, as the base of a [`large`](super::large) value.
const LEAST_WORDS: usize = 16;

/// One entity's authored values, by catalog index. Every entity reference in their words is null.
#[derive(Default, PartialEq, Eq, Hash)]
pub(in crate::net) struct Authored(Vec<(usize, Rc<[Word]>)>);

impl Authored {
    pub fn words(&self, ty: usize) -> Option<&Rc<[Word]>> {
        self.0.iter().find(|(own, _)| *own == ty).map(|(_, words)| words)
    }
}

/// The authored values of a level's entities and prefabs.
#[derive(Clone, Default)]
pub(in crate::net) struct Templates {
    level: Option<SceneInstance>,
    scene: Vec<Rc<Authored>>,
    /// By prefab name, the values of each member. It is filled on first use.
    prefabs: HashMap<String, Vec<Rc<Authored>>>,
    none: Rc<Authored>,
}

impl Templates {
    /// The `scene`'s entities must be as it made them.
    pub fn new(world: &World, scene: &[Entity]) -> Self {
        Self { level: KnownScenes::of(world).last().cloned(), scene: read(world, scene), ..Self::default() }
    }

    /// The values of an entity that is no part of a prefab. Only the scene's entities have any.
    pub fn plain(&self, slot: usize, generation: u32) -> Rc<Authored> {
        Rc::clone(self.scene.get(slot).filter(|_| generation == 0).unwrap_or(&self.none))
    }

    pub fn none(&self) -> Rc<Authored> {
        Rc::clone(&self.none)
    }

    pub fn member(&mut self, prefab: &str, index: usize) -> Rc<Authored> {
        if let Some(level) = self.level.as_ref().filter(|it| it.scene().has_prefab(prefab))
            && !self.prefabs.contains_key(prefab)
        {
            self.prefabs.insert(prefab.to_owned(), read_prefab(level, prefab));
        }
        Rc::clone(self.prefabs.get(prefab).and_then(|members| members.get(index)).unwrap_or(&self.none))
    }
}

/// Reads a prefab's values by spawning it in a scratch world. A real instance would not do: hooks have changed it, and
/// it may depend on where it was spawned.
fn read_prefab(level: &SceneInstance, prefab: &str) -> Vec<Rc<Authored>> {
    let mut world = World::new();
    world.insert_resource(KnownScenes(vec![level.clone()]));
    world.postpone_hooks(|world| {
        let root = world.spawn_prefab(prefab).ok();
        let instance = root.and_then(|root| world.get_optional::<FromPrefab>(root));
        let members = instance.map(|instance| read(world, instance.entities())).unwrap_or_default();
        world.clear();
        members
    })
}

fn read(world: &World, entities: &[Entity]) -> Vec<Rc<Authored>> {
    // Copies are common, and share their memory.
    let (mut values, mut words) = (HashSet::<Rc<[Word]>>::new(), Vec::new());
    let mut read_one = |entity| {
        let parts = components().filter_map(|(index, ty)| {
            words.clear();
            let is_there = (ty.encode)(world, entity, &mut Writer::new(&mut words, NetIds::NONE, false));
            (is_there && (ty.is_built_in() || words.len() >= LEAST_WORDS)).then_some(())?;
            let shared = values.get(&words[..]).cloned().unwrap_or_else(|| words[..].into());
            values.insert(Rc::clone(&shared));
            Some((index, shared))
        });
        Rc::new(Authored(parts.collect()))
    };
    entities.iter().map(|&entity| read_one(entity)).collect()
}
