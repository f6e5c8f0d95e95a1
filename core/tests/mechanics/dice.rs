//! What one entity draws is foreseen whoever else draws, and what the server draws for itself is its secret.

use graftwork::net::{Lab, Mine};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls;

#[derive(Component, Replicate, Clone, Default)]
struct Rolls([u64; 2]);

#[derive(Message, Clone)]
struct Roll;

/// Everything that this side has drawn in one kind of code.
#[derive(Resource, Default)]
#[resource(outside)]
struct Drawn {
    shared: Vec<u64>,
    secret: Vec<u64>,
}

#[derive(Component, Authoring, Clone)]
struct Coffer;

#[system(stage = Predict, side = Server)]
fn roll_in_secret(players: Query<&Rolls>, random: &Random, mut drawn: ResMut<Drawn>) {
    drawn.secret.extend(players.iter().map(|_| random.u64()));
}

#[system(stage = Predict)]
fn roll(others: Query<&Transform>, mut players: Query<(&Controls, &mut Rolls)>, random: &Random, mut mail: Mailbox) {
    for (_, rolls) in players.iter_mut() {
        // An inner loop does not change whose turn it is.
        rolls.0[0] = others.iter().take(1).map(|_| random.u64()).sum();
    }
    mail.send(None, To::All, Roll);
}

#[listener]
impl Rolls {
    #[on(Roll, side = Server)]
    fn roll_in_secret(&self, cx: &mut Context) {
        let number = cx.random().u64();
        cx.resource_mut::<Drawn>().unwrap().secret.push(number);
    }

    #[on(Roll)]
    fn roll(&mut self, cx: &mut Context) {
        self.0[1] = cx.random().u64();
        cx.resource_mut::<Drawn>().unwrap().shared.extend(self.0);
    }
}

/// No client predicts a coffer, so its logic is the server's alone.
#[listener]
impl Coffer {
    #[on(Roll)]
    fn fill(&self, cx: &mut Context) {
        let number = cx.random().u64();
        cx.resource_mut::<Drawn>().unwrap().secret.push(number);
    }
}

#[test]
fn each_player_foresees_every_draw_of_its_own_among_others_near_and_far() {
    let game = game::<Controls>(module_path!(), yard("", r#"(components: { "Coffer": () }),"#), |app| {
        app.world_mut().insert_resource(Drawn::default())
    });
    let mut lab = Lab::new(&game, lossy()).unwrap();
    let names = [("ann", 5.0), ("bob", 7.0), ("cat", 90.0)];
    let clients = names.map(|(name, z)| join_at(&mut lab, name, z));
    for (name, _) in names {
        let body = player(lab.server(), name);
        server(&mut lab).insert(body, Rolls::default()).unwrap();
    }
    lab.run(90).unwrap();
    let (before, mut foreseen) = (clients.map(|client| stats(&lab, client).rollbacks), Vec::new());
    for _ in 0..30 {
        lab.run(1).unwrap();
        foreseen.extend(clients.iter().flat_map(|&it| {
            lab.client(it).world().view_filtered::<&Rolls, With<Mine>>().iter().flat_map(|it| it.0).collect::<Vec<_>>()
        }));
    }
    lab.run(30).unwrap();
    let Drawn { shared, secret } = log(lab.server());
    assert!(foreseen.len() == 180 && foreseen.iter().all(|number| shared.contains(number)));
    assert_eq!(clients.map(|client| stats(&lab, client).rollbacks), before);
    assert!(secret.len() > 1000 && secret.iter().all(|number| !shared.contains(number)));
}
