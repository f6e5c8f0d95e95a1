//! The server and the clients that one process runs, on real sockets and in real time.
//!
//! Only the loops in `pace` block, and disconnecting does so briefly. So a window can start and end games between its
//! frames.

mod pace;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use super::client_socket::ClientSocket;
use super::faults::FaultLog;
use super::hosting::{Hosting, MAX_DISCONNECT_TIME, POLL_INTERVAL};
use super::native::address::{self, Host, Lookup, Resolver};
use super::native::cli::ServiceArgs;
use super::reload::{self, SceneWatcher};
use super::service::Service;
use super::system::identity::Identity;
use super::system::signals;
use crate::asset::Assets;
use crate::net::{Client, GAME_OVER, Game, Link, Server, Token};
use crate::platform::{Instant, sleep};
use crate::{Error, ErrorKind, Result};

/// After a longer stall the rest is skipped, so that an overloaded process slows down instead of falling behind.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);

/// The time allowed for finding a server and hearing from it. Three quarters of it may go to the finding. A page
/// gets more, since it hears nothing while its first frames compile their shaders.
const TIME_TO_CONNECT: Duration = Duration::from_secs(if cfg!(browser) { 15 } else { 4 });

/// In a larger swarm only the first bot has a world, and the others are lightweight bots that share it.
const MAX_WORLDS: usize = 16;

/// The state of the user's connection.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Status {
    /// The user has no client.
    Idle,
    Connecting,
    Playing,
    /// The server has ended the game, or sent the player away, for this reason.
    Closed(String),
    /// The host was not found, or did not answer.
    Unreachable(Error),
    /// The server said no, or the client cannot play its scene.
    Refused(Error),
    /// The connection failed after play had begun.
    Lost(Error),
}

/// Clients that wait for their server's address.
struct Joining {
    lookup: Lookup,
    waited: Duration,
    /// Each client's name, and whether it is a bot.
    seats: Vec<(String, bool)>,
    token: Option<Token>,
}

pub(super) struct LocalSession {
    /// The game, with the scene as it was last reloaded.
    pub game: Game,
    /// False in a build that is only a client.
    #[cfg_attr(not(feature = "render"), allow(dead_code, reason = "only the menu asks"))]
    pub can_host: bool,
    /// The seed of each server that this session starts.
    pub seed: Option<u64>,
    /// The file to which each server that this session starts is recorded.
    pub record: Option<PathBuf>,
    /// Watches the scene's files while this session has a server.
    pub watch: Option<SceneWatcher>,
    /// The key, metrics and fleet of each server that this session starts.
    pub service: Service,
    /// Whether each server that this session starts for others is listed on the local network.
    pub is_listed: bool,
    #[cfg(feature = "render")]
    listing: Option<super::system::discovery::Listing>,
    /// A token, and the only host to which it is shown.
    pub token: Option<(Host, Token)>,
    /// The user's identity, held while they play a game that lets them reconnect.
    identity: Option<Identity>,
    resolver: Resolver,
    hosting: Option<Hosting>,
    joining: Option<Joining>,
    /// Why the server's address could not be found or dialled.
    failure: Option<Error>,
    clients: Vec<(Client, ClientSocket)>,
    /// Whether the first client is the user's.
    has_player: bool,
    lag: Option<Link>,
    played: Duration,
    limit: Option<Duration>,
    faults: FaultLog,
    stalls: FaultLog,
}

impl LocalSession {
    /// Makes a session with no server and no client.
    pub fn new(game: Game) -> Self {
        Self {
            game,
            can_host: true,
            seed: None,
            record: None,
            watch: None,
            service: Service::default(),
            is_listed: true,
            #[cfg(feature = "render")]
            listing: None,
            token: None,
            identity: None,
            resolver: address::system_resolver,
            hosting: None,
            joining: None,
            failure: None,
            clients: Vec::new(),
            has_player: false,
            lag: None,
            played: Duration::ZERO,
            limit: None,
            faults: FaultLog::default(),
            stalls: FaultLog::default(),
        }
    }

    /// A server that needs a token, or is in a fleet, is of no use to a neighbour.
    pub fn serve_with(&mut self, args: &ServiceArgs) -> Result<()> {
        self.is_listed = !args.unlisted && !args.agones && args.key.is_none();
        Service::start(args).map(|service| self.service = service)
    }

    /// Ends any game, and starts a server with `player`, who may be a bot, and `bots` in it.
    pub fn host(
        &mut self,
        listen: SocketAddr,
        max_players: usize,
        player: Option<(&str, bool)>,
        bots: usize,
    ) -> Result<()> {
        self.leave();
        let mut hosting = Hosting::live(&self.game, listen, self.seed, max_players, self.record.as_deref())?;
        self.service.adopt(&mut hosting)?;
        #[cfg(feature = "render")]
        if self.is_listed {
            let host = player.map(|(name, _)| name);
            self.listing =
                super::system::discovery::Listing::start(&self.game.name, host, hosting.address()?, max_players);
        }
        self.take_over(hosting, player, bots)
    }

    /// Takes over `hosting`, and has `player` and `bots` join it.
    pub fn take_over(&mut self, hosting: Hosting, player: Option<(&str, bool)>, bots: usize) -> Result<()> {
        let server = address::reachable(hosting.address()?);
        (self.hosting, self.has_player) = (Some(hosting), player.is_some());
        let player = player.map(|(name, is_bot)| (name.to_owned(), is_bot));
        let seats = player.into_iter().chain((1..=bots).map(|number| (format!("bot-{number}"), true)));
        self.dial(&[server], seats.collect(), None, None).inspect_err(|_| self.leave())
    }

    /// Ends any game, and starts to join `host`. [`status`](Self::status) gives the outcome.
    pub fn join(&mut self, host: &Host, name: &str, is_bot: bool) -> Result<()> {
        self.join_as(host, vec![(name.to_owned(), is_bot)])?;
        self.has_player = true;
        Ok(())
    }

    /// Like [`join`](Self::join), but with `count` bots, none of which is the user's.
    pub fn swarm(&mut self, host: &Host, count: usize) -> Result<()> {
        self.join_as(host, (1..=count).map(|number| (format!("swarm-{number}"), true)).collect())
    }

    fn join_as(&mut self, host: &Host, seats: Vec<(String, bool)>) -> Result<()> {
        self.leave();
        let lookup = Lookup::start(host, self.resolver)?;
        let token = self.token.as_ref().filter(|(meant_for, _)| meant_for == host).map(|(_, token)| token.clone());
        self.joining = Some(Joining { lookup, waited: Duration::ZERO, seats, token });
        self.poll_lookup(Duration::ZERO);
        Ok(())
    }

    fn poll_lookup(&mut self, elapsed: Duration) {
        let Some(mut joining) = self.joining.take() else { return };
        joining.waited += elapsed;
        let patience = TIME_TO_CONNECT.saturating_sub(joining.waited).max(TIME_TO_CONNECT / 4);
        match joining.lookup.poll(joining.waited >= TIME_TO_CONNECT * 3 / 4) {
            Some(found) => {
                self.failure = found.and_then(|it| self.dial(&it, joining.seats, joining.token, Some(patience))).err()
            }
            None => self.joining = Some(joining),
        }
    }

    fn dial(
        &mut self,
        addresses: &[SocketAddr],
        seats: Vec<(String, bool)>,
        token: Option<Token>,
        patience: Option<Duration>,
    ) -> Result<()> {
        let has_lightweight_bots = self.hosting.is_none() && seats.len() > MAX_WORLDS;
        for (name, is_bot) in seats {
            let lock = self.hosting.as_mut().and_then(|hosting| hosting.server.lock().as_ref());
            let own = lock.map(|lock| lock.own_token(&name));
            let mut client = Client::new(&self.game, addresses[0], &name, is_bot, own.as_ref().or(token.as_ref()))?;
            if !is_bot && self.hosting.is_none() && !self.game.reconnect_within.is_zero() {
                self.identify(&mut client, addresses[0]);
            }
            if has_lightweight_bots && !self.clients.is_empty() {
                client.give_up_world();
            }
            client.patience = patience.unwrap_or(client.patience);
            self.clients.push((client, ClientSocket::dial(addresses)?));
        }
        Ok(())
    }

    fn identify(&mut self, client: &mut Client, server: SocketAddr) {
        self.identity = None;
        match Identity::of_player(&self.game.name, &client.name) {
            Ok(identity) => client.credential = self.identity.insert(identity).credential(server),
            Err(error) => tracing::warn!(%error, "this player cannot come back after a drop"),
        }
    }

    /// Disconnects gracefully, and drops the server and the clients.
    pub fn leave(&mut self) {
        #[cfg(feature = "render")]
        self.listing.take();
        self.disconnect_all().unwrap_or_else(|error| tracing::error!("{error}"));
        (self.hosting, self.joining, self.failure, self.clients, self.has_player) = Default::default();
    }

    /// Adds `link`'s delay and loss to the user's real connection, and to later ones. The default link adds none.
    #[cfg_attr(not(feature = "render"), allow(dead_code, reason = "only a window has the switch"))]
    pub fn set_lag(&mut self, link: Link) -> Result<()> {
        link.check().map(|()| self.lag = Some(link))
    }

    pub fn listening_address(&self) -> Result<SocketAddr> {
        self.hosting.as_ref().ok_or_else(|| Error::new(ErrorKind::Missing, "this process has no server"))?.address()
    }

    pub fn server(&self) -> Option<&Server> {
        self.hosting.as_ref().map(|hosting| &hosting.server)
    }

    pub fn replay(&self) -> Option<(&crate::net::Replay, &Server)> {
        self.hosting.as_ref().and_then(|hosting| Some((hosting.replay()?, &hosting.server)))
    }

    pub fn clients(&self) -> impl Iterator<Item = &Client> + Clone {
        self.clients.iter().map(|(client, _)| client)
    }

    pub fn status(&self) -> Status {
        match (&self.failure, self.clients().next()) {
            _ if !self.has_player => Status::Idle,
            (Some(failure), _) => Status::Unreachable(failure.clone()),
            (None, None) => Status::Connecting,
            _ if self.hosting.as_ref().is_some_and(Hosting::is_over) => Status::Closed(GAME_OVER.to_owned()),
            (None, Some(player)) => match player.ending().cloned() {
                None if player.has_started() => Status::Playing,
                None => Status::Connecting,
                Some(Ok(())) => Status::Closed(disconnect_reason(player).to_owned()),
                Some(Err(error)) if player.has_started() => Status::Lost(error),
                Some(Err(error)) if error.kind() == ErrorKind::Io => Status::Unreachable(error),
                Some(Err(error)) => Status::Refused(error),
            },
        }
    }

    /// Limits the run's length, counted from the session's start.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.limit = limit;
    }

    fn tick_length(&self) -> Duration {
        let length = self.server().map(Server::tick_length).or_else(|| self.clients().next().map(Client::tick_length));
        length.unwrap_or(Duration::from_millis(10))
    }

    /// Lets `elapsed` pass, and says whether the game goes on. Losing the user's connection is an error.
    pub fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        let has_time = self.pass_time(elapsed);
        let is_swarm = self.hosting.is_none() && !self.clients.is_empty();
        let reason = match self.status() {
            Status::Unreachable(error) | Status::Refused(error) | Status::Lost(error) => return Err(error),
            Status::Closed(reason) => reason,
            // A swarm goes on as long as any of its bots does.
            Status::Idle if is_swarm && self.clients().all(|client| client.ending().is_some()) => {
                self.clients().filter_map(Client::ending).try_for_each(Clone::clone)?;
                disconnect_reason(&self.clients[0].0).to_owned()
            }
            _ => return Ok(has_time && !self.server().is_some_and(Server::is_closed)),
        };
        if self.hosting.is_none() {
            tracing::info!(reason, "disconnected");
        }
        Ok(false)
    }

    /// Lets `elapsed` pass whatever the [`status`](Self::status), and says whether the run may go on: its
    /// time is not up, and no signal has come.
    pub fn pass_time(&mut self, elapsed: Duration) -> bool {
        let elapsed = self.limit.map_or(elapsed, |limit| elapsed.min(limit.saturating_sub(self.played)));
        self.played += elapsed;
        self.poll_lookup(elapsed);
        self.reload(elapsed);
        // A tick at a time, so that the server and its own clients hear from each other in between.
        let mut left = elapsed.min(MAX_CATCH_UP.max(self.tick_length()));
        let mut frame = left;
        while !left.is_zero() {
            let slice = left.min(self.tick_length());
            left -= slice;
            let stepped = self.step(slice, std::mem::take(&mut frame));
            self.faults.note(self.played, stepped);
        }
        self.limit.is_none_or(|limit| self.played < limit) && !signals::has_come()
    }

    fn reload(&mut self, elapsed: Duration) {
        let (Some(watch), Some(hosting)) = (&mut self.watch, &mut self.hosting) else { return };
        watch.update(elapsed, &Assets::of(hosting.server.app().world()).clone(), |scene| {
            hosting.server.reload(scene.clone()).map(|()| self.game = self.game.clone().scene(scene.clone()))
        });
        if let Some((player, _)) = self.clients.first_mut().filter(|_| self.has_player) {
            reload::show(&mut player.app, watch.fault());
        }
    }

    /// `frame` is the real time since the last step. It is zero for all steps of a frame but the first.
    fn step(&mut self, elapsed: Duration, frame: Duration) -> Result<()> {
        if let (Some((_, socket)), Some(link), true) = (self.clients.first_mut(), self.lag, self.has_player) {
            socket.set_lag(link);
        }
        let mut faults = Vec::new();
        for index in 0..self.clients.len() {
            let (before, [(client, socket), ..]) = self.clients.split_at_mut(index) else { break };
            client.frame = frame;
            receive(client, socket);
            let updated = client.update(elapsed);
            let ridden = before.first_mut().map_or(Ok(()), |(driver, _)| client.ride(elapsed, driver));
            faults.extend(updated.and(ridden).err().map(|fault| fault.context(&client.name)));
            socket.send(client.outbox());
        }
        if let Some(hosting) = &mut self.hosting {
            let own = self.clients.iter().filter(|(client, _)| client.ending().is_none()).count();
            #[cfg(feature = "render")]
            self.listing.iter_mut().for_each(|listing| listing.set_players(hosting.server.census().players));
            let outcomes = [hosting.step(elapsed), self.service.tend(hosting, own, elapsed)];
            faults.extend(outcomes.into_iter().filter_map(Result::err).map(|fault| fault.context("server")));
        }
        Error::all(faults)
    }

    /// Disconnects gracefully, and keeps the worlds. The server goes first, so that its world keeps the players. An
    /// error comes from the recording that was being written or replayed.
    pub fn disconnect_all(&mut self) -> Result<()> {
        let Some(hosting) = &mut self.hosting else {
            leave_and_flush(&mut self.clients);
            hang_up(&mut self.clients);
            return Ok(());
        };
        hosting.close(|| hang_up(&mut self.clients))
    }
}

fn receive(client: &mut Client, socket: &mut ClientSocket) {
    socket.receive(|datagram| {
        client.receive(datagram);
        client.has_found_server()
    });
}

/// Has the clients leave, and waits while their server has yet to get their last messages.
fn leave_and_flush(clients: &mut [(Client, ClientSocket)]) {
    clients.iter_mut().for_each(|(client, _)| client.leave());
    let (start, mut last) = (Instant::now(), Instant::now());
    while clients.iter().any(|(client, _)| client.is_delivering()) && start.elapsed() < MAX_DISCONNECT_TIME {
        sleep(POLL_INTERVAL);
        let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
        for (client, socket) in clients.iter_mut() {
            receive(client, socket);
            // No tick runs any more, so nothing can fail.
            _ = client.update(elapsed);
            socket.send(client.outbox());
        }
    }
}

fn hang_up(clients: &mut [(Client, ClientSocket)]) {
    for (client, socket) in clients {
        client.hang_up();
        socket.end_lag();
        socket.send(client.outbox());
    }
}

fn disconnect_reason(client: &Client) -> &str {
    client.disconnection().unwrap_or("the server closed the connection")
}

/// A run that fails disconnects gracefully too, so that its peers need not wait for a timeout.
impl Drop for LocalSession {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.leave();
        }
    }
}

#[cfg(feature = "render")]
impl LocalSession {
    /// The user's app. It is `None` until the server's address is known.
    pub fn player_app(&mut self) -> Option<&mut crate::app::App> {
        self.clients.first_mut().filter(|_| self.has_player).map(|(client, _)| &mut client.app)
    }

    pub fn server_app(&mut self) -> Option<&mut crate::app::App> {
        self.hosting.as_mut().map(|hosting| hosting.server.app_mut())
    }
}

#[cfg(test)]
mod tests;
