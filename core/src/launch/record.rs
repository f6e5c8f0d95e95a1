//! The file that `--record` names.

use std::fs::File;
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
            Recorder::start(server, File::create(path)?)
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
