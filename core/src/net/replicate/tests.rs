//! Tests of states that only a server which breaks the protocol can send, and of the limits on slots and entities.

use proptest::collection::vec;
use proptest::prelude::*;

use super::catalog::catalog;
use super::mirror::Mirror;
use super::state::{Renewals, write_part};
use crate::Component;
use crate::app::App;
use crate::memory::within_mib;
use crate::net::Input;
use crate::net::input::InputType;
use crate::net::predict::Predictor;
use crate::net::wire::Word;
use crate::net::wire::history::{History, PredictionTarget, State};
use crate::net::wire::motion::{Momentum, Pose};
use crate::net::wire::tests::pair::Pair;
use crate::scene::Scene;

const SLOTS: usize = 5;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Nod;

/// Words that are valid enough to pass the first checks, but may have cycles of parents, members claimed twice, and so
/// on.
fn words() -> impl Strategy<Value = Vec<Word>> {
    let reference = || 0..=SLOTS as Word;
    let origin = prop_oneof![
        Just(vec![0]),
        (0..3_i64).prop_map(|gone| vec![1, 1, Word::from(b'p'), 1, gone]),
        (reference(), 0..3_i64).prop_map(|(root, index)| vec![2, root, index]),
        vec(-1..3_i64, 0..4),
    ];
    let part = (0..catalog().len(), vec(prop_oneof![9 => 0..4_i64, 1 => any::<Word>()], 9..12));
    (0..2_i64, 0..3_i64, reference(), origin, vec(part, 0..3)).prop_map(|(generation, role, parent, origin, parts)| {
        let mut words = [vec![generation, role, parent], origin].concat();
        parts
            .into_iter()
            .for_each(|(ty, part)| write_part(&mut words, ty, Renewals::default(), |words| words.extend(part)));
        words
    })
}

/// States with any pose, speed, activity and inputs. Half of them ask to be predicted.
fn state() -> impl Strategy<Value = State> {
    let word = || prop_oneof![4 => -1..8_i64, 1 => any::<Word>()];
    let triple = || [word(), word(), word()];
    let motion = (triple(), 0..4_u8, triple(), triple(), triple(), any::<u8>());
    (words(), motion, vec(word(), 0..30), vec(word(), 0..6), any::<bool>()).prop_map(
        |(words, motion, activity, inputs, is_predicted)| {
            let (position, omitted, rotation, linear, angular, calm) = motion;
            State {
                words,
                pose: Pose { position, omitted, rotation },
                momentum: Momentum { linear, angular, calm },
                extras: [vec![activity.len() as Word], activity, inputs].concat(),
                prediction_target: if is_predicted { PredictionTarget::Everybody } else { PredictionTarget::Nobody },
                ..State::default()
            }
        },
    )
}

const LEVEL: &str = if cfg!(feature = "physics") {
    r#"(version: 1, prefabs: [(
        name: "p",
        components: { "Transform": (), "RigidBody": (), "Collider": (shape: Ball(radius: 1)) },
        children: [(name: "a"), (name: "b")],
    )])"#
} else {
    r#"(version: 1, prefabs: [(name: "p", children: [(name: "a"), (name: "b")])])"#
};

proptest! {
    #[test]
    fn whatever_states_arrive_the_client_ends_clean_once_they_are_withdrawn(
        rounds in vec(vec((0..SLOTS, state()), 0..6), 1..12),
    ) {
        let (mut app, input) = (App::new(), InputType::of::<Nod>());
        #[cfg(feature = "physics")]
        app.add_module(crate::physics::Physics::default());
        Scene::from_ron(LEVEL).unwrap().spawn(app.world_mut()).unwrap();
        app.start().unwrap();
        let mut mirror = Mirror::new(app.world(), &[], input);
        let mut predictor = Predictor::new(app.world_mut(), &mirror, input, 0);
        let mut pair = Pair::new(History::default());
        let withdrawal = (0..SLOTS).map(|slot| (slot, State::default())).collect();
        for states in rounds.into_iter().chain([withdrawal]).chain(vec![Vec::new(); 8]) {
            states.into_iter().for_each(|(slot, state)| pair.set_state(slot, state));
            pair.exchange();
            predictor.reconcile(&mut app, &mut mirror, &mut pair.receiver);
            mirror.play(app.world_mut(), &mut pair.receiver, pair.tick as f64 - 1.0);
            for tick in predictor.present() + 1..=pair.tick + 4 {
                prop_assert!(predictor.reach(&mut app, &mut mirror, tick));
                _ = app.begin_tick();
                predictor.advance(&mut app, &mut mirror);
                _ = app.end_tick();
            }
        }
        prop_assert_eq!(app.world().len(), 0);
    }
}

#[test]
fn a_slot_s_generation_wraps_and_old_references_stay_dead() {
    let mut world = crate::ecs::World::new();
    let mut capture = super::capture::Capture::new(&world, &[], InputType::of::<Nod>());
    let mut entity = world.spawn(crate::spatial::Transform::IDENTITY);
    capture.ids.bind(0, u32::MAX - 2, entity);
    for generation in [u32::MAX - 1, u32::MAX, 1, 2] {
        let old = capture.ids.reference(entity);
        world.despawn(entity).unwrap();
        entity = world.spawn(crate::spatial::Transform::IDENTITY);
        capture.enlist(&mut world, 3).unwrap();
        let ids = &capture.ids;
        assert_eq!((ids.generation(0), ids.resolve(ids.reference(entity))), (generation, Some(entity)));
        assert!(ids.resolve(old).is_none() && !ids.is_yet_to_come(old));
    }
}

#[test]
fn a_server_with_every_slot_taken_names_the_limit() {
    let mut world = crate::ecs::World::new();
    let mut capture = super::capture::Capture::new(&world, &[], InputType::of::<Nod>());
    let [first, second] = [(); 2].map(|()| world.spawn(crate::spatial::Transform::IDENTITY));
    (0..crate::net::wire::MAX_SLOTS).for_each(|slot| capture.ids.bind(slot, 1, first));
    // The first call allocates for the slots that the test has bound directly.
    capture.enlist(&mut world, 3).unwrap_err();
    let error = within_mib(1, || capture.enlist(&mut world, 6)).unwrap_err();
    assert_eq!((&*error.to_string(), capture.ids.slot(second)), ("a server replicates at most 1048576 entities", None));
}

#[test]
fn a_full_client_makes_no_more_entities() {
    let (mut app, mut pair) = (App::new(), Pair::new(History::default()));
    let mut mirror = Mirror::new(app.world(), &[], InputType::of::<Nod>());
    app.world_mut().spawn_batch(std::iter::repeat_n((), 2_097_151));
    (0..3).for_each(|slot| pair.set(slot, &[1, 0, 0, 0]));
    pair.exchange();
    within_mib(64, || mirror.play(app.world_mut(), &mut pair.receiver, f64::INFINITY));
    assert_eq!(app.world().len(), 2_097_152);
    assert!(app.tick().unwrap_err().to_string().contains("a client holds at most 2097152 entities"));
}
