use graftwork::net::{Connection, Game, Lab, Link, SceneChanged};
use graftwork::prelude::*;

use crate::memory::within_mib;
use crate::walkers::*;

const CAVE: &str = r#"(
    version: 1,
    prefabs: [(name: "player", components: { "Transform": (position: (0, -5, 0)), "Health": 50 })],
    entities: [(name: "bat", components: { "Transform": (position: (9, 9, 9)), "Health": 3, "Paint": "grey" })],
)"#;

#[derive(Resource, Default)]
#[resource(outside)]
struct Changes(Vec<Option<String>>);

#[derive(Message, Clone)]
struct Knock;

#[derive(Component, Clone)]
struct Door;

#[listener]
impl Door {
    #[on]
    fn knock(&mut self, _: &Knock, cx: &mut Context) {
        cx.commands().change_scene("cave");
    }
}

fn two_levels() -> Game {
    let game = game_with(LEVEL, |app| {
        app.world_mut().insert_resource(Changes::default());
        app.add_system(|mail: Mailbox, mut changes: ResMut<Changes>| {
            changes.0.extend(mail.read::<SceneChanged>().map(|changed| changed.name.clone()));
        });
    });
    game.named_scene("cave", Scene::from_ron(CAVE).unwrap())
}

fn change_to(lab: &mut Lab, text: &str) {
    lab.server_mut().world_mut().change_scene_to(Scene::from_ron(text).unwrap()).unwrap();
}

fn paints(app: &App) -> Vec<String> {
    let mut paints: Vec<_> = all::<Paint>(app).into_iter().map(|paint| paint.0).collect();
    paints.sort();
    paints
}

fn healths(app: &App) -> Vec<i32> {
    let mut healths: Vec<_> = all::<Health>(app).into_iter().map(|health| health.0).collect();
    healths.sort_unstable();
    healths
}

#[test]
fn a_door_takes_every_player_to_the_next_level() {
    let (mut lab, first) = lab(&two_levels(), bad_link());
    let second = lab.join("second").unwrap();
    let world = lab.server_mut().world_mut();
    world.spawn_prefab("cart").unwrap();
    let door = world.spawn((Door, Health(1000)));
    settle(&mut lab);
    lab.server_mut().world_mut().send(None, To::Entity(door), Knock);
    lab.run(90).unwrap();
    for app in [lab.server(), lab.client(first), lab.client(second)] {
        assert_eq!((paints(app), healths(app)), (vec!["grey".to_owned()], vec![3, 50, 50, 1000]));
        assert_eq!(position(app, player(app, "second")), Vec3::new(0.0, -5.0, 0.0));
        assert_eq!(app.world().resource::<Changes>().unwrap().0, [Some("cave".to_owned())]);
    }
    assert!(all::<Connection>(lab.server()).iter().all(|it| it.player() == player(lab.server(), it.name())));
    assert!(lab.server_mut().world_mut().spawn_prefab("cart").is_err());

    steer(&mut lab, first, towards(1));
    settle(&mut lab);
    assert!(position(lab.client(second), player(lab.client(second), "first")).x > 2.0);
}

#[test]
fn no_snapshot_of_the_old_scene_reaches_the_new_one() {
    for seed in 0..8 {
        let (mut lab, client) = lab(&two_levels(), Link::default().rtt_ms(300).jitter_ms(140).seed(seed));
        // It has the bat's place among the replicated entities.
        let target = named(lab.server(), "crate").unwrap();
        for tick in 0..150 {
            if let Ok(health) = lab.server_mut().world_mut().get_mut::<Health>(target) {
                health.0 = 100 + tick;
            }
            if tick == 30 {
                lab.server_mut().world_mut().change_scene("cave").unwrap();
            }
            lab.run(1).unwrap();
            let app = lab.client(client);
            assert!(named(app, "bat").is_none_or(|bat| app.world().get::<Health>(bat).unwrap().0 == 3));
        }
        assert_eq!(healths(lab.client(client)), [3, 50]);
    }
}

#[test]
fn a_scene_that_clients_lack_travels_with_its_imports_also_to_late_joiners() {
    let folder = tempfile::tempdir().unwrap();
    let parts = r#"{"version": 1, "prefabs": [{"name": "player", "components": {"Transform": {}, "Paint": "blue"}}]}"#;
    let padding = "// a long comment\n".repeat(40_000);
    let main = format!(r#"{padding}(version: 1, imports: ["parts.json"], entities: [(components: {{"Health": 8}})])"#);
    std::fs::write(folder.path().join("parts.json"), parts).unwrap();
    std::fs::write(folder.path().join("main.ron"), main).unwrap();
    let scene = Scene::load(folder.path().join("main.ron")).unwrap();
    // So no client can have read it.
    folder.close().unwrap();

    let (mut lab, first) = lab(&two_levels(), bad_link());
    lab.server_mut().world_mut().change_scene_to(scene.clone()).unwrap();
    lab.run(1).unwrap();
    let late = lab.join("late").unwrap();
    let edited = lab.join_with(&two_levels().scene(scene), "edited").unwrap();
    lab.run(120).unwrap();
    for client in [first, late, edited] {
        assert_eq!((paints(lab.client(client)), healths(lab.client(client))), (vec!["blue".to_owned(); 3], vec![8]));
    }
    assert_eq!(lab.client(first).world().resource::<Changes>().unwrap().0, [None]);
}

#[test]
fn clients_end_in_the_last_of_many_quick_changes() {
    let (mut lab, client) = lab(&two_levels(), bad_link());
    for number in 0..300 {
        change_to(&mut lab, &CAVE.replace("grey", &format!("shade {number}")));
        lab.run(1).unwrap();
    }
    lab.run(120).unwrap();
    assert_eq!((paints(lab.client(client)), healths(lab.client(client))), (vec!["shade 299".to_owned()], vec![3, 50]));
}

#[test]
fn a_scene_that_cannot_be_played_leaves_the_game_as_it_was() {
    within_mib(16, || {
        let run = |spoil: &dyn Fn(&mut Lab)| {
            let (mut lab, client) = lab(&two_levels(), bad_link());
            spoil(&mut lab);
            let error = lab.run(1).err().map(|error| error.to_string());
            settle(&mut lab);
            (error, (lab.server().world().state_hash(), paints(lab.client(client))))
        };
        let (_, untouched) = run(&|_| {});
        let check = |spoil: &dyn Fn(&mut Lab), cause: &str| {
            let (error, state) = run(spoil);
            assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{error:?}");
            assert_eq!(state, untouched);
        };
        check(&|lab| lab.server_mut().world_mut().change_scene("moon").unwrap(), "no scene is named `moon`");
        check(&|lab| change_to(lab, "(version: 1)"), "cannot change the scene: the scene has no prefab `player`");
        check(&|lab| change_to(lab, &CAVE.replace("grey", &"y".repeat(1 << 20))), "it is over 1 MiB");
    });
}

#[test]
fn a_world_that_stands_alone_has_no_scene_to_change() {
    assert!(World::new().change_scene("cave").unwrap_err().to_string().contains("`Scene::spawn`"));
}
