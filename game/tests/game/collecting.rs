use std::cell::Cell;
use std::rc::Rc;

use capsules::collectibles::Collectible;
use capsules::controls::Controls;
use capsules::delete::Delete;
use capsules::score;
use graftwork::prelude::*;

use crate::{bare_arena, place, player, run};

fn collectibles(app: &App) -> Vec<(u32, Vec3)> {
    app.world().view::<(&Collectible, &Transform)>().iter().map(|(it, at)| (it.points, at.position)).collect()
}

#[test]
fn two_players_on_one_cube_in_one_tick_score_50_and_0() {
    let mut app = bare_arena();
    let players = [-0.6, 0.6].map(|x| player(&mut app, x, 0.0, Controls::default()));
    let cube = place(&mut app, "rare cube", 0.0, 0.0);
    run(&mut app, 1);
    assert!(!app.world().contains(cube));
    run(&mut app, 10);
    let scores = players.map(|player| score::of(app.world(), player));
    assert!(matches!(scores, [50, 0] | [0, 50]), "{scores:?}");
}

#[test]
fn one_player_on_a_50_and_a_30_scores_80() {
    let mut app = bare_arena();
    let me = player(&mut app, 0.0, 0.0, Controls::default());
    place(&mut app, "rare cube", 0.5, 0.0);
    place(&mut app, "cube", -0.5, 0.0);
    run(&mut app, 10);
    assert_eq!((score::of(app.world(), me), collectibles(&app)), (80, vec![]));
}

#[test]
fn a_crate_collects_nothing() {
    let mut app = bare_arena();
    place(&mut app, "crate", 0.0, 0.0);
    place(&mut app, "cube", 0.0, 0.0);
    run(&mut app, 10);
    assert_eq!(collectibles(&app), [(30, Vec3::Y)]);
}

#[test]
fn a_taken_cube_is_tagged_first_and_despawned_by_another_system() {
    let mut app = bare_arena();
    player(&mut app, 0.0, 0.0, Controls::default());
    let cube = place(&mut app, "cube", 0.0, 0.0);
    let seen = Rc::new(Cell::new(false));
    let seen_by_system = Rc::clone(&seen);
    app.add_system(move |tagged: Query<&Delete>| seen_by_system.set(tagged.contains(cube)));
    run(&mut app, 1);
    assert!(seen.get() && !app.world().contains(cube));
}

#[test]
fn the_chime_is_a_wav_file_that_starts_loud_and_fades_out() {
    let file = capsules::chime::file();
    let reader = hound::WavReader::new(&file[..]).unwrap();
    assert_eq!((reader.spec().sample_rate, reader.spec().channels, reader.duration()), (22_050, 1, 8820));
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    let loudest = |samples: &[i16]| samples.iter().map(|sample| sample.abs()).max().unwrap();
    assert!(loudest(&samples[..100]) > 6000 && loudest(&samples[8720..]) < 50);
}
