//! Drives a server from a recording. Clients may connect to it, and only watch.
//!
//! That server shows what happened. A second one replays the inputs, to check that they still lead there. A recording
//! of version 1 holds only inputs, so one server does both.

use std::io::Read;
use std::time::Duration;

use super::frames::{self, Frame};
use super::playback::{self, Playback, PlaybackError};
use super::records::{Codec, Record, Start};
use crate::net::game::Game;
use crate::net::printable;
use crate::net::server::journal::Event;
use crate::net::server::{Server, ServerOptions};
use crate::net::wire::SNAPSHOT_INTERVAL;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

/// More than any server takes between two ticks. Records are held until their tick, so a file must not pile them up.
const MAX_RECORDS_A_TICK: usize = 1 << 19;
const MAX_SENT_BYTES_A_TICK: usize = 32 << 20;

pub(crate) struct Replay {
    file: Box<dyn Read>,
    codec: Codec,
    buffer: Vec<u8>,
    /// `None` in version 1.
    playback: Option<Playback>,
    /// A second server that replays the inputs beside the playback, until it diverges.
    checker: Option<Server>,
    /// The latest recorded hash, and its tick.
    hash: Option<(u64, u64)>,
    /// The last tick whose hash was as recorded.
    matched_at: Option<u64>,
    /// The first tick whose hash differed from the recorded one.
    differs_at: Option<u64>,
    /// Errors of the game's own, which the recorded server had too.
    faults: Vec<Error>,
    is_over: bool,
    is_cut: bool,
}

impl Replay {
    /// Also returns the server as it started, and `game` with the recording's scene.
    pub fn open(game: &Game, mut file: impl Read + 'static) -> Result<(Self, Server, Game)> {
        let version = frames::check_heading(&mut file)?;
        let mut replay = Self {
            file: Box::new(file),
            codec: Codec::default(),
            buffer: Vec::new(),
            playback: None,
            checker: None,
            hash: None,
            matched_at: None,
            differs_at: None,
            faults: Vec::new(),
            is_over: false,
            is_cut: false,
        };
        let Start { manifest, seed, secret, sources } = match replay.next_record(0)? {
            Some(Record::Start(start)) => start,
            Some(_) => return Err(damaged(0)),
            None => return Err(Error::new(ErrorKind::Invalid, "the recording is cut short before its scene ends")),
        };
        let game = game.clone().scene(Scene::from_sources(sources).map_err(unplayable)?);
        let start = |game: &Game| Server::new(game, ServerOptions { seed, secret, max_players: 1 }).map_err(unplayable);
        let mut server = start(&game)?;
        server.manifest.difference_from_recorded(&manifest).map_or(Ok(()), |it| Err(other_rules(it)))?;
        if version > 1 {
            let shown = start(&game.clone().before_setup(playback::prepare))?;
            replay.playback.insert(Playback::default()).enter_scene(&shown.authority);
            replay.checker = Some(std::mem::replace(&mut server, shown));
        }
        server.is_replay = true;
        Ok((replay, server, game))
    }

    /// The server that knows the most of the match as it stands, and the recorded world's hash if that is known.
    pub fn outcome<'a>(&'a self, server: &'a Server) -> (&'a Server, Option<u64>) {
        let hash_of = |server: &Server| server.app().world().state_hash();
        match (&self.checker, self.hash.filter(|&(_, tick)| tick == server.ticks())) {
            _ if self.playback.is_none() => (server, Some(hash_of(server))),
            (Some(checker), Some((hash, _))) => (checker, Some(hash)),
            (checker, recorded) => (server, recorded.map(|(hash, _)| hash).or(checker.as_ref().map(hash_of))),
        }
    }

    /// Whether the file has ended before the recorded server did.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// The last tick at which the inputs were found to give the match as played.
    pub fn matched_at(&self) -> Option<u64> {
        self.matched_at
    }

    /// Says from which tick on the inputs no longer give the match as played, once it has found that out.
    pub fn divergence(&self) -> Option<String> {
        let differs = self.differs_at?;
        let (from, finding) = match self.matched_at {
            Some(matched) => (matched + 1, format!("is as recorded at tick {matched}, and differs at tick {differs}")),
            None => (0, "differs from the start".to_owned()),
        };
        let cause = format!("the world {finding}; the game's rules or Graftwork's have changed since");
        Some(match self.playback {
            Some(_) => format!("this is the match as played, but from tick {from} on its inputs give another: {cause}"),
            None => format!("from tick {from} on this is no longer the match as played: {cause}"),
        })
    }

    /// The game's own errors since the last call.
    pub fn take_faults(&mut self) -> Result<()> {
        Error::all(self.faults.drain(..))
    }

    /// Plays up to and including the next tick, or to the end. An error is the recording's, and ends it.
    pub fn step(&mut self, server: &mut Server) -> Result<()> {
        let played = if self.is_over { Ok(()) } else { self.play_tick(server) };
        self.is_over |= played.is_err();
        played
    }

    fn play_tick(&mut self, server: &mut Server) -> Result<()> {
        let (tick, mut sent_bytes) = (server.ticks(), 0);
        for _ in 0..MAX_RECORDS_A_TICK {
            let event = match self.next_record(tick)? {
                Some(Record::Event(event)) => event,
                Some(Record::Scene(sources)) => Event::Scene(Scene::from_sources(sources).map_err(unplayable)?),
                Some(Record::Reload(sources)) => Event::Reload(Scene::from_sources(sources).map_err(unplayable)?),
                Some(Record::Hash(hash)) => {
                    self.compare(server, hash);
                    continue;
                }
                Some(Record::Changes(changes)) => {
                    let playback = self.playback.as_mut().ok_or_else(|| damaged(tick))?;
                    playback.play(&changes, &mut server.authority).map_err(|refusal| match refusal {
                        PlaybackError::Damaged => damaged(tick),
                        PlaybackError::Type(name) => {
                            other_rules(format!("`{}` differs or is missing", printable(&name)))
                        }
                    })?;
                    continue;
                }
                Some(Record::Entered(sources)) => {
                    let playback = self.playback.as_mut().ok_or_else(|| damaged(tick))?;
                    Scene::from_sources(sources).and_then(|scene| server.change_scene(scene)).map_err(unplayable)?;
                    playback.enter_scene(&server.authority);
                    continue;
                }
                Some(Record::Start(_)) => break,
                last @ (Some(Record::End) | None) => {
                    (self.is_over, self.is_cut) = (true, last.is_none());
                    return Ok(());
                }
            };
            sent_bytes += if matches!(event, Event::Sent { .. }) { self.buffer.len() } else { 0 };
            if sent_bytes > MAX_SENT_BYTES_A_TICK {
                break;
            }
            let is_shown = self.playback.is_none() || matches!(event, Event::Tick(_) | Event::Closed);
            for server in self.checker.iter_mut().chain(is_shown.then_some(&mut *server)) {
                let fault = server.advance(&event).err();
                self.faults.extend(fault.filter(|_| self.faults.is_empty()));
            }
            if server.ticks() > tick {
                self.playback.iter_mut().for_each(Playback::end_tick);
                if server.ticks().is_multiple_of(SNAPSHOT_INTERVAL) {
                    server.send_snapshots(server.ticks());
                }
                return Ok(());
            }
        }
        Err(damaged(tick))
    }

    fn compare(&mut self, server: &Server, recorded: u64) {
        self.hash = Some((recorded, server.ticks()));
        if self.differs_at.is_some() {
            return;
        }
        if self.checker.as_ref().unwrap_or(server).app().world().state_hash() == recorded {
            self.matched_at = Some(server.ticks());
        } else {
            (self.differs_at, self.checker) = (Some(server.ticks()), None);
        }
    }

    /// Returns `None` where the file is cut short.
    fn next_record(&mut self, tick: u64) -> Result<Option<Record>> {
        match frames::read(&mut self.file, &mut self.buffer)? {
            Frame::Record(bytes) => self.codec.decode(bytes).map(Some).ok_or_else(|| damaged(tick)),
            Frame::Cut => Ok(None),
            Frame::Damaged => Err(damaged(tick)),
        }
    }
}

impl Server {
    /// For a replay, in place of `update`: keeps the watchers' connections going, and runs no tick.
    pub fn attend_to_watchers(&mut self, elapsed: Duration) {
        self.endpoint.update(elapsed).into_iter().for_each(|peer| self.end_session(peer, "lost"));
        self.take_inputs();
    }
}

fn damaged(tick: u64) -> Error {
    Error::new(ErrorKind::Invalid, format!("the recording is damaged after tick {tick}"))
}

fn other_rules(difference: String) -> Error {
    Error::new(ErrorKind::Conflict, format!("recorded with different game rules: {difference}"))
}

fn unplayable(error: Error) -> Error {
    let cause = printable(error.to_string().lines().next().unwrap_or_default());
    other_rules(format!("its scene cannot be played: {cause}"))
}
