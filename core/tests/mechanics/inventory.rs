//! A long list in a replicated component must reach clients, and must not hold up its entity.

use graftwork::net::{ClientId, Game, Lab};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    x: i8,
}

#[derive(Replicate, Clone, Debug, Default, PartialEq)]
struct Stack {
    item: String,
    count: u16,
    wear: f32,
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
struct Bag(Vec<Stack>);

#[system(stage = Predict)]
fn walk(time: Res<Time>, mut players: Query<(&Controls, &mut Transform)>) {
    players.for_each(|(controls, at)| at.position.x += f32::from(controls.x) * time.dt());
}

fn bag(slots: u16) -> Bag {
    let items = ["iron_sword", "oak_plank", "healing_potion", "torch", "leather_boots"];
    let stack =
        |n: u16| Stack { item: items[usize::from(n) % 5].into(), count: 1 + n % 64, wear: f32::from(n) / 300.0 };
    Bag((0..slots).map(stack).collect())
}

fn start() -> Lab {
    let level = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player", components: { "Transform": () })])"#);
    let game = Game::new("bags", |app| _ = app.discover(module_path!()));
    Lab::new(&game.scene(level.unwrap()).player::<Controls>("player"), link().loss_percent(5.0)).unwrap()
}

fn bag_seen(lab: &Lab, client: ClientId, holder: Entity) -> Option<&Bag> {
    lab.client(client).world().get_optional::<Bag>(lab.on_client(client, holder)?)
}

/// Ann gets a bag and walks for three seconds. Says what went wrong for Bob, who watches.
fn fault_with(slots: u16) -> Option<String> {
    let mut lab = start();
    let (ann, bob) = (lab.join("ann").unwrap(), lab.join("bob").unwrap());
    lab.run(60).unwrap();
    let body = player(lab.server(), "ann");
    lab.server_mut().world_mut().insert(body, bag(slots)).unwrap();
    let mut error = None;
    for tick in 0..300 {
        steer(&mut lab, ann, Controls { x: if tick < 180 { 5 } else { 0 } });
        error = error.or(lab.run(1).err());
    }
    let (arrived, gap) =
        (bag_seen(&lab, bob, body) == Some(&bag(slots)), drawn(&lab, bob, body) - place(lab.server(), body));
    let error = error.map(|error| error.to_string());
    (!arrived || gap.length() > 0.02 || error.is_some())
        .then(|| format!("{slots} slots: arrived {arrived}, Ann drawn {} m off, {error:?}", gap.length()))
}

#[test]
fn a_bag_of_20_slots_arrives() {
    assert_eq!(fault_with(20), None);
}

#[test]
fn a_bag_of_up_to_100_slots_arrives() {
    assert_eq!((30..=100).step_by(2).find_map(fault_with), None);
}

#[test]
fn eight_walkers_with_changing_bags_of_20_slots_are_predicted_and_reach_a_late_joiner() {
    let mut lab = start();
    let names: Vec<_> = (0..8).map(|number| format!("p{number}")).collect();
    let clients: Vec<_> = names.iter().map(|name| lab.join(name).unwrap()).collect();
    let bodies: Vec<_> = names.iter().map(|name| player(lab.server(), name)).collect();
    bodies.iter().for_each(|&body| lab.server_mut().world_mut().insert(body, bag(20)).unwrap());
    lab.run(120).unwrap();
    let watch = lab.watch(clients[7], bodies[7]).unwrap();
    for round in 0..10_i8 {
        for (&client, &body) in clients.iter().zip(&bodies) {
            steer(&mut lab, client, Controls { x: round % 3 - 1 });
            lab.server_mut().world_mut().get_mut::<Bag>(body).unwrap().0.rotate_left(1);
        }
        lab.run(30).unwrap();
    }
    let late = lab.join("late").unwrap();
    lab.run(120).unwrap();
    for &body in &bodies {
        let truth = lab.server().world().get_optional::<Bag>(body);
        assert!(bag_seen(&lab, late, body) == truth && bag_seen(&lab, clients[0], body) == truth);
    }
    let error = worst(lab.accuracy(watch).errors());
    assert!(error < 0.05, "{error}");
}
