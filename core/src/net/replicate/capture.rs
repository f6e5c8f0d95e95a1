//! The server's half: turns its world into one state for each slot.

use super::ServerOnly;
use super::catalog::catalog;
use super::ids::NetIds;
use super::state::{self, Role, Source};
use super::words::Writer;
use crate::ecs::{Entity, World, at_or_default};
use crate::net::input::InputType;
use crate::net::players::Owner;
use crate::net::wire::history::{History, State};
use crate::net::wire::{MAX_SLOTS, MAX_STATE_BYTES, MAX_STATE_WORDS};
use crate::scene::FromPrefab;
use crate::{Error, ErrorKind, Result};

pub(in crate::net) struct Capture {
    pub ids: NetIds,
    pub history: History,
    input: InputType,
    /// Empty slots, the lowest last.
    free: Vec<usize>,
    states: Vec<State>,
    /// By slot: the root of the prefab that the entity is a member of, and its place in it.
    memberships: Vec<Option<(Entity, usize)>>,
}

impl Capture {
    /// Starts from the `scene`'s entities as they are now, which must be as each client makes them.
    pub fn new(world: &World, scene: &[Entity], input: InputType) -> Self {
        let (ids, history) = (NetIds::of_scene(scene), History::default());
        let mut capture = Self { ids, history, input, free: Vec::new(), states: Vec::new(), memberships: Vec::new() };
        capture.write_states(world);
        capture.history = History::new(std::mem::take(&mut capture.states));
        capture
    }

    /// Adds the world as it is now to the history. An entity that is over a limit stays as it was last sent.
    pub fn update(&mut self, world: &World) -> Result<()> {
        self.release_departed(world);
        let enlisted = self.enlist_arrivals(world);
        self.write_states(world);
        let oversized = self.states.iter_mut().enumerate().filter_map(|(slot, state)| {
            self.history.publish(slot, state).err()?;
            let limit = format!("the limit is {MAX_STATE_BYTES} bytes and {MAX_STATE_WORDS} values");
            Some(Error::new(
                ErrorKind::Limit,
                format!("entity {} is too large to replicate: {limit}", self.ids.entity(slot)?),
            ))
        });
        Error::all(enlisted.err().into_iter().chain(oversized))
    }

    fn release_departed(&mut self, world: &World) {
        self.free.clear();
        for slot in (0..self.ids.slots()).rev() {
            if !self.ids.entity(slot).is_some_and(|entity| is_shared(world, entity)) {
                self.ids.release(slot);
                self.free.push(slot);
            }
        }
    }

    /// Gives slots to new entities before anything is written, because any component may refer to them.
    fn enlist_arrivals(&mut self, world: &World) -> Result<()> {
        let mut crowded_out = false;
        let mut enlist = |entity| {
            if self.ids.slot(entity).is_none() && is_shared(world, entity) {
                match self.free.pop().unwrap_or(self.ids.slots()) {
                    MAX_SLOTS => crowded_out = true,
                    slot => self.ids.bind(slot, self.ids.generation(slot).wrapping_add(1).max(1), entity),
                }
            }
        };
        world.view::<(Entity, &FromPrefab)>().for_each(|(root, prefab)| {
            enlist(root);
            prefab.entities().iter().copied().for_each(&mut enlist);
        });
        for ty in catalog() {
            (ty.each)(world, &mut |entity, _| enlist(entity));
        }
        if crowded_out {
            return Err(Error::new(ErrorKind::Limit, format!("a server replicates at most {MAX_SLOTS} entities")));
        }
        Ok(())
    }

    fn write_states(&mut self, world: &World) {
        self.states.resize_with(self.ids.slots(), State::default);
        self.states.iter_mut().for_each(State::clear);
        self.find_members(world);
        (0..self.states.len()).for_each(|slot| self.write_header(world, slot));
        for (index, ty) in catalog().iter().enumerate() {
            (ty.each)(world, &mut |entity, encode| {
                let Some(slot) = self.ids.slot(entity) else { return };
                if ty.carriers.iter().any(|&derived| (catalog()[derived].has)(world, entity)) {
                    return;
                }
                let (state, ids) = (&mut self.states[slot], &self.ids);
                state::write_part(&mut state.words, index, |words| encode(&mut Writer::new(words, ids, false)));
                if state.owner.is_some() {
                    state::write_part(&mut state.owner_words, index, |words| {
                        encode(&mut Writer::new(words, ids, true))
                    });
                }
            });
        }
    }

    fn find_members(&mut self, world: &World) {
        self.memberships.clear();
        world.view::<(Entity, &FromPrefab)>().for_each(|(root, prefab)| {
            for (index, &member) in prefab.entities().iter().enumerate().skip(1) {
                if let (Some(slot), Some(_)) = (self.ids.slot(member), self.ids.slot(root)) {
                    *at_or_default(&mut self.memberships, slot) = Some((root, index));
                }
            }
        });
    }

    fn write_header(&mut self, world: &World, slot: usize) {
        let Some(entity) = self.ids.entity(slot) else { return };
        let source = match (self.memberships.get(slot), optional::<FromPrefab>(world, entity)) {
            (Some(&Some((root, index))), _) => Source::Member { root, index },
            (_, Some(prefab)) => Source::Root(prefab),
            _ => Source::Plain,
        };
        let (state, parent) = (&mut self.states[slot], world.parent(entity));
        state::write_header(&mut state.words, &self.ids, slot, Role::Foreign, parent, source);
        if let Some(owner) = optional::<Owner>(world, entity) {
            let role = if (self.input.has)(world, entity) { Role::Steered } else { Role::Owned };
            state.owner = Some(owner.0.to_bits());
            state::write_header(&mut state.owner_words, &self.ids, slot, role, parent, source);
        }
    }
}

fn is_shared(world: &World, entity: Entity) -> bool {
    world.contains(entity) && !world.has::<ServerOnly>(entity)
}

/// Asks first, because the error of a failed `get` allocates.
pub(in crate::net) fn optional<T: crate::ecs::Component>(world: &World, entity: Entity) -> Option<&T> {
    world.has::<T>(entity).then(|| world.get::<T>(entity).ok())?
}
