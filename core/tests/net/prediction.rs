//! What a client predicts, and what it does when it was wrong.

use std::time::Duration;

use graftwork::net::{Lab, Link, Predicted, Stats, Traffic, Updated};
use graftwork::prelude::*;

use crate::memory::within_mib;
use crate::walkers::*;

fn drawn_x(app: &App, entity: Entity) -> f32 {
    app.world().drawn_transform(entity).unwrap().position.x
}

#[test]
fn a_player_moves_in_the_tick_of_the_key_press_or_as_late_as_the_game_asks() {
    for delay in [0, 2] {
        let (mut lab, client) = lab(&game().input_delay(delay), Link::default().rtt_ms(150));
        settle(&mut lab);
        steer(&mut lab, client, towards(1));
        let me = mine(lab.client(client));
        let still = (0..10).take_while(|_| lab.run(1).is_ok() && position(lab.client(client), me).x == 0.0).count();
        assert_eq!(still, usize::from(delay));
    }
}

#[test]
fn a_client_that_predicts_rightly_never_rolls_back() {
    let game = game().bot(|world, _| towards(world.random().below(3) as i8 - 1));
    let mut lab = Lab::new(&game, Link::default().rtt_ms(150).jitter_ms(15)).unwrap();
    let client = lab.join_bot("bot").unwrap();
    settle(&mut lab);
    let (before, watch) = (stats(&lab, client), lab.watch(client, player(lab.server(), "bot")).unwrap());
    lab.run(600).unwrap();
    assert_eq!(stats(&lab, client).rollbacks, before.rollbacks);
    let errors = lab.accuracy(watch).errors();
    assert!(errors.len() > 580 && errors.iter().all(|&error| error == 0.0), "{errors:?}");
}

#[test]
fn a_wrong_prediction_is_corrected_at_once_and_fades_on_screen_unless_it_was_a_teleport() {
    for (shove, fades) in [(1.0, true), (30.0, false)] {
        let (mut lab, client) = lab(&game(), Link::default().rtt_ms(150));
        settle(&mut lab);
        let (pushed, me) = (player(lab.server(), "first"), mine(lab.client(client)));
        let watch = lab.watch(client, pushed).unwrap();
        lab.server_mut().world_mut().get_mut::<Transform>(pushed).unwrap().position.x = shove;
        let path: Vec<_> = (0..90).map(|_| lab.run(1).map(|()| drawn_x(lab.client(client), me)).unwrap()).collect();
        assert!(path.is_sorted() && path[89] == shove, "{path:?}");
        assert_eq!(path.iter().filter(|&&x| x > 0.05 && x < shove - 0.05).count() > 5, fades, "{path:?}");

        let Stats { rollbacks, ticks_replayed, corrections_over_1cm, max_correction_m, .. } = stats(&lab, client);
        assert_eq!((rollbacks, corrections_over_1cm, max_correction_m), (1, 1, shove));
        assert!((9..=15).contains(&ticks_replayed), "{ticks_replayed}");
        assert_eq!(lab.accuracy(watch).corrections().iter().sum::<f32>(), shove);
        assert!(lab.accuracy(watch).errors().contains(&shove));
    }
}

#[test]
fn a_player_whom_those_near_predict_is_never_drawn_going_back_as_it_leaves() {
    let level = LEVEL.replace(r#""Health": 100"#, r#""Health": 100, "PredictedBy": Near"#);
    let (mut lab, walker) = lab(&game_with(&level, |_| {}), Link::default().rtt_ms(150));
    let watcher = lab.join("watcher").unwrap();
    steer(&mut lab, walker, towards(1));
    settle(&mut lab);
    let (seen, real) = (player(lab.client(watcher), "first"), player(lab.server(), "first"));
    let state = |lab: &Lab| {
        let is_ahead = position(lab.client(watcher), seen).x > position(lab.server(), real).x;
        (lab.client(watcher).world().has::<Predicted>(seen), is_ahead)
    };
    assert_eq!(state(&lab), (true, true));
    let frame = Duration::from_secs(1) / 144;
    let path: Vec<_> =
        (0..500).map(|_| lab.run_frame(frame).map(|()| drawn_x(lab.client(watcher), seen)).unwrap()).collect();
    assert_eq!(state(&lab), (false, false));
    assert!(path.windows(2).all(|pair| (0.0..0.06).contains(&(pair[1] - pair[0]))), "{path:?}");
}

#[test]
fn a_marked_entity_runs_its_behaviours_ahead_of_the_server_also_for_a_late_joiner() {
    let lift = r#"(name: "lift", components: {
        "Transform": (position: (50, 0, 0)),
        "Predicted": (),
        "Behaviours": (queue: [Repeat(behaviour: Sequence([
            MoveTo(target: (50, 5, 0), seconds: 1), Wait(seconds: 0.3), MoveTo(target: (50, 0, 0), seconds: 1),
        ]))]),
    }),"#;
    let mut lab =
        Lab::new(&game_with(&LEVEL.replace("entities: [", &format!("entities: [{lift}")), |_| {}), bad_link()).unwrap();
    lab.run(100).unwrap();
    let client = lab.join("late").unwrap();
    settle(&mut lab);
    let (before, watch) = (stats(&lab, client), lab.watch(client, named(lab.server(), "lift").unwrap()).unwrap());
    lab.run(400).unwrap();
    let errors = lab.accuracy(watch).errors();
    assert!(errors.len() > 380 && errors.iter().all(|&error| error == 0.0), "{errors:?}");
    assert_eq!(stats(&lab, client).rollbacks, before.rollbacks);
}

#[derive(Resource, Default)]
#[resource(outside)]
struct Wounds(u32);

#[listener]
impl Health {
    #[on(Updated::<Health>, effect)]
    fn count(&mut self, cx: &mut Context) {
        cx.resource_mut::<Wounds>().into_iter().for_each(|wounds| wounds.0 += 1);
    }
}

#[test]
fn a_client_hears_once_of_each_replicated_change_predicted_or_not() {
    let game = game_with(LEVEL, |app| app.world_mut().insert_resource(Wounds::default()));
    let (mut lab, client) = lab(&game, bad_link());
    settle(&mut lab);
    for hurt in [player(lab.server(), "first"), named(lab.server(), "crate").unwrap()] {
        lab.client_mut(client).world_mut().insert_resource(Wounds::default());
        lab.server_mut().world_mut().get_mut::<Health>(hurt).unwrap().0 -= 1;
        settle(&mut lab);
        assert_eq!(lab.client(client).world().resource::<Wounds>().unwrap().0, 1);
    }
}

#[test]
fn the_counters_tell_the_link_s_delay_and_loss_and_what_the_bytes_went_on() {
    let (mut lab, client) = lab(&game(), Link::default().rtt_ms(150).loss_percent(10.0).seed(3));
    let crate_ = named(lab.server(), "crate").unwrap();
    for round in 0..400 {
        lab.server_mut().world_mut().get_mut::<Health>(crate_).unwrap().0 = round * 1000;
        lab.run(3).unwrap();
    }
    let Stats { round_trip, loss_percent, bytes_received, .. } = stats(&lab, client);
    assert!((145..=190).contains(&round_trip.as_millis()), "{round_trip:?}");
    assert!((4.0..=16.0).contains(&loss_percent), "{loss_percent}");
    let traffic = lab.client(client).world().resource::<Traffic>().unwrap();
    let (name, bytes) = traffic.received().max_by_key(|(_, bytes)| *bytes).unwrap();
    assert!(name == "Health" && (700..bytes_received).contains(&bytes), "{name} {bytes}");
    assert!(traffic.sent().any(|(name, bytes)| name == "Controls" && bytes > 0));
}

#[test]
fn a_client_that_is_over_90_ticks_ahead_replays_none() {
    let replayed = |rtt_ms| {
        let (mut lab, client) = lab(&game(), Link::default().rtt_ms(rtt_ms));
        lab.run(300).unwrap();
        let (before, player) = (stats(&lab, client), player(lab.server(), "first"));
        lab.server_mut().world_mut().get_mut::<Transform>(player).unwrap().position.x = 7.0;
        lab.run(240).unwrap();
        assert_eq!(position(lab.client(client), mine(lab.client(client))).x, 7.0);
        stats(&lab, client).ticks_replayed - before.ticks_replayed
    };
    assert!((60..=90).contains(&replayed(1200)));
    assert_eq!(within_mib(4, || replayed(1700)), 0);
}
