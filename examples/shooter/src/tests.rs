use graftwork::Result;
use graftwork::net::{ClientId, Lab, Link, Player, Stats};
use graftwork::prelude::*;
use graftwork::render::{Gamepad, Hud, Key, Keyboard, Menu, Mixdown, Pad, Settings, Sounds, ViewAngles};
use graftwork::ui::Gui;

use crate::buggy::Buggy;
use crate::grenades::{Grenade, Pouch};
use crate::lives::Health;
use crate::rifles::Tracer;
use crate::rounds::{KILLS_TO_WIN, Match, Phase};
use crate::teams::Record;

fn lab() -> Result<Lab> {
    Lab::new(&crate::game()?, Link::default().rtt_ms(150).jitter_ms(15).loss_percent(5.0).seed(1))
}

fn state(app: &App) -> &Match {
    app.world().resource().unwrap()
}

fn count<T: Component>(app: &App) -> usize {
    app.world().view::<&T>().iter().count()
}

fn body(lab: &Lab, name: &str) -> Entity {
    lab.server().world().view::<(Entity, &Player)>().iter().find(|(_, it)| it.name() == name).unwrap().0
}

fn place(lab: &Lab, entity: Entity) -> Vec3 {
    lab.server().world().world_transform(entity).unwrap().position
}

fn hold(lab: &mut Lab, client: ClientId, key: Key, ticks: u64) -> Result<()> {
    lab.client_mut(client).world_mut().resource_mut::<Keyboard>()?.press(key);
    lab.run(ticks)?;
    lab.client_mut(client).world_mut().resource_mut::<Keyboard>()?.release(key);
    lab.run(40)
}

/// Ada and Bob are in a round, on opposite teams, and stand at these spots.
fn duel(spots: [(f32, f32); 2]) -> Result<(Lab, [ClientId; 2])> {
    let mut lab = lab()?;
    let clients = [lab.join("Ada")?, lab.join("Bob")?];
    lab.run(30)?;
    for client in clients {
        assert_eq!(state(lab.server()).phase, Phase::Lobby);
        hold(&mut lab, client, Key::R, 1)?;
    }
    assert!(state(lab.server()).is_playing());
    for (name, (x, z)) in ["Ada", "Bob"].into_iter().zip(spots) {
        let body = body(&lab, name);
        lab.server_mut().world_mut().insert(body, Transform::from_xyz(x, 1.0, z))?;
    }
    lab.run(60).map(|()| (lab, clients))
}

#[test]
fn eight_bots_play_a_round_and_one_who_joins_late_sees_it_won() -> Result<()> {
    let mut lab = lab()?;
    lab.join_bots(8)?;
    lab.run(420)?;
    assert!(state(lab.server()).is_playing());
    let ada = lab.join("Ada")?;
    let (mut fewest_seen, mut streaks, mut grenades) = (usize::MAX, 0, 0);
    while state(lab.server()).is_playing() {
        lab.run(1)?;
        fewest_seen = fewest_seen.min(count::<Player>(lab.client(ada)));
        (streaks, grenades) =
            (streaks + count::<Tracer>(lab.client(ada)), grenades + count::<Grenade>(lab.client(ada)));
    }
    lab.run(60)?;
    let Match { phase: Phase::Over { winner: Some(winner), .. }, kills, roster } = state(lab.server()).clone() else {
        panic!("nobody has won: {:?}", state(lab.server()));
    };
    let (shot, died) =
        roster.iter().fold((0, 0), |(shot, died), (.., record)| (shot + record.kills, died + record.deaths));
    assert!(kills[winner as usize] >= KILLS_TO_WIN && [shot, died] == [kills[0] + kills[1]; 2], "{kills:?} {roster:?}");
    assert!(
        fewest_seen < 9 && streaks > 0 && grenades > 0,
        "{fewest_seen} seen, {streaks} streaks, {grenades} grenades"
    );
    assert_eq!((state(lab.client(ada)), count::<Player>(lab.client(ada))), (state(lab.server()), 9));
    lab.client_mut(ada).draw(1.0)?;
    let banner = format!("{winner:?} wins");
    assert!(lab.client(ada).world().resource::<Hud>()?.lines().iter().any(|line| line.text() == banner));
    Ok(())
}

#[test]
fn an_enemy_behind_a_wall_is_not_sent_until_he_comes_round_it() -> Result<()> {
    let (mut lab, [ada, bob]) = duel([(12.0, 0.0), (19.0, 0.0)])?;
    assert_eq!(lab.on_client(ada, body(&lab, "Bob")), None);
    hold(&mut lab, bob, Key::S, 110)?;
    assert!(lab.on_client(ada, body(&lab, "Bob")).is_some());
    assert_eq!(lab.differences(ada), []);
    Ok(())
}

#[test]
fn a_grenade_throws_and_hurts_the_enemy_that_it_lands_by() -> Result<()> {
    // With no mouse, Ada aims along -Z, and the grenade comes back off the far wall.
    let (mut lab, [ada, bob]) = duel([(-20.0, -4.0), (-21.5, -14.5)])?;
    let (victim, before) = (body(&lab, "Bob"), place(&lab, body(&lab, "Bob")));
    hold(&mut lab, ada, Key::G, 1)?;
    lab.run(180)?;
    let (health, moved) = (lab.server().world().get::<Health>(victim)?.0, place(&lab, victim).distance(before));
    assert!((1..100).contains(&health) && moved > 0.5, "{health} health, {moved} m");
    assert_eq!(*lab.server().world().get::<Pouch>(body(&lab, "Ada"))?, Pouch(1));
    assert_eq!([lab.differences(ada), lab.differences(bob)], [[], []]);
    Ok(())
}

#[test]
fn a_soldier_gets_into_the_buggy_drives_it_uncorrected_and_walks_on() -> Result<()> {
    let (mut lab, [ada, bob]) = duel([(2.0, 0.0), (0.0, 12.0)])?;
    let (soldier, buggy) =
        (body(&lab, "Ada"), lab.server().world().view::<(Entity, &Buggy)>().iter().next().unwrap().0);
    hold(&mut lab, ada, Key::E, 1)?;
    let corrections = lab.client(ada).world().resource::<Stats>()?.corrections_over_1cm;
    hold(&mut lab, ada, Key::W, 50)?;
    assert!(place(&lab, buggy).z < -6.0 && place(&lab, soldier).distance(place(&lab, buggy)) < 1.0);
    assert_eq!(lab.client(ada).world().resource::<Stats>()?.corrections_over_1cm, corrections);
    hold(&mut lab, ada, Key::E, 1)?;
    hold(&mut lab, ada, Key::A, 40)?;
    lab.run(120)?;
    let [soldier, buggy] = [soldier, buggy].map(|it| place(&lab, it));
    assert!(soldier.x < -4.0 && buggy.x.abs() < 0.5, "{soldier} {buggy}");
    assert_eq!([lab.differences(ada), lab.differences(bob)], [[], []]);
    Ok(())
}

#[test]
fn one_whose_game_crashes_comes_back_to_her_body_and_her_kills() -> Result<()> {
    let (mut lab, [ada, _]) = duel([(2.0, 5.0), (0.0, 12.0)])?;
    let soldier = body(&lab, "Ada");
    lab.server_mut().world_mut().get_mut::<Record>(soldier)?.kills = 3;
    lab.kill(ada);
    lab.run(900)?;
    let ada = lab.join("Ada")?;
    lab.run(30)?;
    assert_eq!(
        (body(&lab, "Ada"), count::<Player>(lab.server()), state(lab.client(ada)).roster[0].2.kills),
        (soldier, 2, 3)
    );
    Ok(())
}

#[test]
fn a_gamepad_looks_walks_and_fires_and_both_players_hear_the_shots() -> Result<()> {
    let (mut lab, [ada, bob]) = duel([(2.0, 5.0), (0.0, 12.0)])?;
    let (soldier, world) = (body(&lab, "Ada"), lab.client_mut(ada).world_mut());
    world.resource_mut::<ViewAngles>()?.yaw = -std::f32::consts::FRAC_PI_2;
    world.resource_mut::<Gamepad>()?.tilt(Vec2::NEG_Y, Vec2::ZERO);
    world.resource_mut::<Gamepad>()?.set(Pad::RightTrigger, 1.0);
    lab.run(30)?;
    lab.client_mut(ada).world_mut().resource_mut::<Gamepad>()?.release_all();
    lab.run(60)?;
    assert!(place(&lab, soldier).xz().distance(Vec2::new(5.5, 5.0)) < 0.2, "{}", place(&lab, soldier));
    for client in [ada, bob] {
        let sounds = lab.client(client).world().resource::<Sounds>()?.waiting();
        assert_eq!(sounds.iter().filter(|it| it.path.as_str() == "shot.wav").count(), 3);
    }
    Ok(())
}

#[test]
fn a_new_soldier_faces_the_other_base() -> Result<()> {
    let mut lab = lab()?;
    for (name, client) in [("Ada", lab.join("Ada")?), ("Bob", lab.join("Bob")?)] {
        lab.run(30)?;
        lab.client_mut(client).draw(1.0)?;
        let ahead = Quat::from_rotation_y(lab.client(client).world().resource::<ViewAngles>()?.yaw) * Vec3::NEG_Z;
        let at = place(&lab, body(&lab, name));
        assert!((at + ahead * 21.0).x.abs() < 0.5, "{name} at {at} faces {ahead}");
    }
    Ok(())
}

#[test]
fn the_crosshair_has_a_page_in_the_menu() -> Result<()> {
    let (mut lab, [ada, _]) = duel([(2.0, 5.0), (0.0, 12.0)])?;
    let app = lab.client_mut(ada);
    app.world_mut().resource_mut::<Menu>()?.open_page("Crosshair");
    (0..2).try_for_each(|_| app.draw(1.0))?;
    app.world().resource::<Gui>()?.click("Green")?;
    (0..2).try_for_each(|_| app.draw(1.0))?;
    assert_eq!(app.world().resource::<Hud>()?.images()[0].color.to_string(), "#78ff82");
    Ok(())
}

#[test]
fn the_buggy_is_heard_on_its_side_while_somebody_drives_it() -> Result<()> {
    let (mut lab, [ada, bob]) = duel([(2.0, 0.0), (-6.0, 0.0)])?;
    let mut mixdown = Mixdown::default();
    lab.client_mut(bob).world_mut().resource_mut::<Settings>()?.volumes.music = 0.0;
    let mut peaks = |lab: &mut Lab| {
        lab.client_mut(bob).draw(1.0)?;
        let samples = mixdown.mix(lab.client_mut(bob).world_mut(), 1.0)?;
        Ok::<_, graftwork::Error>([0, 1].map(|side| samples[40_000..].iter().map(|it| it[side]).fold(0.0, f32::max)))
    };
    hold(&mut lab, ada, Key::E, 1)?;
    let [left, right] = peaks(&mut lab)?;
    assert!(right > 0.15 && right > 1.5 * left, "{left} {right}");
    hold(&mut lab, ada, Key::E, 1)?;
    assert_eq!(peaks(&mut lab)?, [0.0; 2]);
    Ok(())
}
