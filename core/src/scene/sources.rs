//! A scene as the texts that it was read from, so that another process can read it without any file.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Scene;
use super::faults::Faults;
use super::files::{DocumentOrigin, Files};
use super::limits::{FILE_BYTES, FILES};
use super::text::{Document, Format, Node, read_file};
use crate::asset::Assets;
use crate::registry::Digest;
use crate::{Authoring, Error, ErrorKind, Result};

/// One of a scene's documents.
#[derive(Authoring, Clone, Serialize, Deserialize)]
pub(crate) struct Source {
    /// What messages call it: a file's name, without its folder.
    name: String,
    is_json: bool,
    is_saved_prefab: bool,
    text: String,
}

impl Scene {
    /// The scene's own text, and then those of its imports.
    pub(crate) fn sources(&self) -> Vec<Source> {
        let source = |(document, origin): (&Document, &DocumentOrigin)| Source {
            name: Path::new(&document.name).file_name().unwrap_or_default().to_string_lossy().into_owned(),
            is_json: document.format == Format::Json,
            is_saved_prefab: !matches!(origin, DocumentOrigin::Scene(_)),
            text: document.text.clone(),
        };
        self.0.files.documents.iter().zip(&self.0.files.origins).map(source).collect()
    }

    /// Whether `word` is anywhere in its text, or in that of an import.
    pub(crate) fn has_word(&self, word: &str) -> bool {
        self.0.files.documents.iter().any(|document| document.text.contains(word))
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
            origins.push(if is_saved_prefab {
                DocumentOrigin::SavedPrefab
            } else {
                DocumentOrigin::Scene(PathBuf::new())
            });
        }
        Self::from_files(Files::complete(documents, origins), Faults::default())
    }

    /// A fingerprint of a prefab and of those that it is made of.
    pub(crate) fn prefab_hash(&self, name: &str) -> u64 {
        let (mut digest, mut names, mut next) = (Digest::default(), vec![name], 0);
        while let Some(name) = names.get(next) {
            let prefab = self.0.prefabs.find(name).map(|it| self.0.files.node(self.0.prefabs.all[it as usize].node));
            for node in prefab.into_iter().flat_map(Node::descendants) {
                super::hash_token(node, node.next().index - node.index, &mut digest);
                names.extend(super::files::used_prefab(node).filter(|used| !names.contains(used)));
            }
            next += 1;
        }
        digest.finish()
    }

    /// The scene as its files are now. Unless `is_file`, its own text is kept, and only what that names is read.
    pub(crate) fn read_again(&self, is_file: bool, assets: &dyn Fn() -> Assets) -> Result<Self> {
        let (own, path) = (&self.0.files.documents[0], self.paths().next().unwrap_or(Path::new("")));
        let text = if is_file { read_file(path)? } else { own.text.clone() };
        Self::parse_with(path, own.format, text, &|| {
            let assets = self.0.files.assets.clone().unwrap_or_else(assets);
            assets.refresh_now();
            assets
        })
    }

    /// Where it, its imports and its levels were read from.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.files.origins.iter().filter_map(|origin| match origin {
            DocumentOrigin::Scene(path) => Some(path.as_path()),
            DocumentOrigin::Level(path) => path.as_deref(),
            DocumentOrigin::SavedPrefab => None,
        })
    }
}
