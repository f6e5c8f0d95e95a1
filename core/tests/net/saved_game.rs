//! A game that is saved with players in it must go on from the save, with one body for each who returns.

use graftwork::net::{ClientId, Game, Lab, Link, Mine, Owner, Player};
use graftwork::physics::{Physics, Velocity};
use graftwork::prelude::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
}

/// Only players have one.
#[derive(Component, Authoring, Replicate, Clone)]
struct Purse(u32);

#[derive(Component, Authoring, Replicate, Clone)]
struct Built;

#[system(stage = Predict)]
fn walk(mut players: Query<(&Controls, &mut Velocity)>) {
    players.for_each(|(controls, velocity)| velocity.linear.x = f32::from(controls.x));
}

fn game(scene: Scene) -> Game {
    let game = Game::new("homestead", |app| _ = app.add_module(Physics::default()).discover(module_path!()));
    game.scene(scene).player::<Controls>("player")
}

/// Ann walks away from the start and a crate is built. Then the server saves.
fn play_and_save() -> (Lab, ClientId, Scene) {
    let level = r#"(version: 1, prefabs: [
            (name: "player", components: {
                "Transform": (position: (0, 1, 0)), "Purse": 0, "RigidBody": (mass: 2, locked: [RotationX, RotationY, RotationZ]),
                "Velocity": (), "Collider": (shape: Capsule(height: 2, radius: 0.5), friction: 0),
            }),
            (name: "crate", components: {
                "Transform": (), "RigidBody": (), "Built": (), "Collider": (shape: Cuboid(half_extents: (0.5, 0.5, 0.5))),
            }),
        ], entities: [
            (components: { "Transform": (position: (0, -1, 0)), "Collider": (shape: Cuboid(half_extents: (300, 1, 300))) }),
        ])"#;
    let mut lab = Lab::new(&game(Scene::from_ron(level).unwrap()), link()).unwrap();
    let client = lab.join("ann").unwrap();
    lab.server_mut().world_mut().spawn_prefab_at("crate", Transform::from_xyz(-3.0, 0.5, 0.0)).unwrap();
    for x in [4, 0] {
        steer(&mut lab, client, Controls { x });
        lab.run(90).unwrap();
    }
    let ann = player(lab.server(), "ann");
    lab.server_mut().world_mut().get_mut::<Purse>(ann).unwrap().0 = 70;
    let save = saved(&lab, "save.ron");
    (lab, client, save)
}

/// Each player's body: its player's name, its coins and its place.
fn bodies(app: &App) -> Vec<(Option<String>, u32, Vec3)> {
    let all = app.world().view::<(Option<&Player>, &Purse, &Transform)>();
    all.iter().map(|(player, purse, at)| (player.map(|it| it.name().to_owned()), purse.0, at.position)).collect()
}

fn assert_crate_is_back(app: &App) {
    let crates: Vec<_> = app.world().view_filtered::<&Transform, With<Built>>().iter().map(|it| it.position).collect();
    assert!(crates.len() == 1 && crates[0].distance(Vec3::new(-3.0, 0.5, 0.0)) < 0.02, "{crates:?}");
}

fn link() -> Link {
    Link::default().rtt_ms(150).jitter_ms(15).seed(1)
}

fn player(app: &App, name: &str) -> Entity {
    app.world().view::<(Entity, &Player)>().iter().find(|(_, it)| it.name() == name).expect("no such player").0
}

fn steer(lab: &mut Lab, client: ClientId, wanted: Controls) {
    let world = lab.client_mut(client).world_mut();
    world.query_filtered::<&mut Controls, With<Mine>>().for_each(|controls| *controls = wanted.clone());
}

#[test]
fn a_loaded_save_brings_back_what_was_built_for_early_and_late_joiners() {
    let (mut lab, ann, save) = play_and_save();
    lab.server_mut().world_mut().change_scene_to(save).unwrap();
    lab.run(120).unwrap();
    let bob = lab.join("bob").unwrap();
    lab.run(120).unwrap();
    [lab.server(), lab.client(ann), lab.client(bob)].into_iter().for_each(assert_crate_is_back);
}

#[test]
fn loading_in_the_running_game_leaves_one_body_for_each_player() {
    let (mut lab, ann, save) = play_and_save();
    lab.server_mut().world_mut().change_scene_to(save).unwrap();
    lab.run(120).unwrap();
    assert_eq!(bodies(lab.client(ann)).len(), 1, "{:?}", bodies(lab.client(ann)));
}

#[test]
fn a_server_that_starts_from_the_save_has_one_body_for_a_returning_player() {
    let (_, _, save) = play_and_save();
    let mut lab = Lab::new(&game(save), link()).unwrap();
    let ann = lab.join("ann").unwrap();
    lab.run(120).unwrap();
    assert_crate_is_back(lab.client(ann));
    assert_eq!(bodies(lab.server()).len(), 1, "{:?}", bodies(lab.server()));
}

fn ann_of(app: &App) -> (u32, Vec3) {
    let ann = player(app, "ann");
    (app.world().get::<Purse>(ann).unwrap().0, app.world().get::<Transform>(ann).unwrap().position)
}

fn saved(lab: &Lab, file: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    lab.server().world().save(folder.path().join(file)).unwrap();
    Scene::load(folder.path().join(file)).unwrap()
}

#[test]
fn a_player_who_comes_back_after_further_saves_has_their_coins_and_place_and_can_walk() {
    let (played, _, save) = play_and_save();
    let (coins, place) = ann_of(played.server());
    let mut lab = Lab::new(&game(save), link()).unwrap();
    let bob = lab.join("bob").unwrap();
    lab.run(60).unwrap();
    for app in [lab.server(), lab.client(bob)] {
        assert_eq!(
            bodies(app).into_iter().map(|(name, coins, _)| (name, coins)).collect::<Vec<_>>(),
            [(Some("bob".into()), 0)]
        );
    }

    let mut lab = Lab::new(&game(saved(&lab, "save.json")), link()).unwrap();
    let ann = lab.join("ann").unwrap();
    lab.run(60).unwrap();
    for app in [lab.server(), lab.client(ann)] {
        assert!(ann_of(app).0 == coins && coins == 70 && ann_of(app).1.distance(place) < 0.02, "{:?}", bodies(app));
        assert_eq!(bodies(app).len(), 1);
    }
    steer(&mut lab, ann, Controls { x: 2 });
    lab.run(60).unwrap();
    assert!(ann_of(lab.client(ann)).1.x > place.x + 1.5 && ann_of(lab.server()).1.x > place.x + 1.5);
}

#[test]
fn loading_in_the_running_game_takes_back_what_has_happened_since() {
    let (mut lab, ann, save) = play_and_save();
    let (before, player) = (ann_of(lab.server()), player(lab.server(), "ann"));
    let world = lab.server_mut().world_mut();
    world.get_mut::<Purse>(player).unwrap().0 = 5;
    world.spawn((Built, Transform::IDENTITY));
    steer(&mut lab, ann, Controls { x: 4 });
    lab.run(30).unwrap();
    steer(&mut lab, ann, Controls { x: 0 });
    lab.run(30).unwrap();
    lab.server_mut().world_mut().change_scene_to(save).unwrap();
    lab.run(120).unwrap();
    for app in [lab.server(), lab.client(ann)] {
        assert_crate_is_back(app);
        assert!(ann_of(app).0 == 70 && ann_of(app).1.distance(before.1) < 0.02, "{:?}", bodies(app));
    }
}

#[test]
fn a_driver_returns_to_their_vehicle_and_what_the_game_steers_goes_on() {
    let (mut lab, _, _) = play_and_save();
    let ann = player(lab.server(), "ann");
    let world = lab.server_mut().world_mut();
    let [cart, drone] =
        [10.0, 20.0].map(|z| world.spawn_prefab_at("player", Transform::from_xyz(0.0, 1.0, z)).unwrap());
    world.insert(cart, (*world.get::<Owner>(ann).unwrap(), Controls::default(), Purse(1))).unwrap();
    world.insert(drone, (Controls { x: -3 }, Purse(2))).and(world.remove::<Controls>(ann)).unwrap();

    let mut lab = Lab::new(&game(saved(&lab, "save.ron")), link()).unwrap();
    let ann = lab.join("ann").unwrap();
    lab.run(30).unwrap();
    steer(&mut lab, ann, Controls { x: 2 });
    lab.run(30).unwrap();
    let movers = lab.server().world().view::<(&Purse, &Velocity)>();
    let mut speeds: Vec<_> = movers.iter().map(|(purse, velocity)| (purse.0, velocity.linear.x.round())).collect();
    speeds.sort_by_key(|(coins, _)| *coins);
    assert_eq!(speeds, [(1, 2.0), (2, -3.0), (70, 0.0)]);
}

#[test]
fn the_clock_goes_on_from_the_save_on_the_server_and_on_its_clients() {
    let tick = |app: &App| app.world().resource::<Time>().unwrap().tick();
    let (mut running, ann, save) = play_and_save();
    let (saved_at, mut restarted) = (tick(running.server()), Lab::new(&game(save.clone()), link()).unwrap());
    let bob = restarted.join("bob").unwrap();
    running.run(200).unwrap();
    running.server_mut().world_mut().change_scene_to(save).unwrap();
    for (lab, client) in [(&mut running, ann), (&mut restarted, bob)] {
        lab.run(60).unwrap();
        let (server, client) = (tick(lab.server()), tick(lab.client(client)));
        assert!(
            (saved_at + 59..saved_at + 150).contains(&server) && (server..server + 20).contains(&client),
            "{server} {client}"
        );
    }
}

/// Each side has its own.
#[derive(Component, Authoring, Clone)]
struct Code(u32);

#[derive(Component, Authoring, Replicate, Clone)]
struct Safe {
    is_open: bool,
    #[replicate(owner_only)]
    coins: u32,
}

#[derive(Resource, Authoring, Clone)]
struct Deck(u32);

/// All that a world holds of the three.
fn secrets(app: &App) -> (Vec<u32>, Vec<(bool, u32)>, u32) {
    let mut codes: Vec<_> = app.world().view::<&Code>().iter().map(|it| it.0).collect();
    let mut safes: Vec<_> = app.world().view::<&Safe>().iter().map(|it| (it.is_open, it.coins)).collect();
    codes.sort_unstable();
    safes.sort_unstable();
    (codes, safes, app.world().resource::<Deck>().unwrap().0)
}

#[test]
fn a_client_learns_no_more_of_a_loaded_game_than_a_late_joiner_did() {
    let level = r#"(version: 1, resources: { "Deck": 0 }, prefabs: [
            (name: "player", components: { "Transform": () }),
            (name: "box", components: { "Code": 1, "Safe": (is_open: false, coins: 0) }),
        ], entities: [(prefab: "box"), (prefab: "box"), (prefab: "box"), (prefab: "box")])"#;
    let level = Scene::from_ron(level).unwrap();
    let mut lab = Lab::new(&game(level.clone()), link()).unwrap();
    let world = lab.server_mut().world_mut();
    let boxes: Vec<_> = world.view::<(Entity, &Code)>().iter().map(|(entity, _)| entity).collect();
    world.despawn(boxes[0]).and(world.insert(boxes[1], graftwork::net::VisibleTo::OWNER)).unwrap();
    world.spawn_prefab("box").unwrap();
    world.spawn((Code(0), Safe { is_open: false, coins: 0 }));
    world.query::<(&mut Code, &mut Safe)>().for_each(|(code, safe)| (code.0, safe.is_open, safe.coins) = (7, true, 8));
    world.insert_resource(Deck(9));
    let ann = lab.join("ann").unwrap();
    lab.run(60).unwrap();
    let (kept, shown) = (secrets(lab.server()), secrets(lab.client(ann)));
    assert_eq!(shown, (vec![1; 3], vec![(true, 0); 4], 0));

    for file in ["save.ron", "save.json"] {
        let save = saved(&lab, file);
        let mut restarted = Lab::new(&game(save.clone()), link()).unwrap();
        let bob = restarted.join_with(&game(level.clone()), "bob").unwrap();
        lab.server_mut().world_mut().change_scene_to(save).unwrap();
        for (lab, client) in [(&mut lab, ann), (&mut restarted, bob)] {
            lab.run(60).unwrap();
            assert_eq!([secrets(lab.server()), secrets(lab.client(client))], [kept.clone(), shown.clone()]);
            assert!(lab.differences(client).iter().all(|it| it.what == "Code"), "{:?}", lab.differences(client));
        }
    }
}
