//! The file that `--record` names.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::invalid;
use super::native::keys::create_private;
use crate::net::{Recorder, Server, is_recording};
use crate::{Error, Result};

pub(super) struct Recording {
    path: PathBuf,
    /// An error once a write has failed.
    recorder: Result<Recorder>,
}

impl Recording {
    /// Starts recording `server`, which must be new. An earlier recording at `path` is moved aside, never replaced.
    pub fn start(path: &Path, server: &mut Server) -> Result<Self> {
        let mut start = || {
            if path.exists() && !path.is_file() {
                return Ok((path.to_owned(), Recorder::start(server, File::create(path)?)?));
            }
            // A link keeps pointing at the latest recording.
            let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
            // Only its owner can read it. It gets its name once its scene is written, so that a crash leaves no file
            // that cannot be played.
            let draft = tempfile::Builder::new()
                .prefix(".recording-")
                .make_in(path.parent().unwrap_or(&path), create_private)?;
            // The lock tells other servers that the file is being written. On Windows it would keep out `replay` too.
            if cfg!(unix) {
                _ = draft.as_file().try_lock();
            }
            let recorder = Recorder::start(server, draft.as_file().try_clone()?)?;
            Ok((publish(draft, &path)?, recorder))
        };
        let (path, recorder) = start().map_err(|error| failed(error, path))?;
        Ok(Self { path, recorder: Ok(recorder) })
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

/// `match.1.rec`, `match.2.rec` and so on.
fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1_u64..).map(move |number| {
        let mut extension = std::ffi::OsString::from(number.to_string());
        extension.extend(path.extension().into_iter().flat_map(|old| [".".as_ref(), old]));
        path.with_extension(extension)
    })
}

/// Gives the draft the `wanted` name, or a numbered one if another server is recording to that.
fn publish(mut draft: NamedTempFile, wanted: &Path) -> Result<PathBuf> {
    for path in make_way(wanted)?.then(|| wanted.to_owned()).into_iter().chain(numbered(wanted)) {
        match draft.persist_noclobber(&path) {
            Err(failure) if failure.error.kind() == AlreadyExists => draft = failure.file,
            Err(failure) => return Err(failure.error.into()),
            Ok(_) if path == wanted => return Ok(path),
            Ok(_) => {
                tracing::warn!("{} is in use; recording to {}", wanted.display(), path.display());
                return Ok(path);
            }
        }
    }
    unreachable!("the numbers never end")
}

/// Moves an earlier recording to a numbered name. Returns false, and leaves it, if it is still being written.
fn make_way(path: &Path) -> Result<bool> {
    let mut old = match File::open(path) {
        Err(error) if error.kind() == NotFound => return Ok(true),
        opened => opened?,
    };
    if !is_recording(&mut old)? {
        return Err(invalid("that file exists and is not a recording; choose another name"));
    } else if cfg!(unix) && matches!(old.try_lock(), Err(TryLockError::WouldBlock)) {
        return Ok(false);
    } else if old.metadata()?.len() == 0 {
        return Ok(fs::remove_file(path).map(|()| true)?);
    }
    for aside in numbered(path) {
        // Renaming would replace a file, so the name is taken first.
        match File::create_new(&aside) {
            Err(error) if error.kind() == AlreadyExists => continue,
            taken => drop(taken?),
        }
        match fs::rename(path, &aside).inspect_err(|_| _ = fs::remove_file(&aside)) {
            Ok(()) => tracing::info!("the earlier {} is now {}", path.display(), aside.display()),
            // Another server that is starting was quicker.
            Err(error) if error.kind() == NotFound => {}
            Err(error) => return Err(error.into()),
        }
        break;
    }
    Ok(true)
}

fn failed(error: Error, path: &Path) -> Error {
    error.context(format_args!("cannot record to {}", path.display()))
}
