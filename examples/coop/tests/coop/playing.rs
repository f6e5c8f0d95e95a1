use coop::bolts::Bolt;
use coop::doors::Switch;
use coop::enemies::{Enemy, Sentry};
use coop::exits::Won;
use coop::health::Health;
use coop::heroes::Hero;
use graftwork::net::Link;
use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud, Key, Keyboard, Mouse, MouseButton};

use crate::{SECOND, all, bad_link, lab, mine, position};

#[test]
fn two_clients_play_both_levels_through_on_a_bad_link() {
    let mut lab = lab(bad_link());
    let clients = ["ada", "bob"].map(|name| lab.join_bot(name).unwrap());
    // The yard has one sentry, and the hall two.
    let mut sentries = vec![];
    let has_won = (0..120 * SECOND).any(|_| {
        lab.run(1).unwrap();
        sentries.push(all::<Sentry>(lab.server()).len());
        !all::<Won>(lab.server()).is_empty()
    });
    sentries.dedup();
    assert!(has_won && sentries == [1, 0, 2, 1, 0], "{sentries:?}");

    lab.run(2 * SECOND).unwrap();
    let health = |app: &App| app.world().view::<&Health>().iter().map(Health::points).sum::<u8>();
    let on_server = health(lab.server());
    for client in clients {
        let app = lab.client_mut(client);
        assert_eq!((all::<Hero>(app).len(), health(app)), (2, on_server));
        assert_eq!((all::<Enemy>(app), all::<Bolt>(app)), (vec![], vec![]));
        app.draw(0.0).unwrap();
        let lines = app.world().resource::<Hud>().unwrap().lines();
        assert!(lines.iter().any(|line| (line.anchor(), line.text()) == (Anchor::Banner, "You made it!")));
    }
}

#[test]
fn a_click_fires_towards_the_mouse_in_that_very_tick_and_once() {
    let mut lab = lab(Link::default().rtt_ms(150));
    let client = lab.join("ada").unwrap();
    lab.run(SECOND).unwrap();
    let app = lab.client_mut(client);
    app.draw(0.0).unwrap();
    let mouse = app.world_mut().resource_mut::<Mouse>().unwrap();
    // Level with the hero, at the window's right edge.
    mouse.move_to(Vec2::new(1270.0, 390.0));
    mouse.press(MouseButton::Left);
    mouse.release(MouseButton::Left);

    for tick in 1..=16 {
        lab.run(1).unwrap();
        let app = lab.client(client);
        let [bolt] = all::<Bolt>(app)[..] else { panic!("tick {tick} has {:?}", all::<Bolt>(app)) };
        let flown = position(app, bolt) - position(app, mine(app));
        assert!((flown.x - 22.0 * tick as f32 / 60.0).abs() < 0.4 && flown.z.abs() < 0.1 * flown.x, "{tick}: {flown}");
    }
    assert_eq!(all::<Bolt>(lab.server()).len(), 1);
}

#[test]
fn the_door_opens_for_whoever_steps_on_the_switch_before_the_server_knows() {
    let mut lab = lab(Link::default().rtt_ms(150));
    let client = lab.join("ada").unwrap();
    let hero = all::<Hero>(lab.server())[0];
    lab.server_mut().world_mut().get_mut::<Transform>(hero).unwrap().position = Vec3::new(8.0, 0.8, 6.0);
    lab.run(SECOND).unwrap();
    lab.client_mut(client).world_mut().resource_mut::<Keyboard>().unwrap().press(Key::W);

    let height = |app: &App| position(app, app.world().view::<&Switch>().iter().next().unwrap().door).y;
    let heights: Vec<_> = (0..2 * SECOND)
        .map(|_| lab.run(1).map(|()| (height(lab.client(client)), height(lab.server()))).unwrap())
        .collect();
    assert!(heights.iter().any(|&(seen, real)| seen < 0.9 && real == 1.0));
    assert!(heights.is_sorted_by(|earlier, later| earlier.0 >= later.0 - 0.002), "{heights:?}");
    assert!(heights.last().is_some_and(|&(seen, real)| (seen + 0.95).abs() < 0.01 && (real + 0.95).abs() < 0.01));
}
