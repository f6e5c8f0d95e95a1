//! Gives an entity the components that its state asks for.

use smallvec::SmallVec;

use super::Mirror;
use crate::Result;
use crate::ecs::{Entity, World};
use crate::net::replicate::catalog::{ReplicationKind, catalog, components, resources};
use crate::net::replicate::removals;
use crate::net::replicate::state::{Header, PartBody, Renewals, SentOrigin};
use crate::net::replicate::words::{Reader, Writer, agree};
use crate::net::wire::Word;

/// A predicted removal matches the server's if it is within this many ticks of it.
const LEEWAY: u64 = 6;

/// No rollback goes further back than this.
const REMEMBERED_TICKS: u64 = 120;

#[derive(Clone, Copy)]
pub(super) struct SlotEntity {
    pub slot: usize,
    /// For resources, a placeholder.
    pub entity: Entity,
}

/// Why a part may have to be written although the server has not changed it.
#[derive(Clone, Copy, Default)]
pub(super) struct Recheck {
    /// The entity may differ from its last state.
    pub is_stale: bool,
    /// Interpolation has blended its components.
    pub is_blended: bool,
    /// The entity is new, and its add hooks have just run.
    pub is_after_hooks: bool,
    /// The ticks of the last state and of this one.
    pub ticks: [u64; 2],
}

/// What a state means for one type.
#[derive(Clone, Copy)]
pub(in crate::net) enum Wanted<'a> {
    /// It arrives inside a derived type, or is large and has not arrived.
    Unknown,
    /// A built-in component that the server's entity has never had.
    Never,
    Absent,
    /// A built-in component is as the scene or the prefab has it.
    Authored(&'a [Word]),
    Value(&'a [Word]),
    /// A large value as it was at an earlier tick, since the rest is on its way.
    Earlier(&'a [Word], u64),
}

impl Mirror {
    /// Brings the large values of a state as far as they have arrived.
    pub fn advance_large(&mut self, slot: usize, header: &Header<'_>, is_wanted: impl Fn(usize) -> bool) -> Result<()> {
        for part in header.parts().filter(|part| is_wanted(part.ty)) {
            if let PartBody::Large(version) = part.body {
                let authored = self.applied.get(slot).and_then(|applied| applied.authored.as_ref()?.words(part.ty));
                self.large.advance((slot, part.ty), header.generation, version, authored)?;
            }
        }
        Ok(())
    }

    pub fn wanted<'a>(&'a self, slot: usize, header: &Header<'a>, index: usize) -> Wanted<'a> {
        let ty = &catalog()[index];
        let authored = || self.applied.get(slot)?.authored.as_ref()?.words(index);
        match header.part(index).map(|part| part.body) {
            Some(PartBody::Words(words)) => Wanted::Value(words),
            Some(PartBody::Removed) => Wanted::Absent,
            Some(PartBody::Large(0)) => authored().map_or(Wanted::Unknown, |words| Wanted::Value(words)),
            Some(PartBody::Large(version)) => match self.large.reached((slot, index), header.generation) {
                Some((versioned, _)) if versioned.version == version => Wanted::Value(&versioned.words),
                Some((versioned, _)) => Wanted::Earlier(&versioned.words, versioned.version),
                None => Wanted::Unknown,
            },
            None if ty.carriers.iter().any(|&carrier| header.part(carrier).is_some()) => Wanted::Unknown,
            None if ty.is_built_in() => authored().map_or(Wanted::Never, |words| Wanted::Authored(words)),
            None => Wanted::Absent,
        }
    }

    /// Whether the server has changed this type since the `last` state, as far as that has arrived.
    pub fn is_changed(&self, slot: usize, header: &Header<'_>, last: Option<&Header<'_>>, index: usize) -> bool {
        let part = header.part(index);
        match part.map(|part| part.body) {
            Some(PartBody::Large(1..)) => {
                self.large.reached((slot, index), header.generation).is_some_and(|(_, is_new)| is_new || last.is_none())
            }
            _ => part != last.and_then(|last| last.part(index)),
        }
    }

    /// Notes what the tick that has just been predicted has removed.
    pub fn note_removals(&mut self, world: &mut World, tick: u64) {
        self.predicted_removals.retain(|(old, ..)| old + REMEMBERED_TICKS > tick);
        for it in removals::take(world).into_iter().map(|removal| (tick, removal.entity, removal.ty)) {
            if world.contains(it.1) && !self.predicted_removals.contains(&it) {
                self.predicted_removals.push(it);
            }
        }
    }

    /// Whether prediction has removed or overwritten the component between two ticks, give or take `LEEWAY`.
    pub fn has_predicted_removal(&self, entity: Entity, index: usize, [from, to]: [u64; 2]) -> bool {
        let is_near = |tick: u64| tick + LEEWAY > from && tick <= to + LEEWAY;
        self.predicted_removals.iter().any(|&(tick, other, ty)| (other, ty) == (entity, index) && is_near(tick))
    }

    /// The component's counts in both states, if the server has removed or overwritten it between them and prediction
    /// has not. The client must then run its hooks.
    pub fn owed_renewal(
        &self,
        entity: Entity,
        [last, header]: [&Header<'_>; 2],
        index: usize,
        ticks: [u64; 2],
    ) -> Option<[Renewals; 2]> {
        let now = header.part(index).filter(|part| part.body != PartBody::Removed)?.renewals;
        let before = match last.part(index) {
            Some(part) => Some(part.renewals).filter(|_| part.body != PartBody::Removed)?,
            None => catalog()[index].is_built_in().then(Renewals::default)?,
        };
        (now != before && !self.has_predicted_removal(entity, index, ticks)).then_some([before, now])
    }

    /// Writes the components that differ. Returns whether every entity that their values refer to was there.
    pub(super) fn write_parts(
        &mut self,
        world: &mut World,
        target @ SlotEntity { slot, entity }: SlotEntity,
        header: &Header<'_>,
        last: Option<&Header<'_>>,
        recheck: Recheck,
    ) -> Result<bool> {
        let is_of_resources = matches!(header.origin, SentOrigin::Resources);
        let mut types: SmallVec<[usize; 32]> = match last.filter(|_| !recheck.is_stale) {
            Some(last) => header.parts().chain(last.parts()).map(|part| part.ty).collect(),
            None => if is_of_resources { resources() } else { components() }.map(|(index, _)| index).collect(),
        };
        types.sort_unstable();
        types.dedup();
        // Only a rollback writes the predicted resources, and only interpolation writes the others.
        types.retain(|&mut index| match &catalog()[index] {
            ty if ty.kind == ReplicationKind::Resource => {
                is_of_resources && world.is_predicted_resource(ty.type_id) == world.is_predicting()
            }
            _ => !is_of_resources,
        });
        self.advance_large(slot, header, |index| types.contains(&index))?;

        let (mut values, mut behind) = (SmallVec::<[_; 8]>::new(), Vec::new());
        for &index in &types {
            let (ty, wanted) = (&catalog()[index], self.wanted(slot, header, index));
            let is_changed = self.is_changed(slot, header, last, index) && !recheck.is_after_hooks;
            let renewal = last.and_then(|last| self.owed_renewal(entity, [last, header], index, recheck.ticks));
            if !is_changed && renewal.is_none() && !self.needs_recheck(world, target, (index, wanted), recheck) {
                continue;
            }
            match wanted {
                Wanted::Unknown => {}
                Wanted::Never | Wanted::Absent if (ty.has)(world, entity) => (ty.remove)(world, entity)?,
                Wanted::Never | Wanted::Absent => {}
                Wanted::Authored(words) | Wanted::Value(words) | Wanted::Earlier(words, _) => {
                    // A derived type that is not replicated could not be made again.
                    match renewal.filter(|_| ty.component.is_some() && ty.instance_type(world, entity) == ty.component)
                    {
                        Some([before, now]) if before.removals != now.removals => (ty.remove)(world, entity)?,
                        Some(_) => (ty.reinsert)(world, entity)?,
                        None => {}
                    }
                    values.push((ty, words, is_changed));
                    behind.extend(matches!(wanted, Wanted::Earlier(..)).then_some(index));
                }
            }
        }
        let (mut is_resolved, mut own, mut rounded) = (true, Vec::new(), Vec::new());
        let is_predicted = self.is_predicted(slot) || is_of_resources && world.is_predicting();
        for (ty, words, is_changed) in values {
            own.clear();
            rounded.clear();
            let is_right = (is_predicted || ty.is_built_in() || !is_changed && !recheck.is_blended) && {
                let out = Writer::new(&mut own, &self.ids, header.role.is_mine());
                let is_there = (ty.encode)(world, entity, &mut out.noting(&mut rounded));
                // A prediction that agrees is more exact than the value sent. What a hook has removed stays removed.
                if is_there {
                    agree(&own, if is_predicted { &rounded } else { &[] }, words)
                } else {
                    recheck.is_after_hooks
                }
            };
            if !is_right {
                let mut from = Reader::new(words, &self.ids);
                (ty.set)(world, entity, &mut from)?;
                is_resolved &= !from.has_unresolved_reference;
            }
        }
        if !header.role.is_mine() {
            // The owner's version of a large value may arrive after the entity has changed hands. An entity that is
            // back in view may have been this client's when it left.
            let was_mine = last.is_none_or(|last| last.role.is_mine());
            let mut parts = header.parts().map(|part| part.ty).filter(|ty| was_mine || behind.contains(ty));
            parts.try_for_each(|ty| self.reset_owner_only(world, entity, ty))?;
        }
        Ok(is_resolved)
    }

    /// Resets the `owner_only` fields. They do not affect a non-owner's words, so no comparison would find them.
    fn reset_owner_only(&self, world: &mut World, entity: Entity, index: usize) -> Result<()> {
        let (ty, mut encodings) = (&catalog()[index], [Vec::new(), Vec::new()]);
        for (words, for_owner) in encodings.iter_mut().zip([false, true]) {
            (ty.encode)(world, entity, &mut Writer::new(words, &self.ids, for_owner));
        }
        let [public, own] = encodings;
        if public == own { Ok(()) } else { (ty.set)(world, entity, &mut Reader::new(&public, &self.ids)) }
    }

    /// Whether a part that the server has not changed must be checked anyway. A client's own code may give an entity
    /// built-in and cosmetic components, which this check must not take away.
    fn needs_recheck(
        &self,
        world: &World,
        SlotEntity { slot, entity }: SlotEntity,
        part: (usize, Wanted<'_>),
        recheck: Recheck,
    ) -> bool {
        let ((index, wanted), is_predicted) = (part, self.is_predicted(slot));
        let ty = &catalog()[index];
        let is_disturbed = || {
            !recheck.is_after_hooks
                && ty.instance_type(world, entity).is_some_and(|it| world.was_written_by_prediction(entity, it))
        };
        match (ty.kind, wanted) {
            // An earlier version would undo what prediction has done since.
            (_, Wanted::Earlier(..)) if is_predicted || world.is_predicting() => false,
            (ReplicationKind::Derived | ReplicationKind::Resource, _) => {
                recheck.is_stale || recheck.is_blended && ty.blends
            }
            _ if !recheck.is_stale => false,
            (ReplicationKind::BuiltIn, Wanted::Never) => is_predicted || is_disturbed(),
            (ReplicationKind::BuiltIn, _) => true,
            (ReplicationKind::Look, Wanted::Value(_) | Wanted::Absent) if recheck.is_after_hooks => true,
            (ReplicationKind::Look, _)
                if self.unhooked.contains(&entity) || self.mispredicted_looks.contains(&(slot, index)) =>
            {
                true
            }
            (ReplicationKind::Look, _) => !world.is_predicting() && is_disturbed(),
        }
    }

    /// Reapplies a new entity's state after its hooks. They have run on the server too, perhaps long ago, and what the
    /// server has changed since then takes precedence.
    pub(super) fn overrule_hooks(&mut self, world: &mut World, slot: usize) -> Result<()> {
        let sample = self.applied[slot].sample.clone();
        let Some((entity, header)) = self.living(world, slot, &sample).zip(Header::read(&sample.words)) else {
            return Ok(());
        };
        let recheck = Recheck { is_stale: true, is_after_hooks: true, ..Recheck::default() };
        self.write_parts(world, SlotEntity { slot, entity }, &header, None, recheck).map(drop)
    }

    /// Sends `Updated` for each value that the server has added or changed, and drops the large values that it no
    /// longer has.
    pub(super) fn announce(
        &mut self,
        world: &mut World,
        SlotEntity { slot, entity }: SlotEntity,
        header: &Header<'_>,
        last: Option<&Header<'_>>,
        tick: u64,
    ) {
        for part in header.parts() {
            let ty = &catalog()[part.ty];
            let is_new = match part.body {
                PartBody::Removed => false,
                // `confirm_resources` announces this, after any rollback.
                PartBody::Large(1..)
                    if ty.kind == ReplicationKind::Resource && world.is_predicted_resource(ty.type_id) =>
                {
                    false
                }
                PartBody::Large(1..) => self.large.give((slot, part.ty)),
                body => last.and_then(|last| last.part(part.ty)).is_none_or(|old| old.body != body),
            };
            if is_new {
                (ty.announce)(world, entity);
            }
        }
        if !self.large.is_empty() {
            self.large.forget(
                slot,
                tick,
                |index| matches!(header.part(index), Some(it) if matches!(it.body, PartBody::Large(1..))),
            );
        }
    }
}
