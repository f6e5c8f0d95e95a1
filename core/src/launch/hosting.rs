//! The server of one process, with its socket and whatever records or drives it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::native::address;
use super::native::keys::unix_time;
use super::record::Recording;
use super::system::signals;
use super::system::udp::ServerSocket;
use crate::net::{GAME_OVER, Game, Replay, Server, ServerOptions};
use crate::platform::{Instant, random_bytes, sleep};
use crate::{Error, Result};

/// How long a closing server waits for its clients to disconnect.
const DISCONNECT_TIMEOUT: Duration = Duration::from_secs(1);

/// How long a side that disconnects goes on sending its last messages. It is enough to empty a server's queues.
pub(super) const MAX_DISCONNECT_TIME: Duration = Duration::from_secs(10);

/// Above this many datagrams in a tick, the socket is also read between ticks, every [`POLL_INTERVAL`].
const BUSY_DATAGRAMS: usize = 32;
pub(super) const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub(super) struct Hosting {
    pub server: Server,
    /// The time spent working since this was last reset, for the metrics.
    pub busy: Duration,
    pub socket: ServerSocket,
    /// How many datagrams have arrived for the next step, and how many did for the last.
    received: usize,
    last_received: usize,
    recording: Option<Recording>,
    playback: Option<Playback>,
    has_hung_up: bool,
    /// Why the game could not start, if its first tick found a model missing.
    failure: Option<Error>,
}

/// A recording that drives the server in place of live clients.
struct Playback {
    replay: Replay,
    path: PathBuf,
    /// Time that has passed and is not yet a whole tick.
    unspent: Duration,
    outcome: Result<()>,
}

impl Hosting {
    pub fn live(
        game: &Game,
        listen: SocketAddr,
        seed: Option<u64>,
        max_players: usize,
        record: Option<&Path>,
    ) -> Result<Self> {
        let socket = ServerSocket::listen(listen)?;
        let secret = seed.unwrap_or_else(|| u64::from_le_bytes(random_bytes()));
        let mut server = Server::new(game, ServerOptions { seed: seed.unwrap_or(0), secret, max_players })?;
        let recording = record.map(|path| Recording::start(path, &mut server)).transpose()?;
        Ok(Self {
            server,
            busy: Duration::ZERO,
            socket,
            received: 0,
            last_received: 0,
            recording,
            playback: None,
            has_hung_up: false,
            failure: None,
        })
    }

    /// A replay in real time, which one client on this machine can watch.
    pub fn replaying(replay: Replay, server: Server, path: &Path) -> Result<Self> {
        let playback = Playback { replay, path: path.to_owned(), unspent: Duration::ZERO, outcome: Ok(()) };
        Ok(Self {
            server,
            socket: ServerSocket::listen(address::ANY_LOOPBACK_PORT)?,
            busy: Duration::ZERO,
            received: 0,
            last_received: 0,
            recording: None,
            playback: Some(playback),
            has_hung_up: false,
            failure: None,
        })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        self.socket.address()
    }

    pub fn replay(&self) -> Option<&Replay> {
        self.playback.as_ref().map(|playback| &playback.replay)
    }

    /// Whether a replay has reached the end of its recording.
    pub fn is_over(&self) -> bool {
        self.playback.as_ref().is_some_and(|playback| playback.replay.is_over())
    }

    pub fn is_idle(&self) -> bool {
        let census = self.server.census();
        self.last_received + census.connections + census.half_open == 0
    }

    /// Waits until `end`. Under load it keeps reading the socket, whose full buffer would drop any client's datagrams.
    pub fn listen_until(&mut self, end: Instant) {
        let mut is_flooded = self.last_received > BUSY_DATAGRAMS;
        let pause = if is_flooded { POLL_INTERVAL } else { Duration::MAX };
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            if !is_flooded {
                sleep(left.min(pause));
            }
            let start = Instant::now();
            is_flooded = self.receive() > BUSY_DATAGRAMS;
            self.busy += start.elapsed();
        }
    }

    fn receive(&mut self) -> usize {
        if let Some(lock) = self.server.lock() {
            lock.calendar = unix_time();
        }
        let count = self.socket.receive(|from, datagram| self.server.receive(from, datagram));
        self.received += count;
        count
    }

    /// Receives, updates the server and sends. An error comes from the game's own code, and play can go on.
    pub fn step(&mut self, elapsed: Duration) -> Result<()> {
        let start = Instant::now();
        self.receive();
        self.last_received = std::mem::take(&mut self.received);
        let stepped = match &mut self.playback {
            Some(playback) => playback.step(&mut self.server, elapsed),
            None if self.server.ticks() == 0 => self.start(elapsed),
            None => self.server.update(elapsed),
        };
        self.socket.send(self.server.outbox());
        if let Some(recording) = &mut self.recording {
            recording.catch_up(&mut self.server);
        }
        self.busy += start.elapsed();
        stepped
    }

    /// Runs the first update and checks the models again, since `Startup` systems may have added colliders.
    fn start(&mut self, elapsed: Duration) -> Result<()> {
        let updated = self.server.update(elapsed);
        self.failure = self.server.check_models().err();
        if self.failure.is_some() { self.server.close_because("the server cannot load its level") } else { updated }
    }

    /// Ends the game, unless it is over, and tells the clients why. An error comes from the game's own code.
    pub fn end(&mut self, reason: &str) -> Result<()> {
        let ended = self.server.shut_down(reason);
        self.socket.send(self.server.outbox());
        ended
    }

    /// Ends the game, finishes its recording, and disconnects the clients. `own` disconnects those of this process. An
    /// error is the recording's, or says why the game could not start.
    pub fn close(&mut self, own: impl FnOnce()) -> Result<()> {
        if std::mem::replace(&mut self.has_hung_up, true) {
            return Ok(());
        }
        let reason = if signals::has_come() { "the server is shutting down" } else { GAME_OVER };
        self.end(reason).unwrap_or_else(|fault| tracing::error!("server: {fault}"));
        let recorded = self.recording.take().map_or(Ok(()), |recording| recording.finish(&mut self.server));
        own();
        let (start, mut last) = (Instant::now(), Instant::now());
        let patience = |server: &Server| if server.is_delivering() { MAX_DISCONNECT_TIME } else { DISCONNECT_TIMEOUT };
        while self.server.census().connections > 0 && start.elapsed() < patience(&self.server) {
            self.receive();
            self.server.tend_connections(std::mem::replace(&mut last, Instant::now()).elapsed());
            self.socket.send(self.server.outbox());
            sleep(POLL_INTERVAL);
        }
        self.server.hang_up();
        self.socket.send(self.server.outbox());
        match &self.playback {
            Some(Playback { replay, path, outcome, .. }) => {
                super::replay::conclude(replay, &self.server, path, outcome.clone())
            }
            None => self.failure.take().map_or(recorded, Err),
        }
    }
}

impl Playback {
    fn step(&mut self, server: &mut Server, elapsed: Duration) -> Result<()> {
        server.attend_to_watchers(elapsed);
        self.unspent += elapsed;
        while let Some(rest) = self.unspent.checked_sub(server.tick_length()).filter(|_| self.outcome.is_ok()) {
            self.unspent = rest;
            self.outcome = self.replay.step(server);
        }
        self.replay.take_faults()
    }
}
