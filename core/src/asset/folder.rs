//! The files of an asset folder, and which of them have changed since they were read.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::store::MAX_FILE_BYTES;
use super::{AssetPath, invalid, over_limit};
use crate::platform::Timer;
use crate::platform::files::{self, Version};
use crate::{Error, ErrorKind, Result};

/// The places where a folder may be, in the order in which they are tried for each file.
#[derive(Clone, Debug)]
pub(super) struct Folder(Arc<[PathBuf]>);

impl Folder {
    pub fn new(folder: &Path) -> Self {
        let mut places = Vec::new();
        for place in files::homes().iter().map(|home| home.join(folder)) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
        Self(places.into())
    }

    pub fn read(&self, path: &AssetPath) -> Result<Vec<u8>> {
        for place in &*self.0 {
            let resolved = files::resolve(&place.join("."))
                .and_then(|folder| Ok((files::resolve(&folder.join(path.as_str()))?, folder)));
            let (file, folder) = match resolved {
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                    continue;
                }
                resolved => resolved?,
            };
            if !file.starts_with(&folder) {
                return Err(invalid("it is a link that leads out of the asset folder"));
            }
            files::plain_size(&file).ok_or_else(|| invalid("it is not a plain file"))?;
            return files::read(&file, MAX_FILE_BYTES)?.ok_or_else(too_large);
        }
        let places: Vec<_> = self.0.iter().map(|place| place.display().to_string()).collect();
        Err(Error::new(ErrorKind::Missing, format!("there is no such file in {}", places.join(" or "))))
    }

    pub fn version(&self, path: &AssetPath) -> Option<Version> {
        files::version(&self.locate(path)?)
    }

    pub fn locate(&self, path: &AssetPath) -> Option<PathBuf> {
        self.0.iter().map(|place| place.join(path.as_str())).find(|file| files::version(file).is_some())
    }
}

pub(super) fn too_large() -> Error {
    over_limit("the file is too large", "64 MiB")
}

/// The files that have been asked for, each as it was when last seen.
#[derive(Default)]
pub(super) struct Watched {
    versions: HashMap<AssetPath, Option<Version>>,
    /// Runs from when the latest change was seen.
    since_change: Option<Timer>,
}

impl Watched {
    pub fn add(&mut self, path: &AssetPath, folder: &Folder) {
        self.versions.entry(path.clone()).or_insert_with(|| folder.version(path));
    }

    /// Whether a file has changed, and none for the last `quiet`. It is true once for each change.
    pub fn has_settled(&mut self, folder: &Folder, quiet: Duration) -> bool {
        for (path, last) in &mut self.versions {
            if std::mem::replace(last, folder.version(path)) != *last {
                self.since_change = Some(Timer::start());
            }
        }
        self.since_change.take_if(|since| since.elapsed() >= quiet).is_some()
    }
}
