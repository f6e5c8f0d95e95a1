//! Drives a server from a recording. Clients may connect to it, and only watch.

use std::io::Read;
use std::time::Duration;

use super::frames::{self, Frame};
use super::records::{Codec, Record, Start};
use crate::net::game::Game;
use crate::net::printable;
use crate::net::server::journal::Event;
use crate::net::server::{Server, ServerOptions};
use crate::net::wire::SNAPSHOT_INTERVAL;
use crate::scene::Scene;
use crate::{Error, ErrorKind, Result};

/// More than any server takes between two ticks. They are held until the tick, so a file must not pile them up.
const MAX_RECORDS_A_TICK: usize = 1 << 19;
const MAX_SENT_BYTES_A_TICK: usize = 32 << 20;

pub(crate) struct Replay {
    file: Box<dyn Read>,
    codec: Codec,
    buffer: Vec<u8>,
    /// The last tick whose hash was as recorded.
    matched_at: Option<u64>,
    /// Errors of the game's own, which the recorded server had too.
    faults: Vec<Error>,
    is_over: bool,
    is_cut: bool,
}

impl Replay {
    /// Also returns the server as it started, and `game` with the recording's scene.
    pub fn open(game: &Game, mut file: impl Read + 'static) -> Result<(Self, Server, Game)> {
        frames::check_heading(&mut file)?;
        let (file, (codec, buffer, matched_at, faults, is_over, is_cut)) = (Box::new(file), Default::default());
        let mut replay = Self { file, codec, buffer, matched_at, faults, is_over, is_cut };
        let Start { manifest, seed, sources } = match replay.next_record(0)? {
            Some(Record::Start(start)) => start,
            Some(_) => return Err(damaged(0)),
            None => return Err(Error::new(ErrorKind::Invalid, "the recording is cut short before its scene ends")),
        };
        let game = game.clone().scene(Scene::from_sources(sources).map_err(unplayable)?);
        let mut server = Server::new(&game, ServerOptions { seed, max_players: 1 }).map_err(unplayable)?;
        server.is_replay = true;
        match server.manifest.difference_from_recorded(&manifest) {
            Some(difference) => Err(other_rules(difference)),
            None => Ok((replay, server, game)),
        }
    }

    /// Whether the file has ended before the recorded server did.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn is_over(&self) -> bool {
        self.is_over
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
                Some(Record::Hash(hash)) => {
                    self.compare(server, hash)?;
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
            let fault = server.advance(&event).err();
            self.faults.extend(fault.filter(|_| self.faults.is_empty()));
            if server.ticks() > tick {
                if server.ticks().is_multiple_of(SNAPSHOT_INTERVAL) {
                    server.send_snapshots(server.ticks());
                }
                return Ok(());
            }
        }
        Err(damaged(tick))
    }

    fn compare(&mut self, server: &Server, recorded: u64) -> Result<()> {
        let tick = server.ticks();
        if server.app().world().state_hash() != recorded {
            return Err(other_rules(match self.matched_at {
                Some(matched) => format!("the world is as recorded at tick {matched}, and differs at tick {tick}"),
                None => "the world differs from the start".to_owned(),
            }));
        }
        self.matched_at = Some(tick);
        Ok(())
    }

    /// `None` at a cut.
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
