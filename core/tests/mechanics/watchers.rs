//! `Added` and `Changed` show each system a change once, however many rollbacks replay it.

use graftwork::net::{ClientId, Game, Lab};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    act: bool,
}

/// The server changes it in every tick, so every snapshot causes a rollback.
#[derive(Component, Authoring, Replicate, Clone, Default)]
#[authoring(default)]
struct Static(u32);

#[derive(Component, Authoring, Replicate, Clone, Default)]
#[authoring(default)]
struct Shells(u32);

#[derive(Component, Replicate, Clone)]
struct Shield;

#[derive(Component, Replicate, Clone)]
struct Spark;

#[derive(Component, Replicate, Clone)]
struct Stunned;

/// The ticks in which each watcher has seen something. Nothing corrects it.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
struct Sightings([Vec<u64>; 6]);

#[derive(Resource, Default)]
#[resource(outside)]
struct Drawn([usize; 2]);

fn disturb(mut all: Query<&mut Static>) {
    all.for_each(|noise| noise.0 += 1);
}

/// Borrows nothing mutably unless the key is down.
fn act(world: &mut World) {
    let acting: Vec<_> = world
        .view_filtered::<(Entity, &Controls), Without<Stunned>>()
        .iter()
        .filter(|it| it.1.act)
        .map(|it| it.0)
        .collect();
    for hero in acting {
        world.get_mut::<Shells>(hero).unwrap().0 += 1;
        if world.take::<Shield>(hero).is_err() {
            world.insert(hero, Shield).unwrap();
            world.commands().spawn((Spark, Transform::default()));
        }
    }
}

/// `FIRST` is the place of its three lists.
fn watch<const FIRST: usize>(
    time: Res<Time>,
    shields: Query<Entity, Added<Shield>>,
    ammo: Query<Entity, Changed<Shells>>,
    sparks: Query<Entity, Added<Spark>>,
    mut sightings: ResMut<Sightings>,
) {
    let counts = [shields.iter().count(), ammo.iter().count(), sparks.iter().count()];
    for (list, count) in sightings.0[FIRST..].iter_mut().zip(counts) {
        list.extend(std::iter::repeat_n(time.tick(), count));
    }
}

fn draw(shields: Query<Entity, Added<Shield>>, sparks: Query<Entity, Added<Spark>>, mut drawn: ResMut<Drawn>) {
    drawn.0 = [drawn.0[0] + shields.iter().count(), drawn.0[1] + sparks.iter().count()];
}

fn lab() -> (Lab, ClientId, Entity) {
    let level =
        r#"(version: 1, prefabs: [(name: "player", components: { "Static": 0, "Shells": 0, "Transform": () })])"#;
    let setup = |app: &mut App| {
        app.add_system(System::new(disturb).side(Side::Server));
        app.add_system(System::new(watch::<0>).stage(Stage::Predict));
        app.add_system(System::new(act).stage(Stage::Predict));
        app.add_system(System::new(watch::<3>).stage(Stage::Predict));
        app.add_system(System::new(draw).stage(Stage::Update));
        app.world_mut().insert_resource(Sightings::default());
        app.world_mut().insert_resource(Drawn::default());
    };
    with_ann(&Game::new("watchers", setup).scene(Scene::from_ron(level).unwrap()).player::<Controls>("player"), link())
}

#[test]
fn predicted_systems_see_each_change_in_the_tick_in_which_the_server_does() {
    let (mut lab, client, _) = lab();
    let start = tick(lab.client(client));
    let since_start = |app: &App| {
        log::<Sightings>(app).0.clone().map(|it| it.into_iter().filter(|&it| it > start).collect::<Vec<_>>())
    };
    let mut foreseen = Vec::new();
    // With three ticks to a snapshot, these presses fall in each of them.
    for step in 0..240 {
        steer(&mut lab, client, Controls { act: step % 17 == 1 && step < 200 });
        lab.run(1).unwrap();
        foreseen.push((tick(lab.client(client)), since_start(lab.client(client))));
    }
    let truth = since_start(lab.server());
    assert_eq!(truth.clone().map(|it| it.len()), [6, 12, 6, 6, 12, 6]);
    assert_eq!(foreseen.last().unwrap().1, truth);
    for (next, sightings) in foreseen {
        assert_eq!(
            sightings,
            truth.clone().map(|it| it.into_iter().filter(|&it| it < next).collect::<Vec<_>>()),
            "before tick {next}"
        );
    }
    assert_eq!(log::<Drawn>(lab.client(client)).0, [6, 6]);
}

#[test]
fn predicted_systems_see_once_what_the_server_has_added() {
    for phase in 0..3 {
        let (mut lab, client, hero) = lab();
        lab.run(phase).unwrap();
        let counts = |lab: &Lab| log::<Sightings>(lab.client(client)).0.each_ref().map(Vec::len);
        let before = counts(&lab);
        server(&mut lab).insert(hero, Shield).unwrap();
        server(&mut lab).get_mut::<Shells>(hero).unwrap().0 = 9;
        server(&mut lab).spawn((Spark, Transform::from_xyz(50.0, 0.0, 0.0)));
        lab.run(60).unwrap();
        assert_eq!(counts(&lab), before.map(|count| count + 1));
        assert_eq!(log::<Drawn>(lab.client(client)).0, [1, 1]);
    }
}

#[test]
fn a_mispredicted_change_is_unseen_again() {
    let (mut lab, client, hero) = lab();
    server(&mut lab).insert(hero, Stunned).unwrap();
    steer(&mut lab, client, Controls { act: true });
    lab.run(1).unwrap();
    steer(&mut lab, client, Controls { act: false });
    assert_eq!(log::<Sightings>(lab.client(client)).0[3].len(), 1);
    lab.run(60).unwrap();
    let counts = |app: &App| log::<Sightings>(app).0.each_ref().map(Vec::len);
    assert_eq!(counts(lab.client(client)), counts(lab.server()));
}
