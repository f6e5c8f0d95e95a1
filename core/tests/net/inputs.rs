use graftwork::net::{Lab, Link, Owner, Stats};
use graftwork::prelude::*;

use crate::memory::within_mib;
use crate::walkers::*;

fn server_stats(lab: &Lab) -> Stats {
    *lab.server().world().resource::<Stats>().unwrap()
}

#[test]
fn a_client_steers_its_own_player_and_no_other() {
    let (mut lab, first) = lab(&game(), bad_link());
    lab.join("second").unwrap();
    let theirs = player(lab.server(), "second");
    settle(&mut lab);
    let their_copy = player(lab.client(first), "second");
    lab.client_mut(first).world_mut().insert(their_copy, towards(-1)).unwrap();
    steer(&mut lab, first, towards(1));
    lab.run(120).unwrap();
    assert!(position(lab.server(), player(lab.server(), "first")).x > 1.5 * SPEED);
    assert_eq!(position(lab.server(), theirs), Vec3::ZERO);
}

#[test]
fn over_a_bad_link_nearly_every_input_is_used_in_its_own_tick() {
    let game = game().bot(|world, _| Controls { x: 0, throttle: world.resource::<Time>().unwrap().tick() as f32 });
    let mut lab = Lab::new(&game, bad_link()).unwrap();
    lab.join_bot("bot").unwrap();
    settle(&mut lab);
    let mut throttles = Vec::new();
    for _ in 0..3600 {
        lab.run(1).unwrap();
        throttles.push(all::<Controls>(lab.server())[0].throttle);
    }
    let out_of_step = throttles.windows(2).filter(|pair| pair[1] != pair[0] + 1.0).count();
    assert!(out_of_step <= 4 && server_stats(&lab).missed_inputs <= 2, "{out_of_step} {:?}", server_stats(&lab));
}

#[test]
fn an_input_reaches_the_server_soon_after_half_a_round_trip() {
    for (rtt_ms, most_ticks) in [(0, 4), (150, 9), (400, 16)] {
        let (mut lab, client) = lab(&game(), Link::default().rtt_ms(rtt_ms));
        settle(&mut lab);
        steer(&mut lab, client, towards(1));
        lab.run(most_ticks).unwrap();
        assert_eq!(all::<Controls>(lab.server()), [towards(1)], "{rtt_ms} ms");
    }
}

#[test]
fn the_input_of_a_client_that_is_cut_off_expires_and_resumes() {
    let (mut lab, client) = lab(&game(), Link::default());
    steer(&mut lab, client, towards(1));
    settle(&mut lab);
    lab.set_link(client, Link::default().loss_percent(100.0)).unwrap();
    lab.run(10).unwrap();
    assert_eq!(all::<Controls>(lab.server()), [towards(1)]);
    lab.run(120).unwrap();
    assert_eq!(all::<Controls>(lab.server()), [towards(0)]);
    lab.set_link(client, Link::default()).unwrap();
    lab.run(5).unwrap();
    assert_eq!(all::<Controls>(lab.server()), [towards(1)]);
}

#[test]
fn a_client_mends_an_input_that_is_out_of_range_or_not_finite() {
    for bad in [towards(2), Controls { x: 1, throttle: f32::NAN }] {
        let (mut lab, client) = lab(&game(), Link::default());
        steer(&mut lab, client, bad);
        lab.run(10).unwrap();
        assert_eq!((all::<Controls>(lab.server()), server_stats(&lab).dropped_inputs), (vec![towards(1)], 0));
    }
}

#[test]
fn handing_an_entity_over_hands_over_its_steering() {
    let (mut lab, first) = lab(&game(), Link::default());
    let (body, cart) = (player(lab.server(), "first"), lab.server_mut().world_mut().spawn_prefab("cart").unwrap());
    let world = lab.server_mut().world_mut();
    let owner = world.take::<Owner>(body).unwrap();
    world.insert(cart, (owner, Controls::default())).unwrap();
    settle(&mut lab);
    let world = lab.client_mut(first).world_mut();
    let mut steered = world.query_filtered::<(&mut Controls, &Paint), With<graftwork::net::Mine>>();
    steered.iter_mut().for_each(|(controls, _)| controls.x = 1);
    settle(&mut lab);
    assert!(position(lab.server(), cart).x > 0.9 * SPEED && position(lab.server(), body).x == 0.0);
}

#[test]
fn an_input_with_too_many_values_is_an_error_that_names_it() {
    within_mib(4, || {
        #[derive(Component, Input, Clone, Default, PartialEq)]
        struct Piano([[bool; 13]; 5]);

        let error = Lab::new(&game().player::<Piano>("player"), Link::default()).unwrap().join("first").unwrap_err();
        assert_eq!(error.to_string(), "client `first`: `Piano` holds over 64 values, the limit for an input");
    });
}
