//! A scene as the texts that it was read from, so that another process can read it without any file.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Scene;
use super::faults::Faults;
use super::files::{Files, Origin};
use super::limits::{FILE_BYTES, FILES};
use super::text::{Document, Format};
use crate::{Error, ErrorKind, Result};

/// One of a scene's documents.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Source {
    /// What messages call it: a file's name, without its folder.
    name: String,
    is_json: bool,
    is_saved_prefab: bool,
    text: String,
}

impl Scene {
    /// Its own text first, and then those of its imports.
    pub(crate) fn sources(&self) -> Vec<Source> {
        let source = |(document, origin): (&Document, &Origin)| Source {
            name: Path::new(&document.name).file_name().unwrap_or_default().to_string_lossy().into_owned(),
            is_json: document.format == Format::Json,
            is_saved_prefab: matches!(origin, Origin::SavedPrefab),
            text: document.text.clone(),
        };
        self.0.files.documents.iter().zip(&self.0.files.origins).map(source).collect()
    }

    /// Reads and checks texts that anybody may have written. Imports are not followed, so no file is touched.
    pub(crate) fn from_sources(sources: Vec<Source>) -> Result<Self> {
        let files = sources.iter().filter(|source| !source.is_saved_prefab).count();
        let is_sound = sources.first().is_some_and(|first| !first.is_saved_prefab)
            && files <= FILES + 1
            && sources.iter().all(|source| source.text.len() <= FILE_BYTES);
        if !is_sound {
            return Err(Error::new(ErrorKind::Invalid, "these texts are not those of a scene"));
        }
        let (mut documents, mut origins) = (Vec::new(), Vec::new());
        for (id, Source { name, is_json, is_saved_prefab, text }) in (0..).zip(sources) {
            let name = name.chars().take(100).flat_map(char::escape_debug).collect();
            documents.push(Document::parse(id, name, if is_json { Format::Json } else { Format::Ron }, text)?);
            origins.push(if is_saved_prefab { Origin::SavedPrefab } else { Origin::Scene(PathBuf::new()) });
        }
        Self::from_files(Files::complete(documents, origins), Faults::default())
    }

    /// Where it and its imports were read from.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.files.origins.iter().filter_map(|origin| match origin {
            Origin::Scene(path) => Some(path.as_path()),
            Origin::SavedPrefab => None,
        })
    }
}
