use capsules::collectibles::Collectible;
use capsules::controls::Controls;
use capsules::delete::Delete;
use capsules::paint::Paint;
use capsules::round::{Phase, Round};
use capsules::score::{self, Award, Score};
use graftwork::net::{Lab, Link, Player};
use graftwork::physics::Physics;
use graftwork::prelude::*;
use graftwork::render::Material;

use crate::{SECOND, arena, assert_near, bad_link, count, lab_in_a_void, play, player, position, put, run};

pub fn phase(app: &App) -> Phase {
    app.world().view::<&Phase>().iter().next().unwrap().clone()
}

fn winner(app: &App) -> Option<String> {
    let Phase::Break { winner, .. } = phase(app) else { panic!("the round is still on") };
    winner.map(|winner| winner.name)
}

pub fn take_every_cube(app: &mut App) {
    let cubes: Vec<_> = app.world().view_filtered::<Entity, With<Collectible>>().iter().collect();
    cubes.into_iter().for_each(|cube| app.world_mut().insert(cube, Delete).unwrap());
}

#[test]
fn a_round_ends_after_three_minutes_to_the_tick_and_later_points_do_not_count() {
    let (app, level) = arena();
    assert_eq!(app.world().get::<Round>(level.entity("round").unwrap()).unwrap().seconds, 180);

    let (mut app, _) = play(r#"(version: 1, entities: [(components: { "Round": (seconds: 180, break_seconds: 6) })])"#);
    let me = app.world_mut().spawn(Score(0));
    run(&mut app, 180 * SECOND);
    assert_eq!(phase(&app), Phase::Playing { until: 180 * SECOND });
    run(&mut app, 1);
    assert_eq!(phase(&app), Phase::Break { until: 186 * SECOND, winner: None });
    app.world_mut().send(None, To::Entity(me), Award { points: 30 });
    run(&mut app, 1);
    assert_eq!(score::of(app.world(), me), 0);
    run(&mut app, 6 * SECOND - 1);
    assert_eq!(phase(&app), Phase::Playing { until: 366 * SECOND });
}

#[test]
fn the_best_score_wins_and_equal_scores_draw() {
    for (points, expected) in [([30, 80], Some("bob")), ([80, 30], Some("ada")), ([50, 50], None), ([0, 0], None)] {
        let mut lab = lab_in_a_void(Link::default());
        let [ada, _] = ["ada", "bob"].map(|name| lab.join(name).unwrap());
        for (player, score) in lab.server_mut().world_mut().query::<(&Player, &mut Score)>() {
            score.0 = points[usize::from(player.name() == "bob")];
        }
        lab.run(3 * SECOND / 2).unwrap();
        assert_eq!(winner(lab.client(ada)).as_deref(), expected);
    }
}

#[test]
fn a_restart_puts_everything_back_and_leaks_nothing() {
    let (mut app, level) = arena();
    let (me, ball) = (player(&mut app, 1.0, 2.0, Controls::default()), level.entity("ball").unwrap());
    run(&mut app, 2);
    let census = |app: &App| {
        let colliders = app.world().resource::<Physics>().unwrap().rapier().colliders.len();
        let material = app.world().get::<Material>(ball).unwrap().clone();
        (app.world().len(), count::<Collectible>(app), count::<Paint>(app), colliders, material)
    };
    let (at_start, ball_s_place) = (census(&app), position(&app, ball));

    for _ in 0..3 {
        put(&mut app, me, Vec3::new(0.0, 1.0, -47.0));
        put(&mut app, ball, Vec3::new(-13.5, 1.3, -20.0));
        run(&mut app, 2);
        app.draw(0.0).unwrap();
        assert_eq!((score::of(app.world(), me), count::<Paint>(&app)), (100, 1));

        take_every_cube(&mut app);
        run(&mut app, 2);
        assert!(phase(&app).is_break());
        run(&mut app, 6 * SECOND + 1);
        app.draw(0.0).unwrap();
        assert_eq!((phase(&app).is_break(), score::of(app.world(), me)), (false, 0));
        assert_eq!(census(&app), at_start);
        assert_near(position(&app, me).with_y(1.0), Vec3::new(1.0, 1.0, 2.0));
        assert!(position(&app, ball).distance(ball_s_place) < 0.01);
    }
}

#[test]
fn a_saved_arena_loads_with_the_cubes_that_were_left_and_restarts_as_the_original() {
    let (mut app, level) = arena();
    let (all_cubes, ball_s_place) = (cubes(&app), position(&app, level.entity("ball").unwrap()));
    player(&mut app, 0.0, -47.0, Controls::default());
    put(&mut app, level.entity("ball").unwrap(), Vec3::new(3.0, 1.27, 3.0));
    run(&mut app, 3);
    let folder = tempfile::tempdir().unwrap();
    app.world().save(folder.path().join("save.ron")).unwrap();

    let (mut loaded, level) = play(&std::fs::read_to_string(folder.path().join("save.ron")).unwrap());
    run(&mut loaded, 1);
    assert_eq!((cubes(&loaded).len(), loaded.world().len()), (112, app.world().len()));
    assert_eq!(cubes(&loaded), cubes(&app));
    take_every_cube(&mut loaded);
    run(&mut loaded, 6 * SECOND + 3);
    assert_eq!(count::<Collectible>(&loaded), all_cubes.len() - 1, "the player stands on a spot");
    assert!(position(&loaded, level.entity("ball").unwrap()).distance(ball_s_place) < 0.01);
}

#[test]
fn a_match_goes_on_from_a_servers_save_with_its_scores_its_cubes_and_its_clock() {
    let game = capsules::game().unwrap().bot(capsules::bots::race);
    let (mut lab, folder) = (Lab::new(&game, Link::default()).unwrap(), tempfile::tempdir().unwrap());
    lab.join_bot("ann").unwrap();
    lab.run(3 * SECOND).unwrap();
    lab.server().world().save(folder.path().join("save.ron")).unwrap();
    let saved = (table(lab.server()), cubes(lab.server()), phase(lab.server()));
    assert!(saved.0[0].1 > 0);

    let mut lab = Lab::new(&game.scene(Scene::load(folder.path().join("save.ron")).unwrap()), Link::default()).unwrap();
    assert_eq!((cubes(lab.server()), table(lab.server())), (saved.1.clone(), vec![]));
    let ann = lab.join("ann").unwrap();
    assert_eq!(table(lab.server()), saved.0);
    lab.run(SECOND).unwrap();
    assert_eq!((table(lab.client(ann)), cubes(lab.client(ann))), (table(lab.server()), cubes(lab.server())));
    assert_eq!(phase(lab.client(ann)), saved.2);
}

fn table(app: &App) -> Vec<(String, u32)> {
    let players = app.world().view::<(&Player, &Score)>();
    let mut table: Vec<_> = players.iter().map(|(player, score)| (player.name().to_owned(), score.0)).collect();
    table.sort();
    table
}

fn cubes(app: &App) -> Vec<[i32; 3]> {
    let cubes = app.world().view_filtered::<Entity, With<Collectible>>();
    let place = |cube| app.world().world_transform(cube).unwrap().position.as_ivec3().to_array();
    let mut places: Vec<_> = cubes.iter().map(place).collect();
    places.sort_unstable();
    places
}

fn finish_round(lab: &mut Lab, seconds: u64) {
    let is_over = (0..seconds * 2).any(|_| {
        lab.run(SECOND / 2).unwrap();
        phase(lab.server()).is_break()
    });
    assert!(is_over, "after {seconds} s, cubes are left at {:?}", cubes(lab.server()));
}

#[test]
fn bots_play_a_whole_round_on_a_bad_link_and_a_late_joiner_sees_the_same_match() {
    let mut lab = Lab::new(&capsules::game().unwrap().bot(capsules::bots::race), bad_link()).unwrap();
    let all_cubes = cubes(lab.server());
    // Those near the middle and in the vault make a short round.
    let world = lab.server_mut().world_mut();
    let is_far =
        |cube: &Entity| world.world_transform(*cube).is_ok_and(|at| at.position.x.abs() > 14.0 || at.position.z > 0.0);
    let far: Vec<_> = world.view_filtered::<Entity, With<Collectible>>().iter().filter(is_far).collect();
    far.into_iter().for_each(|cube| world.despawn(cube).unwrap());
    let at_start = cubes(lab.server()).len();
    let on_offer: u32 = lab.server().world().view::<&Collectible>().iter().map(|cube| cube.points).sum();
    let mut clients = ["a", "b"].map(|name| lab.join_bot(name).unwrap()).to_vec();
    lab.run(3 * SECOND).unwrap();

    let left_before = cubes(lab.server());
    let late = lab.join("late").unwrap();
    lab.run(SECOND).unwrap();
    let (seen, left_after) = (cubes(lab.client(late)), cubes(lab.server()));
    assert!(left_before.len() < at_start && seen.iter().all(|cube| left_before.contains(cube)));
    assert!(left_after.iter().all(|cube| seen.contains(cube)));
    assert_eq!(phase(lab.client(late)), phase(lab.server()));
    clients.push(late);

    finish_round(&mut lab, 30);
    lab.run(SECOND).unwrap();
    let result = table(lab.server());
    assert_eq!(result.iter().map(|(_, score)| score).sum::<u32>(), on_offer);
    assert_eq!(winner(lab.server()).as_ref(), result.iter().max_by_key(|(_, score)| score).map(|(name, _)| name));
    for &client in &clients {
        let client = lab.client(client);
        assert_eq!((table(client), winner(client), cubes(client)), (result.clone(), winner(lab.server()), vec![]));
    }

    // The bots leave, or they would start on the next round's cubes.
    clients[..2].iter().for_each(|&bot| lab.leave(bot));
    lab.run(6 * SECOND).unwrap();
    for app in [lab.server(), lab.client(late)] {
        assert_eq!((phase(app).is_break(), table(app)), (false, vec![("late".to_owned(), 0)]));
        assert_eq!(cubes(app), all_cubes);
    }
}
