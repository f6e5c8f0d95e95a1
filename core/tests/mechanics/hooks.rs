//! A component's hooks run on clients as they do on the server.

use graftwork::net::{ClientId, Lab};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    renew: bool,
}

#[derive(Resource, Default)]
#[resource(outside)]
struct Log(Vec<(&'static str, u8)>);

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
#[component(on_add = Self::raise, on_remove = Self::lower)]
struct Shield {
    strength: u8,
    #[replicate(skip)]
    shimmer: u8,
}

impl Shield {
    fn new(strength: u8) -> Self {
        Self { strength, shimmer: 0 }
    }

    fn raise(&mut self, cx: &mut Context) {
        cx.resource_mut::<Log>().unwrap().0.push(("raise", self.strength));
    }

    fn lower(&mut self, cx: &mut Context) {
        cx.resource_mut::<Log>().unwrap().0.push(("lower", self.strength));
    }
}

#[derive(Component, Replicate, Clone, Debug, PartialEq)]
#[component(on_add = Self::fill)]
struct Tank(u8);

impl Tank {
    fn fill(&mut self, _: &mut Context) {
        self.0 = 100;
    }
}

#[derive(Component, Replicate, Clone)]
struct Stunned;

#[system(stage = Predict)]
fn renew(players: Query<(Entity, &Controls), With<Shield>>, mut commands: Commands) {
    for (player, _) in players.iter().filter(|(_, controls)| controls.renew) {
        commands.remove::<Shield>(player);
        commands.insert(player, Shield::new(7));
    }
}

/// Ann, whom her client predicts, and a statue, both with a shield of 1.
fn start(seed: u64) -> (Lab, ClientId, [Entity; 2]) {
    let game = game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Log::default()));
    let (mut lab, client, ann) = with_ann(&game, link().loss_percent(10.0).seed(seed));
    let statue = server(&mut lab).spawn(Shield::new(1));
    server(&mut lab).insert(ann, Shield::new(1)).unwrap();
    lab.run(60).unwrap();
    assert_eq!(take_log(&mut lab, client), [("raise", 1); 2]);
    (lab, client, [ann, statue])
}

fn take_log(lab: &mut Lab, client: ClientId) -> Vec<(&'static str, u8)> {
    std::mem::take(&mut lab.client_mut(client).world_mut().resource_mut::<Log>().unwrap().0)
}

#[test]
fn a_component_that_is_removed_and_added_again_runs_its_hooks_once_however_soon() {
    let (mut lab, client, both) = start(1);
    for (entity, ticks) in both.into_iter().flat_map(|entity| [0, 1, 2, 3, 4, 7, 30].map(|ticks| (entity, ticks))) {
        server(&mut lab).remove::<Shield>(entity).unwrap();
        lab.run(ticks).unwrap();
        server(&mut lab).insert(entity, Shield::new(1)).unwrap();
        lab.run(61).unwrap();
        assert_eq!(take_log(&mut lab, client), [("lower", 1), ("raise", 1)], "after {ticks} ticks");
    }
}

#[test]
fn overwriting_runs_the_hooks_and_keeps_what_is_not_sent_and_writing_runs_none() {
    let (mut lab, client, both) = start(2);
    for entity in both {
        let copy = lab.on_client(client, entity).unwrap();
        lab.client_mut(client).world_mut().get_mut::<Shield>(copy).unwrap().shimmer = 9;
        lab.run(30).unwrap();
        server(&mut lab).insert(entity, Shield::new(2)).unwrap();
        lab.run(60).unwrap();
        server(&mut lab).get_mut::<Shield>(entity).unwrap().strength = 3;
        lab.run(60).unwrap();
        assert_eq!(take_log(&mut lab, client), [("lower", 1), ("raise", 2)]);
        assert_eq!(seen(&lab, client, entity), Some(Shield { strength: 3, shimmer: 9 }));
    }
}

#[test]
fn what_prediction_has_renewed_is_not_renewed_again() {
    let (mut lab, client, _) = start(3);
    lab.set_link(client, link()).unwrap();
    lab.run(120).unwrap();
    steer(&mut lab, client, Controls { renew: true });
    lab.run(1).unwrap();
    steer(&mut lab, client, Controls::default());
    lab.run(60).unwrap();
    assert_eq!(take_log(&mut lab, client), [("lower", 1), ("raise", 7)]);
}

#[test]
fn overwriting_a_component_that_has_no_hooks_with_itself_costs_no_bytes() {
    let (mut lab, client, [_, statue]) = start(4);
    let sends = [(); 2].map(|()| {
        for _ in 0..60 {
            server(&mut lab).insert(statue, Stunned).unwrap();
            lab.run(1).unwrap();
        }
        lab.times_sent(client, statue)
    });
    assert_eq!(sends[0], sends[1]);
}

#[test]
fn a_late_joiner_s_hook_does_not_undo_what_the_server_has_done_since_its_own() {
    let (mut lab, client, _) = start(5);
    let car = server(&mut lab).spawn(Tank(0));
    server(&mut lab).get_mut::<Tank>(car).unwrap().0 = 30;
    let late = join_at(&mut lab, "late", 5.0);
    assert_eq!([client, late].map(|it| seen(&lab, it, car)), [Some(Tank(30)), Some(Tank(30))]);
}
