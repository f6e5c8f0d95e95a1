//! What a server remembers of one entity's parts, so that it need not encode them all for every snapshot.

use std::rc::Rc;

use crate::ecs::{Entity, World};
use crate::net::replicate::authored::Authored;
use crate::net::replicate::catalog::{Encoder, ReplicationKind, built_ins, catalog};
use crate::net::replicate::ids::NetIds;
use crate::net::replicate::large::{Offers, VersionedValue};
use crate::net::replicate::removals::Removal;
use crate::net::replicate::state::{self, Header, Part, PartBody, Renewals};
use crate::net::replicate::words::Writer;
use crate::net::wire::history::{State, Viewer};
use crate::net::wire::{MAX_VALUE_WORDS, Word, fit_in, whole_bits};
use crate::{Error, ErrorKind};

/// Beyond this, a state's largest parts are sent separately. The rest of a record is left for what prediction needs.
const MOST_BYTES: usize = 480;

/// A large value that shrinks to this many words returns to the snapshots.
const FEW_WORDS: usize = 8;

/// The context that an entity is captured with.
pub(super) struct Round<'a> {
    pub world: &'a World,
    pub ids: &'a NetIds,
    pub tick: u64,
    /// Whether any entity has gained or lost its slot, which changes the references to it.
    pub ids_changed: bool,
    /// Set when a part that is not cached refers to an entity.
    pub has_reference: bool,
    pub faults: &'a mut Vec<Error>,
}

#[derive(Default)]
enum CachedValue {
    /// Nothing is cached: a built-in component is as it was authored, and anything else is encoded for each snapshot.
    #[default]
    Implicit,
    Removed,
    /// The words of a built-in component that differs from the authored one, or once did.
    Small(Vec<Word>),
    Large(Box<Large>),
    /// Over the limit, and never sent.
    Withheld,
}

/// The current versions of a large value: for everybody, and for the entity's owner.
struct Large {
    since: u64,
    public: VersionedValue,
    owner: Option<(Viewer, VersionedValue)>,
}

/// What is remembered of one component or resource.
#[derive(Default)]
struct CachedPart {
    ty: usize,
    renewals: Renewals,
    value: CachedValue,
    is_dirty: bool,
    has_reference: bool,
}

#[derive(Default)]
pub(super) struct PartCache {
    authored: Option<Rc<Authored>>,
    /// In the order of the catalog.
    cached: Vec<CachedPart>,
}

impl PartCache {
    fn cached(&mut self, ty: usize) -> &mut CachedPart {
        let position = self.cached.binary_search_by_key(&ty, |cached| cached.ty).unwrap_or_else(|position| {
            self.cached.insert(position, CachedPart { ty, ..CachedPart::default() });
            position
        });
        &mut self.cached[position]
    }

    /// Sets the authored values that parts are compared with, and has every built-in component checked again.
    pub fn start_over(&mut self, authored: Rc<Authored>) {
        self.authored = Some(authored);
        self.cached
            .iter_mut()
            .filter(|cached| matches!(cached.value, CachedValue::Large(_)))
            .for_each(|it| it.value = CachedValue::Implicit);
        built_ins().for_each(|(ty, _)| self.note_change(ty));
    }

    pub fn note_change(&mut self, ty: usize) {
        if catalog()[ty].is_built_in() || self.cached.iter().any(|cached| cached.ty == ty) {
            self.cached(ty).is_dirty = true;
        }
    }

    pub fn note_removal(&mut self, &Removal { ty, is_overwrite, .. }: &Removal) {
        let cached = self.cached(ty);
        let count = if is_overwrite { &mut cached.renewals.overwrites } else { &mut cached.renewals.removals };
        *count = count.wrapping_add(1);
        cached.is_dirty = true;
        if !is_overwrite {
            cached.value = if catalog()[ty].is_built_in() { CachedValue::Removed } else { CachedValue::Implicit };
        }
    }

    /// Appends the part of a derived component or a resource.
    #[inline]
    pub fn write_value(
        &mut self,
        round: &mut Round<'_>,
        entity: Entity,
        state: &mut State,
        ty: usize,
        encode: Encoder<'_>,
    ) {
        let mut renewals = Renewals::default();
        if let Some(cached) = self.cached.iter_mut().find(|cached| cached.ty == ty) {
            renewals = cached.renewals;
            let owner_changed =
                matches!(&cached.value, CachedValue::Large(it) if it.owner.as_ref().map(|it| it.0) != state.owner);
            // Resources have no change ticks, so they are encoded every time.
            let is_due = cached.is_due(round) || owner_changed || catalog()[ty].kind == ReplicationKind::Resource;
            if is_due && !matches!(cached.value, CachedValue::Implicit) {
                let public = cached.encode(round, false, encode);
                let owner = state.owner.map(|owner| (owner, cached.encode(round, true, encode)));
                if public.len().max(owner.as_ref().map_or(0, |it| it.1.len())) <= FEW_WORDS {
                    cached.value = CachedValue::Implicit;
                } else {
                    cached.set_large(
                        round,
                        entity,
                        self.authored.as_deref(),
                        &public,
                        owner.as_ref().map(|it| (it.0, &it.1[..])),
                    );
                }
            }
            if !matches!(cached.value, CachedValue::Implicit) {
                return cached.write(state);
            }
        }
        let mut write = |words: &mut Vec<Word>, for_owner| {
            state::write_part(words, ty, renewals, |words| {
                let out = &mut Writer::new(words, round.ids, for_owner);
                encode(out);
                round.has_reference |= out.has_reference;
            });
        };
        write(&mut state.words, false);
        if state.owner.is_some() {
            write(&mut state.owner_words, true);
        }
    }

    pub fn has_reference(&self) -> bool {
        self.cached.iter().any(|cached| cached.has_reference)
    }

    /// Forgets the value of a resource that is not there.
    pub fn forget(&mut self, ty: usize) {
        self.cached.retain(|cached| cached.ty != ty);
    }

    /// Appends the parts of the built-in components that differ from the authored ones, or ever have.
    pub fn write_built_ins(&mut self, round: &mut Round<'_>, entity: Entity, state: &mut State) {
        let authored = self.authored.as_deref();
        self.cached.retain_mut(|cached| {
            if catalog()[cached.ty].is_built_in() {
                if cached.is_due(round) {
                    cached.refresh_built_in(round, entity, authored);
                }
                cached.write(state);
            }
            !matches!(cached.value, CachedValue::Implicit)
                || cached.renewals != Renewals::default()
                || cached.has_reference
        });
    }

    /// Takes the largest parts out of the state until the rest is small. `spilled` is told their types.
    pub fn spill(&mut self, round: &mut Round<'_>, entity: Entity, state: &mut State, mut spilled: impl FnMut(usize)) {
        while [&state.words, &state.owner_words].into_iter().any(|words| !fit_in(MOST_BYTES, [words, &[]])) {
            let [public, own] = [&state.words, &state.owner_words].map(|words| Header::read(words));
            let sizes = public.iter().chain(&own).flat_map(Header::parts).filter_map(|part| {
                // Zeros cost no bits, but count towards the most words.
                part.words().filter(|words| words.len() > 1).map(|words| (whole_bits(words) + words.len(), part.ty))
            });
            let Some((_, ty)) = sizes.max() else { return };
            let [public, own] = [public, own].map(|header| header?.part(ty)?.words());
            let (authored, is_built_in) = (self.authored.clone(), catalog()[ty].is_built_in());
            let cached = self.cached(ty);
            cached.set_large(
                round,
                entity,
                authored.as_deref(),
                public.unwrap_or_default(),
                state.owner.zip(own).filter(|_| !is_built_in),
            );
            cached.has_reference |= !is_built_in;
            for (words, is_owners) in [(&mut state.words, false), (&mut state.owner_words, true)] {
                let old = std::mem::take(words);
                let Some(header) = Header::read(&old) else { continue };
                words.extend_from_slice(&old[..old.len() - header.all_parts().len()]);
                let parts =
                    header.parts().filter_map(|part| if part.ty == ty { cached.part(is_owners) } else { Some(part) });
                parts.for_each(|part| part.write(words));
            }
            spilled(ty);
        }
    }

    /// Offers the large values that the state names, and says whether there are any.
    pub fn offer(&self, slot: usize, state: &State, offers: &mut Offers) -> bool {
        for cached in &self.cached {
            if let CachedValue::Large(large) = &cached.value
                && let Some(header) = Header::read(&state.words).filter(|header| header.part(cached.ty).is_some())
            {
                let authored = self.authored.as_ref().and_then(|authored| authored.words(cached.ty));
                offers.add((slot, cached.ty), (header.generation, large.since), authored, &large.public, &large.owner);
            }
        }
        self.cached.iter().any(|cached| matches!(cached.value, CachedValue::Large(_)))
    }
}

impl CachedPart {
    fn is_due(&mut self, round: &Round<'_>) -> bool {
        std::mem::take(&mut self.is_dirty) || self.has_reference && round.ids_changed
    }

    fn encode(&mut self, round: &Round<'_>, for_owner: bool, encode: Encoder<'_>) -> Vec<Word> {
        let mut words = Vec::new();
        let out = &mut Writer::new(&mut words, round.ids, for_owner);
        encode(out);
        self.has_reference = out.has_reference || for_owner && self.has_reference;
        words
    }

    fn refresh_built_in(&mut self, round: &mut Round<'_>, entity: Entity, authored: Option<&Authored>) {
        let (ty, mut words) = (&catalog()[self.ty], Vec::new());
        let original = authored.and_then(|authored| authored.words(self.ty));
        let out = &mut Writer::new(&mut words, round.ids, false);
        let is_there = (ty.encode)(round.world, entity, out);
        self.has_reference = out.has_reference;
        match &self.value {
            _ if is_there && ty.is_carried(round.world, entity) => self.value = CachedValue::Implicit,
            CachedValue::Implicit if original.map(|words| &**words) == is_there.then_some(&words[..]) => {}
            _ if !is_there => self.value = CachedValue::Removed,
            CachedValue::Large(_) | CachedValue::Withheld if words.len() > FEW_WORDS => {
                self.set_large(round, entity, authored, &words, None);
            }
            _ => self.value = CachedValue::Small(words),
        }
    }

    fn set_large(
        &mut self,
        round: &mut Round<'_>,
        entity: Entity,
        authored: Option<&Authored>,
        public: &[Word],
        owner: Option<(Viewer, &[Word])>,
    ) {
        let last = if let CachedValue::Large(last) = &self.value { Some(&**last) } else { None };
        if public.len().max(owner.map_or(0, |(_, words)| words.len())) > MAX_VALUE_WORDS {
            let (ty, limit) = (&catalog()[self.ty], format!("the limit is {MAX_VALUE_WORDS} values"));
            let place =
                if ty.kind == ReplicationKind::Resource { String::new() } else { format!(" of entity {entity}") };
            if !matches!(self.value, CachedValue::Withheld) {
                let message = format!("the `{}`{place} is too large to replicate: {limit}", ty.name);
                round.faults.push(Error::new(ErrorKind::Limit, message));
            }
            self.value = CachedValue::Withheld;
            return;
        }
        // A client that gains or loses the entity switches between the public versions and the owner's. Both are
        // renewed then, so that its version number never decreases.
        let same_owner = last.filter(|last| last.owner.as_ref().map(|it| it.0) == owner.map(|it| it.0));
        let newest = last.map_or(0, |last| last.owner.iter().fold(last.public.version, |a, it| a.max(it.1.version)));
        let original = authored.and_then(|authored| authored.words(self.ty)).filter(|_| last.is_none());
        let versioned = |words: &[Word], old: Option<&VersionedValue>| match (old, original) {
            (Some(old), _) if *old.words == *words => old.clone(),
            (_, Some(original)) if **original == *words => VersionedValue { version: 0, words: Rc::clone(original) },
            _ => VersionedValue { version: round.tick.max(newest + 1), words: words.into() },
        };
        let large = Large {
            since: last.map_or(round.tick, |last| last.since),
            public: versioned(public, same_owner.map(|last| &last.public)),
            owner: owner.map(|(viewer, words)| {
                (viewer, versioned(words, same_owner.and_then(|it| Some(&it.owner.as_ref()?.1))))
            }),
        };
        self.value = CachedValue::Large(Box::new(large));
    }

    fn part(&self, for_owner: bool) -> Option<Part<'_>> {
        let body = match &self.value {
            CachedValue::Implicit | CachedValue::Withheld => return None,
            CachedValue::Removed => PartBody::Removed,
            CachedValue::Small(words) => PartBody::Words(words),
            CachedValue::Large(large) => {
                PartBody::Large(large.owner.as_ref().filter(|_| for_owner).map_or(&large.public, |it| &it.1).version)
            }
        };
        Some(Part { ty: self.ty, renewals: self.renewals, body })
    }

    fn write(&self, state: &mut State) {
        self.part(false).into_iter().for_each(|part| part.write(&mut state.words));
        self.part(true)
            .filter(|_| state.owner.is_some())
            .into_iter()
            .for_each(|part| part.write(&mut state.owner_words));
    }
}
