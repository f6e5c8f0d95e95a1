//! Lists the entities that have changed, at a cost that does not grow with those that have not.

use super::{EntityRecord, Storage};
use crate::ecs::{Entity, World};
use crate::registry::PoolType;

/// What one reader of changes has seen so far. It is for one world, and one list of pools.
#[derive(Default)]
pub(crate) struct ChangeWatch {
    /// The position in the journal, and the change tick.
    position: u64,
    since: u64,
    records: Vec<EntityRecord>,
    /// By sparse set, the indices of its holders. Removing a sparse component leaves no other trace.
    holders: Vec<Vec<u32>>,
}

impl World {
    /// Appends each entity that since the last call has been spawned or despawned, has changed tables, or has had a
    /// member of `pools` added, written or removed. An entity may come several times. A restore's writes are not seen.
    pub(crate) fn list_changes(&mut self, watch: &mut ChangeWatch, pools: &[&PoolType], out: &mut Vec<Entity>) {
        pools.iter().for_each(|pool| self.storage.track(pool));
        watch.list_reshaped(&self.storage, out);
        let since = std::mem::replace(&mut watch.since, self.storage.advance_clock());
        for finder in pools.iter().map(|pool| self.storage.finder(pool.index())) {
            for (view, column, indices) in finder.columns() {
                if view.newest().is_some_and(|newest| newest.changed.get() > since) {
                    let rows = column.all_change_ticks().unwrap_or_default().iter().zip(indices);
                    let written = rows.filter(|(ticks, _)| ticks.changed.get() > since);
                    written.for_each(|(_, &index)| out.push(self.storage.entities.entity(index)));
                }
            }
            for view in finder.sets() {
                let (set, before) = (finder.set(view), super::at_or_default(&mut watch.holders, view.number as usize));
                if *before != set.table.indices {
                    let lost = before.iter().filter(|&&index| set.row(index).is_none());
                    out.extend(lost.filter_map(|&index| watch.records.get(index as usize)?.living(index)));
                    before.clone_from(&set.table.indices);
                }
            }
        }
    }

    /// The entity's table and row, which order entities as a query does.
    pub(crate) fn table_and_row(&self, entity: Entity) -> Option<(u32, u32)> {
        self.storage.entities.locate(entity).map(|at| (at.table, at.row))
    }

    /// Whether an entity of this table could have a member of `pool`.
    pub(crate) fn may_have(&self, table: usize, pool: &PoolType) -> bool {
        let finder = self.storage.finder(pool.index());
        finder.in_table(table as u32).is_some() || !finder.sets().is_empty()
    }
}

impl ChangeWatch {
    fn list_reshaped(&mut self, Storage { entities, .. }: &Storage, out: &mut Vec<Entity>) {
        let records = entities.records();
        self.records.resize(self.records.len().max(records.len()), EntityRecord::UNUSED);
        let all = 0..self.records.len() as u32;
        let compare = |index: u32| {
            let now = records.get(index as usize).copied().unwrap_or(EntityRecord::UNUSED);
            if let Some(before) = self.records.get_mut(index as usize).filter(|it| it.differs_beyond_row(now)) {
                let before = std::mem::replace(before, now);
                out.extend(before.living(index).into_iter().chain(now.living(index)));
            }
        };
        match entities.journal.since(std::mem::replace(&mut self.position, entities.journal.now())) {
            Some(changed) => changed.for_each(compare),
            None => all.for_each(compare),
        }
    }
}
