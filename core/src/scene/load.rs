//! From text to a checked [`Scene`].

use std::cell::RefCell;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::build::{BuildProgress, Builder, Root};
use super::expand::Expander;
use super::faults::Faults;
use super::files::Files;
use super::limits::FILE_BYTES;
use super::lookup::LayoutFrame;
use super::measure::{Size, measure};
use super::outline::Outline;
use super::reference_cache::ReferenceCache;
use super::text::{Document, Format, read_file, too_large};
use super::{Content, Scene, globals, saves};
use crate::spatial::Transform;
use crate::{ErrorKind, Result};

impl Scene {
    /// Reads and checks a RON or JSON file, and the files that it imports.
    ///
    /// # Errors
    /// Every fault, one a line, as `file:line:column: what is wrong; what to do`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(path, Format::of(path), read_file(path)?)
    }

    /// Reads and checks RON text. Its imports start from the working directory.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_ron(text: &str) -> Result<Self> {
        Self::from_text("<ron>", Format::Ron, text)
    }

    /// Reads and checks JSON text. Its imports start from the working directory.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_json(text: &str) -> Result<Self> {
        Self::from_text("<json>", Format::Json, text)
    }

    fn from_text(name: &str, format: Format, text: &str) -> Result<Self> {
        if text.len() > FILE_BYTES {
            return Err(too_large(name));
        }
        Self::parse(Path::new(name), format, text.to_owned())
    }

    pub(super) fn parse(path: &Path, format: Format, text: String) -> Result<Self> {
        let (files, faults) = gather(path, format, text)?;
        #[cfg(any(feature = "net", feature = "physics", feature = "render"))]
        let files = files.with_levels(&|| crate::asset::Assets::shared().clone())?;
        Self::from_files(files, faults)
    }

    pub(super) fn from_files(files: Files, faults: Faults) -> Result<Self> {
        let mut outline = Outline::of(&files, &faults);
        let Some(sizes) = measure(&mut outline, &files, &faults) else {
            return Err(faults.finish(&files.documents).expect_err("the limit that was passed is among the faults"));
        };
        let expander = |size| Expander::new(&files, &outline, size, &faults);
        let layout = expander(sizes.scene).scene();
        let prefab_layouts = (0..).zip(sizes.prefabs).map(|(prefab, size)| expander(size).prefab(prefab)).collect();
        let Outline { prefabs, written, .. } = outline;
        drop(written);
        let mut content =
            Content { files, prefabs, layout, prefab_layouts, references: Vec::new(), hash: OnceLock::new() };
        let references = ReferenceCache::Recording(RefCell::default());
        let checked = check(&content, &references, &faults);
        content.references = references.into_steps();
        faults.finish(&content.files.documents).and(checked)?;
        Ok(Self(Arc::new(content)))
    }
}

pub(super) fn gather(path: &Path, format: Format, text: String) -> Result<(Files, Faults)> {
    let faults = Faults::default();
    let files = Files::gather(Document::parse(0, path.display().to_string(), format, text)?, path, &faults)?;
    Ok((files, faults))
}

/// Goes through a spawn of the scene, and of each prefab, without a world.
fn check(content: &Content, references: &ReferenceCache<'_>, faults: &Faults) -> Result<()> {
    let mut builder = Builder { world: None, faults, progress: &mut BuildProgress::default() };
    builder.progress.built = vec![false; content.prefabs.all.len()];
    let entities = builder.reserve(content.layout.size, None)?;
    let frame = LayoutFrame {
        content,
        layout: &content.layout,
        entities: &entities,
        outer: None,
        references: Some(references),
    };
    builder.fill(&frame, None)?;
    globals::read(&frame, faults);
    saves::check(&frame, faults);
    for (index, prefab) in content.prefabs.all.iter().enumerate() {
        // A prefab may be incomplete if it is used, since its users were checked above, or if it is imported, since it
        // may be meant for another scene.
        builder.progress.partial = prefab.used || builder.progress.built[index] || prefab.node.document != 0;
        builder.progress.size = Size::default();
        builder.prefab(index as u32, &frame, 0, Root { entity: None, at: Some(Transform::IDENTITY) })?;
        if let Some(excess) = builder.progress.work.excess(3) {
            faults.report(content.files.node(prefab.node), ErrorKind::Limit, || {
                format!("the scene and its prefabs together expand to {excess}")
            });
            break;
        }
    }
    Ok(())
}
