//! Random operations on a world and on a plain model of it, which must agree after each one.
//!
//! This is the test that covers the `unsafe` code. Its seed is fixed; `PROPTEST_CASES` makes it longer.

mod kinds;
mod observations;
mod operations;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::operations::{Operation, Pair};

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
}
