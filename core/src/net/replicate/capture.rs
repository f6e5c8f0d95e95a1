//! The server's half: turns its world into one state for each slot.

use super::catalog::{catalog, transform_part};
use super::ids::NetIds;
use super::state::{self, Role, Source};
use super::words::Writer;
use super::{ServerOnly, activity};
use crate::ecs::{Entity, Predicted, World, at_or_default};
use crate::net::bodies::{self, Bodies};
use crate::net::input::InputType;
use crate::net::players::Owner;
use crate::net::wire::history::{History, Place, Standing, State};
use crate::net::wire::motion::Pose;
use crate::net::wire::{MAX_SLOTS, MAX_STATE_BYTES, MAX_STATE_WORDS, Word};
use crate::scene::FromPrefab;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// For a connection, the changes of input that have arrived for ticks still to come.
pub(in crate::net) type Upcoming<'a> = &'a dyn Fn(Entity) -> &'a [Word];

pub(in crate::net) struct Capture {
    pub ids: NetIds,
    pub history: History,
    input: InputType,
    /// Empty slots, the lowest last.
    free: Vec<usize>,
    states: Vec<State>,
    places: Vec<Place>,
    /// By slot: the root of the prefab that the entity is a member of, and its place in it.
    memberships: Vec<Option<(Entity, usize)>>,
}

impl Capture {
    /// Starts from the `scene`'s entities as they are now, which must be as each client makes them.
    pub fn new(world: &World, scene: &[Entity], input: InputType) -> Self {
        let (mut capture, states) = Self::of_scene(world, scene, input);
        capture.history = History::new(states);
        capture
    }

    /// With the state of each of the scene's entities, and no history.
    pub fn of_scene(world: &World, scene: &[Entity], input: InputType) -> (Self, Vec<State>) {
        let (history, free, states, places, memberships) = Default::default();
        let mut capture = Self { ids: NetIds::of_scene(scene), history, input, free, states, places, memberships };
        capture.write_states(world, &|_| &[]);
        let states = std::mem::take(&mut capture.states);
        (capture, states)
    }

    /// Takes the slots of what has gone, and gives slots to what is new.
    pub fn enlist(&mut self, world: &World) -> Result<()> {
        self.free.clear();
        for slot in (0..self.ids.slots()).rev() {
            if !self.ids.entity(slot).is_some_and(|entity| is_shared(world, entity)) {
                self.ids.release(slot);
                self.free.push(slot);
            }
        }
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

    /// Adds the enlisted entities as they are now to the history. One that is over a limit stays as it was last sent.
    pub fn update(&mut self, world: &World, upcoming: Upcoming<'_>) -> Result<()> {
        self.write_states(world, upcoming);
        self.history.begin_round();
        Error::all(self.states.iter_mut().zip(&self.places).enumerate().filter_map(|(slot, (state, place))| {
            self.history.publish(slot, state, *place).err()?;
            let limit = format!("the limit is {MAX_STATE_BYTES} bytes and {MAX_STATE_WORDS} values");
            let message = format!("entity {} is too large to replicate: {limit}", self.ids.entity(slot)?);
            Some(Error::new(ErrorKind::Limit, message))
        }))
    }

    fn write_states(&mut self, world: &World, upcoming: Upcoming<'_>) {
        self.states.resize_with(self.ids.slots(), State::default);
        self.states.iter_mut().for_each(State::clear);
        self.places.clear();
        self.places.resize(self.states.len(), Place::default());
        self.find_members(world);
        let bodies = Bodies::of(world);
        for slot in 0..self.states.len() {
            if let Some(entity) = self.ids.entity(slot) {
                self.write_header(world, slot, entity);
                self.write_motion(world, bodies, slot, entity, upcoming);
            }
        }
        for (index, ty) in catalog().iter().enumerate() {
            (ty.each)(world, &mut |entity, encode| {
                let Some(slot) = self.ids.slot(entity).filter(|_| !ty.is_carried(world, entity)) else { return };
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

    fn write_header(&mut self, world: &World, slot: usize, entity: Entity) {
        let source = match (self.memberships.get(slot), world.get_optional::<FromPrefab>(entity)) {
            (Some(&Some((root, index))), _) => Source::Member { root, index },
            (_, Some(prefab)) => Source::Root(prefab),
            _ => Source::Plain,
        };
        let (state, parent) = (&mut self.states[slot], world.parent(entity));
        state::write_header(&mut state.words, &self.ids, slot, Role::Foreign, parent, source);
        if let Some(owner) = world.get_optional::<Owner>(entity) {
            let role = if (self.input.has)(world, entity) { Role::Steered } else { Role::Owned };
            state.owner = Some(owner.0.to_bits());
            state::write_header(&mut state.owner_words, &self.ids, slot, role, parent, source);
        }
    }

    fn write_motion(&mut self, world: &World, bodies: Bodies<'_>, slot: usize, entity: Entity, upcoming: Upcoming<'_>) {
        let (state, place) = (&mut self.states[slot], &mut self.places[slot]);
        if let Some(transform) = world.get_optional(entity).filter(|_| !transform_part().1.is_carried(world, entity)) {
            state.pose = Pose::of(transform);
        }
        let lineage = std::iter::successors(Some(entity), |&child| world.parent(child));
        let (mut anchor, mut owner) = (entity, None);
        for above in lineage {
            owner = owner.or(world.get_optional::<Owner>(above).map(|owner| owner.0));
            if world.has::<Predicted>(above) {
                (anchor, state.standing) = (above, Standing::Everybody);
            } else if state.standing != Standing::Everybody
                && (world.has::<Owner>(above) || bodies::moves(world, above))
            {
                (anchor, state.standing) = (above, Standing::ThoseNear);
            }
        }
        let position = world.get_optional::<Transform>(anchor).map(|local| match world.parent(anchor) {
            Some(_) => world.world_transform(anchor).map_or(local.position, |it| it.position),
            None => local.position,
        });
        let is_steered = state.owner.is_some() && (self.input.has)(world, entity);
        let position = position.filter(|position| position.is_finite());
        *place = Place { position, radius: 0.0, owner: owner.map(Entity::to_bits), is_steered };
        if state.standing == Standing::Nobody {
            return;
        }
        let body = bodies.body(entity);
        place.radius = if anchor == entity { body } else { bodies.body(anchor) }.map_or(0.0, |body| body.radius);
        state.momentum = body.map(|body| body.momentum).unwrap_or_default();
        state::counted(&mut state.extras, |words| {
            activity::write(
                world,
                entity,
                body.is_some_and(|it| it.is_rounded),
                &mut Writer::new(words, &self.ids, false),
            );
        });
        if let Some(connection) = owner.filter(|_| is_steered) {
            state.extras.push(0);
            state::counted(&mut state.extras, |it| {
                (self.input.write)(world, Some(entity), &mut Writer::new(it, &self.ids, true))
            });
            state.extras.extend_from_slice(upcoming(connection));
        }
        if state.extras == [0] {
            state.extras.clear();
        }
    }
}

fn is_shared(world: &World, entity: Entity) -> bool {
    world.contains(entity) && !world.has::<ServerOnly>(entity)
}
