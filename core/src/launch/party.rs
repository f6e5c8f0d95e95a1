//! The server and the clients that one process runs, on real sockets and in real time.
//!
//! Only those in `pace` block, and for a moment a server that closes, so a window can start and end games between its frames.

mod pace;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use super::address::{self, Host, Lookup};
use super::faults::FaultLog;
use super::hosting::Hosting;
use super::reload::{self, Watch};
use super::service::Service;
use super::signals;
use crate::net::{Client, GAME_OVER, Game, Link, Server, Socket, Token};
use crate::{Error, ErrorKind, Result};

/// After a longer stall the rest is skipped, so that an overloaded process slows down instead of falling behind.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);

/// The time allowed for finding a server and hearing from it. Three quarters of it may go to the finding.
const TIME_TO_CONNECT: Duration = Duration::from_secs(4);

/// In a larger swarm only the first bot has a world, and the others are its passengers.
const MAX_WORLDS: usize = 16;

/// How the user's game stands.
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
    /// Play had begun.
    Lost(Error),
}

/// Clients that wait for their server's address.
struct Joining {
    lookup: Lookup,
    waited: Duration,
    /// Each one's name, and whether it is a bot.
    seats: Vec<(String, bool)>,
    token: Option<Token>,
}

pub(super) struct Party {
    /// With the scene as it was last reloaded.
    pub game: Game,
    /// False in a build that is only a client.
    #[cfg_attr(not(feature = "render"), allow(dead_code, reason = "only the menu asks"))]
    pub can_host: bool,
    /// For each server that it starts.
    pub seed: u64,
    /// Where the next server that it starts is recorded.
    pub record: Option<PathBuf>,
    /// Follows the scene's files while it has a server.
    pub watch: Option<Watch>,
    /// For each server that it starts.
    pub service: Service,
    /// For joining that host.
    pub token: Option<(Host, Token)>,
    hosting: Option<Hosting>,
    joining: Option<Joining>,
    /// Why the clients that were joining never started to.
    failure: Option<Error>,
    clients: Vec<(Client, Socket)>,
    /// Whether the first client is the user's.
    has_player: bool,
    lag: Option<Link>,
    played: Duration,
    limit: Option<Duration>,
    faults: FaultLog,
    stalls: FaultLog,
}

impl Party {
    /// One with no server and no client.
    pub fn new(game: Game) -> Self {
        let (seed, record, watch, hosting, joining, failure, clients) = Default::default();
        let (has_player, lag, played, limit, faults, stalls, service, token) = Default::default();
        Self {
            game,
            can_host: true,
            seed,
            record,
            watch,
            service,
            token,
            hosting,
            joining,
            failure,
            clients,
            has_player,
            lag,
            played,
            limit,
            faults,
            stalls,
        }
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
        self.record = None;
        self.service.adopt(&mut hosting)?;
        self.attend(hosting, player, bots)
    }

    /// Takes over `hosting`, and has `player` and `bots` join it.
    pub fn attend(&mut self, hosting: Hosting, player: Option<(&str, bool)>, bots: usize) -> Result<()> {
        let server = address::reachable(hosting.address()?);
        (self.hosting, self.has_player) = (Some(hosting), player.is_some());
        let player = player.map(|(name, is_bot)| (name.to_owned(), is_bot));
        let seats = player.into_iter().chain((1..=bots).map(|number| (format!("bot-{number}"), true)));
        self.dial(server, seats.collect(), None, None).inspect_err(|_| self.leave())
    }

    /// Ends any game, and starts to look for `host`. [`status`](Self::status) tells what comes of it.
    pub fn join(&mut self, host: &Host, name: &str, is_bot: bool) -> Result<()> {
        self.join_as(host, vec![(name.to_owned(), is_bot)])?;
        self.has_player = true;
        Ok(())
    }

    /// The same with `count` bots, none of which is the user's.
    pub fn swarm(&mut self, host: &Host, count: usize) -> Result<()> {
        self.join_as(host, (1..=count).map(|number| (format!("swarm-{number}"), true)).collect())
    }

    fn join_as(&mut self, host: &Host, seats: Vec<(String, bool)>) -> Result<()> {
        self.leave();
        let lookup = Lookup::start(host, address::system_resolver)?;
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
                self.failure = found.and_then(|it| self.dial(it, joining.seats, joining.token, Some(patience))).err()
            }
            None => self.joining = Some(joining),
        }
    }

    fn dial(
        &mut self,
        server: SocketAddr,
        seats: Vec<(String, bool)>,
        token: Option<Token>,
        patience: Option<Duration>,
    ) -> Result<()> {
        let has_passengers = self.hosting.is_none() && seats.len() > MAX_WORLDS;
        for (name, is_bot) in seats {
            let lock = self.hosting.as_mut().and_then(|hosting| hosting.server.lock().as_ref());
            let own = lock.map(|lock| lock.own_token(&name));
            let mut client = Client::new(&self.game, server, &name, is_bot, own.as_ref().or(token.as_ref()))?;
            if has_passengers && !self.clients.is_empty() {
                client.give_up_world();
            }
            client.patience = patience.unwrap_or(client.patience);
            self.clients.push((client, Socket::dial(server)?));
        }
        Ok(())
    }

    /// Says goodbye on every connection, and has no server and no client after that.
    pub fn leave(&mut self) {
        self.disband().unwrap_or_else(|error| tracing::error!("{error}"));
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
                Some(Ok(())) => Status::Closed(farewell(player).to_owned()),
                Some(Err(error)) if player.has_started() => Status::Lost(error),
                Some(Err(error)) if error.kind() == ErrorKind::Io => Status::Unreachable(error),
                Some(Err(error)) => Status::Refused(error),
            },
        }
    }

    /// Counts from the party's start.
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
                farewell(&self.clients[0].0).to_owned()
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
        watch.update(elapsed, |scene| {
            hosting.server.change_scene(scene.clone()).map(|()| self.game = self.game.clone().scene(scene.clone()))
        });
        if let Some((player, _)) = self.clients.first_mut().filter(|_| self.has_player) {
            reload::show(&mut player.app, watch.fault());
        }
    }

    /// `frame` is the real time since the last step, which is none for all but the first of a frame.
    fn step(&mut self, elapsed: Duration, frame: Duration) -> Result<()> {
        if let (Some((_, socket)), Some(link), true) = (self.clients.first_mut(), self.lag, self.has_player) {
            socket.set_lag(link);
        }
        let mut faults = Vec::new();
        for index in 0..self.clients.len() {
            let (before, [(client, socket), ..]) = self.clients.split_at_mut(index) else { break };
            client.frame = frame;
            socket.receive_from_server(|datagram| client.receive(datagram));
            let updated = client.update(elapsed);
            let ridden = before.first_mut().map_or(Ok(()), |(driver, _)| client.ride(elapsed, driver));
            faults.extend(updated.and(ridden).err().map(|fault| fault.context(&client.name)));
            socket.send_to_server(client.outbox());
        }
        if let Some(hosting) = &mut self.hosting {
            let own = self.clients.iter().filter(|(client, _)| client.ending().is_none()).count();
            let outcomes = [hosting.step(elapsed), self.service.tend(hosting, own, elapsed)];
            faults.extend(outcomes.into_iter().filter_map(Result::err).map(|fault| fault.context("server")));
        }
        Error::all(faults)
    }

    /// Says goodbye on every connection, and keeps the worlds. The server goes first, so that its world keeps the
    /// players. An error is that of a recording, made or played.
    pub fn disband(&mut self) -> Result<()> {
        let mut leave = || {
            for (client, socket) in &mut self.clients {
                client.leave();
                socket.send_last_words(client.outbox());
            }
        };
        let Some(hosting) = &mut self.hosting else {
            leave();
            return Ok(());
        };
        hosting.close(leave)
    }
}

fn farewell(client: &Client) -> &str {
    client.farewell().unwrap_or("the server closed the connection")
}

/// A run that fails says goodbye too, so that nobody waits for its silence to be noticed.
impl Drop for Party {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.leave();
        }
    }
}

#[cfg(feature = "render")]
impl Party {
    /// `None` until the server's address is known.
    pub fn player_app(&mut self) -> Option<&mut crate::app::App> {
        self.clients.first_mut().filter(|_| self.has_player).map(|(client, _)| &mut client.app)
    }

    pub fn server_app(&mut self) -> Option<&mut crate::app::App> {
        self.hosting.as_mut().map(|hosting| hosting.server.app_mut())
    }
}

#[cfg(test)]
mod tests;
