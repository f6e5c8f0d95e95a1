//! Random operations on a world and on a plain model of it, which must agree after each one.
//!
//! This is the test that covers the `unsafe` code. Its seed is fixed; `PROPTEST_CASES` makes it longer.

mod kinds;
mod mail;
mod observations;
mod operations;
mod saves;
mod swaps;
mod timelines;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::operations::{Operation, Pair};
use self::swaps::Swap;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_world_agrees_with_its_model(operations in prop::collection::vec(Operation::any(), 0..80)) {
        let mut pair = Pair::default();
        for operation in operations {
            pair.apply(operation);
            pair.compare();
        }
        pair.finish();
    }

    #[test]
    fn mixed_messages_arrive_in_order_whatever_their_handlers_move(
        deliveries in prop::collection::vec(prop::collection::vec(mail::Burst::any(), 0..60), 3),
    ) {
        mail::play(deliveries);
    }

    #[test]
    fn rollbacks_neither_lose_nor_repeat_a_write(ticks in prop::collection::vec(timelines::Tick::any(), 1..24)) {
        timelines::play(&ticks);
    }

    #[test]
    fn a_world_that_is_swapped_in_the_middle_of_an_operation_stays_whole(
        histories in [prop::collection::vec(Operation::any(), 0..12), prop::collection::vec(Operation::any(), 0..12)],
        swaps in prop::collection::vec(Swap::any(), 8),
    ) {
        for swap in swaps {
            let pairs = histories.clone().map(|history| {
                let mut pair = Pair::default();
                history.into_iter().for_each(|operation| pair.apply(operation));
                pair
            });
            swap.interrupt(pairs);
        }
    }
}
