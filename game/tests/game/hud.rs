use capsules::chat::Said;
use capsules::score::Score;
use graftwork::animation::Tint;
use graftwork::net::{ClientId, Lab, Link, Mine, Player, SendTo};
use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud, Key, Material, TextEntry};

use crate::rounds::take_every_cube;
use crate::{SECOND, arena, bad_link, count, keyboard, lab, lab_in_a_void, mine, place, put};

/// The lines at an anchor of the client's next frame, with their two columns joined.
pub fn shown(lab: &mut Lab, client: ClientId, anchor: Anchor) -> Vec<String> {
    let app = lab.client_mut(client);
    app.draw(0.0).unwrap();
    let lines = app.world().resource::<Hud>().unwrap().lines().iter().filter(|line| line.anchor() == anchor);
    lines.map(|line| format!("{} {}", line.text(), line.value()).trim_end().to_owned()).collect()
}

/// Ada has 30 points, and Bob 80.
fn ada_and_bob(mut lab: Lab) -> (Lab, [ClientId; 2]) {
    let clients = ["ada", "bob"].map(|name| lab.join(name).unwrap());
    for (player, score) in lab.server_mut().world_mut().query::<(&Player, &mut Score)>() {
        score.0 = if player.name() == "bob" { 80 } else { 30 };
    }
    lab.run(SECOND).unwrap();
    (lab, clients)
}

#[test]
fn a_player_sees_the_score_the_time_the_leaders_and_the_others_names() {
    let (mut lab, [ada, _]) = ada_and_bob(lab(Link::default()));
    assert_eq!(shown(&mut lab, ada, Anchor::TopLeft), ["Score 30", "Cubes left 113"]);
    assert_eq!(shown(&mut lab, ada, Anchor::TopRight), ["1. bob 80", "2. ada 30"]);
    assert_eq!(shown(&mut lab, ada, Anchor::Top), ["2:59"]);

    let world = lab.client(ada).world();
    let bob = world.view_filtered::<Entity, (With<Player>, Without<Mine>)>().iter().next().unwrap();
    assert_ne!(world.get::<Material>(bob).unwrap(), world.get::<Material>(mine(lab.client(ada))).unwrap());
    assert_eq!(shown(&mut lab, ada, Anchor::Above(bob)), ["bob"]);
}

#[test]
fn the_scoreboard_opens_on_tab_and_with_the_winner() {
    let (mut lab, [ada, bob]) = ada_and_bob(lab(Link::default()));
    let table = ["Players (2) Score", "1. bob 80", "2. ada 30"];
    assert!(shown(&mut lab, ada, Anchor::Center).is_empty());
    keyboard(lab.client_mut(ada)).press(Key::Tab);
    assert_eq!(shown(&mut lab, ada, Anchor::Center), table);

    take_every_cube(lab.server_mut());
    lab.run(SECOND / 2).unwrap();
    assert_eq!(shown(&mut lab, bob, Anchor::Center), table);
    assert_eq!(shown(&mut lab, bob, Anchor::Top), ["Next round in 6"]);
    assert_eq!([ada, bob].map(|client| shown(&mut lab, client, Anchor::Banner)), [["bob wins"], ["You win!"]]);
}

#[test]
fn a_gate_fades_only_while_it_would_hide_the_player() {
    let (mut app, level) = arena();
    let me = place(&mut app, "player", 0.0, 0.0);
    app.world_mut().insert(me, Mine).unwrap();
    for (x, z, percent) in [(-13.5, -18.0, 100.0), (-13.5, -23.0, 30.0), (-21.0, -23.0, 100.0), (-13.5, -35.0, 100.0)] {
        put(&mut app, me, Vec3::new(x, 1.0, z));
        (0..2).for_each(|_| app.draw(0.0).unwrap());
        for part in ["blue portal", "blue portal/sample"] {
            let tint = app.world().get::<Tint>(level.entity(part).unwrap()).copied().unwrap_or_default();
            assert_eq!((tint.0.w * 100.0).round(), percent, "{part} from {x}, {z}");
        }
    }
}

#[test]
fn the_keys_show_until_a_while_after_the_first_step() {
    let mut lab = lab_in_a_void(Link::default());
    let ada = lab.join("ada").unwrap();
    for (key, is_shown) in [(Key::Q, true), (Key::Space, false)] {
        keyboard(lab.client_mut(ada)).press(key);
        lab.run(2).unwrap();
        assert!(shown(&mut lab, ada, Anchor::BottomRight).contains(&"Jump Space".to_owned()));
        lab.run(9 * SECOND).unwrap();
        assert_eq!(!shown(&mut lab, ada, Anchor::BottomRight).is_empty(), is_shown);
    }
}

#[test]
fn a_line_of_chat_reaches_everyone_once_with_its_speaker_s_name() {
    let (mut lab, [ada, bob]) = ada_and_bob(lab_in_a_void(bad_link()));
    keyboard(lab.client_mut(ada)).press(Key::Enter);
    lab.run(2).unwrap();
    let entry = lab.client_mut(ada).world_mut().resource_mut::<TextEntry>().unwrap();
    entry.insert("γειά, мир");
    entry.submit();
    lab.run(SECOND).unwrap();
    for client in [ada, bob] {
        assert_eq!(shown(&mut lab, client, Anchor::BottomLeft), ["ada: γειά, мир"]);
    }
    assert_eq!(count::<Said>(lab.server()), 0);
}

#[test]
fn a_flood_of_chat_is_cut_to_one_clean_line_and_only_its_sender_is_told() {
    let (mut lab, [ada, bob]) = ada_and_bob(lab_in_a_void(Link::default()));
    for _ in 0..20 {
        lab.client_mut(ada).world_mut().spawn((Said(format!("\n{}", "x".repeat(999))), SendTo::SERVER));
    }
    lab.run(SECOND).unwrap();
    assert_eq!(shown(&mut lab, bob, Anchor::BottomLeft), [format!("ada: �{}", "x".repeat(159))]);
    assert!(shown(&mut lab, ada, Anchor::BottomLeft).last().unwrap().starts_with("Too fast"));
}
