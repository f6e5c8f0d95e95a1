//! Despawns what the server has despawned, but not before the messages that mention it have been delivered.

use super::parts::{Recheck, SlotEntity};
use super::{Mirror, nonsense};
use crate::Result;
use crate::ecs::{Entity, EntitySnapshot, Predicted, World};
use crate::net::replicate::catalog::{ReplicationKind, built_ins};
use crate::net::replicate::ids::split_reference;
use crate::net::replicate::state::Header;
use crate::net::wire::Word;
use crate::net::wire::track::Sample;
use crate::spatial::Transform;

/// Whether this client has an entity that an RPC payload mentions.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::net) enum Presence {
    /// It is here, or never will be.
    Resolved,
    /// A snapshot has yet to say.
    Awaited,
    /// It is not here, but its last state is, in this slot.
    Departed(usize),
}

impl Mirror {
    /// Applies a state whose entity has gone. Returns whether the client's entity must stay, because an RPC payload
    /// that mentions it has yet to be delivered.
    pub(super) fn apply_despawn(&mut self, slot: usize, sample: &Sample) -> bool {
        let is_undelivered = Header::last_mention(&sample.words).is_some_and(|tick| tick > self.delivered_tick);
        if is_undelivered && self.bound(slot, sample).is_some() {
            self.pending_despawns.insert(slot);
            return true;
        }
        let entity = self.ids.release(slot);
        self.departed.extend(entity);
        self.applied[slot].deferred_since = None;
        // An empty slot may only be hidden. Its large values then go on from where they were.
        if sample.words.is_empty() {
            self.to_stow.extend(entity.filter(|_| self.ids.generation(slot) == 0).map(|entity| (entity, slot)));
        } else {
            self.large.forget(slot, sample.tick, |_| false);
        }
        false
    }

    /// The presence of an entity that is mentioned by an RPC payload which was sent at `tick`.
    pub fn presence(&self, world: &World, reference: Word, tick: u64) -> Presence {
        let (Some((slot, generation)), bound) = (split_reference(reference), self.ids.resolve(reference)) else {
            return Presence::Resolved;
        };
        let given = self.given(slot).filter(|given| given.words.first() == Some(&generation.into()));
        let is_on_its_way = || match self.given(slot) {
            Some(given) if tick > 0 => given.tick < tick,
            _ => self.ids.is_yet_to_come(reference),
        };
        if bound.is_some_and(|entity| world.contains(entity)) {
            Presence::Resolved
        } else if given.is_some_and(Sample::is_departed) {
            Presence::Departed(slot)
        } else if bound.map_or_else(is_on_its_way, |_| self.is_predicted(slot)) {
            Presence::Awaited
        } else {
            Presence::Resolved
        }
    }

    /// Brings back a departed entity for one tick, in which it touches nothing. `predicted_despawn` is its snapshot, if
    /// it was prediction that despawned it.
    pub fn respawn_for_tick(&mut self, world: &mut World, slot: usize, predicted_despawn: Option<&EntitySnapshot>) {
        let strip = |world: &mut World, entity| {
            built_ins()
                .filter(|(_, ty)| ty.kind == ReplicationKind::BuiltIn)
                .for_each(|(_, ty)| _ = (ty.remove)(world, entity));
            _ = world.remove::<Predicted>(entity);
        };
        predicted_despawn.into_iter().for_each(|snapshot| world.revive(snapshot));
        let revived = predicted_despawn.map(|snapshot| snapshot.entity).filter(|&entity| world.contains(entity));
        match revived {
            Some(entity) => world.without_hooks(|world| strip(world, entity)),
            None => {
                self.batch(world, |mirror, world| mirror.make_again(world, slot).unwrap_or_else(|it| world.report(it)));
                self.ids.entity(slot).into_iter().for_each(|entity| strip(world, entity));
            }
        }
        self.respawned.push((slot, revived.is_some()));
    }

    fn make_again(&mut self, world: &mut World, slot: usize) -> Result<()> {
        let sample = self.applied[slot].sample.clone();
        let header = Header::read(&sample.words).ok_or_else(nonsense)?;
        let entity = self.spawn(world, slot, &header)?;
        self.applied[slot].authored = Some(self.find_authored(world, slot, &header));
        self.update(
            world,
            SlotEntity { slot, entity },
            &header,
            None,
            Recheck { is_stale: true, ..Recheck::default() },
        )?;
        self.place(world, slot, &sample);
        Ok(())
    }

    /// Despawns the entities that were kept for RPC payloads which have now been delivered. Call it after each tick.
    pub fn despawn_delivered(&mut self, world: &mut World) {
        for (slot, is_revived) in std::mem::take(&mut self.respawned) {
            match self.ids.release(slot) {
                Some(entity) if is_revived => world.without_hooks(|world| _ = world.despawn(entity)),
                entity => self.departed.extend(entity),
            }
        }
        for slot in std::mem::take(&mut self.pending_despawns) {
            let sample = self.applied[slot].sample.clone();
            if sample.is_departed() {
                self.apply_despawn(slot, &sample);
            }
        }
        if !self.departed.is_empty() {
            self.despawn_departed(world);
        }
    }

    pub(super) fn despawn_departed(&mut self, world: &mut World) {
        let departed = std::mem::take(&mut self.departed);
        let mut doomed = departed.clone();
        // The server may have detached a child before it despawned the parent. The child's own state decides its fate.
        while let Some(parent) = doomed.pop() {
            for child in world.children(parent).to_vec() {
                match self.ids.slot(child) {
                    Some(slot) => self.orphan(world, slot, child),
                    None => doomed.push(child),
                }
            }
        }
        for entity in departed {
            match self.to_stow.remove(&entity) {
                Some(slot) => {
                    self.stowed.extend(world.clear_parent(entity).ok().and_then(|()| Some((slot, world.stow(entity)?))))
                }
                // A parent may have taken it along.
                None => _ = world.despawn(entity),
            }
        }
        world.flush();
    }

    /// Detaches a child whose parent is being despawned, and keeps its world transform.
    fn orphan(&mut self, world: &mut World, slot: usize, child: Entity) {
        let place = world.world_transform(child).ok().filter(|_| world.has::<Transform>(child));
        _ = world.clear_parent(child);
        place.into_iter().for_each(|place| _ = world.set_world_transform(child, place));
        if let Some(applied) = self.applied.get_mut(slot) {
            (applied.is_orphaned, applied.is_stale) = (true, true);
        }
    }
}
