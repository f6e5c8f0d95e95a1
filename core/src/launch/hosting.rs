//! The server of one process, with its socket and whatever records or drives it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::record::Recording;
use super::{address, signals};
use crate::Result;
use crate::net::{GAME_OVER, Game, Replay, Server, ServerOptions, Socket};

/// How long a server that closes waits for its clients to hear why.
const TIME_TO_PART: Duration = Duration::from_secs(1);

/// With more datagrams than this in a tick, the socket is also read between ticks, and after naps of this length.
const BUSY_DATAGRAMS: usize = 32;
const NAP: Duration = Duration::from_millis(2);

pub(super) struct Hosting {
    pub server: Server,
    /// How long it has worked since this was last emptied.
    pub busy: Duration,
    socket: Socket,
    /// Datagrams for the next step, and for the last.
    received: usize,
    last_received: usize,
    recording: Option<Recording>,
    playback: Option<Playback>,
    has_hung_up: bool,
}

struct Playback {
    replay: Replay,
    path: PathBuf,
    /// Time that has passed and is not yet a whole tick.
    unspent: Duration,
    outcome: Result<()>,
}

impl Hosting {
    pub fn live(game: &Game, listen: SocketAddr, seed: u64, max_players: usize, record: Option<&Path>) -> Result<Self> {
        let socket = Socket::listen(listen)?;
        let mut server = Server::new(game, ServerOptions { seed, max_players })?;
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
        })
    }

    /// A replay in real time, which one client on this machine can watch.
    pub fn replaying(replay: Replay, server: Server, path: &Path) -> Result<Self> {
        let playback = Playback { replay, path: path.to_owned(), unspent: Duration::ZERO, outcome: Ok(()) };
        Ok(Self {
            server,
            socket: Socket::listen(address::ANY_LOOPBACK_PORT)?,
            busy: Duration::ZERO,
            received: 0,
            last_received: 0,
            recording: None,
            playback: Some(playback),
            has_hung_up: false,
        })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        self.socket.address()
    }

    /// Whether it has played a recording to its end.
    pub fn is_over(&self) -> bool {
        self.playback.as_ref().is_some_and(|playback| playback.replay.is_over())
    }

    pub fn is_unvisited(&self) -> bool {
        let census = self.server.census();
        self.last_received + census.connections + census.half_open == 0
    }

    /// Waits, and keeps the socket's buffer from overflowing meanwhile: the system would drop anybody's datagrams.
    pub fn listen_until(&mut self, end: Instant) {
        let mut is_flooded = self.last_received > BUSY_DATAGRAMS;
        let nap = if is_flooded { NAP } else { Duration::MAX };
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            if !is_flooded {
                std::thread::sleep(left.min(nap));
            }
            let start = Instant::now();
            is_flooded = self.receive() > BUSY_DATAGRAMS;
            self.busy += start.elapsed();
        }
    }

    fn receive(&mut self) -> usize {
        if let Some(lock) = self.server.lock() {
            lock.calendar = calendar();
        }
        let count = self.socket.receive(|from, datagram| self.server.receive(from, datagram));
        self.received += count;
        count
    }

    /// An error is the game's own, and play can go on.
    pub fn step(&mut self, elapsed: Duration) -> Result<()> {
        let start = Instant::now();
        self.receive();
        self.last_received = std::mem::take(&mut self.received);
        let stepped = match &mut self.playback {
            Some(playback) => playback.step(&mut self.server, elapsed),
            None => self.server.update(elapsed),
        };
        self.socket.send(self.server.outbox());
        if let Some(recording) = &mut self.recording {
            recording.catch_up(&mut self.server);
        }
        self.busy += start.elapsed();
        stepped
    }

    /// Ends the game, unless it is over, and tells the clients why. An error is the game's own.
    pub fn end(&mut self, reason: &str) -> Result<()> {
        let ended = self.server.close_because(reason);
        self.socket.send(self.server.outbox());
        ended
    }

    /// Ends the game, finishes its recording, and parts with the clients. `own` has those of this process leave. An
    /// error is the recording's.
    pub fn close(&mut self, own: impl FnOnce()) -> Result<()> {
        if std::mem::replace(&mut self.has_hung_up, true) {
            return Ok(());
        }
        let reason = if signals::has_come() { "the server is shutting down" } else { GAME_OVER };
        self.end(reason).unwrap_or_else(|fault| tracing::error!("server: {fault}"));
        let recorded = self.recording.take().map_or(Ok(()), |recording| recording.finish(&mut self.server));
        own();
        let (start, mut last) = (Instant::now(), Instant::now());
        while self.server.census().connections > 0 && start.elapsed() < TIME_TO_PART {
            self.receive();
            self.server.tend_connections(std::mem::replace(&mut last, Instant::now()).elapsed());
            self.socket.send(self.server.outbox());
            std::thread::sleep(NAP);
        }
        self.server.hang_up();
        self.socket.send(self.server.outbox());
        match &self.playback {
            Some(Playback { replay, path, outcome, .. }) => {
                super::replay::conclude(replay, &self.server, path, outcome.clone())
            }
            None => recorded,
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

/// The time since 1970.
pub(super) fn calendar() -> Duration {
    SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}
