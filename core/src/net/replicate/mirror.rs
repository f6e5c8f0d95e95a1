//! The client's half: makes its world follow the states that it is sent.

use super::capture::optional;
use super::catalog::catalog;
use super::ids::{NOBODY, NetIds};
use super::state::{Header, Origin, Role};
use super::words::{Reader, unpack_text};
use crate::ecs::{Entity, World, at_or_default};
use crate::net::input::InputType;
use crate::net::players::Mine;
use crate::net::wire::receiver::{Shown, SnapshotReceiver};
use crate::net::wire::{MAX_SLOTS, Word};
use crate::scene::FromPrefab;
use crate::{Error, ErrorKind, Result};

/// A few bytes spawn a whole prefab, so a client counts what it is made to hold.
const MAX_ENTITIES: usize = 2 * MAX_SLOTS;

/// What has been done to a slot's entity.
#[derive(Default)]
struct Applied {
    /// Its last state, so that only the components that differ are written and count as changed.
    words: Vec<Word>,
    /// Whether blending has since moved it off that state.
    blended: bool,
    /// Whether the slot is in `Mirror::waiting`.
    waiting: bool,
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
    pub fn new(scene: &[Entity], input: InputType) -> Self {
        let ids = NetIds::of_scene(scene);
        Self { ids, input, applied: Vec::new(), waiting: Vec::new(), progressed: false, departed: Vec::new() }
    }

    /// Brings the world to the server's as it was at `tick`. Faults are reported to the world.
    pub fn play(&mut self, world: &mut World, snapshots: &mut SnapshotReceiver, tick: f64) {
        world.postpone_hooks(|world| {
            snapshots.play(tick, |shown| {
                if let Err(error) = self.show(world, &shown) {
                    world.report(error);
                }
            });
            while std::mem::take(&mut self.progressed) {
                self.retry_waiting(world, snapshots);
            }
        });
        for entity in self.departed.drain(..) {
            world.commands().despawn_if_alive(entity);
        }
        world.flush();
    }

    fn show(&mut self, world: &mut World, shown: &Shown<'_>) -> Result<()> {
        if shown.fresh {
            self.apply(world, shown.slot, shown.words)?;
        }
        shown.towards.map_or(Ok(()), |(next, progress)| self.blend(world, shown.slot, [shown.words, next], progress))
    }

    fn retry_waiting(&mut self, world: &mut World, snapshots: &SnapshotReceiver) {
        for slot in std::mem::take(&mut self.waiting) {
            self.applied[slot].waiting = false;
            if let Some(Err(error)) = snapshots.current(slot).map(|words| self.apply(world, slot, words)) {
                world.report(error);
            }
        }
    }

    fn apply(&mut self, world: &mut World, slot: usize, words: &[Word]) -> Result<()> {
        let mut last = std::mem::take(&mut at_or_default(&mut self.applied, slot).words);
        if words.is_empty() {
            self.departed.extend(self.ids.release(slot));
            return Ok(());
        }
        let header = Header::read(words).ok_or_else(nonsense)?;
        let entity = match self.living(world, slot, &header) {
            Some(entity) => Some(entity),
            None => {
                last.clear();
                self.create(world, slot, &header)?
            }
        };
        let settled = match entity {
            Some(entity) => self.update(world, slot, entity, &header, Header::read(&last).as_ref())?,
            None => false,
        };
        let applied = &mut self.applied[slot];
        applied.blended = false;
        if settled {
            words.clone_into(&mut last);
            applied.words = last;
        } else if !std::mem::replace(&mut applied.waiting, true) {
            self.waiting.push(slot);
        }
        Ok(())
    }

    fn living(&self, world: &World, slot: usize, header: &Header<'_>) -> Option<Entity> {
        self.ids.entity(slot).filter(|&entity| self.ids.generation(slot) == header.generation && world.contains(entity))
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

    /// Writes what differs from `last`, and says whether every entity that it refers to was there.
    fn update(
        &mut self,
        world: &mut World,
        slot: usize,
        entity: Entity,
        header: &Header<'_>,
        last: Option<&Header<'_>>,
    ) -> Result<bool> {
        if let Origin::Root { gone, .. } = header.origin {
            self.departed.extend(gone.iter().filter_map(|&index| member(world, entity, index.try_into().ok()?)));
        }
        if last.is_none_or(|last| last.role != header.role) {
            self.set_role(world, entity, header.role)?;
        }
        if last.is_none_or(|last| !last.parts().map(|part| part.0).eq(header.parts().map(|part| part.0))) {
            remove_absent(world, entity, header)?;
        }
        let mut settled = true;
        for (index, words) in header.parts() {
            let ty = &catalog()[index];
            if last.and_then(|last| last.part(index)) != Some(words) || (ty.blends && self.applied[slot].blended) {
                let mut from = Reader::new(words, &self.ids);
                (ty.set)(world, entity, &mut from)?;
                settled &= !from.met_stranger;
            }
        }
        Ok(self.set_parent(world, entity, header.parent) && settled)
    }

    fn set_role(&self, world: &mut World, entity: Entity, role: Role) -> Result<()> {
        match (role != Role::Foreign, world.has::<Mine>(entity)) {
            (true, false) => world.insert(entity, Mine)?,
            (false, true) => world.remove::<Mine>(entity)?,
            _ => {}
        }
        if role == Role::Steered && !(self.input.has)(world, entity) {
            (self.input.insert)(world, entity)?;
        }
        Ok(())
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

    fn blend(&mut self, world: &mut World, slot: usize, states: [&[Word]; 2], progress: f32) -> Result<()> {
        let [Some(from), Some(to)] = states.map(Header::read) else { return Ok(()) };
        let same_frame = from.generation == to.generation && from.parent == to.parent;
        let Some(entity) = self.living(world, slot, &from).filter(|_| same_frame) else { return Ok(()) };
        for (index, start) in from.parts().filter(|part| catalog()[part.0].blends) {
            if let Some(end) = to.part(index).filter(|&end| end != start) {
                at_or_default(&mut self.applied, slot).blended = true;
                (catalog()[index].blend)(
                    world,
                    entity,
                    [start, end].map(|words| Reader::new(words, &self.ids)),
                    progress,
                )?;
            }
        }
        Ok(())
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
    optional::<FromPrefab>(world, root)?.entities().get(index).copied().filter(|&member| world.contains(member))
}

fn nonsense() -> Error {
    Error::new(ErrorKind::Invalid, "the server sent an entity that makes no sense")
}
