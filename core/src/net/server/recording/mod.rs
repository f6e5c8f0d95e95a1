//! A server's journal as a file, and a server that such a file drives.

mod changes;
mod frames;
mod observer;
mod playback;
mod records;
mod replay;
#[cfg(test)]
mod tests;

use std::io::Write;

pub(crate) use frames::is_recording;
use observer::Observer;
use records::{Codec, Record, Start};
pub(crate) use replay::Replay;

use super::{Event, Server};
use crate::Result;
use crate::ecs::World;
use crate::net::remote::Outgoing;
use crate::net::replicate::capture::Capture;
use crate::net::replicate::ids::NetIds;
use crate::scene::Scene;

/// Ticks from one stored hash to the next.
const HASH_INTERVAL: u64 = 60;

/// What has reached a server's game and what has come of that, since the [`Recorder`] last looked.
#[derive(Default)]
pub(in crate::net) struct Journal {
    records: Vec<Record>,
    observer: Observer,
}

impl Journal {
    /// An event is recorded after the changes that it caused, so that a tick's record is the last that a replay needs
    /// for it.
    pub(super) fn note_event(&mut self, event: &Event) {
        self.records.push(Record::Event(event.clone()));
    }

    /// Records a payload that every client gets.
    pub(super) fn note_payload(&mut self, outgoing: &mut Outgoing, ids: &NetIds) {
        self.observer.note_payload(outgoing, ids);
    }

    pub(super) fn note_snapshot(&mut self, world: &World, capture: &Capture, is_last: bool) {
        self.records.extend(self.observer.observe(world, capture, is_last).into_iter().map(Record::Changes));
    }

    pub(super) fn note_scene(&mut self, scene: &Scene) {
        self.records.extend(self.observer.leave_scene().into_iter().map(Record::Changes));
        self.records.push(Record::Entered(scene.sources()));
    }
}

/// Writes a server's [`Journal`] to a file.
pub(crate) struct Recorder {
    file: Box<dyn Write>,
    codec: Codec,
    bytes: Vec<u8>,
    hashed_at: u64,
}

impl Recorder {
    /// `server` must be new.
    pub fn start(server: &mut Server, file: impl Write + 'static) -> Result<Self> {
        let level = &server.authority.level;
        let start = Start {
            manifest: server.manifest.clone(),
            seed: level.seed,
            secret: server.authority.secret,
            sources: level.instance.scene().sources(),
        };
        let mut recorder =
            Self { file: Box::new(file), codec: Codec::default(), bytes: frames::heading(), hashed_at: 0 };
        recorder.add(&Record::Start(start))?;
        recorder.add_hash(server)?;
        recorder.flush()?;
        server.authority.journal = Some(Journal::default());
        Ok(recorder)
    }

    /// Writes what has happened since the last call, so that a crash loses no more than that.
    ///
    /// After an error the server keeps no more journal.
    pub fn catch_up(&mut self, server: &mut Server) -> Result<()> {
        let Some(mut journal) = server.authority.journal.take() else { return Ok(()) };
        let has_closed = matches!(journal.records.last(), Some(Record::Event(Event::Closed)));
        journal.records.drain(..).try_for_each(|record| self.add(&record))?;
        if has_closed || server.ticks() >= self.hashed_at + HASH_INTERVAL {
            self.add_hash(server)?;
        }
        if has_closed {
            self.add(&Record::End)?;
        }
        self.flush()?;
        server.authority.journal = (!has_closed).then_some(journal);
        Ok(())
    }

    fn add_hash(&mut self, server: &Server) -> Result<()> {
        self.hashed_at = server.ticks();
        self.add(&Record::Hash(server.app().world().state_hash()))
    }

    fn add(&mut self, record: &Record) -> Result<()> {
        frames::write(&mut self.bytes, &self.codec.encode(record))
    }

    fn flush(&mut self) -> Result<()> {
        self.file.write_all(&self.bytes)?;
        self.bytes.clear();
        Ok(())
    }
}
