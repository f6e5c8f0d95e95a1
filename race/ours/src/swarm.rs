//! The swarm as `Transform`s. Each client also has a player, whose place decides what it is sent most often.

use std::time::Duration;

use anyhow::Result;
use course::ThreadTime;
use course::swarm::{self, Swarm, Totals};
use graftwork::net::{ClientId, Game, Lab, Player, Stats};
use graftwork::prelude::*;

const SCENE: &str = r#"(version: 1, prefabs: [(name: "player", components: { "Transform": () })])"#;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Idle(bool);

/// A velocity, which only the server has.
#[derive(Component, Clone)]
struct Drift(Vec3);

#[system(side = Server)]
fn drift(mut drifters: Query<(&mut Transform, &mut Drift)>) {
    for (transform, velocity) in drifters.iter_mut() {
        swarm::drift(&mut transform.position, &mut velocity.0);
    }
}

fn setup(app: &mut App) {
    app.add_system(drift);
}

pub struct Run {
    lab: Lab,
    clients: Vec<ClientId>,
    entities: Vec<Entity>,
    time: Duration,
}

impl Run {
    pub fn new(clients: usize) -> Result<Self> {
        let game = Game::new("swarm", setup).scene(Scene::from_ron(SCENE)?).player::<Idle>("player");
        let mut lab = Lab::new(&game.bot(|_, _| Idle(false)), crate::link(swarm::SEED))?;
        let clients = lab.join_bots(clients)?;
        let world = lab.server_mut().world_mut();
        // Players in one place would all be sent the same, which is less work.
        let players: Vec<_> = world.view_filtered::<Entity, With<Player>>().iter().collect();
        for (player, (position, _)) in players.into_iter().zip(swarm::starts()) {
            world.get_mut::<Transform>(player)?.position = position;
        }
        let spawn =
            |(at, velocity): (Vec3, Vec3)| world.spawn((Transform::from_xyz(at.x, at.y, at.z), Drift(velocity)));
        let entities = swarm::starts().map(spawn).collect();
        Ok(Self { lab, clients, entities, time: Duration::ZERO })
    }
}

impl Swarm for Run {
    fn tick(&mut self) -> Result<()> {
        self.lab.step_clients()?;
        let start = ThreadTime::now();
        self.lab.step_server()?;
        self.time += start.elapsed();
        Ok(())
    }

    fn halt(&mut self) {
        for &entity in &self.entities {
            self.lab.server_mut().world_mut().get_mut::<Drift>(entity).expect("it was spawned with one").0 = Vec3::ZERO;
        }
    }

    fn totals(&self) -> Totals {
        let stats = |app: &App| *app.world().resource::<Stats>().expect("both sides have stats");
        let of_clients =
            |count: fn(Stats) -> u64| self.clients.iter().map(|&it| count(stats(self.lab.client(it)))).sum::<u64>();
        let sent_to = |&client| self.entities.iter().map(|&it| self.lab.times_sent(client, it)).sum::<u64>();
        let bytes_down = stats(self.lab.server()).bytes_sent;
        // The Lab counts only what is sent. A snapshot is one datagram, so updates arrive in the same share as bytes.
        let share_arriving = of_clients(|it| it.bytes_received) as f64 / bytes_down as f64;
        Totals {
            time: self.time,
            transport_time: None,
            bytes_down,
            bytes_up: of_clients(|it| it.bytes_sent),
            updates: self.clients.iter().map(sent_to).sum::<u64>() as f64 * share_arriving,
        }
    }

    fn on_server(&self, entity: usize) -> Option<Vec3> {
        Some(self.lab.server().world().get::<Transform>(self.entities[entity]).ok()?.position)
    }

    fn on_client(&self, client: usize, entity: usize) -> Option<Vec3> {
        let client = self.clients[client];
        let entity = self.lab.on_client(client, self.entities[entity])?;
        Some(self.lab.client(client).world().get::<Transform>(entity).ok()?.position)
    }
}
