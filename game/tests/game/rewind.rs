use capsules::bots;
use capsules::collectibles::Collectible;
use capsules::controls::Controls;
use capsules::score;
use capsules::seats::Seat;
use graftwork::app::RewindCheck;
use graftwork::prelude::*;

use crate::{arena, player, position, steering};

/// Two players who hunt cubes, and two who run into the pyramid of crates and into the ball.
fn busy_server() -> (App, [Entity; 2]) {
    let mut app = arena();
    let hunters = [-3.0, 3.0].map(|x| player(&mut app, x, 3.0, Controls::default()));
    for (hunter, seat) in hunters.into_iter().zip(0..) {
        app.world_mut().insert(hunter, Seat(seat)).unwrap();
    }
    player(&mut app, -9.0, 0.0, steering(0, 1));
    player(&mut app, 7.0, 0.0, steering(0, 1));
    app.add_system(move |world: &mut World| {
        hunters.into_iter().try_for_each(|hunter| {
            let controls = bots::think(world, hunter);
            world.insert(hunter, controls)
        })
    });
    (app, hunters)
}

#[test]
fn every_tick_of_a_match_repeats_exactly_after_a_rewind() {
    let (mut app, hunters) = busy_server();
    let at_start: Vec<Entity> = app.world().entities().collect();
    let mut check = RewindCheck::new();
    for _ in 0..13 * 60 {
        check.tick(&mut app).unwrap();
    }
    let world = app.world();
    assert!(hunters.iter().all(|&hunter| score::of(world, hunter) > 0 && position(&app, hunter).y > 0.0));
    let regrown = |entity: Entity| world.has::<Collectible>(entity) && !at_start.contains(&entity);
    assert!(world.entities().any(regrown), "the match was too short to rewind a whole regrowth");
}

#[test]
fn the_rewind_check_names_what_a_nondeterministic_system_spoils() {
    let (mut app, [hunter, _]) = busy_server();
    let outside_the_world = std::cell::Cell::new(0);
    app.add_system(move |mut scores: Query<&mut score::Score>| {
        outside_the_world.set(outside_the_world.get() + 1);
        scores.get_mut(hunter).map(|score| score.0 = outside_the_world.get())
    });
    let error = RewindCheck::new().tick(&mut app).unwrap_err().to_string();
    assert!(error.contains("Score"), "{error}");
}
