//! The client's half: makes its world follow the states that it is sent.

use std::rc::Rc;

use super::capture::Capture;
use super::catalog::{catalog, transform_part};
use super::ids::{NOBODY, NetIds};
use super::state::{Header, Origin, Role};
use super::words::{Reader, Writer, agree, unpack_text};
use crate::ecs::{Entity, Predicted, World, at_or_default};
use crate::net::input::InputType;
use crate::net::players::Mine;
use crate::net::wire::history::{Standing, State};
use crate::net::wire::motion::Level;
use crate::net::wire::receiver::SnapshotReceiver;
use crate::net::wire::track::{Sample, Shown};
use crate::net::wire::{MAX_SLOTS, Word};
use crate::scene::FromPrefab;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// A few bytes spawn a whole prefab, so a client counts what it is made to hold.
const MAX_ENTITIES: usize = 2 * MAX_SLOTS;

/// What has been done to a slot's entity.
#[derive(Default)]
struct Applied {
    /// Its last state, so that only the components that differ are written and count as changed.
    sample: Sample,
    /// Whether the entity may have left that state: by blending, by prediction, or for want of another entity.
    is_stale: bool,
    is_blended: bool,
    /// Whether the slot is in `Mirror::waiting`.
    is_waiting: bool,
    /// While it is predicted, playback passes it by. Afterwards playback only moves it, until it has caught up.
    is_predicted: bool,
}

pub(in crate::net) struct Mirror {
    pub ids: NetIds,
    input: InputType,
    applied: Vec<Applied>,
    /// The slots whose states refer to an entity that has not arrived.
    waiting: Vec<usize>,
    /// Whether an entity has arrived or changed parents since they were last tried.
    progressed: bool,
    /// Despawned last, so that a child that moved to another parent is not taken along.
    departed: Vec<Entity>,
}

impl Mirror {
    /// The `scene`'s entities must be as the server made them.
    pub fn new(world: &World, scene: &[Entity], input: InputType) -> Self {
        let (capture, states) = Capture::of_scene(world, scene, input);
        let applied = |State { words, pose, momentum, extras, standing, .. }| {
            let is_predicted = standing == Standing::Everybody;
            let level = if is_predicted { Level::Exact } else { Level::Brisk };
            let sample = Sample { tick: 0, level, words: words.into(), pose, momentum, extras: extras.into() };
            Applied { sample, is_predicted, ..Applied::default() }
        };
        let applied = states.into_iter().map(applied).collect();
        Self { ids: capture.ids, input, applied, waiting: Vec::new(), progressed: false, departed: Vec::new() }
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

    /// Brings what is not predicted to the server's state at `tick`. Faults are reported to the world.
    pub fn play(&mut self, world: &mut World, snapshots: &mut SnapshotReceiver, tick: f64) {
        self.batch(world, |mirror, world| {
            snapshots.play(tick, |slot, shown| mirror.show(world, slot, &shown).unwrap_or_else(|it| world.report(it)));
        });
    }

    /// Runs `changes` as one: hooks see all that they make, and references among them are resolved.
    pub fn batch(&mut self, world: &mut World, changes: impl FnOnce(&mut Self, &mut World)) {
        world.postpone_hooks(|world| {
            changes(self, world);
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
        for entity in self.departed.drain(..) {
            // A parent may have taken it along.
            _ = world.despawn(entity);
        }
        world.flush();
    }

    /// Takes back what prediction has written to an entity that it does not predict.
    pub fn repair(&mut self, world: &mut World, entity: Entity) {
        if let Some(slot) = self.ids.slot(entity).filter(|&slot| !self.is_predicted(slot) && slot < self.applied.len())
        {
            self.applied[slot].is_stale = true;
            self.apply_again(world, slot);
        }
    }

    fn apply_again(&mut self, world: &mut World, slot: usize) {
        let sample = self.applied[slot].sample.clone();
        self.apply(world, slot, &sample).unwrap_or_else(|error| world.report(error));
        self.ids.entity(slot).into_iter().for_each(|entity| sample.pose.place(world, entity));
    }

    /// Gives a slot a state ahead of playback, and says from now on whether it is predicted.
    pub fn correct(&mut self, world: &mut World, slot: usize, sample: &Sample, is_predicted: bool) -> Result<()> {
        let applied = at_or_default(&mut self.applied, slot);
        (applied.is_predicted, applied.is_stale) = (is_predicted && !sample.words.is_empty(), true);
        self.apply(world, slot, sample)?;
        self.living(world, slot, sample).into_iter().for_each(|entity| sample.pose.place(world, entity));
        Ok(())
    }

    /// Notes that a predicted entity was already in this state.
    pub fn confirm(&mut self, world: &mut World, slot: usize, sample: &Sample) {
        let last = std::mem::replace(&mut self.applied[slot].sample, sample.clone());
        if let Some(entity) = self.ids.entity(slot).filter(|_| !Rc::ptr_eq(&last.words, &sample.words)) {
            announce(world, entity, &last.words, &sample.words);
        }
        if sample.words.is_empty() {
            self.applied[slot].is_predicted = false;
            self.departed.extend(self.ids.release(slot));
        }
    }

    /// Makes an entity that prediction spawned the one of `slot`.
    pub fn adopt(&mut self, slot: usize, generation: u32, entity: Entity) {
        self.departed.extend(self.ids.release(slot));
        self.ids.bind(slot, generation, entity);
        at_or_default(&mut self.applied, slot).sample = Sample::default();
        self.progressed = true;
    }

    fn show(&mut self, world: &mut World, slot: usize, &Shown { sample, fresh, towards }: &Shown<'_>) -> Result<()> {
        let applied = at_or_default(&mut self.applied, slot);
        if applied.is_predicted {
            return Ok(());
        }
        let is_overtaken = sample.tick < applied.sample.tick;
        if fresh && !is_overtaken {
            self.apply(world, slot, sample)?;
        }
        let Some(entity) = self.living(world, slot, sample) else { return Ok(()) };
        let same_frame = |other: &Sample| Header::frame(&other.words) == Header::frame(&sample.words);
        if is_overtaken && !same_frame(&self.applied[slot].sample) || transform_part().1.is_carried(world, entity) {
            return Ok(());
        }
        match towards.filter(|(next, _)| same_frame(next)) {
            Some((next, progress)) => {
                if next.pose != sample.pose && world.has::<Transform>(entity) {
                    let transform = world.get_mut::<Transform>(entity)?;
                    let [from, to] = [sample, next].map(|it| it.pose.with_scale(transform.scale));
                    transform.position = from.position + (to.position - from.position) * progress;
                    transform.rotation = from.rotation.lerp(to.rotation, progress);
                } else if fresh {
                    sample.pose.place(world, entity);
                }
                if !is_overtaken && !Rc::ptr_eq(&sample.words, &next.words) {
                    self.blend(world, slot, entity, [&sample.words, &next.words], progress)?;
                }
            }
            None => sample.pose.place(world, entity),
        }
        Ok(())
    }

    /// All but the pose.
    fn apply(&mut self, world: &mut World, slot: usize, sample: &Sample) -> Result<()> {
        let applied = &mut self.applied[slot];
        let last = std::mem::replace(&mut applied.sample, sample.clone()).words;
        let (is_stale, is_blended) = (std::mem::take(&mut applied.is_stale), std::mem::take(&mut applied.is_blended));
        if sample.words.is_empty() {
            self.departed.extend(self.ids.release(slot));
            return Ok(());
        }
        let living = self.living(world, slot, sample);
        if living.is_some() && Rc::ptr_eq(&last, &sample.words) && !is_stale && !is_blended {
            return Ok(());
        }
        let header = Header::read(&sample.words).ok_or_else(nonsense)?;
        let settled = match if living.is_some() { living } else { self.create(world, slot, &header)? } {
            Some(entity) => {
                announce(world, entity, if living.is_some() { &last } else { &[] }, &sample.words);
                let last = Header::read(&last).filter(|_| living.is_some() && !is_stale);
                self.update(world, slot, entity, &header, last.as_ref().map(|last| (last, is_blended)))?
            }
            None => false,
        };
        let applied = &mut self.applied[slot];
        applied.is_stale = !settled;
        if !settled && !std::mem::replace(&mut applied.is_waiting, true) {
            self.waiting.push(slot);
        }
        Ok(())
    }

    /// The slot's entity, if that is the one which `sample` speaks of.
    pub fn living(&self, world: &World, slot: usize, sample: &Sample) -> Option<Entity> {
        self.bound(slot, sample).filter(|&entity| world.contains(entity))
    }

    /// The same, even if prediction has despawned it.
    pub fn bound(&self, slot: usize, sample: &Sample) -> Option<Entity> {
        self.ids.entity(slot).filter(|_| sample.words.first() == Some(&self.ids.generation(slot).into()))
    }

    /// Gives the slot a new entity; `None` if that belongs to a prefab whose root has not arrived.
    fn create(&mut self, world: &mut World, slot: usize, header: &Header<'_>) -> Result<Option<Entity>> {
        self.departed.extend(self.ids.release(slot));
        if world.len() >= MAX_ENTITIES {
            return Err(Error::new(ErrorKind::Limit, format!("a client holds at most {MAX_ENTITIES} entities")));
        }
        let entity = match header.origin {
            Origin::Plain => world.spawn(()),
            Origin::Root { name, .. } => {
                let name = unpack_text(name).filter(|name| !name.contains(char::is_control)).ok_or_else(nonsense)?;
                world.spawn_prefab(&name).unwrap_or_else(|error| {
                    world.report(error);
                    world.spawn(())
                })
            }
            Origin::Member { root, index } => {
                let Some(root) = self.ids.resolve(root) else { return Ok(None) };
                let unclaimed = member(world, root, index).filter(|&member| self.ids.slot(member).is_none());
                unclaimed.unwrap_or_else(|| world.spawn(()))
            }
        };
        self.ids.bind(slot, header.generation, entity);
        self.progressed = true;
        Ok(Some(entity))
    }

    /// Writes what differs, and says whether every entity that it refers to was there. `last` is the state that the
    /// entity is known to be in, and whether it has been blended since.
    fn update(
        &mut self,
        world: &mut World,
        slot: usize,
        entity: Entity,
        header: &Header<'_>,
        last: Option<(&Header<'_>, bool)>,
    ) -> Result<bool> {
        if let Origin::Root { gone, .. } = header.origin {
            self.departed.extend(gone.iter().filter_map(|&index| member(world, entity, index.try_into().ok()?)));
        }
        let is_predicted = self.is_predicted(slot);
        set_marker(world, entity, Predicted, is_predicted)?;
        set_marker(world, entity, Mine, header.role != Role::Foreign)?;
        if header.role == Role::Steered && !(self.input.has)(world, entity) {
            (self.input.insert)(world, entity)?;
        }
        if last.is_none_or(|(last, _)| !last.parts().map(|part| part.0).eq(header.parts().map(|part| part.0))) {
            remove_absent(world, entity, header)?;
        }
        let (mut settled, mut own, mut rounded) = (true, Vec::new(), Vec::new());
        for (index, words) in header.parts() {
            let ty = &catalog()[index];
            let is_right = match last {
                Some((last, is_blended)) => last.part(index) == Some(words) && !(ty.blends && is_blended),
                // What was predicted well enough is more exact than what was sent.
                None if is_predicted => {
                    own.clear();
                    rounded.clear();
                    let out = Writer::new(&mut own, &self.ids, header.role != Role::Foreign);
                    (ty.encode)(world, entity, &mut out.noting(&mut rounded))
                        && agree(&own, rounded.iter().copied(), words)
                }
                None => false,
            };
            if !is_right {
                let mut from = Reader::new(words, &self.ids);
                (ty.set)(world, entity, &mut from)?;
                settled &= !from.met_stranger;
            }
        }
        Ok(self.set_parent(world, entity, header.parent) && settled)
    }

    /// Fails while the parent is missing, or is still this entity's descendant because its own move is yet to come.
    fn set_parent(&mut self, world: &mut World, entity: Entity, parent: Word) -> bool {
        let wanted = self.ids.resolve(parent);
        if wanted.is_none() && parent != NOBODY {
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

    fn blend(
        &mut self,
        world: &mut World,
        slot: usize,
        entity: Entity,
        states: [&[Word]; 2],
        progress: f32,
    ) -> Result<()> {
        let [Some(from), Some(to)] = states.map(Header::read) else { return Ok(()) };
        for (index, start) in from.parts().filter(|part| catalog()[part.0].blends) {
            if let Some(end) = to.part(index).filter(|&end| end != start) {
                self.applied[slot].is_blended = true;
                let ends = [start, end].map(|words| Reader::new(words, &self.ids));
                (catalog()[index].blend)(world, entity, ends, progress)?;
            }
        }
        Ok(())
    }
}

fn set_marker<T: crate::ecs::Component>(world: &mut World, entity: Entity, marker: T, wanted: bool) -> Result<()> {
    match (wanted, world.has::<T>(entity)) {
        (true, false) => world.insert(entity, marker),
        (false, true) => world.remove::<T>(entity),
        _ => Ok(()),
    }
}

/// Tells the entity of each component that the server has added or changed.
fn announce(world: &mut World, entity: Entity, last: &[Word], words: &[Word]) {
    let (last, Some(header)) = (Header::read(last), Header::read(words)) else { return };
    for (index, _) in
        header.parts().filter(|&(index, words)| last.as_ref().and_then(|it| it.part(index)) != Some(words))
    {
        (catalog()[index].announce)(world, entity);
    }
}

/// Removes the replicated components that the server's entity lacks. A base that arrives inside another stays.
fn remove_absent(world: &mut World, entity: Entity, header: &Header<'_>) -> Result<()> {
    for (index, ty) in catalog().iter().enumerate() {
        let sent = || header.parts().any(|(part, _)| part == index || ty.carriers.contains(&part));
        if (ty.has)(world, entity) && !sent() {
            (ty.remove)(world, entity)?;
        }
    }
    Ok(())
}

fn member(world: &World, root: Entity, index: usize) -> Option<Entity> {
    world.get_optional::<FromPrefab>(root)?.entities().get(index).copied().filter(|&member| world.contains(member))
}

fn nonsense() -> Error {
    Error::new(ErrorKind::Invalid, "the server sent an entity that makes no sense")
}
