//! A spatial index of slots: a hash of cubic cells.

use std::collections::{BTreeSet, HashMap};

use glam::{IVec3, Vec3};

use super::history::Placement;

/// Anything with a larger radius, in metres, is in no cell and counts as near to everything.
const LARGEST_RADIUS: f32 = 4.0;

/// Where a slot is filed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    At(IVec3),
    Everywhere,
}

/// A grid whose cells are `METRES` wide.
#[derive(Default)]
pub(super) struct Grid<const METRES: u8> {
    cells: HashMap<IVec3, Vec<usize>>,
    everywhere: BTreeSet<usize>,
    /// The lists of cells that have emptied, kept for their memory.
    spare: Vec<Vec<usize>>,
}

impl<const METRES: u8> Grid<METRES> {
    fn coordinates(position: Vec3) -> IVec3 {
        // Half a cell's shift keeps a flat level at height 0 in one layer.
        (position / f32::from(METRES) + 0.5).floor().as_ivec3()
    }

    pub fn cell_of(placement: &Placement) -> Cell {
        let position = placement.position.filter(|_| placement.radius <= LARGEST_RADIUS && placement.priority <= 0.0);
        position.map_or(Cell::Everywhere, |position| Cell::At(Self::coordinates(position)))
    }

    /// Moves a slot from one cell to another, where `None` is outside the grid.
    pub fn refile(&mut self, slot: usize, from: Option<Cell>, to: Option<Cell>) {
        match from {
            _ if from == to => return,
            Some(Cell::At(cell)) => {
                let slots = self.cells.entry(cell).or_default();
                if let Some(position) = slots.iter().rposition(|&other| other == slot) {
                    slots.swap_remove(position);
                }
                if slots.is_empty() {
                    self.spare.extend(self.cells.remove(&cell));
                }
            }
            Some(Cell::Everywhere) => _ = self.everywhere.remove(&slot),
            None => {}
        }
        match to {
            Some(Cell::At(cell)) => {
                self.cells.entry(cell).or_insert_with(|| self.spare.pop().unwrap_or_default()).push(slot)
            }
            Some(Cell::Everywhere) => _ = self.everywhere.insert(slot),
            None => {}
        }
    }

    /// Visits at least the slots whose bounding spheres are within `metres` of `centre`.
    pub fn near(&self, centre: Vec3, metres: f32, mut visit: impl FnMut(usize)) {
        self.everywhere.iter().copied().for_each(&mut visit);
        if self.cells.is_empty() {
            return;
        }
        let [low, high] = [-1.0, 1.0].map(|side| Self::coordinates(centre + side * (metres + LARGEST_RADIUS)));
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                let slots = (low.z..=high.z).filter_map(|z| self.cells.get(&IVec3::new(x, y, z)));
                slots.flatten().copied().for_each(&mut visit);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_finds_all_that_a_search_of_everything_does(
            moves in vec((0..30_usize, [-60.0..60_f32, -20.0..20_f32, -60.0..60_f32], 0.0..6_f32), 0..100),
            centre in [-40.0..40_f32, -20.0..20_f32, -40.0..40_f32],
            metres in 0.0..40_f32,
        ) {
            let (mut grid, mut placements, centre) = (Grid::<16>::default(), [None; 30], Vec3::from(centre));
            for (slot, position, radius) in moves {
                let placement = Placement { position: Some(position.into()), radius, ..Placement::default() };
                let before = placements[slot].replace(placement);
                grid.refile(slot, before.as_ref().map(Grid::<16>::cell_of), Some(Grid::<16>::cell_of(&placement)));
            }
            let mut found = [0; 30];
            grid.near(centre, metres, |slot| found[slot] += 1);
            for (placement, found) in placements.into_iter().zip(found) {
                let is_near = placement.is_some_and(|it| it.position.unwrap().distance(centre) - it.radius < metres);
                prop_assert!((i32::from(is_near)..=placement.is_some().into()).contains(&found));
            }
        }
    }
}
