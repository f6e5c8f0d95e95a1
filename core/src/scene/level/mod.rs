//! Levels: glTF files that a scene uses as prefabs. Each becomes scene text, which is then checked, spawned, saved and
//! sent as any other is.

mod writer;

use std::collections::HashSet;
use std::path::Path;

use super::faults::Faults;
use super::files::{DocumentOrigin, Files, Sections, used_prefab};
use super::limits::{FILE_BYTES, FILES};
use super::text::{Format, Node, read_file, too_large};
use super::{Scene, load};
use crate::asset::{AssetPath, Assets};
use crate::{Error, ErrorKind, Result};

impl Scene {
    /// [`load`](Self::load), for a game whose glTF levels are not among the default assets.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn load_with(path: impl AsRef<Path>, assets: &Assets) -> Result<Self> {
        Self::load_from(path.as_ref(), &|| assets.clone())
    }

    /// [`from_ron`](Self::from_ron), for a game whose glTF levels are not among the default assets.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_ron_with(text: &str, assets: &Assets) -> Result<Self> {
        if text.len() > FILE_BYTES {
            return Err(too_large("<ron>"));
        }
        Self::parse_with(Path::new("<ron>"), Format::Ron, text.to_owned(), &|| assets.clone())
    }

    /// `assets` is called only if the scene has a level.
    pub(crate) fn load_from(path: &Path, assets: &dyn Fn() -> Assets) -> Result<Self> {
        Self::parse_with(path, Format::of(path), read_file(path)?, assets)
    }

    pub(super) fn parse_with(path: &Path, format: Format, text: String, assets: &dyn Fn() -> Assets) -> Result<Self> {
        let (files, faults) = load::gather(path, format, text)?;
        Self::from_files(files.with_levels(assets)?, faults)
    }
}

impl Files {
    /// Adds each glTF file that a `prefab` field names, unless a prefab of that name is written out, as in a save.
    pub(super) fn with_levels(mut self, assets: &dyn Fn() -> Assets) -> Result<Self> {
        let (mut known, mut failures, mut next) = (None, Vec::new(), 0);
        while let Some(document) = self.documents.get(next) {
            // Most scenes are spared the walk.
            let may_have_one = document.text.contains(".gl") || document.text.contains(".GL");
            let nodes = may_have_one.then(|| document.root().descendants()).into_iter().flatten();
            let uses =
                nodes.filter_map(|node| Some((node.id(), used_prefab(node).filter(|it| AssetPath::is_gltf(it))?)));
            let mut is_new = |name: &str| known.get_or_insert_with(|| self.declared_prefabs()).insert(name.to_owned());
            let new: Vec<_> = uses.filter(|(_, name)| is_new(name)).map(|(at, name)| (at, name.to_owned())).collect();
            for (at, name) in new {
                if self.documents.len() > FILES {
                    return Err(Error::new(ErrorKind::Limit, format!("too many levels; the limit is {FILES} files")));
                }
                let id = self.documents.len() as u32;
                match writer::read(id, &name, self.assets.get_or_insert_with(assets)) {
                    Ok((document, path)) => self.push(document, DocumentOrigin::Level(path)),
                    Err(error) if error.to_string().starts_with(&name) => failures.push(error),
                    Err(error) => {
                        let placed = Faults::default();
                        placed.report(self.node(at).next(), error.kind(), || error.to_string());
                        failures.extend(placed.finish(&self.documents).err());
                    }
                }
                self.check_total(0)?;
            }
            next += 1;
        }
        Error::all(failures).map(|()| self)
    }

    fn declared_prefabs(&self) -> HashSet<String> {
        let name = |prefab: Node<'_>| {
            let record = prefab.tagged().map_or(prefab, |(_, content)| content);
            Some(record.keys().find(|key| key.is("name"))?.next().text()?.to_owned())
        };
        let mut names = HashSet::new();
        for (document, origin) in self.documents.iter().zip(&self.origins) {
            if let DocumentOrigin::Scene(_) = origin {
                let prefabs = Sections::of(document, &Faults::default()).prefabs.and_then(Node::items);
                names.extend(prefabs.into_iter().flatten().filter_map(name));
            } else {
                names.extend(name(document.root()));
            }
        }
        names
    }
}
