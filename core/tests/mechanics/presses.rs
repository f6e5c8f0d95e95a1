//! What a player presses acts, once, whatever the frame rate and however the rest of the input is out of range.

use std::f32::consts::PI;
use std::time::Duration;

use graftwork::net::{Game, Mine};
use graftwork::prelude::*;
use graftwork::render::{Key, Keyboard};

use crate::support::*;

#[derive(Component, Input, Clone, Debug, Default, PartialEq)]
struct Controls {
    #[input(range = -PI..=PI, step = 0.001)]
    yaw: f32,
    #[input(range = -1.0..1.0)]
    stick: Vec2,
    #[input(range = 1..4)]
    weapon: u8,
    pitch: f32,
    walk: bool,
    tap: bool,
}

#[derive(Resource, Clone, Default)]
struct Taps(u32);

#[system(stage = Input)]
fn read_keys(keys: Res<Keyboard>, mut controls: Single<&mut Controls, With<Mine>>) {
    controls.tap = keys.pressed(Key::Space);
}

#[system(side = Server)]
fn count(players: Query<&Controls>, mut taps: ResMut<Taps>) {
    taps.0 += players.iter().filter(|controls| controls.tap).count() as u32;
}

fn keys() -> Game {
    game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Taps(0)))
}

#[test]
fn a_client_clamps_what_is_out_of_range_and_the_rest_of_its_input_acts() {
    let (mut lab, client, ann) = with_ann(&keys(), link());
    for (given, wanted) in [(PI, PI), (-PI, -PI), (3.2, PI), (f32::NEG_INFINITY, -PI), (f32::NAN, 0.0), (1.0, 1.0)] {
        let stick = Vec2::new(7.0, -0.5);
        steer(&mut lab, client, Controls { yaw: given, stick, weapon: 9, pitch: f32::NAN, walk: true, tap: false });
        lab.run(30).unwrap();
        let stick = Vec2::new(1.0_f32.next_down(), -0.5);
        let acting = lab.server().world().get::<Controls>(ann).unwrap();
        assert_eq!(*acting, Controls { yaw: wanted, stick, weapon: 3, pitch: 0.0, walk: true, tap: false });
    }
    assert_eq!(log::<graftwork::net::Stats>(lab.server()).dropped_inputs, 0);
}

#[test]
fn each_of_a_hundred_taps_counts_once() {
    for (frames_a_second, rtt_ms, loss) in
        [(20, 50, 5.0), (20, 150, 5.0), (20, 250, 5.0), (20, 150, 25.0), (60, 150, 40.0)]
    {
        let (mut lab, client, _) = with_ann(&keys(), link_of(rtt_ms));
        lab.set_link(client, link_of(rtt_ms).loss_percent(loss)).unwrap();
        for frame in 0..460 {
            let keys = lab.client_mut(client).world_mut().resource_mut::<Keyboard>().unwrap();
            if frame % 4 == 0 && frame < 400 {
                keys.press(Key::Space)
            } else {
                keys.release(Key::Space)
            }
            lab.run_frame(Duration::from_secs(1) / frames_a_second).unwrap();
        }
        assert_eq!(log::<Taps>(lab.server()).0, 100, "{frames_a_second} frames a second, {rtt_ms} ms, {loss}% lost");
    }
}
