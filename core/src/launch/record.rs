//! The file that `--record` names.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use super::invalid;
use crate::net::{Recorder, Server, is_recording};
use crate::{Error, Result};

pub(super) struct Recording {
    path: PathBuf,
    /// An error once a write has failed.
    recorder: Result<Recorder>,
}

impl Recording {
    /// Replaces an earlier recording, but no other file. `server` must be new.
    pub fn start(path: &Path, server: &mut Server) -> Result<Self> {
        let mut start = || {
            if path.is_file() && !is_recording(&mut File::open(path)?)? {
                return Err(invalid("that file exists and is not a recording; choose another name"));
            }
            if path.exists() && !path.is_file() {
                return Recorder::start(server, File::create(path)?);
            }
            // It gets its name once its scene is written, so that a crash leaves no file that cannot be played.
            let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let draft = path.with_file_name(format!(".recording-{:016x}.tmp", RandomState::new().hash_one(())));
            let started = Recorder::start(server, File::create_new(&draft)?).and_then(|recorder| {
                fs::metadata(&path).map_or(Ok(()), |old| fs::set_permissions(&draft, old.permissions()))?;
                Ok(fs::rename(&draft, &path).map(|()| recorder)?)
            });
            started.inspect_err(|_| _ = fs::remove_file(&draft))
        };
        Ok(Self { recorder: Ok(start().map_err(|error| failed(error, path))?), path: path.to_owned() })
    }

    /// A full disk is no reason to end everybody's match, so its error waits for [`finish`](Self::finish).
    pub fn catch_up(&mut self, server: &mut Server) {
        if let Ok(recorder) = &mut self.recorder
            && let Err(error) = recorder.catch_up(server)
        {
            let error = failed(error, &self.path);
            tracing::warn!("{error}; playing on without");
            self.recorder = Err(error);
        }
    }

    /// Call it once the server has closed.
    pub fn finish(mut self, server: &mut Server) -> Result<()> {
        self.catch_up(server);
        self.recorder.map(drop)
    }
}

fn failed(error: Error, path: &Path) -> Error {
    error.context(format_args!("cannot record to {}", path.display()))
}
