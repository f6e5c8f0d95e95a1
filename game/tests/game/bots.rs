use capsules::collectibles::Collectible;
use capsules::controls::Controls;
use capsules::teleports::Teleport;
use capsules::{bots, score};
use graftwork::prelude::*;

use crate::rounds::phase;
use crate::{SECOND, arena, bare_arena, count, place, player, position, run};

pub fn think(app: &mut App, bot: Entity) {
    let controls = bots::race(app.world_mut(), bot);
    app.world_mut().insert(bot, controls).unwrap();
}

/// How many ticks a lone bot takes from `start` to the arena's only cube, and how many teleports.
fn fetch(start: (f32, f32), cube: (f32, f32)) -> (u64, u32) {
    let (mut app, _) = arena();
    let others: Vec<_> = app.world().view_filtered::<Entity, With<Collectible>>().iter().collect();
    others.into_iter().for_each(|cube| app.world_mut().despawn(cube).unwrap());
    place(&mut app, "cube", cube.0, cube.1);
    let bot = player(&mut app, start.0, start.1, Controls::default());
    let ticks = (0..20 * SECOND).find(|_| {
        think(&mut app, bot);
        run(&mut app, 1);
        score::of(app.world(), bot) > 0
    });
    let transfers = app.world().view::<&Teleport>().iter().map(|teleport| teleport.transfers).sum();
    (ticks.unwrap_or_else(|| panic!("from {start:?} to {cube:?}, it ends at {}", position(&app, bot))), transfers)
}

#[test]
fn a_bot_takes_a_teleport_when_that_is_shorter() {
    let (ticks, transfers) = fetch((-38.0, -30.0), (36.0, 30.0));
    assert!(ticks < 5 * SECOND && transfers == 1, "{ticks} ticks, {transfers} transfers");
}

#[test]
fn a_bot_finds_its_way_into_the_vault_out_of_it_and_around_it() {
    for (start, cube) in [((10.0, -34.0), (10.0, -39.0)), ((-10.0, -38.0), (-10.0, -33.0))] {
        assert_eq!(fetch(start, cube).1, 1);
    }
    fetch((-17.0, -46.0), (-11.0, -46.0));
    fetch((-17.0, -46.0), (17.0, -46.0));
}

#[test]
fn a_bot_goes_around_a_teleport_that_is_in_its_way() {
    assert_eq!(fetch((42.0, 30.0), (42.0, 45.0)).1, 0);
}

#[test]
fn a_bot_gets_over_an_obstacle_that_it_was_not_told_of() {
    let mut app = bare_arena();
    let fence = graftwork::physics::Collider::cuboid(Vec3::new(20.0, 1.0, 0.5));
    app.world_mut().spawn((Transform::from_xyz(0.0, 1.0, -5.0), fence));
    place(&mut app, "cube", 0.0, -10.0);
    let bot = player(&mut app, 0.0, 0.0, Controls::default());
    for _ in 0..10 * SECOND {
        think(&mut app, bot);
        run(&mut app, 1);
    }
    assert_eq!(score::of(app.world(), bot), 30);
}

/// Stands for a person: goes by a bot's routes, but stands and looks around for 1.5 s after each cube.
#[test]
fn an_unhurried_player_beats_three_bots_in_a_round_of_over_a_minute_that_clears_the_arena() {
    let (mut app, _) = arena();
    let [person, rivals @ ..] = [-3.0, -1.0, 1.0, 3.0].map(|x| player(&mut app, x, 0.0, Controls::default()));
    let (mut ticks, mut latest_cube) = (1, (0, 0));
    run(&mut app, 1);
    while !phase(&app).is_break() {
        let points = score::of(app.world(), person);
        if points != latest_cube.0 {
            latest_cube = (points, ticks);
        }
        if ticks < latest_cube.1 + 3 * SECOND / 2 {
            app.world_mut().insert(person, Controls::default()).unwrap();
        } else {
            think(&mut app, person);
        }
        for bot in rivals {
            let controls = bots::think(app.world_mut(), bot);
            app.world_mut().insert(bot, controls).unwrap();
        }
        run(&mut app, 1);
        ticks += 1;
    }
    let (mine, theirs) = (score::of(app.world(), person), rivals.map(|bot| score::of(app.world(), bot)));
    assert_eq!((count::<Collectible>(&app), mine + theirs.iter().sum::<i64>()), (0, 3950));
    assert!(ticks > 60 * SECOND, "{ticks} ticks");
    assert!(theirs.iter().all(|&points| points < mine && points > mine / 2), "{mine} against {theirs:?}");
}
