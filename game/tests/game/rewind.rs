use capsules::controls::Controls;
use capsules::paint::Paint;
use capsules::round::Round;
use capsules::score::{self, Score};
use capsules::teleports::Teleport;
use graftwork::app::RewindCheck;
use graftwork::prelude::*;

use crate::bots::think;
use crate::rounds::phase;
use crate::{SECOND, arena, count, player, steering};

#[test]
fn every_tick_of_a_round_and_its_restart_repeats_exactly_after_a_rewind() {
    let (mut app, level) = arena();
    app.world_mut().insert(level.entity("round").unwrap(), Round { seconds: 3, break_seconds: 1 }).unwrap();
    let hunter = player(&mut app, 3.0, -8.0, Controls::default());
    // Into the crates, the ball, the tunnels and the vault.
    for (x, z) in [(-10.0, 0.0), (8.0, -2.0), (-21.0, 6.0), (0.0, -26.0)] {
        player(&mut app, x, z, steering(0, 1));
    }
    let mut check = RewindCheck::new();
    let mut play = |app: &mut App, seconds| {
        for _ in 0..seconds * SECOND {
            think(app, hunter);
            check.tick(app).unwrap();
        }
    };
    play(&mut app, 3);
    assert!(score::of(app.world(), hunter) > 0 && count::<Paint>(&app) >= 2);
    assert!(app.world().view::<&Teleport>().iter().any(|teleport| teleport.transfers > 0));
    play(&mut app, 2);
    assert_eq!(phase(&app), capsules::round::Phase::Playing { until: 7 * SECOND });
}

#[test]
fn the_rewind_check_names_what_a_nondeterministic_system_spoils() {
    let (mut app, _) = arena();
    let me = player(&mut app, 0.0, 0.0, Controls::default());
    let outside_the_world = std::cell::Cell::new(0);
    app.add_system(move |mut scores: Query<&mut Score>| {
        outside_the_world.set(outside_the_world.get() + 1);
        scores.get_mut(me).map(|score| score.0 = outside_the_world.get())
    });
    let error = RewindCheck::new().tick(&mut app).unwrap_err().to_string();
    assert!(error.contains("Score"), "{error}");
}
