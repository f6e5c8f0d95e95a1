use std::collections::BTreeMap;
use std::fmt::Debug;

use capsules::paint::Paint;
use capsules::round::Round;
use capsules::score::Score;
use capsules::teleports::Teleport;
use graftwork::net::{ClientId, Lab, Link, Player, Stats};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Key, Keyboard, Material, Particles, Sounds};

use crate::hud::shown;
use crate::rounds::take_every_cube;
use crate::{SECOND, keyboard, lab, mine, position, put};

fn player(app: &App) -> Entity {
    app.world().view_filtered::<Entity, With<Player>>().iter().next().unwrap()
}

fn tick(app: &App) -> u64 {
    app.world().resource::<Time>().unwrap().tick()
}

/// A lone client at 150 ms, who stands at a place.
fn standing_at(x: f32, y: f32, z: f32) -> (Lab, ClientId) {
    let mut lab = lab(Link::default().rtt_ms(150));
    let client = lab.join("ada").unwrap();
    let on_server = player(lab.server());
    put(lab.server_mut(), on_server, Vec3::new(x, y, z));
    lab.run(SECOND).unwrap();
    (lab, client)
}

/// Runs on, and returns what the client showed in each tick beside what the server later found for that tick.
fn predicted_and_real<T>(lab: &mut Lab, client: ClientId, ticks: u64, read: fn(&App, Entity) -> T) -> Vec<(T, T)> {
    let (mut predictions, mut pairs) = (BTreeMap::new(), Vec::new());
    for _ in 0..ticks {
        lab.run(1).unwrap();
        let (client, server) = (lab.client(client), lab.server());
        assert!(tick(client) >= tick(server) + 4, "the client is ahead by at least the way there");
        predictions.entry(tick(client)).or_insert_with(|| read(client, player(client)));
        pairs.extend(predictions.remove(&tick(server)).map(|predicted| (predicted, read(server, player(server)))));
    }
    pairs
}

/// The values that it went through, on which both sides agree in every tick.
#[track_caller]
fn agreed<T: PartialEq + Debug>(pairs: Vec<(T, T)>) -> Vec<T> {
    assert!(pairs.iter().all(|(predicted, real)| predicted == real), "{pairs:?}");
    let mut values: Vec<_> = pairs.into_iter().map(|(_, real)| real).collect();
    values.dedup();
    values
}

/// How often it moved by more than 5 m in one tick. Both sides agree to a centimetre in every tick.
#[track_caller]
fn agreed_leaps(pairs: &[(Vec3, Vec3)]) -> usize {
    assert!(pairs.iter().all(|(predicted, real)| predicted.distance(*real) < 0.01), "{pairs:?}");
    pairs.windows(2).filter(|pair| pair[0].1.distance(pair[1].1) > 5.0).count()
}

#[test]
fn a_teleport_shows_in_the_very_tick_and_is_not_corrected() {
    for (x, z) in [(23.0, -1.0), (0.0, -27.0)] {
        let (mut lab, client) = standing_at(x, 1.0, z);
        keyboard(lab.client_mut(client)).press(Key::W);
        assert_eq!(agreed_leaps(&predicted_and_real(&mut lab, client, 80, position)), 1);
        for app in [lab.server(), lab.client(client)] {
            assert_eq!(app.world().view::<&Teleport>().iter().map(|teleport| teleport.transfers).sum::<u32>(), 1);
        }
    }
}

#[test]
fn a_recolour_shows_in_the_very_tick_and_is_not_corrected() {
    let (mut lab, client) = standing_at(-21.0, 1.0, 6.0);
    keyboard(lab.client_mut(client)).press(Key::W);
    let color = |app: &App, me| {
        let sample = app.world().get::<Paint>(me).ok()?.sample?;
        Some(app.world().get::<Material>(sample).unwrap().color.to_string())
    };
    let colors = agreed(predicted_and_real(&mut lab, client, 2 * SECOND + 15, color));
    assert_eq!(colors, [None, Some("#ff2e2e".into()), Some("#2f6bff".into()), None]);
}

#[test]
fn a_client_draws_the_new_colour_before_the_server_has_it_and_keeps_it() {
    let (mut lab, client) = standing_at(-13.5, 1.0, -17.0);
    keyboard(lab.client_mut(client)).press(Key::W);
    let mut states = Vec::new();
    for _ in 0..SECOND {
        lab.run(1).unwrap();
        let app = lab.client_mut(client);
        app.draw(0.0).unwrap();
        let is_blue = app.world().get::<Material>(mine(app)).unwrap().color.to_string() == "#2f6bff";
        states.push((is_blue, lab.server().world().has::<Paint>(player(lab.server()))));
    }
    states.dedup();
    assert_eq!(states, [(false, false), (true, false), (true, true)]);
}

#[test]
fn paint_that_was_put_on_during_rollbacks_still_washes_off() {
    let mut lab = lab(Link::default().rtt_ms(150));
    lab.server_mut().world_mut().query::<&mut Round>().for_each(|round| round.break_seconds = 1);
    let (ada, bob) = (lab.join("ada").unwrap(), lab.join("bob").unwrap());
    let seen_by_ada = |lab: &mut Lab, ticks| {
        for tick in 0..ticks {
            // Ada cannot foresee Bob's keys.
            [Keyboard::press, Keyboard::release][tick as usize / 4 % 2](keyboard(lab.client_mut(bob)), Key::W);
            lab.run(1).unwrap();
            lab.client_mut(ada).draw(0.0).unwrap();
        }
        let players = lab.client(ada).world().view::<(&Player, &Material)>();
        players.iter().map(|(who, it)| (who.name().to_owned(), it.color.to_string())).collect::<BTreeMap<_, _>>()
    };
    let own = seen_by_ada(&mut lab, SECOND / 2);
    let players = lab.server_mut().world_mut().query::<(&Player, &mut Transform)>();
    players.into_iter().zip([-14.3, -12.7]).for_each(|((_, place), x)| place.position = Vec3::new(x, 1.0, -18.8));
    keyboard(lab.client_mut(ada)).press(Key::W);
    assert!(seen_by_ada(&mut lab, 3 * SECOND / 2).values().all(|color| color == "#2f6bff"));
    take_every_cube(lab.server_mut());
    assert_eq!(seen_by_ada(&mut lab, 3 * SECOND / 2), own);
}

#[test]
fn a_cube_s_points_come_in_the_very_tick_and_it_pops_once() {
    let (mut lab, client) = standing_at(9.0, 1.0, -42.0);
    keyboard(lab.client_mut(client)).press(Key::W);
    let score = |app: &App, me| app.world().get::<Score>(me).unwrap().0;
    assert_eq!(agreed(predicted_and_real(&mut lab, client, 70, score)), [0, 100]);
    assert_eq!(lab.client(client).world().resource::<Particles>().unwrap().bursts().count(), 1);
    assert_eq!(lab.client(client).world().resource::<Sounds>().unwrap().waiting().len(), 1);
    let me = mine(lab.client(client));
    assert_eq!(shown(&mut lab, client, Anchor::Above(me)), ["+100"]);
}

#[test]
fn a_player_just_behind_a_rival_is_not_promised_the_cube() {
    let (mut lab, ada) = standing_at(9.0, 1.0, -37.0);
    let bob = lab.join("bob").unwrap();
    let players: Vec<_> =
        lab.server().world().view::<(Entity, &Player)>().iter().map(|(it, who)| (it, who.name() == "bob")).collect();
    let (leader, _) = players.into_iter().find(|&(_, is_bob)| is_bob).unwrap();
    put(lab.server_mut(), leader, Vec3::new(9.0, 1.0, -38.2));
    lab.run(SECOND).unwrap();
    [ada, bob].into_iter().for_each(|client| keyboard(lab.client_mut(client)).press(Key::W));
    lab.run(80).unwrap();
    let chimes = [ada, bob].map(|client| lab.client(client).world().resource::<Sounds>().unwrap().waiting().len());
    assert_eq!(chimes, [0, 1]);
}

#[test]
fn points_that_the_server_does_not_give_are_never_cheered() {
    let (mut lab, client) = standing_at(9.0, 1.0, -42.0);
    keyboard(lab.client_mut(client)).press(Key::W);
    let score = |lab: &Lab| lab.client(client).world().get::<Score>(mine(lab.client(client))).unwrap().0;
    while score(&lab) == 0 {
        lab.run(1).unwrap();
    }
    // On the server, it has yet to get there.
    take_every_cube(lab.server_mut());
    for _ in 0..SECOND / 2 {
        let me = mine(lab.client(client));
        assert!(shown(&mut lab, client, Anchor::Above(me)).is_empty());
        lab.run(1).unwrap();
    }
    assert_eq!(score(&lab), 0);
}

#[test]
fn a_ride_on_the_platform_is_not_corrected() {
    let (mut lab, client) = standing_at(-12.0, 2.1, 19.0);
    let pairs = predicted_and_real(&mut lab, client, 4 * SECOND, position);
    assert!(agreed_leaps(&pairs) == 0 && pairs.last().unwrap().1.x > -4.0);
}

#[test]
fn a_restart_is_predicted_and_costs_a_few_bytes_a_cube() {
    let (mut lab, client) = standing_at(9.0, 1.0, -42.0);
    take_every_cube(lab.server_mut());
    lab.run(4 * SECOND).unwrap();
    let received = |lab: &Lab| lab.client(client).world().resource::<Stats>().unwrap().bytes_received;
    let start = received(&lab);
    lab.run(SECOND).unwrap();
    let (in_a_quiet_second, start) = (received(&lab) - start, received(&lab));

    assert_eq!(agreed_leaps(&predicted_and_real(&mut lab, client, 2 * SECOND, position)), 1);
    let for_the_restart = (received(&lab) - start).saturating_sub(2 * in_a_quiet_second);
    assert!(for_the_restart < 2000, "{for_the_restart} bytes");
}
