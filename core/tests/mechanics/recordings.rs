//! A recording shows the match as it was played, even where today's rules make another of its inputs.
//!
//! The seeds are fixed. `PROPTEST_CASES` sets how many are played.

use std::collections::BTreeMap;

use graftwork::__private::net::rig::{self, ReplayRig};
use graftwork::animation::Tint;
use graftwork::net::{Game, Lab, Player, Predicted, ServerOnly};
use graftwork::physics::{CharacterController, Collider, Joint, Physics, RigidBody, Sensor};
use graftwork::prelude::*;
use graftwork::render::{Material, Mesh};
use graftwork::scene::Name;

use crate::convergence::{Aim, Cargo, Health, Secret, Standings, change_something, game, run, things};

/// Tells which entity is which, in any world.
#[derive(Component, Replicate, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Serial(u32);

/// For each entity that clients have, all but its place as text, and its place. Then the resources.
type Portrait = (BTreeMap<Serial, (String, Vec3)>, Option<Standings>);

fn portrait(world: &World) -> Portrait {
    let serial = |it| world.get_optional::<Serial>(it).copied().filter(|_| !world.has::<ServerOnly>(it));
    let describe = |entity| {
        macro_rules! values {
            ($($ty:ty),+) => { ($(world.get_optional::<$ty>(entity)),+) };
        }
        let values =
            values!(RigidBody, Collider, Sensor, CharacterController, Mesh, Material, Name, Health, Cargo, Player);
        let parent = std::iter::successors(world.parent(entity), |&it| world.parent(it)).find_map(serial);
        let (aim, joint) = values!(Aim, Joint);
        let links = (parent, aim.map(|it| serial(it.0)), joint.map(|it| (serial(it.other), it.kind)));
        let text = format!("{values:?} {links:?} {}", world.has::<Secret>(entity));
        Some((serial(entity)?, (text, world.world_transform(entity).unwrap().position)))
    };
    let portraits: BTreeMap<_, _> = things(world).into_iter().filter_map(describe).collect();
    assert_eq!(portraits.len(), things(world).into_iter().filter(|&it| !world.has::<ServerOnly>(it)).count());
    (portraits, world.resource::<Standings>().ok().cloned())
}

fn recorded(game: &Game, play: impl FnOnce(&mut Lab)) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let play = |lab: &mut Lab| {
        play(lab);
        Ok(())
    };
    rig::record(game, file.reopen().unwrap(), play).unwrap();
    std::fs::read(file).unwrap()
}

fn tick_of(lab: &Lab) -> u64 {
    lab.server().world().resource::<Time>().unwrap().tick()
}

/// The test itself changes the server, so no replay of the inputs could do the same.
#[test]
fn whatever_a_server_did_its_recording_shows_at_every_snapshot() {
    for seed in 0..std::env::var("PROPTEST_CASES").map_or(6, |cases| cases.parse().unwrap()) {
        let (random, mut serials, mut portraits) = (Random::new(seed), (0..).map(Serial), BTreeMap::new());
        let file = recorded(&game(), |lab| {
            lab.join("ann").unwrap();
            for step in 0..400 {
                let world = lab.server_mut().world_mut();
                (0..if step < 300 { random.below(3) } else { 0 }).for_each(|_| change_something(world, &random));
                for entity in things(world).into_iter().filter(|&it| !world.has::<Serial>(it)).collect::<Vec<_>>() {
                    world.insert(entity, serials.next().unwrap()).unwrap();
                }
                run(lab, 1);
                portraits
                    .extend(tick_of(lab).is_multiple_of(3).then(|| (tick_of(lab), portrait(lab.server().world()))));
            }
        });
        let (mut rig, mut compared) = (ReplayRig::new(&game(), file).unwrap(), 0);
        let watcher = rig.add_watcher().unwrap();
        // The watcher's physics may object to a joint that has no two bodies.
        let is_of_a_joint = |error: graftwork::Error| error.to_string().lines().all(|it| it.contains("the joint of"));
        while rig.step().unwrap_or_else(|error| is_of_a_joint(error.clone()) || panic!("{error}")) {
            let Some((played, standings)) = portraits.get(&tick_of(&rig.lab)) else { continue };
            let (shown, context) = (portrait(rig.lab.server().world()), (seed, tick_of(&rig.lab)));
            assert!(shown.0.keys().eq(played.keys()) && shown.1 == *standings, "{context:?}");
            for ((text, place), (expected, expected_place)) in shown.0.values().zip(played.values()) {
                assert_eq!(text, expected, "{context:?}");
                assert!(place.distance(*expected_place) < 0.02, "{context:?}: {place} for {expected_place}");
            }
            compared += 1;
        }
        assert!(rig.has_diverged() && compared == portraits.len());
        let texts = |world| portrait(world).0.into_values().map(|(text, _)| text).collect::<Vec<_>>();
        assert_eq!(texts(rig.lab.client(watcher).world()), texts(rig.lab.server().world()), "seed {seed}");
    }
}

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Idle(bool);

#[derive(Component, Authoring)]
struct Nest;

#[derive(Component, Authoring)]
struct Egg;

#[derive(Message, Clone)]
#[message(net = to_client)]
struct Crack(Entity);

/// The cracks that this world has heard: whether each named a nest.
#[derive(Resource, Default)]
#[resource(outside)]
struct Cracks(Vec<bool>);

#[listener]
impl Nest {
    #[start(side = Server)]
    fn lay(&mut self, cx: &mut Context) {
        cx.commands().spawn_prefab("egg");
    }
}

#[listener]
impl Egg {
    #[on(side = Client)]
    fn crack(&mut self, crack: &Crack, cx: &mut Context) {
        let is_nest = cx.has::<Nest>(crack.0);
        cx.resource_mut::<Cracks>().unwrap().0.push(is_nest);
    }
}

fn eyrie(gravity: f32) -> Game {
    let level = |height: u8| {
        let text = r#"(version: 1, prefabs: [
            (name: "player"),
            (name: "egg", components: { "Transform": (), "Egg": (), "RigidBody": (mass: 1), "Predicted": () }),
        ], entities: [(components: { "Transform": (position: (0, HEIGHT, 0)), "Nest": () })])"#;
        Scene::from_ron(&text.replace("HEIGHT", &height.to_string())).unwrap()
    };
    let setup = move |app: &mut App| {
        app.add_module(Physics::with_gravity(Vec3::Y * gravity)).world_mut().insert_resource(Cracks::default());
    };
    Game::new("eyrie", setup).scene(level(1)).named_scene("peak", level(9)).player::<Idle>("player")
}

fn only<T: Component>(world: &World) -> Entity {
    let all: Vec<_> = world.view_filtered::<Entity, With<T>>().iter().collect();
    assert_eq!(all.len(), 1);
    all[0]
}

#[test]
fn under_other_physics_a_watcher_sees_the_fall_the_messages_and_the_scenes_as_they_were() {
    let height = |world: &World, entity| world.get::<Transform>(entity).unwrap().position.y;
    let mut fallen = 0.0;
    let file = recorded(&eyrie(-2.0), |lab| {
        lab.run(60).unwrap();
        let world = lab.server_mut().world_mut();
        let (egg, nest) = (only::<Egg>(world), only::<Nest>(world));
        world.send(None, To::Entity(egg), Crack(nest));
        lab.run(1).unwrap();
        lab.server_mut().world_mut().despawn(egg).unwrap();
        lab.run(29).unwrap();
        lab.server_mut().world_mut().change_scene("peak").unwrap();
        lab.run(90).unwrap();
        let world = lab.server_mut().world_mut();
        world.insert(only::<Nest>(world), Tint([0.5; 4].into())).unwrap();
        lab.run(31).unwrap();
        fallen = height(lab.server().world(), only::<Egg>(lab.server().world()));
    });
    let mut rig = ReplayRig::new(&eyrie(5.0), file).unwrap();
    let watcher = rig.add_watcher().unwrap();
    while rig.step().unwrap() {}
    let (shown, seen) = (rig.lab.server().world(), rig.lab.client(watcher).world());
    assert!(rig.has_diverged() && (fallen + 4.0).abs() < 0.1, "{fallen}");
    assert!((height(shown, only::<Egg>(shown)) - fallen).abs() < 1e-3);
    // It is a few ticks behind.
    assert!((height(seen, only::<Egg>(seen)) - fallen).abs() < 1.0 && !seen.has::<Predicted>(only::<Egg>(seen)));
    assert_eq!((height(seen, only::<Nest>(seen)), seen.get::<Tint>(only::<Nest>(seen)).unwrap().0.x), (9.0, 0.5));
    assert_eq!(seen.resource::<Cracks>().unwrap().0, [true]);
}
