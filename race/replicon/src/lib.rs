//! The swarm on bevy_replicon, with its authors' renet backend. The backend's sockets are left out: this does what its
//! netcode transport does, over the race's link.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::Result;
use bevy::prelude::{App, Entity, FixedPostUpdate, IntoScheduleConfigs, PluginGroup, default, in_state};
use bevy::time::common_conditions::on_timer;
use bevy_replicon::prelude::*;
use bevy_replicon::server::increment_tick;
use bevy_replicon_renet::renet::ConnectionConfig;
use bevy_replicon_renet::{RenetChannelsExt, RenetClient, RenetServer, RepliconRenetPlugins};
use course::link::Wire;
use course::swarm::{SEED, Swarm, Totals};
use course::{TICK, ThreadTime, Vec3};
use race_bevy::{Place, Quantised, Updates};
use renetcode::{ClientAuthentication, NetcodeClient, NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

/// Addresses are only labels here. A client's port is its number.
fn address(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

const SERVER_PORT: u16 = u16::MAX;

fn app() -> App {
    let mut app = race_bevy::app();
    app.add_plugins((RepliconPlugins.set(ServerPlugin { tick_schedule: None, ..default() }), RepliconRenetPlugins))
        .replicate_as::<Place, Quantised>();
    race_bevy::finish(app)
}

fn connection_config(app: &App) -> ConnectionConfig {
    let channels = app.world().resource::<RepliconChannels>();
    ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    }
}

struct Client {
    app: App,
    netcode: NetcodeClient,
    wire: Wire,
}

impl Client {
    fn new(number: usize) -> Result<Self> {
        let mut app = app();
        race_bevy::count_updates(&mut app);
        app.insert_resource(RenetClient::new(connection_config(&app)));
        let authentication = ClientAuthentication::Unsecure {
            protocol_id: 0,
            client_id: number as u64,
            server_addr: address(SERVER_PORT),
            user_data: None,
        };
        Ok(Self { app, netcode: NetcodeClient::new(Duration::ZERO, authentication)?, wire: Wire::new(SEED, number) })
    }

    fn tick(&mut self, now: Duration) -> Result<()> {
        let mut renet = self.app.world_mut().resource_mut::<RenetClient>();
        if self.netcode.is_connected() {
            renet.set_connected();
        }
        while let Some(mut datagram) = self.wire.down.receive(now) {
            if let Some(payload) = self.netcode.process_packet(&mut datagram) {
                renet.process_packet(payload);
            }
        }
        if let Some((datagram, _)) = self.netcode.update(TICK) {
            self.wire.up.send(now, datagram);
        }
        self.app.update();
        if self.netcode.is_connected() {
            for packet in self.app.world_mut().resource_mut::<RenetClient>().get_packets_to_send() {
                self.wire.up.send(now, self.netcode.generate_payload_packet(&packet)?.1);
            }
        }
        Ok(())
    }
}

pub struct Run {
    server: App,
    netcode: NetcodeServer,
    clients: Vec<Client>,
    entities: Vec<Entity>,
    now: Duration,
    time: Duration,
    transport_time: Duration,
}

impl Run {
    /// The server sends once in `interval` ticks.
    pub fn new(clients: usize, interval: u32) -> Result<Self> {
        let mut server = app();
        let send = increment_tick.run_if(in_state(ServerState::Running)).run_if(on_timer(TICK * interval));
        server.add_systems(FixedPostUpdate, send.in_set(ServerSystems::IncrementTick));
        server.insert_resource(RenetServer::new(connection_config(&server)));
        let entities = race_bevy::spawn_swarm(&mut server, || Replicated);
        // This only leaves the tokens unchecked. The traffic is encrypted all the same.
        let authentication = ServerAuthentication::Unsecure;
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: clients,
            protocol_id: 0,
            public_addresses: vec![address(SERVER_PORT)],
            authentication,
        });
        let clients = (0..clients).map(Client::new).collect::<Result<_>>()?;
        let [now, time, transport_time] = [Duration::ZERO; 3];
        Ok(Self { server, netcode, clients, entities, now, time, transport_time })
    }

    fn receive(&mut self) -> Result<()> {
        let mut renet = self.server.world_mut().resource_mut::<RenetServer>();
        self.netcode.update(TICK);
        for (number, Client { wire, .. }) in (0..).zip(&mut self.clients) {
            while let Some(mut datagram) = wire.up.receive(self.now) {
                handle(self.netcode.process_packet(address(number), &mut datagram), &mut renet, wire, self.now)?;
            }
            handle(self.netcode.update_client(number.into()), &mut renet, wire, self.now)?;
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        let mut renet = self.server.world_mut().resource_mut::<RenetServer>();
        for id in renet.clients_id() {
            for packet in renet.get_packets_to_send(id)? {
                let (_, datagram) = self.netcode.generate_payload_packet(id, &packet)?;
                self.clients[id as usize].wire.down.send(self.now, datagram);
            }
        }
        Ok(())
    }
}

fn handle(result: ServerResult<'_, '_>, renet: &mut RenetServer, wire: &mut Wire, now: Duration) -> Result<()> {
    match result {
        ServerResult::None => {}
        ServerResult::PacketToSend { payload, .. } => wire.down.send(now, payload),
        ServerResult::Payload { client_id, payload } => renet.process_packet_from(payload, client_id)?,
        ServerResult::ClientConnected { client_id, payload, .. } => {
            renet.add_connection(client_id);
            wire.down.send(now, payload);
        }
        ServerResult::ClientDisconnected { client_id, .. } => anyhow::bail!("client {client_id} was disconnected"),
    }
    Ok(())
}

impl Swarm for Run {
    fn tick(&mut self) -> Result<()> {
        self.now += TICK;
        self.clients.iter_mut().try_for_each(|client| client.tick(self.now))?;
        let start = ThreadTime::now();
        self.receive()?;
        let received = start.elapsed();
        self.server.update();
        let time = start.elapsed() - received;
        self.send()?;
        self.transport_time += start.elapsed() - time;
        self.time += time;
        Ok(())
    }

    fn halt(&mut self) {
        race_bevy::halt_swarm(&mut self.server);
    }

    fn totals(&self) -> Totals {
        let sum = |count: fn(&Client) -> u64| self.clients.iter().map(count).sum::<u64>();
        Totals {
            time: self.time,
            transport_time: Some(self.transport_time),
            bytes_down: sum(|it| it.wire.down.bytes),
            bytes_up: sum(|it| it.wire.up.bytes),
            updates: sum(|it| it.app.world().resource::<Updates>().0) as f64,
        }
    }

    fn on_server(&self, entity: usize) -> Option<Vec3> {
        race_bevy::place(&self.server, self.entities[entity])
    }

    fn on_client(&self, client: usize, entity: usize) -> Option<Vec3> {
        let app = &self.clients[client].app;
        race_bevy::place(app, race_bevy::on_client(app, self.entities[entity])?)
    }
}
