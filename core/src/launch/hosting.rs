//! The server of one process, with its socket and whatever records or drives it.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::address;
use super::record::Recording;
use crate::Result;
use crate::net::{Game, Replay, Server, ServerOptions, Socket};

pub(super) struct Hosting {
    pub server: Server,
    socket: Socket,
    recording: Option<Recording>,
    playback: Option<Playback>,
    is_closed: bool,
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
        let mut server = Server::new(game, ServerOptions { seed, max_players, calendar: calendar() })?;
        let recording = record.map(|path| Recording::start(path, &mut server)).transpose()?;
        Ok(Self { server, socket, recording, playback: None, is_closed: false })
    }

    /// A replay in real time, which one client on this machine can watch.
    pub fn replaying(replay: Replay, server: Server, path: &Path) -> Result<Self> {
        let playback = Playback { replay, path: path.to_owned(), unspent: Duration::ZERO, outcome: Ok(()) };
        Ok(Self {
            server,
            socket: Socket::listen(address::ANY_LOOPBACK_PORT)?,
            recording: None,
            playback: Some(playback),
            is_closed: false,
        })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        self.socket.address()
    }

    /// Whether it has played a recording to its end.
    pub fn is_over(&self) -> bool {
        self.playback.as_ref().is_some_and(|playback| playback.replay.is_over())
    }

    /// An error is the game's own, and play can go on.
    pub fn step(&mut self, elapsed: Duration) -> Result<()> {
        self.socket.receive(|from, datagram| self.server.receive(from, datagram));
        let stepped = match &mut self.playback {
            Some(playback) => playback.step(&mut self.server, elapsed),
            None => self.server.update(elapsed),
        };
        self.socket.send(self.server.outbox());
        if let Some(recording) = &mut self.recording {
            recording.catch_up(&mut self.server);
        }
        stepped
    }

    /// Says goodbye to every client. An error is the recording's.
    pub fn close(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_closed, true) {
            return Ok(());
        }
        self.server.close().unwrap_or_else(|fault| tracing::error!("server: {fault}"));
        self.socket.send(self.server.outbox());
        if let Some(Playback { replay, path, outcome, .. }) = &self.playback {
            return super::replay::conclude(replay, &self.server, path, outcome.clone());
        }
        self.recording.take().map_or(Ok(()), |recording| recording.finish(&mut self.server))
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
