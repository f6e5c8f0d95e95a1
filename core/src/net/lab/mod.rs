//! A server and its clients in one thread, on a simulated clock and network.

mod accuracy;
mod differences;
pub mod rig;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Duration;

use self::accuracy::Watch;
pub use self::accuracy::{Accuracy, WatchId};
pub use self::differences::Difference;
use super::client::Client;
use super::game::Game;
use super::server::{MAX_PLAYERS, Server, ServerOptions};
use super::transport::{Link, Pipe};
use crate::app::App;
use crate::ecs::Entity;
use crate::{Error, Result};

/// Addresses are only labels here. A client's address holds the client's number.
const SERVER_ADDRESS: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0));
const CLIENT_PORT: u16 = 1;

const NO_SUCH_CLIENT: &str = "this client has been killed, or is another lab's";

fn address_of(client: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(client as u32), CLIENT_PORT).into()
}

fn number_at(address: SocketAddr) -> usize {
    let SocketAddr::V4(address) = address else { unreachable!("a server answers only addresses that it has heard") };
    address.ip().to_bits() as usize
}

/// One of a [`Lab`]'s clients. Giving it to another lab is a bug, which may panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClientId(usize);

/// A client and the two directions of its link.
struct LinkedClient {
    client: Client,
    up: Pipe,
    down: Pipe,
}

/// Runs a game's server and any number of clients through the same protocol code as UDP does, as fast as the
/// processor allows, and with the same result for the same [`Link::seed`].
pub struct Lab {
    game: Game,
    link: Link,
    pub(crate) server: Server,
    /// The clients by number. No number is used twice.
    seats: BTreeMap<usize, LinkedClient>,
    next_number: usize,
    now: Duration,
    /// The time that the clients have run and the server has not yet.
    owed: Duration,
    watches: Vec<Watch>,
}

opaque_debug!([] Lab);

impl Lab {
    /// Starts the server. Each client will have a `link` of its own.
    pub fn new(game: &Game, link: Link) -> Result<Self> {
        link.check()?;
        let options = ServerOptions { seed: link.game_seed(), secret: link.game_seed(), max_players: MAX_PLAYERS };
        Ok(Self {
            game: game.clone(),
            link,
            server: Server::new(game, options)?,
            seats: BTreeMap::new(),
            next_number: 0,
            now: Duration::ZERO,
            owed: Duration::ZERO,
            watches: Vec::new(),
        })
    }

    /// Adds a client, and runs everything until it plays. A refusal is an error that says why.
    pub fn join(&mut self, name: &str) -> Result<ClientId> {
        self.connect(&self.game.clone(), name, false)
    }

    /// Like [`join`](Self::join), for a client that [`Game::bot`] steers.
    pub fn join_bot(&mut self, name: &str) -> Result<ClientId> {
        self.connect(&self.game.clone(), name, true)
    }

    /// Adds `bot-1`, `bot-2` and so on all at once, which for many is far quicker than one by one.
    pub fn join_bots(&mut self, count: usize) -> Result<Vec<ClientId>> {
        let game = self.game.clone();
        let added: Result<Vec<_>> = (1..=count).map(|it| self.add_client(&game, &format!("bot-{it}"), true)).collect();
        added?.into_iter().map(|number| self.wait_for(number)).collect()
    }

    /// Like [`join`](Self::join), for a client that runs another build of the game.
    pub fn join_with(&mut self, game: &Game, name: &str) -> Result<ClientId> {
        self.connect(game, name, false)
    }

    /// Adds a client that starts to connect with the next tick.
    pub(crate) fn add_client(&mut self, game: &Game, name: &str, is_bot: bool) -> Result<usize> {
        let number = self.next_number;
        let mut client = Client::new(game, SERVER_ADDRESS, name, is_bot, None)?;
        // All clients share a credential, as on one computer, so the name alone identifies a player.
        client.credential = [0; 32];
        let [up, down] = [0, 1].map(|direction| Pipe::new(self.link, 2 * number as u64 + direction));
        self.seats.insert(number, LinkedClient { client, up, down });
        self.next_number += 1;
        Ok(number)
    }

    pub(crate) fn clients(&self) -> impl Iterator<Item = &Client> + Clone {
        self.seats.values().map(|seat| &seat.client)
    }

    fn connect(&mut self, game: &Game, name: &str, is_bot: bool) -> Result<ClientId> {
        let number = self.add_client(game, name, is_bot)?;
        self.wait_for(number)
    }

    fn wait_for(&mut self, number: usize) -> Result<ClientId> {
        while !self.seat(ClientId(number)).client.has_started() {
            self.run(1)?;
            if let Some(Err(error)) = self.seat(ClientId(number)).client.ending() {
                return Err(error.clone());
            }
        }
        Ok(ClientId(number))
    }

    /// Has the client say goodbye. Its app stays as it is.
    pub fn leave(&mut self, client: ClientId) {
        self.seat_mut(client).client.leave();
    }

    /// Ends the client without a word, as a crash would, and frees its memory. What it has in flight is lost, and its
    /// watches measure no more. Using its id afterwards is a bug, which panics.
    pub fn kill(&mut self, client: ClientId) {
        self.seats.remove(&client.0);
    }

    #[track_caller]
    fn seat(&self, client: ClientId) -> &LinkedClient {
        self.seats.get(&client.0).expect(NO_SUCH_CLIENT)
    }

    #[track_caller]
    fn seat_mut(&mut self, client: ClientId) -> &mut LinkedClient {
        self.seats.get_mut(&client.0).expect(NO_SUCH_CLIENT)
    }

    /// Changes one client's network from now on; a loss of 100 cuts it off. The link's seed is ignored.
    pub fn set_link(&mut self, client: ClientId, link: Link) -> Result<()> {
        link.check()?;
        let seat = self.seat_mut(client);
        (seat.up.link, seat.down.link) = (link, link);
        Ok(())
    }

    /// Runs for that many of the server's ticks, or until one gives an error on any side.
    pub fn run(&mut self, ticks: u64) -> Result<()> {
        (0..ticks)
            .try_for_each(|_| Error::all([self.step_clients(), self.step_server()].into_iter().filter_map(Result::err)))
    }

    /// Lets `elapsed` pass as one frame of every client, which may hold no tick or several.
    pub fn run_frame(&mut self, elapsed: Duration) -> Result<()> {
        Error::all([self.move_clients(elapsed), self.step_server()].into_iter().filter_map(Result::err))
    }

    /// The first half of a tick: the clients run, and datagrams are encrypted, carried and decrypted. The halves are
    /// apart for benchmarks.
    pub fn step_clients(&mut self) -> Result<()> {
        self.move_clients(self.server.tick_length())
    }

    fn move_clients(&mut self, elapsed: Duration) -> Result<()> {
        self.server.outbox().drain(|to, datagram| {
            self.seats.get_mut(&number_at(to)).into_iter().for_each(|seat| seat.down.send(self.now, datagram));
        });
        self.now += elapsed;
        self.owed += elapsed;
        let (now, mut driver) = (self.now, None::<&mut Client>);
        let played = Error::all(self.seats.values_mut().filter_map(|LinkedClient { client, up, down }| {
            client.frame = elapsed;
            down.receive(now, |datagram| client.receive(datagram));
            let updated =
                client.update(elapsed).and(driver.as_deref_mut().map_or(Ok(()), |it| client.ride(elapsed, it)));
            client.outbox().drain(|_, datagram| up.send(now, datagram));
            let error = updated.err().map(|error| error.context(format_args!("client `{}`", client.name)));
            driver.get_or_insert(client);
            error
        }));
        for (&number, seat) in &mut self.seats {
            seat.up.receive(now, |datagram| self.server.receive(address_of(number), datagram));
        }
        self.server.tend_connections(elapsed);
        self.note_predictions();
        played
    }

    /// The second half: the server reads its inputs, ticks, and writes its snapshots.
    pub fn step_server(&mut self) -> Result<()> {
        let played = self.server.play(std::mem::take(&mut self.owed));
        self.judge_predictions();
        played.map_err(|error| error.context("server"))
    }

    /// The client's entity for the server's `entity`, while it has one.
    pub fn on_client(&self, client: ClientId, entity: Entity) -> Option<Entity> {
        self.seat(client).client.resolve(self.server.reference_to(entity))
    }

    /// How many of the snapshots to `client` have had the server's `entity`, or an earlier one with the same id.
    pub fn times_sent(&self, client: ClientId, entity: Entity) -> u64 {
        self.server.sends(address_of(client.0), entity).unwrap_or(0)
    }

    /// The server's app.
    pub fn server(&self) -> &App {
        self.server.app()
    }

    /// The server's app, to change its world between ticks.
    pub fn server_mut(&mut self) -> &mut App {
        self.server.app_mut()
    }

    /// A client's app.
    pub fn client(&self, client: ClientId) -> &App {
        &self.seat(client).client.app
    }

    /// A client's app, to give it input or change its world between ticks.
    pub fn client_mut(&mut self, client: ClientId) -> &mut App {
        &mut self.seat_mut(client).client.app
    }

    /// Whether the client still takes itself to be connected.
    pub fn is_connected(&self, client: ClientId) -> bool {
        self.seat(client).client.ending().is_none()
    }
}
