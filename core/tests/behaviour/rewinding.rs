use graftwork::ErrorKind;
use graftwork::animation::{Animate, Jump, MoveBy};
use graftwork::behaviour::{Parallel, Repeat, SendMessage, Sequence, Wait};
use graftwork::prelude::*;

use crate::clips::animated;
use crate::stage::{Climb, Height, Stage, steps};

#[test]
fn a_restore_takes_behaviours_back_and_calls_nothing() {
    let mut stage = animated(Side::Both);
    let hop = Parallel::new().with(Jump::new(1.0, 0.2)).with(MoveBy::new(Vec3::X, 0.3));
    stage.later(Repeat::times(2, Sequence::new().then(hop).then(Animate::new("wave")).then(steps("a", 3))));
    stage.later(steps("b", 2));
    stage.run(25);
    let (checkpoint, then) = (stage.app.checkpoint().unwrap(), stage.world().state_hash());
    let rest = |stage: &mut Stage| {
        let hashes: Vec<_> = (0..90).map(|_| stage.tick().map(|()| stage.world().state_hash()).unwrap()).collect();
        (hashes, stage.log().replace(char::is_numeric, ""), stage.is_busy())
    };
    let first = rest(&mut stage);
    assert!(first.1.ends_with("b.finish") && !first.2);

    stage.later(Climb);
    stage.app.restore(&checkpoint).unwrap();
    assert_eq!((stage.log(), stage.world().state_hash()), (String::new(), then));
    assert_eq!(rest(&mut stage), first);
}

#[test]
fn a_restore_to_before_the_first_order_leaves_an_actor_that_takes_new_ones() {
    let mut stage = Stage::new();
    let (checkpoint, then) = (stage.app.checkpoint().unwrap(), stage.world().state_hash());
    stage.later(Climb);
    stage.run(2);
    stage.app.restore(&checkpoint).unwrap();
    assert_eq!((stage.is_busy(), stage.world().state_hash()), (false, then));
    stage.later(Climb);
    stage.run(1);
    stage.with(World::despawn).unwrap();
    assert_eq!(stage.log(), "3 climb.cancel at 1");
}

#[test]
fn a_restore_brings_back_a_despawned_actor_with_its_orders() {
    let mut stage = Stage::doing(Climb);
    let checkpoint = stage.app.checkpoint().unwrap();
    stage.with(World::despawn).unwrap();
    stage.app.restore(&checkpoint).unwrap();
    stage.run(2);
    assert_eq!(stage.get::<Height>().0, 2.0);
}

#[test]
fn a_behaviour_that_is_not_clone_is_an_error_that_names_it_while_it_is_queued() {
    struct Unique;

    #[behaviour]
    impl Unique {
        fn update(&mut self) -> Status {
            Status::Done
        }
    }

    let mut stage = Stage::doing(Unique);
    let error = stage.app.checkpoint().unwrap_err();
    let expected = "cannot take a checkpoint: the behaviour `Unique` of entity 0v1 is not `Clone`; derive that";
    assert_eq!((error.kind(), &*error.to_string()), (ErrorKind::NotRewindable, expected));
    stage.run(1);
    assert!(stage.app.checkpoint().is_ok());
}

#[test]
fn the_state_hash_covers_fields_order_parts_and_pauses() {
    #[derive(Message, Clone)]
    struct Number(u8);

    let orders: [fn(&mut Stage); 10] = [
        |stage| stage.later(Wait::seconds(1.0)),
        |stage| stage.later(Wait::seconds(2.0)),
        |stage| [1.0, 2.0].into_iter().for_each(|seconds| stage.later(Wait::seconds(seconds))),
        |stage| [2.0, 1.0].into_iter().for_each(|seconds| stage.later(Wait::seconds(seconds))),
        |stage| stage.later(Repeat::forever(Wait::seconds(1.0))),
        |stage| stage.later(Repeat::forever(Wait::seconds(2.0))),
        |stage| stage.later(SendMessage::new(To::Me, Number(1))),
        |stage| stage.later(SendMessage::new(To::Me, Number(2))),
        |stage| stage.with(World::pause_behaviours).unwrap(),
        |_| {},
    ];
    let hash = |order: fn(&mut Stage)| {
        let mut stage = Stage::doing(Climb);
        order(&mut stage);
        stage.world().state_hash()
    };
    let hashes = orders.map(hash);
    assert_eq!(hashes, orders.map(hash));
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
}

#[test]
fn the_order_of_updates_does_not_depend_on_which_type_came_first() {
    let log = |is_reversed: bool| {
        let mut stage = Stage::new();
        let other = stage.world().spawn(());
        let mut orders: [&dyn Fn(&mut Stage); 2] = [&|stage| stage.later(steps("a", 2)), &|stage| {
            stage.world().do_later(other, Sequence::new().then(steps("b", 2))).unwrap();
        }];
        orders.rotate_left(is_reversed.into());
        orders.iter().for_each(|order| order(&mut stage));
        stage.log();
        stage.run(1);
        stage.log()
    };
    assert_eq!(log(false), log(true));
}
