//! Tracks the *actor*: the entity on whose behalf predicted code runs.
//!
//! A client predicts only some entities, so nothing that one of them does may depend on which others ran before it.
//! Each actor therefore has its own random numbers, and is recorded as the maker of what is spawned for it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rand_core::SeedableRng;
use rand_pcg::Pcg32;

use crate::ecs::entity_map::EntityMap;
use crate::ecs::{Entity, World};
use crate::registry::Digest;

/// The entity that a system's query is visiting. It is atomic because a query can be shared with other threads.
#[derive(Clone, Default)]
pub(crate) struct ActorCursor(Arc<AtomicU64>);

impl ActorCursor {
    #[inline]
    pub fn set(&self, entity: Option<Entity>) {
        self.0.store(entity.map_or(0, Entity::to_bits), Ordering::Relaxed);
    }

    fn get(&self) -> Option<Entity> {
        Entity::from_bits(self.0.load(Ordering::Relaxed))
    }
}

/// Identifies an actor in the same way on a server and its clients, whose entity ids for it differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    /// A replicated entity, by its network id.
    Sent(i64),
    /// A predicted spawn, by the key that both sides derive for it.
    Spawned(u32),
}

/// The keys of the entities that some client may predict.
pub(crate) type Keys = EntityMap<Key>;

/// An entity that predicted code has spawned.
#[derive(Clone, Copy)]
pub(crate) struct PredictedSpawn {
    pub entity: Entity,
    pub maker: Option<Entity>,
    pub key: u32,
}

/// Selects the current actor.
#[derive(Clone, Copy)]
enum Turn {
    /// The actor is the entity that the running system's queries are visiting.
    System,
    /// The actor is this entity, whose handler, behaviour or hook is running.
    Of(Entity),
    /// No client runs this code.
    ServerOnly,
}

/// One actor's random numbers and count of spawns in this tick.
#[derive(Clone)]
struct Stream {
    numbers: Pcg32,
    predicted_spawns: u32,
}

/// The state of all actors during one tick.
#[derive(Clone)]
pub(crate) struct Actors {
    seed: u64,
    keys: Arc<Keys>,
    turn: Cell<Turn>,
    is_server_only: bool,
    /// The cursors of the running system's queries, starting with the likeliest to be its main loop.
    actor_cursors: Option<Arc<[ActorCursor]>>,
    /// `None` is for code that runs for no entity in particular.
    streams: RefCell<HashMap<Option<Key>, Stream>>,
    predicted_spawns: RefCell<Vec<PredictedSpawn>>,
    /// The keys of this tick's predicted spawns, which `keys` does not have yet.
    new_spawns: RefCell<HashMap<Entity, u32>>,
}

impl Actors {
    pub fn new(seed: u64, tick: u64, keys: &Arc<Keys>) -> Self {
        Self {
            seed: mix(seed, tick),
            keys: Arc::clone(keys),
            turn: Cell::new(Turn::System),
            is_server_only: false,
            actor_cursors: None,
            streams: RefCell::default(),
            predicted_spawns: RefCell::default(),
            new_spawns: RefCell::default(),
        }
    }

    fn key(&self, entity: Entity) -> Option<Key> {
        self.new_spawns.borrow().get(&entity).copied().map(Key::Spawned).or_else(|| self.keys.get(entity).copied())
    }

    /// Calls `work` with the current actor, if any, and its stream. Returns `None` for code that no client runs.
    fn with_stream<T>(&self, work: impl FnOnce(Option<(Entity, Key)>, &mut Stream) -> T) -> Option<T> {
        let actor = match self.turn.get() {
            _ if self.is_server_only => return None,
            Turn::ServerOnly => return None,
            Turn::Of(entity) => Some(entity),
            Turn::System => self.actor_cursors.iter().flat_map(|cursors| cursors.iter()).find_map(ActorCursor::get),
        };
        let actor = if let Some(entity) = actor { Some((entity, self.key(entity)?)) } else { None };
        let (key, mut streams) = (actor.map(|it| it.1), self.streams.borrow_mut());
        let start = || Stream { numbers: Pcg32::seed_from_u64(mix(self.seed, key)), predicted_spawns: 0 };
        Some(work(actor, streams.entry(key).or_insert_with(start)))
    }

    pub(in crate::ecs) fn draw<T>(&self, draw: impl FnOnce(&mut Pcg32) -> T) -> Option<T> {
        self.with_stream(|_, stream| draw(&mut stream.numbers))
    }

    /// Derives the key of the current actor's next spawn, and records it under the id that `reserve` returns.
    pub(super) fn predict_spawn(&self, reserve: impl FnOnce(u32) -> Entity) -> Option<Entity> {
        let (maker, key) = self.with_stream(|actor, stream| {
            stream.predicted_spawns += 1;
            (actor.map(|it| it.0), mix(self.seed, (actor.map(|it| it.1), stream.predicted_spawns)))
        })?;
        let key = (key ^ key >> 32) as u32;
        let entity = reserve(key);
        self.new_spawns.borrow_mut().insert(entity, key);
        self.predicted_spawns.borrow_mut().push(PredictedSpawn { entity, maker, key });
        Some(entity)
    }

    /// Makes `entity` the actor. A hook on an entity with no key yet, such as part of a new prefab, keeps the actor
    /// that caused it.
    #[cold]
    pub(in crate::ecs) fn act_for(&self, entity: Entity, is_hook: bool) {
        match self.key(entity) {
            _ if self.is_server_only => self.turn.set(Turn::ServerOnly),
            Some(_) => self.turn.set(Turn::Of(entity)),
            None if is_hook || self.actor_cursors.is_some() => {}
            None => self.turn.set(if entity == Entity::PLACEHOLDER { Turn::System } else { Turn::ServerOnly }),
        }
    }
}

fn mix(seed: u64, value: impl Hash) -> u64 {
    let mut digest = Digest::default();
    (seed, value).hash(&mut digest);
    digest.finish()
}

impl World {
    pub(crate) fn begin_acting(&mut self, actors: Actors) {
        self.random.actors = Some(actors);
    }

    /// What has been spawned for the actors so far, in order.
    pub(crate) fn predicted_spawns(&self) -> Vec<PredictedSpawn> {
        self.random.actors.as_ref().map(|actors| actors.predicted_spawns.borrow().clone()).unwrap_or_default()
    }

    /// Stops tracking actors, and returns all the predicted spawns of the tick.
    pub(crate) fn end_acting(&mut self) -> Vec<PredictedSpawn> {
        self.random.actors.take().map(|actors| actors.predicted_spawns.into_inner()).unwrap_or_default()
    }

    /// Starts a system whose queries have these cursors, or with `None` ends it.
    #[inline]
    pub(crate) fn act_in(&mut self, actor_cursors: Option<&Arc<[ActorCursor]>>) {
        if let Some(actors) = &mut self.random.actors {
            actor_cursors.iter().flat_map(|cursors| cursors.iter()).for_each(|cursor| cursor.set(None));
            actors.actor_cursors = actor_cursors.cloned();
            actors.turn.set(Turn::System);
        }
    }

    /// Runs `work`. If it `is_server_only`, it draws the world's own random numbers, and its spawns have no maker.
    #[inline(always)]
    pub(crate) fn acting<T>(&mut self, is_server_only: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let was = is_server_only.then(|| self.set_server_only(true));
        let outcome = work(self);
        was.into_iter().for_each(|was| _ = self.set_server_only(was));
        outcome
    }

    fn set_server_only(&mut self, is_server_only: bool) -> bool {
        self.random.actors.as_mut().is_some_and(|actors| std::mem::replace(&mut actors.is_server_only, is_server_only))
    }

    /// Makes `entity` the actor, because one of its handlers, behaviours or hooks is running.
    #[inline(always)]
    pub(in crate::ecs) fn act_for(&self, entity: Entity) {
        if let Some(actors) = &self.random.actors {
            actors.act_for(entity, self.is_flushing());
        }
    }
}
