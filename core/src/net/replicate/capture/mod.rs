//! The server's half: turns its world into one state for each slot.

mod changes;
mod motion;
mod parts;
mod slots;
mod spawns;

use std::collections::{BTreeMap, BTreeSet};

use self::changes::Changes;
pub(in crate::net) use self::motion::Upcoming;
pub(in crate::net) use self::motion::sent_frame;
use self::parts::{PartCache, Round};
pub(in crate::net) use self::slots::has_something_to_send;
use self::spawns::SpawnRecords;
use super::authored::Templates;
use super::catalog::{catalog, derived, resources, transform_part, write_scale};
use super::ids::NetIds;
use super::large::Offers;
use super::registration::Unlisted;
use super::state::{self, Header, LocalOrigin, Role};
use crate::binding::EntityMap;
use crate::ecs::{Entity, World, at_or_default};
use crate::net::bodies::Bodies;
use crate::net::input::InputType;
use crate::net::players::Owner;
use crate::net::wire::MAX_STATE_BYTES;
use crate::net::wire::history::{History, Placement, PredictionTarget, State};
use crate::net::wire::motion::Pose;
use crate::scene::FromPrefab;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// What is kept of a slot's entity from one round to the next.
#[derive(Default)]
struct CapturedSlot {
    parts: PartCache,
    /// The variant of [`LocalOrigin`] for which its authored values were looked up. `None` forces a new look-up.
    origin: Option<u8>,
    /// If its parent is not replicated: its transform in the nearest ancestor that is.
    lifted: Option<Box<Transform>>,
    /// If it is a prefab's root: the other members.
    members: Vec<Entity>,
    /// The tick at which the latest RPC payload that mentions it was sent.
    mentioned_at: Option<u64>,
    /// Its pose when an RPC payload last mentioned it in this round.
    last_pose: Option<Pose>,
    /// Its last state once it is despawned, while clients may have yet to deliver that payload.
    departed: Option<Box<State>>,
}

/// Captures a server's world once for each snapshot, which is one *round*.
pub(in crate::net) struct Capture {
    pub ids: NetIds,
    pub history: History,
    pub offers: Offers,
    pub templates: Templates,
    pub spawns: SpawnRecords,
    /// The members that have left a prefab's root which may be hidden. They are sent whole, as if spawned by hand.
    pub detached: BTreeSet<Entity>,
    input: InputType,
    /// The slots that the latest round has captured, in order. The states of all others are as they were.
    pub latest: Vec<usize>,
    /// Has each round capture every slot, and panic if that changes one which would have been left out.
    pub is_audited: bool,
    changes: Changes,
    captured_slots: Vec<CapturedSlot>,
    /// The state that is being written, kept for its buffers.
    state: State,
    /// For each member of a prefab, the root and its index in that prefab. An entry counts only if the root agrees.
    members: EntityMap<(Entity, usize)>,
    /// By table, the derived types that its entities may have, and the version of the world's layout that this is for.
    derived_by_table: (u64, Vec<Option<Vec<usize>>>),
    /// The empty slots.
    free: BTreeSet<usize>,
    /// The slot of the resources.
    resources: Option<usize>,
    ids_changed: bool,
    /// The derived types that have ever had a large value. Their changes are tracked from then on.
    large_types: BTreeSet<usize>,
    unlisted: Unlisted,
    /// The slots that RPC payloads have mentioned since the last round, each with its pose at the time.
    mentioned: Vec<(usize, Option<Pose>)>,
    /// The states of the entities that those payloads mention and that have no slot yet.
    mentioned_without_slot: BTreeMap<Entity, State>,
    /// The slots whose entities were despawned in this round after an RPC payload mentioned them.
    departing: Vec<usize>,
    /// The same slots, each with the tick of that payload, until `take_departures` takes them.
    departures: Vec<(usize, u64)>,
    faults: Vec<Error>,
}

impl Capture {
    /// Starts from the `scene`'s entities as they are now, which must be as each client makes them.
    pub fn new(world: &World, scene: &[Entity], input: InputType) -> Self {
        let (mut capture, states) = Self::of_scene(world, scene, input);
        capture.history = History::new(states);
        capture
    }

    /// Returns a capture with no history, and the state of each of the scene's entities.
    pub fn of_scene(world: &World, scene: &[Entity], input: InputType) -> (Self, Vec<State>) {
        let mut capture = Self {
            ids: NetIds::of_scene(scene),
            history: History::default(),
            offers: Offers::default(),
            templates: Templates::new(world, scene),
            spawns: SpawnRecords::default(),
            detached: BTreeSet::new(),
            input,
            latest: Vec::new(),
            is_audited: false,
            changes: Changes::new(&input),
            captured_slots: Vec::new(),
            state: State::default(),
            members: EntityMap::default(),
            derived_by_table: (0, Vec::new()),
            free: BTreeSet::new(),
            resources: None,
            ids_changed: false,
            large_types: BTreeSet::new(),
            unlisted: Unlisted::default(),
            mentioned: Vec::new(),
            mentioned_without_slot: BTreeMap::new(),
            departing: Vec::new(),
            departures: Vec::new(),
            faults: Vec::new(),
        };
        capture.captured_slots.resize_with(scene.len(), CapturedSlot::default);
        scene.iter().for_each(|&root| capture.note_members(world, root));
        let state_of = |slot| {
            let mut state = State::default();
            capture.write_state(world, (0, slot), &|_| &[], &mut state);
            state
        };
        let states = (0..scene.len()).map(state_of).collect();
        (capture, states)
    }

    /// Continues in another world, in which the entities of the scene are `scene`. Some of them may be dead.
    pub fn move_to(&mut self, world: &World, scene: &[Entity]) {
        self.ids = NetIds::of_scene(&[]);
        for (slot, &entity) in scene.iter().enumerate() {
            self.ids.reserve(slot);
            if world.contains(entity) && self.ids.slot(entity).is_none() {
                self.ids.bind(slot, 0, entity);
            }
        }
        self.captured_slots.iter_mut().for_each(|captured| captured.origin = None);
        (self.changes, self.derived_by_table) = (Changes::new(&self.input), Default::default());
        self.spawns.keys = Default::default();
        self.ids_changed = true;
    }

    /// Adds the enlisted entities, as they are at `tick`, to the history.
    pub fn update(&mut self, world: &World, tick: u64, upcoming: Upcoming<'_>) -> Result<()> {
        self.age_predicted_spawns(world, tick);
        self.spread_changes(world);
        self.history.begin_round();
        self.offers.begin_round();
        let mut due = std::mem::take(&mut self.latest);
        self.changes.take_slots(&mut due);
        due.iter().for_each(|&slot| self.capture_slot(world, (tick, slot), upcoming));
        if self.is_audited {
            (0..self.ids.slots())
                .filter(|it| due.binary_search(it).is_err())
                .for_each(|it| self.audit(world, tick, it));
        }
        (self.latest, self.ids_changed) = (due, false);
        self.history.end_round();
        Error::all(self.faults.drain(..).chain(self.unlisted.check(world).err()))
    }

    fn capture_slot(&mut self, world: &World, (tick, slot): (u64, usize), upcoming: Upcoming<'_>) {
        let mut state = std::mem::take(&mut self.state);
        let (placement, mut is_volatile) = self.write_state(world, (tick, slot), upcoming, &mut state);
        if let (Err(_), Some(entity)) = (self.history.publish(slot, &mut state, placement), self.ids.entity(slot)) {
            let cause = format!("the names of its components and lost members take over {MAX_STATE_BYTES} bytes");
            self.faults
                .push(Error::new(ErrorKind::Limit, format!("only the pose of entity {entity} is sent: {cause}")));
            is_volatile = true;
        }
        if is_volatile || !self.history.is_still(slot) {
            self.changes.note_slot(slot);
        }
        self.state = state;
    }

    fn audit(&mut self, world: &World, tick: u64, slot: usize) {
        let mut state = State::default();
        let (placement, _) = self.write_state(world, (tick, slot), &|_| &[], &mut state);
        let published = (self.history.current(slot), self.history.predictors(slot).map(|it| it.1));
        assert_eq!((&state, Some(placement)), published, "tick {tick} has missed a change to slot {slot}");
    }

    /// Also returns whether the state is volatile: it may change with no trace, so the next round must look again.
    fn write_state(
        &mut self,
        world: &World,
        (tick, slot): (u64, usize),
        upcoming: Upcoming<'_>,
        state: &mut State,
    ) -> (Placement, bool) {
        let mut captured_slots = std::mem::take(&mut self.captured_slots);
        let (captured, entity, mut placement) =
            (&mut captured_slots[slot], self.ids.entity(slot), Placement::default());
        state.clear();
        if let Some(entity) = entity {
            self.write_header(world, Some(slot), entity, captured, state);
            placement = self.write_motion(world, Bodies::of(world), (entity, captured), state, upcoming);
            self.renew_key(entity, state.prediction_target);
        } else if let Some(departed) = &captured.departed {
            state.clone_from(departed);
        }
        let (CapturedSlot { parts, lifted, .. }, ids_changed) = (captured, self.ids_changed);
        let round =
            &mut Round { world, ids: &self.ids, tick, ids_changed, has_reference: false, faults: &mut self.faults };
        let subject = entity.unwrap_or(Entity::PLACEHOLDER);
        for &index in derived_types(&mut self.derived_by_table, world, subject) {
            let ty = &catalog()[index];
            match lifted.as_deref().filter(|_| index == transform_part().0) {
                _ if !ty.has_own_part(world, subject) => {}
                Some(lifted) => parts.write_value(round, subject, state, index, &|out| write_scale(lifted, out)),
                None => parts.write_value(round, subject, state, index, &|out| _ = (ty.encode)(world, subject, out)),
            }
        }
        if self.resources == Some(slot) {
            write_resources(round, parts, state);
        }
        parts.write_built_ins(round, subject, state);
        if !self.history.has_words(slot, state) {
            parts.spill(round, subject, state, |ty| {
                self.large_types.extend((!catalog()[ty].is_built_in()).then_some(ty))
            });
        }
        let has_offers = parts.offer(slot, state, &mut self.offers);
        if round.has_reference || parts.has_reference() {
            self.changes.referrers.insert(slot);
        }
        let is_volatile = has_offers
            || self.resources == Some(slot)
            || captured_slots[slot].departed.is_some()
            || Header::role(&state.words).is_some_and(Role::has_input)
            || entity.is_some_and(|entity| world.is_busy(entity));
        self.captured_slots = captured_slots;
        (placement, is_volatile)
    }

    /// The state of an entity that has no slot. Its large values are never sent.
    fn state_of(&mut self, world: &World, entity: Entity) -> State {
        let (mut captured, mut state) = (CapturedSlot::default(), State::default());
        self.write_header(world, None, entity, &mut captured, &mut state);
        self.write_motion(world, Bodies::of(world), (entity, &captured), &mut state, &|_| &[]);
        let round = &mut Round {
            world,
            ids: &self.ids,
            tick: 0,
            ids_changed: false,
            has_reference: false,
            faults: &mut Vec::new(),
        };
        for (index, ty) in derived().filter(|(_, ty)| ty.has_own_part(world, entity)) {
            captured.parts.write_value(round, entity, &mut state, index, &|out| _ = (ty.encode)(world, entity, out));
        }
        captured.parts.write_built_ins(round, entity, &mut state);
        captured.parts.spill(round, entity, &mut state, |_| ());
        state
    }

    /// Notes the members of the prefab that `root` is the root of, if it is one.
    fn note_members(&mut self, world: &World, root: Entity) {
        let entities = world.get_optional::<FromPrefab>(root).map_or(&[][..], FromPrefab::entities);
        let members = entities.get(1..).unwrap_or_default();
        // A despawned member would displace the entity that has its index now.
        for (index, &member) in (1..).zip(members).filter(|(_, member)| world.contains(**member)) {
            self.members.insert(member, (root, index));
        }
        if let Some(slot) = self.ids.slot(root).filter(|&slot| self.captured_slots[slot].members != members) {
            self.changes.entities.append(&mut self.captured_slots[slot].members);
            self.captured_slots[slot].members.extend_from_slice(members);
        }
    }

    /// The root of the prefab that the entity is a member of, and its index in that prefab.
    fn membership(&self, world: &World, entity: Entity) -> Option<(Entity, usize)> {
        let &(root, index) = self.members.get(entity)?;
        (world.get_optional::<FromPrefab>(root)?.entities().get(index) == Some(&entity)).then_some((root, index))
    }

    fn write_header(
        &mut self,
        world: &World,
        slot: Option<usize>,
        entity: Entity,
        captured: &mut CapturedSlot,
        state: &mut State,
    ) {
        let is_attached =
            |(root, _): &(Entity, usize)| self.ids.slot(*root).is_some() && !self.detached.contains(&entity);
        let membership = slot.and_then(|_| self.membership(world, entity)).filter(is_attached);
        let (origin, kind) = match (membership, world.get_optional::<FromPrefab>(entity)) {
            (Some((root, index)), _) => (LocalOrigin::Member { root, index }, 2),
            (_, Some(prefab)) => (LocalOrigin::Root(prefab, &self.detached), 1),
            _ => (LocalOrigin::Plain, 0),
        };
        let generation = slot.map_or(1, |slot| self.ids.generation(slot));
        if captured.origin.replace(kind) != Some(kind) {
            let (root, index) = membership.unwrap_or((entity, 0));
            captured.parts.start_over(match world.get_optional::<FromPrefab>(root) {
                Some(prefab) => self.templates.member(prefab.name(), index),
                None => self.templates.plain(slot.unwrap_or(0), generation),
            });
        }
        let (parent, lifted) = sent_frame(world, &self.ids, entity);
        captured.lifted = lifted.map(Box::new);
        state.owner = world.get_optional::<Owner>(entity).map(|owner| owner.0.to_bits());
        let (has_owner, has_input) = (state.owner.is_some(), (self.input.has)(world, entity));
        let header = |is_mine| (generation, Role::of(is_mine, has_owner, has_input), parent);
        state::write_header(&mut state.words, &self.ids, header(false), origin);
        if has_owner {
            state::write_header(&mut state.owner_words, &self.ids, header(true), origin);
        }
    }
}

/// The catalog indices of the derived types that the entity may have.
fn derived_types<'a>(
    (version, by_table): &'a mut (u64, Vec<Option<Vec<usize>>>),
    world: &World,
    entity: Entity,
) -> &'a [usize] {
    if std::mem::replace(version, world.layout_version()) != world.layout_version() {
        by_table.clear();
    }
    let Some(table) = world.table_of(entity) else { return &[] };
    at_or_default(by_table, table).get_or_insert_with(|| {
        derived()
            .filter(|(_, ty)| ty.component.is_some_and(|it| world.may_have(table, it.pool())))
            .map(|it| it.0)
            .collect()
    })
}

/// Writes the state of the resources. Any client may predict them, so every snapshot carries their changes.
fn write_resources(round: &mut Round<'_>, parts: &mut PartCache, state: &mut State) {
    let world = round.world;
    state::write_header(&mut state.words, round.ids, (0, Role::Foreign, None), LocalOrigin::Resources);
    state.prediction_target = PredictionTarget::Everybody;
    for (index, ty) in resources() {
        if (ty.has)(world, Entity::PLACEHOLDER) {
            let encode = |out: &mut super::words::Writer<'_>| _ = (ty.encode)(world, Entity::PLACEHOLDER, out);
            parts.write_value(round, Entity::PLACEHOLDER, state, index, &encode);
        } else {
            parts.forget(index);
        }
    }
}
