//! What adding a bundle to a table, or removing a column from it, leads to: worked out once and remembered.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::BuildHasherDefault;

use super::{NONE, Storage, at_or_default};
use crate::registry::{ComponentType, PoolType};
use crate::{Error, ErrorKind, Result};

/// A list of types that can be on one entity together.
#[derive(Clone, Copy)]
pub(crate) struct BundleId(pub(super) usize);

#[derive(Default)]
pub(super) struct Edges {
    ids: HashMap<TypeId, BundleId, BuildHasherDefault<anymap3::TypeIdHasher>>,
    /// The bundles that are known only at run time, keyed by the indices of their types.
    listed: HashMap<Vec<usize>, BundleId>,
    pub bundles: Vec<Bundle>,
    /// The transfer that removes a column, indexed by table and then by column.
    pub removals: Vec<Vec<Option<Transfer>>>,
}

pub(super) struct Bundle {
    pub types: Box<[&'static ComponentType]>,
    /// Indexed by the table that the entity is in before the insertion.
    pub insertions: Vec<Option<Insertion>>,
}

/// How a row moves to another table.
pub(super) struct Transfer {
    pub target: u32,
    /// For each column, its number in the target; `NONE` for one that is left behind.
    pub columns: Box<[u32]>,
}

/// The cached plan for adding one bundle to an entity of one table.
pub(super) struct Insertion {
    pub transfer: Transfer,
    /// For each type of the bundle, its column in the target or its sparse set.
    pub places: Box<[u32]>,
    /// Sparse sets that share an exclusive pool with a type of the bundle.
    pub conflicts: Box<[(usize, &'static ComponentType)]>,
    /// Whether it only writes new columns, with no sparse set, conflict, overwrite, change tick or hook.
    pub plain: bool,
}

impl Edges {
    /// Drops the insertions, after a change to what they were worked out from.
    pub fn forget(&mut self) {
        self.bundles.iter_mut().for_each(|bundle| bundle.insertions.clear());
    }

    #[inline(always)]
    pub fn insertion(&self, bundle: BundleId, table: u32) -> Option<&Insertion> {
        self.bundles[bundle.0].insertions.get(table as usize)?.as_ref()
    }
}

pub(super) fn clash(added: &ComponentType, present: &ComponentType, pool: &PoolType) -> Error {
    let message = format!("`{added}` and `{present}` are both in the pool `{pool}`, of which an entity has one");
    Error::new(ErrorKind::Conflict, message)
}

impl Storage {
    #[inline(always)]
    pub fn bundle(&self, key: TypeId) -> Option<BundleId> {
        self.edges.ids.get(&key).copied()
    }

    pub fn bundle_types(&self, bundle: BundleId) -> &[&'static ComponentType] {
        &self.edges.bundles[bundle.0].types
    }

    /// Remembers `types`, also under `key` if there is one, unless they conflict with each other.
    pub(in crate::ecs) fn add_bundle(
        &mut self,
        key: Option<TypeId>,
        types: Vec<&'static ComponentType>,
    ) -> Result<BundleId> {
        for (position, ty) in types.iter().enumerate() {
            for earlier in &types[..position] {
                if earlier == ty {
                    return Err(Error::new(ErrorKind::Conflict, format!("a bundle holds `{ty}` twice")));
                } else if let Some(pool) = ty.clashes_with(earlier) {
                    return Err(clash(ty, earlier, pool).context("a bundle conflicts with itself"));
                }
            }
        }
        for ty in types.iter().filter(|ty| ty.values().sparse) {
            self.set_for(ty);
        }
        let id = BundleId(self.edges.bundles.len());
        self.edges.bundles.push(Bundle { types: types.into(), insertions: Vec::new() });
        self.edges.ids.extend(key.map(|key| (key, id)));
        Ok(id)
    }

    /// The bundle of exactly these types, in this order.
    pub(in crate::ecs) fn listed_bundle(&mut self, types: &[&'static ComponentType]) -> Result<BundleId> {
        let key: Vec<_> = types.iter().map(|ty| ty.index()).collect();
        if let Some(&known) = self.edges.listed.get(&key) {
            return Ok(known);
        }
        self.add_bundle(None, types.to_vec()).inspect(|&id| _ = self.edges.listed.insert(key, id))
    }

    /// Makes the table of entities that have this bundle alone.
    pub(in crate::ecs) fn add_table_of(&mut self, bundle: BundleId) -> Result<()> {
        self.plan_insertion(bundle, super::EMPTY_TABLE)
    }

    /// Caches the insertion if it is new; an error if the table has a type that conflicts with one of the bundle's.
    #[inline(always)]
    pub(super) fn plan_insertion(&mut self, bundle: BundleId, table: u32) -> Result<()> {
        if self.edges.insertion(bundle, table).is_some() { Ok(()) } else { self.add_insertion(bundle, table) }
    }

    #[cold]
    fn add_insertion(&mut self, bundle: BundleId, table: u32) -> Result<()> {
        let added = self.bundle_types(bundle).to_vec();
        let present: Vec<_> = self.tables[table as usize].types().collect();
        let mut conflicts = Vec::new();
        for &ty in &added {
            if let Some((other, pool)) = present.iter().find_map(|other| Some((other, ty.clashes_with(other)?))) {
                return Err(clash(ty, other, pool));
            }
            let sets = self.set_order.iter().filter(|&&set| ty.clashes_with(self.sets[set].column().ty).is_some());
            conflicts.extend(sets.map(|&set| (set, ty)));
        }

        let is_new_column = |ty: &&'static ComponentType| !ty.values().sparse && !present.contains(ty);
        let target =
            self.table_for(present.iter().copied().chain(added.iter().copied().filter(is_new_column)).collect());
        let place = |ty: &&'static ComponentType| {
            let place = self.tables[target as usize].column_of(ty).or_else(|| self.set_of(ty));
            place.expect("every type has a column or a set") as u32
        };
        let insertion = Insertion {
            transfer: self.transfer(table, target),
            places: added.iter().map(place).collect(),
            plain: conflicts.is_empty()
                && added.iter().all(|ty| is_new_column(ty) && !self.is_hooked(ty) && !self.is_tracked(ty)),
            conflicts: conflicts.into(),
        };
        *at_or_default(&mut self.edges.bundles[bundle.0].insertions, table as usize) = Some(insertion);
        Ok(())
    }

    /// Caches the transfer that removes `column` from `table` if it is new, and returns the target table.
    #[inline(always)]
    pub(super) fn plan_removal(&mut self, table: u32, column: usize) -> u32 {
        match self.edges.removals.get(table as usize).and_then(|columns| columns.get(column)) {
            Some(Some(transfer)) => transfer.target,
            _ => self.add_removal(table, column),
        }
    }

    #[cold]
    fn add_removal(&mut self, table: u32, column: usize) -> u32 {
        let mut types: Vec<_> = self.tables[table as usize].types().collect();
        types.remove(column);
        let target = self.table_for(types);
        let transfer = self.transfer(table, target);
        *at_or_default(at_or_default(&mut self.edges.removals, table as usize), column) = Some(transfer);
        target
    }

    fn transfer(&self, from: u32, target: u32) -> Transfer {
        let column = |ty| self.tables[target as usize].column_of(ty).map_or(NONE, |column| column as u32);
        Transfer { target, columns: self.tables[from as usize].types().map(column).collect() }
    }
}
