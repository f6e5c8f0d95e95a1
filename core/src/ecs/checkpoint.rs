//! Copies of a world for rewinding, and hashes of its state.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use super::insert::replaced;
use super::resources::{Held, ResourceEntry};
use super::storage::StorageCopy;
use super::subsystem::Subsystems;
use super::world::unique_number;
use super::{Random, World};
use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// A copy of one world at one moment: entities with their ids and order, components, resources, modules, waiting
/// messages, behaviours and random state. It can be restored any number of times, to that world only.
#[derive(Default)]
pub struct Checkpoint {
    /// The id of the world that this was taken from, whose layout the buffers match.
    world: Option<u64>,
    /// False until a copy has succeeded, and again after one has failed.
    whole: bool,
    storage: StorageCopy,
    resources: Vec<Held>,
    subsystems: Subsystems,
    random: Random,
    /// When each query last looked for changes.
    last_runs: Vec<u64>,
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint").field("whole", &self.whole).finish_non_exhaustive()
    }
}

/// A hash for each type that has state, by the type's name.
#[derive(Default)]
pub(crate) struct Digests(BTreeMap<&'static str, Digest>);

impl Digests {
    /// The digest for `name`. Call it only if there is state to add, as an empty entry differs from a missing one.
    pub fn of(&mut self, name: &'static str) -> &mut Digest {
        self.0.entry(name).or_default()
    }

    /// The names whose hashes differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'static str> + 'a {
        let hash = |digests: &Self, name: &str| digests.0.get(name).map(Digest::finish);
        let only_there = other.0.keys().filter(|name| !self.0.contains_key(*name));
        self.0.keys().chain(only_there).copied().filter(move |name| hash(self, name) != hash(other, name))
    }
}

impl ResourceEntry {
    pub(super) fn can_be_copied(&self) -> bool {
        self.strategy.as_ref().is_some_and(|strategy| strategy.can_copy())
    }

    pub(super) fn is_outside(&self) -> bool {
        self.strategy.as_ref().is_some_and(|strategy| strategy.is_outside())
    }
}

impl World {
    /// Copies the world, after applying its queued commands.
    ///
    /// State that can be neither copied nor is marked as staying outside is an error that names each type.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        let mut checkpoint = Checkpoint::default();
        self.checkpoint_into(&mut checkpoint).map(|()| checkpoint)
    }

    /// Like [`checkpoint`](Self::checkpoint), into the memory of an earlier one, which is lost even on an error.
    pub fn checkpoint_into(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        self.flush();
        if checkpoint.world != Some(self.id) {
            *checkpoint = Checkpoint { world: Some(self.id), ..Checkpoint::default() };
        }
        checkpoint.whole = false;

        let mut faults = self.unrewindable_components();
        faults.extend(self.check_none_lent().err());
        self.save_resources(&mut checkpoint.resources, |_| true, &mut faults);
        faults.extend(checkpoint.subsystems.copy_from(&self.subsystems).err());
        Error::all(faults.into_iter().map(|fault| fault.context("cannot take a checkpoint")))?;

        self.storage.copy_into(&mut checkpoint.storage);
        checkpoint.random.clone_from(&self.random);
        self.plans.save_last_runs(&mut checkpoint.last_runs);
        checkpoint.whole = true;
        Ok(())
    }

    pub(super) fn save_resources(
        &mut self,
        into: &mut Vec<Held>,
        wanted: fn(&ResourceEntry) -> bool,
        faults: &mut Vec<Error>,
    ) {
        into.resize_with(self.resources.entries.len(), Held::default);
        for (entry, saved) in self.resources.entries.iter().zip(into) {
            // SAFETY: the world is borrowed exclusively.
            match (unsafe { entry.value.peek() }.filter(|_| !entry.is_outside() && wanted(entry)), &entry.strategy) {
                (None, _) => *saved = Held::default(),
                (Some(value), Some(strategy)) => faults.extend(strategy.copy(value, saved).err()),
                (Some(_), None) => faults.push(undeclared(entry.name)),
            }
        }
    }

    /// Restores the `wanted` resources from `saved`, which must have come from this world.
    pub(super) fn restore_resources(&mut self, saved: &[Held], wanted: fn(&ResourceEntry) -> bool) -> Result<()> {
        self.resources.moves += 1;
        let entries = self.resources.entries.iter_mut().enumerate();
        for (position, entry) in entries.filter(|(_, it)| !it.is_outside() && wanted(it)) {
            // SAFETY: nothing in a checkpoint is ever lent mutably through a shared borrow.
            entry.restore(saved.get(position).and_then(|saved| unsafe { saved.peek() }))?;
        }
        Ok(())
    }

    fn unrewindable_components(&self) -> Vec<Error> {
        let mut types: Vec<_> = self.storage.unrewindable().collect();
        types.sort_by_key(|ty| ty.order());
        types.dedup();
        let advice = "derive that (and if it is generic say `#[component(clone)]`), or mark it `#[component(outside)]`";
        let fault = |ty| Error::new(ErrorKind::NotRewindable, format!("the component `{ty}` is not `Clone`; {advice}"));
        types.into_iter().map(fault).collect()
    }

    /// Makes the world exactly what it was at the checkpoint.
    ///
    /// No hook runs, but for components that stay outside: those are kept, unless their entity did not exist yet.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if checkpoint.world != Some(self.id) || !checkpoint.whole {
            let why = if checkpoint.whole { "is of another world" } else { "is empty, or taking it failed" };
            return Err(Error::new(ErrorKind::Invalid, format!("cannot restore: the checkpoint {why}")));
        }
        self.check_none_lent().map_err(|error| error.context("cannot restore"))?;
        self.flush();
        for (entity, ty) in self.storage.stranded(&checkpoint.storage) {
            // The hook of an earlier one may have removed it already.
            let _ = self.remove_type(entity, ty);
        }
        // Commands have the whole world, and could have swapped it for another.
        if checkpoint.world != Some(self.id) {
            return Err(replaced().context("cannot restore"));
        }

        self.epoch = unique_number();
        self.restores += 1;
        #[cfg(feature = "net")]
        self.prediction.forget_ids();
        self.storage.restore(&checkpoint.storage);
        self.plans.restore_last_runs(&checkpoint.last_runs);
        self.random.clone_from(&checkpoint.random);
        self.storage.resume_panic();
        self.restore_resources(&checkpoint.resources, |_| true)?;
        self.subsystems.copy_from(&checkpoint.subsystems)
    }

    /// A resource that is away in a `resource_scope` can be neither saved nor put back.
    fn check_none_lent(&self) -> Result<()> {
        let lent = self.resources.entries.iter().find(|entry| entry.is_lent && !entry.is_outside());
        let message = |entry: &ResourceEntry| format!("the resource `{}` is away in a `resource_scope`", entry.name);
        lent.map_or(Ok(()), |entry| Err(Error::new(ErrorKind::NotRewindable, message(entry))))
    }

    /// How often this world has been restored, so that a cache outside it can tell that it is stale.
    pub fn restores(&self) -> u64 {
        self.restores
    }

    /// A hash of all that a checkpoint holds, equal for equal worlds of one build. Of each type it covers the
    /// fields that are `Debug`. The order of a map's or a set's entries does not count.
    pub fn state_hash(&self) -> u64 {
        let mut all = Digest::default();
        for (name, digest) in self.digests().0 {
            (name, digest.finish()).hash(&mut all);
        }
        all.finish()
    }

    pub(crate) fn digests(&self) -> Digests {
        let mut digests = Digests::default();
        for entity in self.entities() {
            digests.of("entity ids").write_u64(entity.to_bits());
            for ty in self.storage.types_at(self.storage.entities.at(entity.index())).filter(|ty| !ty.is_outside()) {
                let digest = digests.of((ty.values().full_name)());
                digest.write_u64(entity.to_bits());
                self.visit_fields(entity, ty, digest);
            }
        }
        for entry in self.resources.entries.iter().filter(|entry| !entry.is_outside()) {
            // SAFETY: whoever lends resources mutably keeps the world to itself.
            if let Some((value, strategy)) = unsafe { entry.value.peek() }.zip(entry.strategy.as_ref()) {
                strategy.digest(value, digests.of(entry.name));
            }
        }
        digests.of("random numbers").debug(&self.random);
        self.subsystems.iter().for_each(|subsystem| subsystem.digest_any(&mut digests));
        digests
    }
}

fn undeclared(name: &str) -> Error {
    let advice = "write `#[derive(Resource, Clone)]` above it, or call `keep_outside` for it";
    Error::new(ErrorKind::NotRewindable, format!("the resource `{name}` does not say how it rewinds; {advice}"))
}
