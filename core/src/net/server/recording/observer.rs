//! Turns what a server captures for its snapshots into the [`Change`]s of a recording.

use super::changes::{self, Baseline, Change, Declaration, RESOURCES, SpawnOrigin, Splice, Subject};
use crate::animation::{Animator, Tint};
use crate::ecs::{Entity, World};
use crate::net::remote::Outgoing;
use crate::net::replicate::capture::{Capture, sent_frame};
use crate::net::replicate::catalog::{built_ins, catalog, index_of, transform_part};
use crate::net::replicate::ids::{NetIds, split_reference};
use crate::net::replicate::state::{self, Header, Part, PartBody};
use crate::net::replicate::words::{Reader, Writer, unpack_text};
use crate::net::replicate::{EXACT, Replicate};
use crate::net::wire::motion::Pose;
use crate::net::wire::{MAX_VALUE_WORDS, Word};
use crate::scene::JsonForm;
use crate::spatial::Transform;

/// After this many bytes, changes go on in another record.
const RECORD_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Observer {
    /// What has been recorded of each slot.
    seen: Vec<Option<Seen>>,
    /// The changes that wait for the end of the snapshot: RPC payloads follow the spawns, and despawns follow the
    /// payloads.
    last: Vec<Change>,
    out: Output,
}

/// A slot as the last snapshot had it.
#[derive(Default)]
struct Seen {
    generation: u32,
    /// Whether it is a prefab's member that clients get later than its root, and so with none of the prefab's values.
    is_bare: bool,
    words: Vec<Word>,
    pose: Pose,
    /// The words of a tint that an animator sets, which snapshots leave to prediction.
    tint: Vec<Word>,
    known: Baseline,
}

/// The records that are being written.
#[derive(Default)]
struct Output {
    records: Vec<Vec<u8>>,
    /// The catalog indices of the types that have been declared, by their number in the recording.
    declared: Vec<usize>,
}

fn subject_of(reference: Word) -> Subject {
    split_reference(reference).map_or(0, |(slot, _)| slot + 1)
}

impl Observer {
    pub fn note_payload(&mut self, outgoing: &mut Outgoing, ids: &NetIds) {
        let (words, positions) = outgoing.with_references(ids);
        self.last.push(Change::RpcPayload { words, positions });
    }

    /// The last records of a scene.
    pub fn leave_scene(&mut self) -> Vec<Vec<u8>> {
        self.seen.clear();
        self.last.drain(..).for_each(|rpc_payload| self.out.add(&rpc_payload));
        std::mem::take(&mut self.out.records)
    }

    /// The records of the snapshot that `capture` has just taken. Moves that a snapshot rounds away are recorded only
    /// if `is_last`.
    pub fn observe(&mut self, world: &World, capture: &Capture, is_last: bool) -> Vec<Vec<u8>> {
        let ids = &capture.ids;
        let all = (is_last || self.seen.is_empty()).then(|| Vec::from_iter(0..ids.slots()));
        let slots = all.as_ref().unwrap_or(&capture.latest);
        self.seen.resize_with(ids.slots(), || None);
        self.note_spawns(capture, slots);
        for &slot in slots {
            let (Some(seen), state) = (&mut self.seen[slot], capture.history.current(slot)) else { continue };
            let (subject, entity) = ids.entity(slot).map_or((RESOURCES, Entity::PLACEHOLDER), |it| (slot + 1, it));
            let mut scope = Scope { world, ids, subject, entity, out: &mut self.out, known: &mut seen.known };
            if seen.words != state.words {
                scope.compare(Header::read(&seen.words), &state.words);
                seen.words.clone_from(&state.words);
            }
            if std::mem::take(&mut seen.is_bare) {
                built_ins().filter(|(_, ty)| (ty.has)(world, entity)).for_each(|(place, _)| scope.write_value(place));
            }
            if std::mem::replace(&mut seen.pose, state.pose) != state.pose || is_last {
                scope.write_transform(false);
            }
        }
        self.note_tints(world, ids);
        self.last.drain(..).chain([Change::Complete]).for_each(|change| self.out.add(&change));
        std::mem::take(&mut self.out.records)
    }

    fn note_spawns(&mut self, Capture { ids, history, .. }: &Capture, slots: &[usize]) {
        // A prefab's members are recorded after its root.
        let mut members = Vec::new();
        for &slot in slots {
            let seen = &mut self.seen[slot];
            let (words, subject, generation) = (&history.current(slot).words, slot + 1, ids.generation(slot));
            if Header::is_of_resources(words) {
                seen.get_or_insert_default();
                continue;
            }
            let is_there = ids.entity(slot).is_some() && words.first() == Some(&generation.into());
            if seen.take_if(|seen| !is_there || seen.generation != generation).is_some() {
                // A slot that is reused at once can be despawned first, because no payload mentions its old entity.
                let despawn = Change::Despawn { subject };
                if is_there { self.out.add(&despawn) } else { self.last.push(despawn) }
            }
            let Some(header) = (is_there && seen.is_none()).then(|| Header::read(words)).flatten() else { continue };
            *seen = Some(Seen { generation, ..Seen::default() });
            let spawn = |origin| Change::Spawn { subject, generation, origin };
            match header.origin {
                _ if generation == 0 => self.out.add(&spawn(SpawnOrigin::Scene)),
                state::SentOrigin::Root { name, .. } => {
                    self.out.add(&spawn(unpack_text(name).map_or(SpawnOrigin::Plain, SpawnOrigin::Prefab)));
                }
                state::SentOrigin::Member { root, index } => {
                    members.push((
                        slot,
                        subject_of(root),
                        spawn(SpawnOrigin::Member { root: subject_of(root), index }),
                    ));
                }
                _ => self.out.add(&spawn(SpawnOrigin::Plain)),
            }
        }
        for (slot, root, spawn) in members {
            self.out.add(&spawn);
            let root = root.checked_sub(1).and_then(|root| self.seen[root].as_ref());
            let is_bare = root.is_none_or(|root| !root.words.is_empty());
            self.seen[slot].iter_mut().for_each(|seen| seen.is_bare = is_bare);
        }
    }

    fn note_tints(&mut self, world: &World, ids: &NetIds) {
        let Some(ty) = index_of(std::any::TypeId::of::<Tint>()) else { return };
        for (entity, _, tint) in world.view::<(Entity, &Animator, &Tint)>() {
            let Some((slot, seen)) = ids.slot(entity).and_then(|it| Some((it, self.seen[it].as_mut()?))) else {
                continue;
            };
            let mut words = Vec::new();
            tint.to_words(&mut Writer::new(&mut words, ids, false), EXACT);
            if words != seen.tint {
                let (out, known) = (&mut self.out, &mut seen.known);
                Scope { world, ids, subject: slot + 1, entity, out, known }.write_text(ty, &words);
                seen.tint = words;
            }
        }
    }
}

impl Output {
    fn add(&mut self, change: &Change) {
        if self.records.last().is_none_or(|record| record.len() > RECORD_BYTES) {
            self.records.push(Vec::new());
        }
        self.records.last_mut().into_iter().for_each(|record| change.write(record));
    }

    fn number(&mut self, ty: usize) -> usize {
        self.declared.iter().position(|&it| it == ty).unwrap_or_else(|| {
            self.add(&Change::Declare(Declaration::of(&catalog()[ty], ty == transform_part().0)));
            self.declared.push(ty);
            self.declared.len() - 1
        })
    }
}

/// One subject of one snapshot.
struct Scope<'a> {
    world: &'a World,
    ids: &'a NetIds,
    subject: Subject,
    entity: Entity,
    out: &'a mut Output,
    known: &'a mut Baseline,
}

impl Scope<'_> {
    /// A state says which values have changed. The values themselves come from the world.
    fn compare(&mut self, old: Option<Header<'_>>, words: &[Word]) {
        let (Some(new), subject) = (Header::read(words), self.subject) else { return };
        if subject != RESOURCES && old.as_ref().is_none_or(|old| old.parent != new.parent) {
            self.out.add(&Change::Parent { subject, parent: subject_of(new.parent) });
        }
        let mut types: Vec<_> = old.iter().chain([&new]).flat_map(Header::parts).map(|part| part.ty).collect();
        types.sort_unstable();
        types.dedup();
        for ty in types {
            let (before, now) = (old.as_ref().and_then(|old| old.part(ty)), new.part(ty));
            if before == now {
                continue;
            }
            let renewals = |part: Option<Part<'_>>| part.map(|part| part.renewals).unwrap_or_default();
            let is_there = now.map_or(catalog()[ty].is_built_in(), |part| part.body != PartBody::Removed);
            if old.is_some() && is_there && renewals(before) != renewals(now) {
                let ty = self.out.number(ty);
                self.out.add(&Change::Renew { subject, ty });
            }
            self.write_value(ty);
        }
    }

    fn write_value(&mut self, place: usize) {
        let (entry, subject, mut words) = (&catalog()[place], self.subject, Vec::new());
        let is_there = (entry.encode)(self.world, self.entity, &mut Writer::new(&mut words, self.ids, false));
        if !is_there {
            let ty = self.out.number(place);
            self.out.add(&Change::Remove { subject, ty });
        } else if place == transform_part().0 {
            self.write_transform(true);
        } else if entry.is_carried(self.world, self.entity) || words.len() > MAX_VALUE_WORDS {
            // No snapshot has it as a value of its own.
        } else if entry.is_built_in() {
            self.write_text(place, &words);
        } else {
            let (ty, known) = (self.out.number(place), self.known.values.entry(place).or_default());
            self.out.add(&Change::Words { subject, ty, splice: Splice::between(known, &words) });
            *known = words;
        }
    }

    /// Writes a value as JSON. It is rebuilt from its words first, since the entity's instance may be the base of
    /// another type, or hold more than is sent.
    fn write_text(&mut self, place: usize, words: &[Word]) {
        let (entry, mut scratch) = (&catalog()[place], World::new());
        scratch.silence_hooks(&[]);
        let holder = scratch.spawn(());
        let made = (entry.set)(&mut scratch, holder, &mut Reader::new(words, self.ids));
        // A value that has no JSON form, such as NaN, is left out.
        if let Some(form) = made.ok().and(entry.component).and_then(JsonForm::of)
            && let Ok((text, entities)) = form.write(&scratch, holder)
        {
            let references = entities.into_iter().map(|entity| self.ids.reference(entity)).collect();
            let ty = self.out.number(place);
            self.out.add(&Change::Text { subject: self.subject, ty, text, references });
        }
    }

    fn write_transform(&mut self, even_if_known: bool) {
        let Self { world, entity, subject, .. } = *self;
        let own = world.get_optional::<Transform>(entity).filter(|_| !transform_part().1.is_carried(world, entity));
        let Some(own) = own else { return };
        let bits = changes::to_bits(&sent_frame(world, self.ids, entity).1.unwrap_or(*own));
        let before = std::mem::replace(&mut self.known.transform, bits);
        if even_if_known || before != bits {
            let mut differences: Vec<_> = bits.iter().zip(before).map(|(now, before)| now - before).collect();
            while differences.pop_if(|last| *last == 0).is_some() {}
            self.out.add(&Change::Transform { subject, differences });
        }
    }
}
