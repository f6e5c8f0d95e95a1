//! A server's journal as a file, and a server that such a file drives.

mod frames;
mod records;
mod replay;
#[cfg(test)]
mod tests;

use std::io::Write;

pub(crate) use frames::is_recording;
use records::{Codec, Record, Start};
pub(crate) use replay::Replay;

use super::Server;
use crate::Result;

/// Ticks from one stored hash to the next.
const HASH_INTERVAL: u64 = 60;

/// Writes down all that reaches a server's game from outside.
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
        let start =
            Start { manifest: server.manifest.clone(), seed: level.seed, sources: level.instance.scene().sources() };
        let mut recorder =
            Self { file: Box::new(file), codec: Codec::default(), bytes: frames::heading(), hashed_at: 0 };
        recorder.add(&Record::Start(start))?;
        recorder.add_hash(server)?;
        recorder.flush()?;
        server.authority.journal = Some(Vec::new());
        Ok(recorder)
    }

    /// Writes what has happened since the last call, so that a crash loses no more than that.
    ///
    /// After an error the server keeps no more journal.
    pub fn catch_up(&mut self, server: &mut Server) -> Result<()> {
        let Some(events) = server.authority.journal.take() else { return Ok(()) };
        let has_closed = matches!(events.last(), Some(super::Event::Closed));
        events.into_iter().try_for_each(|event| self.add(&Record::Event(event)))?;
        if has_closed || server.ticks() >= self.hashed_at + HASH_INTERVAL {
            self.add_hash(server)?;
        }
        if has_closed {
            self.add(&Record::End)?;
        }
        self.flush()?;
        server.authority.journal = (!has_closed).then(Vec::new);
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
