//! Lightyear's side of the race: its netcode connections with LZ4, and the race's link in place of a socket.

pub mod physics;
pub mod swarm;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use anyhow::Result;
use bevy::prelude::{App, Entity, default};
use bytes::BytesMut;
use course::link::{Pipe, Wire};
use course::{SECOND, TICK, ThreadTime};
use lightyear::prelude::client::{ClientPlugins, NetcodeClient};
use lightyear::prelude::server::{NetcodeServer, ServerPlugins, Start};
use lightyear::prelude::*;
use mock_instant::global::MockClock;

/// Addresses are only labels here. A client's port is its number.
fn address(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

const SERVER_PORT: u16 = u16::MAX;

/// What both ends of a connection have.
fn link_to(port: u16) -> (Link, Linked, PeerAddr, Transport) {
    (Link::default(), Linked, PeerAddr(address(port)), Transport::default().with_compression(CompressionConfig::LZ4))
}

fn receive(app: &mut App, link: Entity, pipe: &mut Pipe, now: Duration) {
    let mut link = app.world_mut().get_mut::<Link>(link).expect("nobody disconnects");
    while let Some(datagram) = pipe.receive(now) {
        link.recv.push_raw(BytesMut::from(&datagram[..]));
    }
}

fn send(app: &mut App, link: Entity, pipe: &mut Pipe, now: Duration) {
    let mut link = app.world_mut().get_mut::<Link>(link).expect("nobody disconnects");
    link.send.drain().for_each(|datagram| pipe.send(now, &datagram));
}

/// A client, and its connection's entity at each end.
struct Seat {
    app: App,
    on_client: Entity,
    on_server: Entity,
    wire: Wire,
}

/// A server and its clients.
struct Network {
    server: App,
    seats: Vec<Seat>,
    now: Duration,
    /// The processor time of the server's updates.
    server_time: Duration,
}

impl Network {
    /// The server sends once in `interval` ticks. `shared` adds the protocol and the game to each app.
    fn new(clients: usize, interval: u32, seed: u64, shared: impl Fn(&mut App)) -> Result<Self> {
        let mut server = race_bevy::app();
        server.add_plugins(ServerPlugins { tick_duration: TICK });
        server.insert_resource(ReplicationMetadata::new(TICK * interval));
        shared(&mut server);
        let mut server = race_bevy::finish(server);
        let netcode = NetcodeServer::new(server::NetcodeConfig::default().with_max_clients(clients));
        let listener = server.world_mut().spawn((netcode, LocalAddr(address(SERVER_PORT)), Linked)).id();
        server.world_mut().trigger(Start { entity: listener });
        server.world_mut().flush();

        let seat = |number: usize| {
            let mut app = race_bevy::app();
            // By default a rollback of over 20 ticks is skipped, and this link comes close to that.
            let rollback_policy = RollbackPolicy { max_rollback_ticks: SECOND as u16, ..default() };
            app.add_plugins(ClientPlugins { tick_duration: TICK });
            app.insert_resource(PredictionManager { rollback_policy, ..default() });
            shared(&mut app);
            let mut app = race_bevy::finish(app);
            let authentication = Authentication::Manual {
                server_addr: address(SERVER_PORT),
                client_id: number as u64,
                private_key: default(),
                protocol_id: default(),
            };
            // Tokens expire by the wall clock, which the race does not follow.
            let netcode =
                NetcodeClient::new(authentication, client::NetcodeConfig { token_expire_secs: -1, ..default() })?;
            let on_client = app.world_mut().spawn((Client, netcode, ReplicationReceiver, link_to(SERVER_PORT))).id();
            app.world_mut().trigger(Connect { entity: on_client });
            app.world_mut().flush();
            let end = (LinkOf { server: listener }, ReplicationSender, link_to(number as u16));
            Ok(Seat { app, on_client, on_server: server.world_mut().spawn(end).id(), wire: Wire::new(seed, number) })
        };
        let seats = (0..clients).map(seat).collect::<Result<_>>()?;
        Ok(Self { server, seats, now: Duration::ZERO, server_time: Duration::ZERO })
    }

    fn tick(&mut self) {
        self.now += TICK;
        MockClock::advance(TICK);
        for Seat { app, on_client, wire, .. } in &mut self.seats {
            receive(app, *on_client, &mut wire.down, self.now);
            app.update();
            send(app, *on_client, &mut wire.up, self.now);
        }
        self.seats.iter_mut().for_each(|seat| receive(&mut self.server, seat.on_server, &mut seat.wire.up, self.now));
        let start = ThreadTime::now();
        self.server.update();
        self.server_time += start.elapsed();
        self.seats.iter_mut().for_each(|seat| send(&mut self.server, seat.on_server, &mut seat.wire.down, self.now));
    }
}
