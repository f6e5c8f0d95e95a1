use graftwork::net::{Lab, Link, ServerOnly};
use graftwork::prelude::*;

use crate::memory::within_mib;
use crate::walkers::*;

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Follows(Entity);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Cargo(Vec<u64>);

fn paints(app: &App) -> Vec<String> {
    let mut paints: Vec<_> = all::<Paint>(app).into_iter().map(|paint| paint.0).collect();
    paints.sort();
    paints
}

fn painted(app: &App, colour: &str) -> Entity {
    app.world()
        .view::<(Entity, &Paint)>()
        .iter()
        .find(|(_, paint)| paint.0 == colour)
        .expect("something of that colour")
        .0
}

/// About `bytes` that do not compress.
fn cargo(seed: u64, bytes: u64) -> Cargo {
    Cargo((1..=bytes / 8).map(|index| (seed * 1000 + index).wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect())
}

#[test]
fn the_scene_s_changes_and_removals_reach_early_and_late_joiners() {
    let (mut lab, early) = lab(&game(), bad_link());
    let (crate_, coin) = (named(lab.server(), "crate").unwrap(), named(lab.server(), "coin").unwrap());
    let world = lab.server_mut().world_mut();
    world.get_mut::<Transform>(crate_).unwrap().position.y = 0.5;
    world.remove::<Health>(crate_).unwrap();
    world.despawn(coin).unwrap();
    lab.run(300).unwrap();
    let late = lab.join("late").unwrap();
    settle(&mut lab);
    for app in [lab.client(early), lab.client(late)] {
        let crate_ = named(app, "crate").unwrap();
        assert_eq!((position(app, crate_), app.world().has::<Health>(crate_)), (Vec3::new(1.0, 0.5, 3.0), false));
        assert_eq!(paints(app), ["brown"]);
    }
}

#[test]
fn what_the_server_alone_does_as_the_scene_starts_is_sent() {
    #[derive(Component, Authoring, Replicate, Clone, Debug, PartialEq)]
    struct Charge(u8);

    #[listener]
    impl Charge {
        #[start]
        fn fill(&mut self) {
            self.0 = 9;
        }
    }

    let (mut lab, client) =
        lab(&game_with(&LEVEL.replace(r#""Paint": "gold""#, r#""Charge": 0"#), |_| {}), Link::default());
    settle(&mut lab);
    assert_eq!(all::<Charge>(lab.client(client)), [Charge(9)]);
}

#[test]
fn a_spawned_prefab_arrives_whole_and_its_members_go_their_own_ways() {
    let (mut lab, early) = lab(&game(), bad_link());
    lab.server_mut().world_mut().spawn_prefab_at("cart", Transform::from_xyz(4.0, 0.0, 0.0)).unwrap();
    settle(&mut lab);
    assert_eq!(paints(lab.client(early)), ["black", "brown", "gold", "red", "yellow"]);

    let (wheel, lamp) = (painted(lab.server(), "black"), painted(lab.server(), "yellow"));
    lab.server_mut().world_mut().get_mut::<Transform>(wheel).unwrap().position.x = 2.0;
    lab.server_mut().world_mut().despawn(lamp).unwrap();
    let late = lab.join("late").unwrap();
    settle(&mut lab);
    for app in [lab.client(early), lab.client(late)] {
        assert_eq!(paints(app), ["black", "brown", "gold", "red"]);
        assert_eq!(app.world().world_transform(painted(app, "black")).unwrap().position.x, 6.0);
    }
}

#[test]
fn a_child_that_changes_parents_outlives_its_first() {
    let (mut lab, client) = lab(&game(), Link::default());
    let cart = lab.server_mut().world_mut().spawn_prefab("cart").unwrap();
    settle(&mut lab);
    let (lamp, crate_) = (painted(lab.server(), "yellow"), painted(lab.server(), "brown"));
    lab.server_mut().world_mut().set_parent(lamp, crate_).unwrap();
    lab.server_mut().world_mut().despawn(cart).unwrap();
    settle(&mut lab);
    let app = lab.client(client);
    assert_eq!(paints(app), ["brown", "gold", "yellow"]);
    assert_eq!(app.world().parent(painted(app, "yellow")), Some(painted(app, "brown")));
}

#[test]
fn references_are_mapped_also_when_they_arrive_long_before_their_target() {
    let (mut lab, client) = lab(&game(), bad_link());
    // The client's own entity ids drift away from the server's.
    (0..5).for_each(|_| _ = lab.client_mut(client).world_mut().spawn(()));
    let world = lab.server_mut().world_mut();
    let loads: Vec<_> = (0..10).map(|seed| world.spawn(cargo(seed, 640))).collect();
    world.spawn(Follows(loads[9]));
    lab.run(120).unwrap();
    let followed = all::<Follows>(lab.client(client))[0].0;
    assert_eq!(lab.client(client).world().get::<Cargo>(followed).unwrap(), &cargo(9, 640));
}

#[test]
fn an_entity_that_takes_another_s_place_in_one_tick_is_a_new_entity() {
    let (mut lab, client) = lab(&game(), Link::default());
    let old = lab.server_mut().world_mut().spawn(cargo(1, 8));
    lab.server_mut().world_mut().spawn(Follows(old));
    settle(&mut lab);
    let old_copy = all::<Follows>(lab.client(client))[0].0;
    lab.server_mut().world_mut().despawn(old).unwrap();
    lab.server_mut().world_mut().spawn(cargo(2, 8));
    settle(&mut lab);
    let app = lab.client(client);
    assert_eq!(all::<Cargo>(app), [cargo(2, 8)]);
    assert!(!app.world().contains(old_copy) && !app.world().contains(all::<Follows>(app)[0].0));
}

#[test]
fn a_server_only_entity_is_never_sent_and_one_that_becomes_so_is_removed() {
    let (mut lab, client) = lab(&game(), Link::default());
    let coin = named(lab.server(), "coin").unwrap();
    lab.server_mut().world_mut().spawn((cargo(1, 8), ServerOnly));
    lab.server_mut().world_mut().insert(coin, ServerOnly).unwrap();
    settle(&mut lab);
    assert!(all::<Cargo>(lab.client(client)).is_empty() && named(lab.client(client), "coin").is_none());
}

#[test]
fn a_component_counts_as_changed_on_a_client_only_when_it_did() {
    let (mut lab, client) = lab(&game(), Link::default());
    let changed =
        |lab: &mut Lab| lab.client_mut(client).world_mut().query_filtered::<&Health, Changed<Health>>().iter().count();
    steer(&mut lab, client, towards(1));
    changed(&mut lab);
    settle(&mut lab);
    assert_eq!(changed(&mut lab), 0);
    let me = player(lab.server(), "first");
    lab.server_mut().world_mut().get_mut::<Health>(me).unwrap().0 -= 1;
    settle(&mut lab);
    assert_eq!(changed(&mut lab), 1);
}

#[derive(Component, Replicate)]
struct Terrain(Vec<u8>);

#[test]
fn a_component_that_is_too_large_is_one_error_and_the_rest_of_its_entity_goes_on() {
    within_mib(300, || {
        let (mut lab, client) = lab(&game(), Link::default());
        let whale = lab.server_mut().world_mut().spawn((Terrain(vec![0; 1 << 22]), Transform::IDENTITY, cargo(2, 8)));
        let errors: Vec<_> = (0..30).filter_map(|_| Some(lab.run(1).err()?.to_string())).collect();
        let limit = "the limit is 4194304 values";
        assert_eq!(errors, [format!("server: the `Terrain` of entity {whale} is too large to replicate: {limit}")]);
        lab.server_mut().world_mut().insert(whale, Transform::from_xyz(1.0, 2.0, 3.0)).unwrap();
        settle(&mut lab);
        assert_eq!(all::<Cargo>(lab.client(client)), [cargo(2, 8)]);
        assert_eq!(position(lab.client(client), lab.on_client(client, whale).unwrap()), Vec3::new(1.0, 2.0, 3.0));
    });
}

#[test]
fn a_world_of_200_kb_reaches_a_late_joiner_while_the_players_play_on() {
    let mut lab = Lab::new(&game(), bad_link()).unwrap();
    (0..2500).for_each(|seed| _ = lab.server_mut().world_mut().spawn(cargo(seed, 80)));
    let client = lab.join("late").unwrap();
    steer(&mut lab, client, towards(1));
    for _ in 0..24 {
        let before = position(lab.client(client), mine(lab.client(client))).x;
        lab.run(60).unwrap();
        assert!(position(lab.client(client), mine(lab.client(client))).x > before + 0.5 * SPEED);
    }
    let sorted = |app| {
        let mut loads: Vec<_> = all::<Cargo>(app).into_iter().map(|cargo| cargo.0).collect();
        loads.sort();
        loads
    };
    assert!(sorted(lab.client(client)) == sorted(lab.server()));
}
