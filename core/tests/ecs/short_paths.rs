//! What a world has learned in order to be quick must not outlast the facts.

use std::cell::Cell;
use std::rc::Rc;

use graftwork::prelude::*;

use crate::types::*;

#[derive(Component)]
#[component(sparse)]
struct Mark<const N: usize>(usize);

#[derive(Component)]
struct Slot<const N: usize>(usize);

#[test]
fn a_hook_or_a_change_filter_counts_for_a_bundle_that_was_spawned_before() {
    let (mut world, calls) = (World::new(), Rc::new(Cell::new(0)));
    let (lens, _) = (world.spawn(Lens(0.0)), world.spawn(Wind(0.0)));
    let (added, removed) = (calls.clone(), calls.clone());
    world.on_add::<Lens>(move |_, _| added.set(added.get() + 1));
    world.on_remove::<Lens>(move |_, _| removed.set(removed.get() + 10));
    world.spawn(Lens(1.0));
    world.despawn(lens).unwrap();
    assert_eq!(calls.get(), 11);

    world.spawn(Wind(1.0));
    assert_eq!(world.query_filtered::<Entity, Added<Wind>>().iter().count(), 2);
    let newest = world.spawn(Wind(2.0));
    assert_eq!(world.query_filtered::<Entity, Added<Wind>>().iter().collect::<Vec<_>>(), [newest]);
}

#[test]
fn more_bundles_and_sparse_types_than_are_remembered_keep_apart() {
    let mut world = World::new();
    macro_rules! each {
        ($($n:literal)*) => {
            for round in 0..3 {
                let marked = [$(world.spawn(Slot::<$n>($n + round))),*];
                $(world.insert(marked[$n], Mark::<$n>($n + round)).unwrap();)*
                $(assert_eq!(world.get::<Mark<$n>>(marked[$n]).unwrap().0, $n + round);)*
                $(assert_eq!(world.get::<Slot<$n>>(marked[$n]).unwrap().0, $n + round);)*
                $(world.remove::<Mark<$n>>(marked[$n]).unwrap();)*
                $(assert!(world.pool::<Mark<$n>>().is_empty());)*
            }
        };
    }
    each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);
}

#[test]
fn every_row_is_visited_once_whatever_the_table_s_length() {
    for rows in (0..10).chain([1000]) {
        let mut world = World::new();
        world.spawn_batch((0..rows).map(|_| Lens(0.0)));
        world.spawn_batch((0..rows).map(|_| body(0.0)));
        world.query::<&mut dyn Placed>().for_each(|placed| placed.lift(1.0));
        world.query::<&mut dyn Placed>().par_for_each(|placed| placed.lift(2.0));
        assert_eq!(world.view::<&dyn Placed>().iter().filter(|placed| placed.height() == 3.0).count(), 2 * rows);
    }
}
