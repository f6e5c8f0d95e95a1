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

#[test]
fn checkpoints_in_any_order_bring_back_ids_and_rows_after_few_changes_or_many() {
    let (mut world, random) = (World::new(), graftwork::ecs::Random::new(1));
    let rows = |world: &World| world.view::<(Entity, &Lens)>().iter().map(|(e, lens)| (e, lens.0)).collect::<Vec<_>>();
    let mut saved: Vec<_> = (0..4).map(|_| (world.checkpoint().unwrap(), Vec::new())).collect();
    for step in 0..400 {
        let changes = [0, 1, 3, 10, 300][random.below(5)];
        for _ in 0..changes {
            let some = world.entities().nth(random.below(20)).unwrap_or(Entity::PLACEHOLDER);
            match random.below(6) {
                0 => _ = world.spawn(Lens(step as f32)),
                1 => _ = world.insert(some, Wind(0.0)),
                2 => _ = world.remove::<Wind>(some),
                3 => world.spawn_batch([Lens(0.5), Lens(1.5)]),
                _ => _ = world.despawn(some),
            }
        }
        let (checkpoint, expected) = &mut saved[random.below(4)];
        if random.below(2) == 0 {
            world.checkpoint_into(checkpoint).unwrap();
            *expected = rows(&world);
        } else {
            world.restore(checkpoint).unwrap();
            assert_eq!((rows(&world), world.entities().count()), (expected.clone(), expected.len()));
            assert!(expected.iter().all(|&(entity, value)| world.get::<Lens>(entity).unwrap().0 == value));
        }
    }
}
