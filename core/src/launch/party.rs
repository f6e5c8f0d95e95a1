//! The server and the clients that one process runs, on real sockets and in real time.

use std::net::SocketAddr;
use std::time::{Duration, Instant, SystemTime};

use super::address;
use crate::net::{Client, Game, Server, ServerOptions, Socket};
use crate::{Error, ErrorKind, Result};

/// After a longer stall the rest is skipped, so that an overloaded process slows down instead of falling behind.
const MAX_CATCH_UP: Duration = Duration::from_millis(250);

/// A fault that recurs every tick is logged this often.
const FAULT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Party {
    server: Option<(Server, Socket)>,
    clients: Vec<(Client, Socket)>,
    /// Whether the first client is the user's.
    has_player: bool,
    played: Duration,
    limit: Option<Duration>,
    quiet_until: Duration,
}

impl Party {
    pub fn serve(game: &Game, listen: SocketAddr, seed: u64, max_players: usize) -> Result<Self> {
        let socket = Socket::listen(listen)?;
        let server = Server::new(game, ServerOptions { seed, max_players, calendar: calendar() })?;
        let mut party = Self::default();
        party.server = Some((server, socket));
        Ok(party)
    }

    pub fn listening_address(&self) -> Result<SocketAddr> {
        self.server.as_ref().ok_or_else(|| Error::new(ErrorKind::Missing, "this process has no server"))?.1.address()
    }

    /// Where this process's clients find its server.
    pub fn local_address(&self) -> Result<SocketAddr> {
        self.listening_address().map(address::reachable)
    }

    /// Adds the user's client, before any bot.
    pub fn add_player(
        &mut self,
        game: &Game,
        server: SocketAddr,
        name: &str,
        is_bot: bool,
        patience: Duration,
    ) -> Result<()> {
        let mut client = Client::new(game, server, name, is_bot, calendar())?;
        client.patience = patience;
        self.clients.push((client, Socket::dial(server)?));
        self.has_player = true;
        Ok(())
    }

    pub fn add_bots(&mut self, game: &Game, count: usize) -> Result<()> {
        let server = self.local_address()?;
        for number in 1..=count {
            let client = Client::new(game, server, &format!("bot-{number}"), true, calendar())?;
            self.clients.push((client, Socket::dial(server)?));
        }
        Ok(())
    }

    pub fn server(&self) -> Option<&Server> {
        self.server.as_ref().map(|(server, _)| server)
    }

    pub fn clients(&self) -> impl Iterator<Item = &Client> {
        self.clients.iter().map(|(client, _)| client)
    }

    fn player(&self) -> Option<&Client> {
        self.clients().next().filter(|_| self.has_player)
    }

    /// Counts from the party's start.
    pub fn set_time_limit(&mut self, limit: Option<Duration>) {
        self.limit = limit;
    }

    pub fn wait_for_player(&mut self) -> Result<()> {
        self.run_while(|party| party.player().is_some_and(|player| !player.has_started()))
    }

    pub fn run_headless(&mut self) -> Result<()> {
        self.run_while(|_| true)
    }

    /// Passes time on in whole ticks, and sleeps between them.
    fn run_while(&mut self, wanted: impl Fn(&Self) -> bool) -> Result<()> {
        let tick = self.tick_length();
        let mut reached = Instant::now();
        while wanted(self) {
            std::thread::sleep(tick.saturating_sub(reached.elapsed()));
            let elapsed = tick * reached.elapsed().div_duration_f64(tick) as u32;
            reached += elapsed;
            if !self.advance(elapsed)? {
                break;
            }
        }
        Ok(())
    }

    fn tick_length(&self) -> Duration {
        let length = self.server().map(Server::tick_length).or_else(|| self.player().map(Client::tick_length));
        length.unwrap_or(MAX_CATCH_UP)
    }

    /// Lets `elapsed` pass, and says whether the game goes on. Losing the user's connection is an error.
    pub fn advance(&mut self, elapsed: Duration) -> Result<bool> {
        let elapsed = self.limit.map_or(elapsed, |limit| elapsed.min(limit.saturating_sub(self.played)));
        self.played += elapsed;
        // A tick at a time, so that the server and its own clients hear from each other in between.
        let mut left = elapsed.min(MAX_CATCH_UP.max(self.tick_length()));
        while !left.is_zero() {
            let slice = left.min(self.tick_length());
            left -= slice;
            if let Err(fault) = self.step(slice) {
                self.log_fault(&fault);
            }
        }
        match self.player().and_then(Client::ending) {
            Some(ending) => ending.clone().map(|()| {
                tracing::info!("the server has ended the game");
                false
            }),
            None => Ok(self.limit.is_none_or(|limit| self.played < limit)),
        }
    }

    fn step(&mut self, elapsed: Duration) -> Result<()> {
        let mut faults = Vec::new();
        for (client, socket) in &mut self.clients {
            socket.receive(|_, datagram| client.receive(datagram));
            faults.extend(client.update(elapsed).err().map(|fault| fault.context(&client.name)));
            socket.send_to_server(client.outbox());
        }
        if let Some((server, socket)) = &mut self.server {
            socket.receive(|from, datagram| server.receive(from, datagram));
            faults.extend(server.update(elapsed).err().map(|fault| fault.context("server")));
            socket.send(server.outbox());
        }
        Error::all(faults)
    }

    /// One entity's fault is no reason to end everybody's match.
    fn log_fault(&mut self, fault: &Error) {
        if self.played >= self.quiet_until {
            self.quiet_until = self.played + FAULT_INTERVAL;
            tracing::error!("{fault}");
        }
    }

    /// Says goodbye on every connection. The server goes first, so that its world keeps the players.
    pub fn disband(&mut self) {
        if let Some((server, socket)) = &mut self.server {
            let closed = server.close();
            socket.send(server.outbox());
            if let Err(fault) = closed {
                self.log_fault(&fault);
            }
        }
        for (client, socket) in &mut self.clients {
            client.leave();
            socket.send_to_server(client.outbox());
        }
    }
}

/// A run that fails says goodbye too, so that nobody waits for its silence to be noticed.
impl Drop for Party {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.disband();
        }
    }
}

#[cfg(feature = "render")]
impl Party {
    pub fn player_app(&mut self) -> &mut crate::app::App {
        &mut self.clients[0].0.app
    }
}

fn calendar() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}
