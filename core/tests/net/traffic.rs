use graftwork::net::{ClientId, Lab, Link};
use graftwork::prelude::*;

use crate::walkers::*;

/// Bytes a second, down and up, over ten seconds.
fn rates(lab: &mut Lab, client: ClientId) -> (u64, u64) {
    let before = stats(lab, client);
    lab.run(600).unwrap();
    let after = stats(lab, client);
    ((after.bytes_received - before.bytes_received) / 10, (after.bytes_sent - before.bytes_sent) / 10)
}

fn level_with_crates(count: usize) -> String {
    let crates: String = (0..count)
        .map(|x| format!(r#"(components: {{ "Transform": (position: ({x}, 0, 0)), "Health": 1 }}),"#))
        .collect();
    LEVEL.replace("entities: [", &format!("entities: [{crates}"))
}

#[test]
fn the_scene_is_not_sent_and_a_world_at_rest_costs_little() {
    let received = |crates| {
        let (mut lab, client) = lab(&game_with(&level_with_crates(crates), |_| {}), Link::default());
        let (down, up) = rates(&mut lab, client);
        assert!(down <= 700 && up <= 2200, "{down} {up}");
        stats(&lab, client).bytes_received
    };
    assert!(received(500) <= received(0) + 10);
}

#[test]
fn sixteen_predicted_players_with_new_keys_every_tick_take_under_5000_bytes_a_second() {
    let mut lab = Lab::new(&game().bot(|world, _| towards(world.random().below(3) as i8 - 1)), bad_link()).unwrap();
    let clients: Vec<_> = (0..16).map(|number| lab.join_bot(&format!("bot-{number}")).unwrap()).collect();
    let (down, up) = rates(&mut lab, clients[0]);
    assert!(down <= 5000 && up <= 4000, "{down} {up}");
}

#[test]
fn with_too_much_moving_the_budget_holds_and_the_nearest_keep_up_best() {
    fn rise(mut crates: Query<&mut Transform, With<Health>>) {
        crates.iter_mut().for_each(|transform| transform.position.y += 1.0);
    }
    let game = game_with(&level_with_crates(1000), |app| {
        _ = app.add_system(graftwork::app::System::new(rise).side(Side::Server))
    });
    let (mut lab, client) = lab(&game, Link::default());
    let (down, _) = rates(&mut lab, client);
    assert!(down <= 20_000, "{down}");
    let lowest = |app, metres: f32| {
        let heights = all::<Transform>(app).into_iter().map(|it| it.position).filter(|it| it.x <= metres && it.y > 9.0);
        heights.fold((0, f32::MAX), |(count, lowest), it| (count + 1, it.y.min(lowest)))
    };
    // A crate rises a metre in each tick. The last band is sent every 288 ticks.
    for (metres, ticks) in [(64.0, 20.0), (350.0, 90.0), (1000.0, 2.0 * 288.0)] {
        let (real, shown) = (lowest(lab.server(), metres), lowest(lab.client(client), metres));
        assert!(real.0 == shown.0 && real.1 - shown.1 < ticks, "within {metres} m: {real:?} and {shown:?}");
    }
}

#[test]
fn a_steady_tick_allocates_nothing_on_the_server() {
    let (mut lab, client) = lab(&game_with(&level_with_crates(50), |_| {}), Link::default().rtt_ms(100));
    steer(&mut lab, client, towards(1));
    lab.run(600).unwrap();
    for _ in 0..120 {
        lab.step_clients().unwrap();
        assert_eq!(allocation_counter::measure(|| lab.step_server().unwrap()).count_total, 0);
    }
}
