//! The ids that entities had, and the order in which queries, broadcasts and behaviours came to them. A game that
//! draws a random number for each depends on that.
//!
//! None of it is checked: in a file that has been edited, or in another build, what does not fit is passed over.

use std::collections::{HashMap, HashSet};

use crate::Authoring;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::scene::behaviours::is_saved;

/// A table takes memory for each pool, so this limits how many empty tables a file can create.
const MAX_TABLES: usize = 4096;

/// The saved ids and iteration orders. A "place" is an index into the save's entities.
#[derive(Authoring, Default)]
#[authoring(default)]
pub(super) struct Order {
    /// The index and generation of each entity of the save, and then of those that were to be spawned next.
    ids: Vec<(u32, u32)>,
    /// How many of them are the save's.
    entities: usize,
    /// The components' paths.
    types: Vec<String>,
    /// The types of each table, empty ones too, and the places of its rows.
    tables: Vec<(Vec<usize>, Vec<usize>)>,
    /// Each sparse type, and the places of its holders.
    sets: Vec<(usize, Vec<usize>)>,
    pub behaviours: Vec<(String, Vec<u32>)>,
}

impl Order {
    pub fn of(world: &World, entities: &[Entity]) -> Self {
        let places: HashMap<_, _> = entities.iter().copied().zip(0..).collect();
        let places_of = |holders: &mut dyn Iterator<Item = Entity>| -> Vec<usize> {
            holders.filter_map(|it| places.get(&it).copied()).collect()
        };
        let (mut types, mut numbers) = (Vec::new(), HashMap::new());
        let mut number = |ty: &'static ComponentType| {
            *numbers.entry(ty.index()).or_insert_with(|| {
                types.push(ty.name().stored());
                types.len() - 1
            })
        };
        let tables = (0..world.table_count())
            .map(|table| {
                (world.table_types(table).map(&mut number).collect(), places_of(&mut world.table_entities(table)))
            })
            .collect();
        let sets =
            world.sparse_types().filter(|ty| !ty.values().skip_save).map(|ty| (ty, places_of(&mut world.holders(ty))));
        let sets = sets.filter(|(_, places)| !places.is_sorted()).map(|(ty, places)| (number(ty), places)).collect();
        let unsaved = world.entities().filter(|entity| !places.contains_key(entity));
        let ids = entities.iter().copied().chain(world.vacant_ids()).chain(unsaved);
        Self {
            ids: ids.map(|id| (id.index(), (id.to_bits() >> 32) as u32)).collect(),
            entities: entities.len(),
            types,
            tables,
            sets,
            behaviours: world.behaviour_slots(entities, |behaviour| is_saved(world, behaviour)),
        }
    }

    /// Makes an empty entity for each place. In a new world they get their old ids, and in another ids in that order.
    pub fn spawn(&mut self, world: &mut World, count: usize) -> Vec<Entity> {
        if self.entities != count || self.ids.len() < count {
            *self = Self::default();
        }
        let old_id =
            |&(index, generation): &(u32, u32)| Entity::from_bits(u64::from(generation) << 32 | u64::from(index));
        let old: Vec<_> = self.ids.iter().map(old_id).collect::<Option<_>>().unwrap_or_default();
        if let Some((saved, vacant)) = old.split_at_checked(count) {
            // Ids are handed out in row order, so that entities without components keep their order as the others leave
            // their table.
            let ids = self.rows(count).into_iter().map(|place| saved[place]).chain(vacant.iter().copied());
            world.hand_out_ids(&ids.collect::<Vec<_>>());
        }
        let mut new: Vec<_> = (0..count).map(|_| world.spawn(())).collect();
        new.sort_unstable();
        let mut by_age: Vec<_> = (0..count).collect();
        by_age.sort_by_key(|&place| old.get(place));
        let mut entities = vec![Entity::PLACEHOLDER; count];
        by_age.into_iter().zip(new).for_each(|(place, entity)| entities[place] = entity);
        entities
    }

    /// Each place once, table by table and row by row.
    pub fn rows(&self, count: usize) -> Vec<usize> {
        let mut seen = vec![false; count];
        let listed = self.tables.iter().flat_map(|(_, rows)| rows).copied().chain(0..count);
        listed.filter(|&place| seen.get_mut(place).is_some_and(|seen| !std::mem::replace(seen, true))).collect()
    }

    pub fn add_tables(&self, world: &mut World) {
        let types = self.component_types();
        for (numbers, _) in self.tables.iter().take(MAX_TABLES) {
            let listed = numbers.iter().map(|&number| *types.get(number)?).collect::<Option<Vec<_>>>();
            let is_sound = |listed: &Vec<_>| listed.len() == numbers.iter().collect::<HashSet<_>>().len();
            listed.filter(is_sound).into_iter().for_each(|listed| world.add_table(&listed));
        }
    }

    /// The places that were in a table with `ty`.
    pub fn holders_of(&self, ty: &ComponentType) -> HashSet<usize> {
        let number = self.types.iter().position(|path| *path == ty.name().stored());
        let tables = self.tables.iter().filter(|(types, _)| number.is_some_and(|number| types.contains(&number)));
        tables.flat_map(|(_, rows)| rows).copied().collect()
    }

    /// The row that each place had in the set of a sparse type, by the type's index and the place.
    pub fn sparse_rows(&self) -> HashMap<(usize, usize), usize> {
        let types = self.component_types();
        let sets = self.sets.iter().filter_map(|(number, places)| Some(((*types.get(*number)?)?.index(), places)));
        sets.flat_map(|(ty, places)| places.iter().zip(0..).map(move |(&place, row)| ((ty, place), row))).collect()
    }

    fn component_types(&self) -> Vec<Option<&'static ComponentType>> {
        let by_path = types_by_path();
        self.types.iter().map(|path| by_path.get(path).copied()).collect()
    }
}

pub(super) fn types_by_path() -> HashMap<String, &'static ComponentType> {
    ComponentType::all().into_iter().map(|ty| (ty.name().stored(), ty)).collect()
}
