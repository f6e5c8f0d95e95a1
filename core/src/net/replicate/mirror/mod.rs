//! The client's half: makes its world follow the states that it is sent.

mod departures;
mod interpolation;
mod parts;
mod resources;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem::discriminant;
use std::rc::Rc;

pub(in crate::net) use self::departures::Presence;
use self::interpolation::InterpolatedPose;
pub(in crate::net) use self::parts::Wanted;
use self::parts::{Recheck, SlotEntity};
use super::authored::{Authored, Templates};
use super::capture::Capture;
use super::ids::{NULL_REFERENCE, NetIds};
use super::large::LargeReceiver;
use super::state::{Header, Role, SentOrigin};
use super::words::unpack_text;
use crate::ecs::{Entity, Predicted, Stowed, World, at_or_default};
use crate::net::input::InputType;
use crate::net::players::Mine;
use crate::net::wire::history::{PredictionTarget, State};
use crate::net::wire::motion::UpdateTier;
use crate::net::wire::track::Sample;
use crate::net::wire::{MAX_SLOTS, Word};
use crate::scene::FromPrefab;
use crate::{Error, ErrorKind, Result};

/// A few bytes spawn a whole prefab, so a client counts what it is made to hold.
const MAX_ENTITIES: usize = 2 * MAX_SLOTS;

/// The most ticks that a new entity waits for its parent, to which its pose is relative.
const PATIENCE_TICKS: f64 = 60.0;

/// What has been done to a slot's entity.
#[derive(Default)]
struct Applied {
    /// Its last state, so that only the components that differ are written and count as changed.
    sample: Sample,
    authored: Option<Rc<Authored>>,
    /// Whether the entity may differ from that state, because of a hook, prediction, or an unresolved reference.
    is_stale: bool,
    /// Whether interpolation has blended its components towards the next state.
    is_blended: bool,
    /// Whether the slot is in `Mirror::waiting`.
    is_waiting: bool,
    /// Whether it lacks the parent that its pose is relative to. It then stays where it is.
    is_orphaned: bool,
    /// The time since which its creation has waited for its parent.
    deferred_since: Option<f64>,
    /// While it is predicted, interpolation skips it. Afterwards interpolation only moves it, until it has caught up.
    is_predicted: bool,
    /// By how many ticks its interpolation is behind that of the other entities.
    lag: f64,
}

pub(in crate::net) struct Mirror {
    pub ids: NetIds,
    pub large: LargeReceiver,
    /// The tick up to which every RPC payload has been delivered.
    pub delivered_tick: u64,
    input: InputType,
    templates: Templates,
    applied: Vec<Applied>,
    /// The server time that interpolation has reached, in ticks.
    now: f64,
    /// The slots whose states refer to an entity that has not arrived.
    waiting: Vec<usize>,
    /// Whether an entity has arrived or changed parents since the `waiting` slots were last tried.
    progressed: bool,
    /// Whether the creation of any entity is waiting for its parent.
    has_deferred: bool,
    /// What this batch has spawned, whose hooks have yet to run, and the slots that it has given a new entity.
    unhooked: HashSet<Entity>,
    created: Vec<usize>,
    /// The entities to despawn at the end of the batch, so that a child that changes parents is not taken along.
    departed: Vec<Entity>,
    /// The slots whose entities the server has despawned, and which wait for the RPC payloads that mention them.
    pending_despawns: BTreeSet<usize>,
    /// The slots whose entities are back for one tick only, and whether their remove hooks have run already.
    respawned: Vec<(usize, bool)>,
    /// What prediction has lately removed or overwritten: the tick, the entity, and the type's catalog index.
    predicted_removals: Vec<(u64, Entity, usize)>,
    /// The cosmetic components that prediction has got wrong, by slot and type, until they are corrected.
    pub mispredicted_looks: Vec<(usize, usize)>,
    /// The keys of what predicted code has spawned, here or on the server.
    pub spawn_keys: HashMap<Entity, u32>,
    /// By slot, the interpolated pose of each remote player, which is kept even while that player is predicted.
    interpolated: BTreeMap<usize, InterpolatedPose>,
    /// By slot, the scene's entities that have gone: they may only be hidden, and no prefab could make them again.
    stowed: HashMap<usize, Stowed>,
    /// The entities in `departed` that go to `stowed` instead of being despawned, with their slots.
    to_stow: HashMap<Entity, usize>,
    /// The references to the entities that this batch has made for a second time.
    returned: HashSet<Word>,
}

impl Mirror {
    /// The `scene`'s entities must be as the server made them.
    pub fn new(world: &World, scene: &[Entity], input: InputType) -> Self {
        let (Capture { ids, templates, .. }, states) = Capture::of_scene(world, scene, input);
        let applied = |(slot, State { words, pose, momentum, extras, prediction_target, .. })| {
            let is_predicted = prediction_target == PredictionTarget::Everybody;
            let level = if is_predicted { UpdateTier::Exact } else { UpdateTier::Frequent };
            let sample = Sample { tick: 0, level, words: words.into(), pose, momentum, extras: extras.into() };
            Applied {
                sample,
                authored: Some(templates.plain(slot, 0)),
                is_predicted,
                is_stale: true,
                ..Applied::default()
            }
        };
        Self {
            applied: states.into_iter().enumerate().map(applied).collect(),
            ids,
            large: LargeReceiver::default(),
            delivered_tick: 0,
            input,
            templates,
            now: 0.0,
            waiting: Vec::new(),
            progressed: false,
            has_deferred: false,
            unhooked: HashSet::new(),
            created: Vec::new(),
            departed: Vec::new(),
            pending_despawns: BTreeSet::new(),
            respawned: Vec::new(),
            predicted_removals: Vec::new(),
            mispredicted_looks: Vec::new(),
            spawn_keys: HashMap::new(),
            interpolated: BTreeMap::new(),
            stowed: HashMap::new(),
            to_stow: HashMap::new(),
            returned: HashSet::new(),
        }
    }

    /// The state that the slot was last given: at first, the scene's.
    pub fn given(&self, slot: usize) -> Option<&Sample> {
        self.applied.get(slot).map(|applied| &applied.sample)
    }

    pub fn is_predicted(&self, slot: usize) -> bool {
        self.applied.get(slot).is_some_and(|applied| applied.is_predicted)
    }

    pub fn predicted(&self) -> impl Iterator<Item = usize> {
        (0..self.applied.len()).filter(|&slot| self.is_predicted(slot))
    }

    /// Runs `changes` as one: hooks see all that they make, and references among them are resolved.
    pub fn batch(&mut self, world: &mut World, changes: impl FnOnce(&mut Self, &mut World)) {
        world.postpone_hooks(|world| {
            changes(self, world);
            self.repair_references(world);
            while std::mem::take(&mut self.progressed) {
                for slot in std::mem::take(&mut self.waiting) {
                    self.applied[slot].is_waiting = false;
                    // One that is predicted is compared with every snapshot anyway.
                    if !self.is_predicted(slot) || world.is_predicting() {
                        self.apply_again(world, slot);
                    }
                }
            }
        });
        world.postpone_hooks(|world| self.repair_references(world));
        self.unhooked.clear();
        for slot in std::mem::take(&mut self.created) {
            self.overrule_hooks(world, slot).unwrap_or_else(|error| world.report(error));
        }
        self.despawn_departed(world);
    }

    /// Reverts what prediction has written to an entity that it does not predict.
    pub fn repair(&mut self, world: &mut World, entity: Entity) {
        self.ids.slot(entity).into_iter().for_each(|slot| self.refresh(world, slot));
    }

    /// Reapplies the states that may refer to an entity which was hidden and has returned, since its old id is dead.
    fn repair_references(&mut self, world: &mut World) {
        let returned = std::mem::take(&mut self.returned);
        for slot in (0..self.applied.len()).take_while(|_| !returned.is_empty()) {
            if self.applied[slot].sample.words.iter().skip(2).any(|word| returned.contains(word))
                || self.large.has_any(slot)
            {
                self.refresh(world, slot);
            }
        }
    }

    /// Checks all of an entity that is not predicted against its state.
    fn refresh(&mut self, world: &mut World, slot: usize) {
        if let Some(applied) = self.applied.get_mut(slot).filter(|applied| !applied.is_predicted) {
            applied.is_stale = true;
            self.apply_again(world, slot);
        }
    }

    fn apply_again(&mut self, world: &mut World, slot: usize) {
        let sample = self.applied[slot].sample.clone();
        self.apply(world, slot, &sample).unwrap_or_else(|error| world.report(error));
        self.place(world, slot, &sample);
    }

    fn place(&self, world: &mut World, slot: usize, sample: &Sample) {
        let entity = self.living(world, slot, sample).filter(|_| !self.is_orphaned(slot));
        entity.into_iter().for_each(|entity| sample.pose.place(world, entity));
    }

    pub fn is_orphaned(&self, slot: usize) -> bool {
        self.applied.get(slot).is_some_and(|applied| applied.is_orphaned)
    }

    /// Gives a slot a state ahead of interpolation, and sets whether it is predicted from now on.
    pub fn correct(&mut self, world: &mut World, slot: usize, sample: &Sample, is_predicted: bool) -> Result<()> {
        let applied = at_or_default(&mut self.applied, slot);
        (applied.is_predicted, applied.is_stale) = (is_predicted && !sample.words.is_empty(), true);
        self.apply(world, slot, sample)?;
        self.place(world, slot, sample);
        Ok(())
    }

    /// Notes that a predicted entity was already in this state.
    pub fn confirm(&mut self, world: &mut World, slot: usize, sample: &Sample) {
        let last = std::mem::replace(&mut self.applied[slot].sample, sample.clone());
        if sample.is_departed() {
            self.applied[slot].is_predicted = false;
            self.apply_despawn(slot, sample);
        } else if let Some(entity) = self.ids.entity(slot)
            && let Some(header) = Header::read(&sample.words)
        {
            self.drop_stray_members(world, entity, &header);
            if !(Rc::ptr_eq(&last.words, &sample.words) && self.large.is_empty()) {
                self.announce(
                    world,
                    SlotEntity { slot, entity },
                    &header,
                    Header::read(&last.words).as_ref(),
                    sample.tick,
                );
            }
        }
    }

    /// Binds an entity that prediction spawned to `slot`.
    pub fn adopt(&mut self, slot: usize, generation: u32, entity: Entity) {
        self.departed.extend(self.ids.release(slot));
        self.ids.bind(slot, generation, entity);
        at_or_default(&mut self.applied, slot).sample = Sample::default();
        self.progressed = true;
    }

    /// Applies all of a state except its pose.
    fn apply(&mut self, world: &mut World, slot: usize, sample: &Sample) -> Result<()> {
        self.apply_words(world, slot, sample).and_then(|()| self.show_input(world, slot, sample))
    }

    fn apply_words(&mut self, world: &mut World, slot: usize, sample: &Sample) -> Result<()> {
        let applied = &mut self.applied[slot];
        let last = std::mem::replace(&mut applied.sample, sample.clone());
        let mut recheck = Recheck {
            is_stale: std::mem::take(&mut applied.is_stale),
            is_blended: std::mem::take(&mut applied.is_blended),
            is_after_hooks: false,
            ticks: [last.tick, sample.tick],
        };
        let (living, is_of_resources) = (self.living(world, slot, sample), Header::is_of_resources(&sample.words));
        let is_same = Rc::ptr_eq(&last.words, &sample.words) && !recheck.is_stale && !recheck.is_blended;
        if sample.is_departed() && (!self.apply_despawn(slot, sample) || living.is_none())
            || is_same && (living.is_some() || is_of_resources)
        {
            return Ok(());
        }
        let header = Header::read(&sample.words).ok_or_else(nonsense)?;
        let last = Header::read(&last.words).filter(|_| living.is_some() || is_of_resources);
        let is_resolved = if is_of_resources {
            self.play_resources(world, slot, &header, last.as_ref(), recheck)?
        } else if let Some(entity) = if living.is_some() { living } else { self.create(world, slot, &header)? } {
            let may_have_root = recheck.is_stale && matches!(header.origin, SentOrigin::Member { .. });
            if may_have_root
                || last.as_ref().is_none_or(|last| discriminant(&last.origin) != discriminant(&header.origin))
            {
                self.applied[slot].authored = Some(self.find_authored(world, slot, &header));
                recheck.is_stale = true;
            }
            self.update(world, SlotEntity { slot, entity }, &header, last.as_ref(), recheck)?
        } else {
            false
        };
        let applied = &mut self.applied[slot];
        applied.is_stale = !is_resolved;
        if !is_resolved && !std::mem::replace(&mut applied.is_waiting, true) {
            self.waiting.push(slot);
        }
        Ok(())
    }

    /// The slot's entity, if it is alive and is the one that `sample` describes.
    pub fn living(&self, world: &World, slot: usize, sample: &Sample) -> Option<Entity> {
        self.bound(slot, sample).filter(|&entity| world.contains(entity))
    }

    /// Like [`living`](Self::living), but also if prediction has despawned the entity.
    pub fn bound(&self, slot: usize, sample: &Sample) -> Option<Entity> {
        self.ids.entity(slot).filter(|_| sample.words.first() == Some(&self.ids.generation(slot).into()))
    }

    /// Gives the slot a new entity; `None` while that waits for its parent, or for the root of its prefab.
    fn create(&mut self, world: &mut World, slot: usize, header: &Header<'_>) -> Result<Option<Entity>> {
        self.departed.extend(self.ids.release(slot));
        let deferred_since = &mut self.applied[slot].deferred_since;
        match header.origin {
            SentOrigin::Member { root, .. } if self.ids.resolve(root).is_none() => return Ok(None),
            SentOrigin::Member { .. } => {}
            _ if self.ids.is_yet_to_come(header.parent)
                && self.now - *deferred_since.get_or_insert(self.now) < PATIENCE_TICKS =>
            {
                self.has_deferred = true;
                return Ok(None);
            }
            _ => {}
        }
        self.spawn(world, slot, header).map(Some)
    }

    fn spawn(&mut self, world: &mut World, slot: usize, header: &Header<'_>) -> Result<Entity> {
        if world.len() >= MAX_ENTITIES {
            return Err(Error::new(ErrorKind::Limit, format!("a client holds at most {MAX_ENTITIES} entities")));
        }
        let (is_back, stowed) = (self.ids.generation(slot) == header.generation, self.stowed.remove(&slot));
        let found = match header.origin {
            _ if is_back && stowed.is_some() => stowed.map(|stowed| world.unstow(stowed)),
            SentOrigin::Root { name, .. } => {
                let name = unpack_text(name).filter(|name| !name.contains(char::is_control)).ok_or_else(nonsense)?;
                let root = world.spawn_prefab(&name).map_err(|error| world.report(error)).ok();
                let prefab = root.and_then(|root| world.get_optional::<FromPrefab>(root));
                self.unhooked.extend(prefab.iter().flat_map(|prefab| prefab.entities()));
                root
            }
            SentOrigin::Member { root, index } => {
                let member = self.ids.resolve(root).and_then(|root| member(world, root, index));
                member.filter(|&member| self.ids.slot(member).is_none())
            }
            SentOrigin::Plain | SentOrigin::Resources => None,
        };
        let entity = found.unwrap_or_else(|| world.spawn(()));
        self.unhooked.extend(found.is_none().then_some(entity));
        self.ids.bind(slot, header.generation, entity);
        self.returned.extend(is_back.then(|| self.ids.reference(entity)));
        self.applied[slot].deferred_since = None;
        self.created.push(slot);
        self.progressed = true;
        Ok(entity)
    }

    /// Whether the slot holds a prefab's member whose root has arrived after it. Only the root names the prefab, whose
    /// values the member's state omits.
    pub fn has_found_root(&mut self, world: &World, slot: usize, header: &Header<'_>) -> bool {
        matches!(header.origin, SentOrigin::Member { .. }) && {
            let found = self.find_authored(world, slot, header);
            self.applied[slot].authored.as_ref().is_none_or(|known| !Rc::ptr_eq(known, &found))
        }
    }

    fn find_authored(&mut self, world: &World, slot: usize, header: &Header<'_>) -> Rc<Authored> {
        let found = match header.origin {
            SentOrigin::Root { name, .. } => unpack_text(name).map(|name| self.templates.member(&name, 0)),
            SentOrigin::Member { root, index } => {
                let prefab = self.ids.resolve(root).and_then(|root| world.get_optional::<FromPrefab>(root));
                // A member keeps its prefab's values while its root is hidden.
                let known = || self.applied[slot].authored.clone();
                prefab.map(|prefab| self.templates.member(prefab.name(), index)).or_else(known)
            }
            SentOrigin::Plain | SentOrigin::Resources => Some(self.templates.plain(slot, header.generation)),
        };
        found.unwrap_or_else(|| self.templates.none())
    }

    /// Writes what differs, and says whether every entity that it refers to was there. `last` is the state that the
    /// entity was given before, if any.
    fn update(
        &mut self,
        world: &mut World,
        target @ SlotEntity { slot, entity }: SlotEntity,
        header: &Header<'_>,
        last: Option<&Header<'_>>,
        recheck: Recheck,
    ) -> Result<bool> {
        self.drop_stray_members(world, entity, header);
        let has_root = !matches!(header.origin, SentOrigin::Member { root, .. } if self.ids.is_yet_to_come(root));
        set_marker(world, entity, Predicted, self.is_predicted(slot))?;
        set_marker(world, entity, Mine, header.role.is_mine())?;
        match (header.role, (self.input.has)(world, entity)) {
            (Role::Steered, false) => (self.input.insert)(world, entity)?,
            (role, true) if !role.has_input() => (self.input.remove)(world, entity)?,
            (role, true) if last.is_some_and(|last| last.role != role) => {
                (self.input.set)(world, entity, None)?;
            }
            _ => {}
        }
        let is_resolved = self.write_parts(world, target, header, last, recheck)?;
        self.announce(world, target, header, last, recheck.ticks[1]);
        let is_linked = self.set_parent(world, entity, header.parent);
        self.applied[slot].is_orphaned = !is_linked && last.is_some();
        Ok(is_linked && is_resolved && has_root)
    }

    /// Spawning a prefab makes all of its members. This despawns those that stand for no entity of the server's.
    fn drop_stray_members(&mut self, world: &World, entity: Entity, header: &Header<'_>) {
        let has_no_slot = |member: &Entity| self.ids.slot(*member).is_none();
        match header.origin {
            // A member that has a slot is despawned by its own state.
            SentOrigin::Root { gone, .. } => {
                let gone = gone.iter().filter_map(|&index| member(world, entity, index.try_into().ok()?));
                self.departed.extend(gone.filter(has_no_slot));
            }
            // A root that comes back to a client brings a second copy of each member that had stayed.
            SentOrigin::Member { root, index } => {
                let duplicate = self.ids.resolve(root).and_then(|root| member(world, root, index));
                self.departed.extend(duplicate.filter(has_no_slot));
            }
            SentOrigin::Plain | SentOrigin::Resources => {}
        }
    }

    /// Returns false while the parent is missing, or is still this entity's descendant because it has yet to be moved.
    fn set_parent(&mut self, world: &mut World, entity: Entity, parent: Word) -> bool {
        let wanted = self.ids.resolve(parent);
        if wanted.is_none() && parent != NULL_REFERENCE {
            return false;
        }
        if wanted == world.parent(entity) {
            return true;
        }
        let moved = match wanted {
            Some(parent) => world.set_parent(entity, parent),
            None => world.clear_parent(entity),
        };
        self.progressed |= moved.is_ok();
        moved.is_ok()
    }
}

impl Sample {
    /// Whether the slot is empty, or holds only the last state of an entity that has been despawned.
    pub(in crate::net) fn is_departed(&self) -> bool {
        self.words.is_empty() || Header::last_mention(&self.words).is_some()
    }
}

fn set_marker<T: crate::ecs::Component>(world: &mut World, entity: Entity, marker: T, wanted: bool) -> Result<()> {
    match (wanted, world.has::<T>(entity)) {
        (true, false) => world.insert(entity, marker),
        (false, true) => world.remove::<T>(entity),
        _ => Ok(()),
    }
}

/// The member of `root`'s prefab that has this index, if it is alive.
fn member(world: &World, root: Entity, index: usize) -> Option<Entity> {
    world.get_optional::<FromPrefab>(root)?.entities().get(index).copied().filter(|&member| world.contains(member))
}

fn nonsense() -> Error {
    Error::new(ErrorKind::Invalid, "the server sent an entity that makes no sense")
}
