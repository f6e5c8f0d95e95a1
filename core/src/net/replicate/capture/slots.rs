//! Which of a server's entities is in which slot.

use super::{Capture, CapturedSlot};
use crate::ecs::{Entity, World, at_or_default};
use crate::net::replicate::ServerOnly;
use crate::net::replicate::catalog::{ReplicatedType, catalog, resources};
use crate::net::replicate::ids::NULL_REFERENCE;
use crate::net::replicate::state::{self, Header};
use crate::net::wire::MAX_SLOTS;
use crate::net::wire::history::{PredictionTarget, State};
use crate::net::wire::motion::Pose;
use crate::registry::is_built_in;
use crate::scene::FromPrefab;
use crate::{Error, ErrorKind, Result};

/// For this many ticks after an RPC payload mentions an entity, clients must deliver the payload before they despawn
/// the entity.
const MENTION_TICKS: u64 = 300;

impl Capture {
    /// Notes that an RPC payload for every client, which leaves with the next snapshot, mentions the entity. Returns
    /// whether the entity is to be replicated but has no slot yet.
    pub fn note_mention(&mut self, world: &World, entity: Entity) -> bool {
        if let Some(slot) = self.ids.slot(entity) {
            let parent = world.parent(entity).map_or(NULL_REFERENCE, |parent| self.ids.reference(parent));
            let is_in_frame = self.history.predictors(slot).is_some()
                && Header::read(&self.history.current(slot).words).is_some_and(|it| it.parent == parent);
            self.mentioned.push((slot, world.get_optional(entity).filter(|_| is_in_frame).map(Pose::of)));
        } else if is_shared(world, entity) && has_something_to_send(world, entity) {
            // It may be gone before a snapshot has it.
            let state = self.state_of(world, entity);
            self.mentioned_without_slot.insert(entity, state);
            return true;
        }
        false
    }

    /// Takes the slots whose entities were despawned after an RPC payload mentioned them, each with that payload's
    /// tick.
    pub fn take_departures(&mut self) -> Vec<(usize, u64)> {
        std::mem::take(&mut self.departures)
    }

    /// Whether the slot holds nothing that is alive.
    pub fn is_vacant(&self, slot: usize) -> bool {
        self.ids.entity(slot).is_none() && Some(slot) != self.resources
    }

    /// Frees the slots of despawned entities, and gives slots to new ones. A despawned entity that an RPC payload
    /// mentions keeps its id until [`release_departed`](Self::release_departed), so that the payload can name it.
    pub fn enlist(&mut self, world: &mut World, tick: u64) -> Result<()> {
        self.captured_slots.resize_with(self.ids.slots(), CapturedSlot::default);
        self.poll(world);
        let world = &*world;
        for (slot, pose) in self.mentioned.drain(..) {
            let captured = &mut self.captured_slots[slot];
            let earlier = captured.last_pose.filter(|_| captured.mentioned_at == Some(tick));
            (captured.mentioned_at, captured.last_pose) = (Some(tick), pose.or(earlier));
        }
        let mut changed = std::mem::take(&mut self.changes.unenlisted);
        let slots =
            changed.iter().filter_map(|&entity| self.ids.slot(entity)).chain(self.changes.slots().iter().copied());
        let is_kept =
            |slot| Some(slot) == self.resources || self.ids.entity(slot).is_some_and(|it| is_shared(world, it));
        let mut vacated: Vec<_> = slots.filter(|&slot| !is_kept(slot)).collect();
        vacated.sort_unstable();
        vacated.dedup();
        vacated.into_iter().rev().for_each(|slot| self.vacate(slot, tick));
        let is_crowded = !self.bind_new(world, &changed);
        // Those that have found no slot try again in the next round.
        changed.retain(|&entity| is_crowded && self.ids.slot(entity).is_none() && is_shared(world, entity));
        self.changes.unenlisted = changed;
        for (entity, state) in std::mem::take(&mut self.mentioned_without_slot) {
            if let Some(slot) = self.ids.slot(entity) {
                self.captured_slots[slot].mentioned_at = Some(tick);
            } else if let Some(slot) = self.bind(entity) {
                self.depart(slot, state, tick);
            }
        }
        // A game with no replicated resources of its own has no such slot, until it needs one of Graftwork's.
        let is_needed =
            |(_, ty): (_, &ReplicatedType)| !is_built_in(ty.name.module()) || (ty.has)(world, Entity::PLACEHOLDER);
        if self.resources.is_none() && resources().any(is_needed) {
            self.resources = self.take_slot();
            self.resources.into_iter().for_each(|slot| self.ids.reserve(slot));
        }
        if is_crowded {
            return Err(Error::new(ErrorKind::Limit, format!("a server replicates at most {MAX_SLOTS} entities")));
        }
        Ok(())
    }

    /// Gives a slot to each of the `changed` entities that is to have one, prefabs first. False if there are too few.
    fn bind_new(&mut self, world: &World, changed: &[Entity]) -> bool {
        let mut roots = Vec::new();
        let mut others = Vec::new();
        for &entity in changed {
            match world.get_optional::<FromPrefab>(entity) {
                Some(prefab) if self.ids.slot(entity).is_some() && prefab.entities().len() < 2 => {}
                Some(_) => roots.push(entity),
                None => others.extend(self.ids.slot(entity).is_none().then_some(entity)),
            }
        }
        let mut has_room = true;
        let mut enlist = |capture: &mut Self, entity| {
            if capture.ids.slot(entity).is_none() && is_shared(world, entity) {
                has_room &= capture.bind(entity).is_some();
            }
        };
        for entities in [&mut roots, &mut others] {
            entities.sort_unstable_by_key(|&entity| (world.table_and_row(entity), entity));
            entities.dedup();
        }
        for root in roots {
            let members = world.get_optional::<FromPrefab>(root).into_iter().flat_map(FromPrefab::entities);
            [root].iter().chain(members).for_each(|&entity| enlist(self, entity));
            self.note_members(world, root);
        }
        for entity in others.into_iter().filter(|&entity| is_shared(world, entity)) {
            if self.membership(world, entity).is_some() || has_something_to_send(world, entity) {
                enlist(self, entity);
            }
        }
        has_room
    }

    /// Notes that the entity has gained or lost its slot, which its root and its descendants say in their states.
    fn note_rebinding(&mut self, slot: usize, entity: Entity) {
        self.ids_changed = true;
        self.changes.note_slot(slot);
        self.changes.entities.extend([entity].into_iter().chain(self.members.get(entity).map(|(root, _)| *root)));
        self.changes.entities.append(&mut self.captured_slots[slot].members);
    }

    pub fn release_departed(&mut self) {
        self.departing.drain(..).for_each(|slot| _ = self.ids.release(slot));
    }

    fn vacate(&mut self, slot: usize, tick: u64) {
        if let Some(entity) = self.ids.entity(slot) {
            self.note_rebinding(slot, entity);
            self.renew_key(entity, PredictionTarget::Nobody);
        }
        let (captured, had_entity) = (&mut self.captured_slots[slot], self.ids.entity(slot).is_some());
        match captured.mentioned_at.filter(|&mentioned| tick < mentioned + MENTION_TICKS) {
            Some(mentioned) if had_entity => {
                let last = self.history.current(slot);
                let pose = captured.last_pose.filter(|_| mentioned == tick).unwrap_or(last.pose);
                self.depart(slot, State { pose, ..last.clone() }, mentioned);
            }
            Some(_) => {}
            None => {
                if had_entity || captured.departed.is_some() {
                    *captured = CapturedSlot::default();
                }
                self.ids.release(slot);
                self.free.insert(slot);
            }
        }
    }

    /// Keeps an entity's last state in its slot, for the clients that have yet to hear of it.
    fn depart(&mut self, slot: usize, State { mut words, owner, mut owner_words, pose, .. }: State, mentioned: u64) {
        for words in [&mut words, &mut owner_words].into_iter().filter(|words| Header::role(words).is_some()) {
            state::mark_departed(words, self.ids.generation(slot), mentioned);
        }
        let departed = Some(Box::new(State { words, owner, owner_words, pose, ..State::default() }));
        self.captured_slots[slot] = CapturedSlot { mentioned_at: Some(mentioned), departed, ..CapturedSlot::default() };
        self.departing.push(slot);
        self.departures.push((slot, mentioned));
    }

    fn take_slot(&mut self) -> Option<usize> {
        let slot = Some(self.free.pop_first().unwrap_or(self.ids.slots())).filter(|&slot| slot < MAX_SLOTS)?;
        *at_or_default(&mut self.captured_slots, slot) = CapturedSlot::default();
        self.changes.note_slot(slot);
        Some(slot)
    }

    fn bind(&mut self, entity: Entity) -> Option<usize> {
        let slot = self.take_slot()?;
        self.ids.bind(slot, self.ids.generation(slot).wrapping_add(1).max(1), entity);
        self.note_rebinding(slot, entity);
        Some(slot)
    }
}

fn is_shared(world: &World, entity: Entity) -> bool {
    world.contains(entity) && !world.has::<ServerOnly>(entity)
}

/// Whether a server sends the entity for its own sake, and not as a member of a scene or a prefab.
pub(in crate::net) fn has_something_to_send(world: &World, entity: Entity) -> bool {
    world.has::<FromPrefab>(entity) || catalog().iter().any(|ty| ty.enlists && (ty.has)(world, entity))
}
