//! The swarm, which clients interpolate.

use std::time::Duration;

use anyhow::Result;
use bevy::prelude::*;
use bevy_replicon::prelude::ServerSystems;
use course::ThreadTime;
use course::swarm::{SEED, Swarm, Totals};
use lightyear::prelude::*;
use lightyear::transport::plugin::TransportSystems;
use race_bevy::{Place, Quantised, Updates};

use crate::{Network, Seat};

fn protocol(app: &mut App) {
    app.component::<Place>()
        .replicate_as::<Quantised>()
        .add_interpolation_with(|from: Place, to: Place, share: f32| Place(from.0.lerp(to.0, share)));
}

/// The part of the server's time that goes to packets, compression and encryption.
#[derive(Resource, Default)]
struct TransportClock {
    started: Duration,
    total: Duration,
}

fn start_clock(mut clock: ResMut<TransportClock>) {
    clock.started = ThreadTime::now().as_duration();
}

fn stop_clock(mut clock: ResMut<TransportClock>) {
    let elapsed = ThreadTime::now().as_duration() - clock.started;
    clock.total += elapsed;
}

fn time_transport(server: &mut App) {
    let receiving = (
        start_clock.after(LinkSystems::Receive).before(ConnectionSystems::Receive),
        stop_clock.after(TransportSystems::Receive).before(ServerSystems::ReceivePackets),
    );
    let sending = (
        start_clock.after(ServerSystems::SendPackets).after(MessageSystems::Send).before(TransportSystems::Send),
        stop_clock.after(ConnectionSystems::Send).before(LinkSystems::Send),
    );
    server.init_resource::<TransportClock>().add_systems(PreUpdate, receiving).add_systems(PostUpdate, sending);
}

pub struct Run {
    network: Network,
    entities: Vec<Entity>,
}

impl Run {
    /// The server sends once in `interval` ticks.
    pub fn new(clients: usize, interval: u32) -> Result<Self> {
        let mut network = Network::new(clients, interval, SEED, protocol)?;
        network.seats.iter_mut().for_each(|seat| race_bevy::count_updates(&mut seat.app));
        time_transport(&mut network.server);
        let entities = race_bevy::spawn_swarm(&mut network.server, || {
            (Replicate::to_clients(NetworkTarget::All), InterpolationTarget::to_clients(NetworkTarget::All))
        });
        Ok(Self { network, entities })
    }
}

impl Swarm for Run {
    fn tick(&mut self) -> Result<()> {
        self.network.tick();
        Ok(())
    }

    fn halt(&mut self) {
        race_bevy::halt_swarm(&mut self.network.server);
    }

    fn totals(&self) -> Totals {
        let sum = |count: fn(&Seat) -> u64| self.network.seats.iter().map(count).sum::<u64>();
        let transport_time = self.network.server.world().resource::<TransportClock>().total;
        Totals {
            time: self.network.server_time - transport_time,
            transport_time: Some(transport_time),
            bytes_down: sum(|it| it.wire.down.bytes),
            bytes_up: sum(|it| it.wire.up.bytes),
            updates: sum(|it| it.app.world().resource::<Updates>().0) as f64,
        }
    }

    fn on_server(&self, entity: usize) -> Option<course::Vec3> {
        race_bevy::place(&self.network.server, self.entities[entity])
    }

    fn on_client(&self, client: usize, entity: usize) -> Option<course::Vec3> {
        let app = &self.network.seats[client].app;
        race_bevy::place(app, race_bevy::on_client(app, self.entities[entity])?)
    }
}
