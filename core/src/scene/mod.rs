//! Levels as data: scenes in RON or JSON, prefabs, spawners and saves.
//!
//! A load goes `text` (tokens) → `files` (imports) → `outline` (what is written) → `measure` (limits and cycles) →
//! `expand` (a `layout` with the prefabs copied in) → `build`, which runs once without a world to find the faults, and
//! again for each spawn. `form` reads and writes the values. `saves` writes a world, and puts it back in place of `build`.

mod behaviours;
mod build;
mod catalog;
mod convert;
#[cfg(feature = "render")]
mod describe;
mod excerpt;
mod expand;
mod faults;
mod files;
mod form;
mod globals;
mod instance;
mod layout;
#[cfg(any(feature = "net", feature = "physics", feature = "render"))]
mod level;
mod limits;
mod listing;
mod load;
mod lookup;
mod measure;
mod mirrors;
mod names;
mod outline;
mod prefab;
mod properties;
mod reading;
mod reference_cache;
mod roles;
mod saves;
mod schema;
#[cfg(feature = "net")]
mod single;
#[cfg(feature = "net")]
mod sources;
mod spawner;
mod subscriptions;
mod text;

use std::fmt;
use std::hash::Hasher;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "net")]
pub(crate) use behaviours::Transcript;
pub use catalog::Section;
pub use convert::{Convert, Converter};
pub use form::Authoring;
pub use graftwork_macros::Authoring;
pub use instance::{Name, SceneInstance};
pub use listing::{FieldInfo, TypeInfo, types};
pub use prefab::{FromPrefab, Prefab};
#[cfg_attr(not(feature = "net"), allow(unused_imports))]
pub(crate) use saves::Loading;
pub use saves::{ModuleState, SkipSave};
pub use schema::json_schema;
pub use spawner::{SpawnedCopy, Spawner};
#[cfg(feature = "net")]
pub(crate) use {prefab::KnownScenes, single::JsonForm, sources::Source};

use crate::registry::Digest;
use crate::{Error, ErrorKind, Result};

/// What the derive's code calls.
#[doc(hidden)]
pub mod generated {
    pub use super::catalog::Registration;
    pub use super::faults::Read;
    pub use super::form::{
        Authoring, BaseField, Body, FieldNames, FieldShape, Fields, FormOf, Input, LeftOut, Output, Probe, Shape,
    };
    pub use super::roles::Converts;
    pub use super::saves::ModuleEntry;
    pub use crate::ecs::Entity;

    pub mod fallbacks {
        pub use super::super::form::SerdeFallback as _;
        pub use super::super::roles::RoleFallback as _;
    }
}

/// A level, a set of prefabs or a save, read and found free of faults. Clones share the content.
#[derive(Clone)]
pub struct Scene(Arc<Content>);

pub(crate) struct Content {
    files: files::Files,
    prefabs: outline::Prefabs,
    layout: layout::Layout,
    prefab_layouts: Vec<layout::Layout>,
    references: Vec<reference_cache::Step>,
    hash: OnceLock<u64>,
}

impl Content {
    fn prefab(&self, name: &str) -> Result<u32> {
        self.prefabs.find(name).ok_or_else(|| Error::new(ErrorKind::Missing, self.prefabs.explain(name)))
    }
}

impl Scene {
    /// Whether the scene, or a file that it imports, has this prefab.
    pub fn has_prefab(&self, name: &str) -> bool {
        self.0.prefabs.find(name).is_some()
    }

    /// The names of its prefabs in the order written, those of imports last.
    pub fn prefab_names(&self) -> impl Iterator<Item = &str> {
        self.0.prefabs.names()
    }

    /// A fingerprint of the scene and its imports, equal in every build. Comments, spacing, line ends and the
    /// encoding do not count.
    pub fn hash(&self) -> u64 {
        *self.0.hash.get_or_init(|| {
            let mut digest = Digest::default();
            for node in self.0.files.documents.iter().flat_map(|document| document.root().descendants()) {
                hash_token(node, node.next().index, &mut digest);
            }
            digest.finish()
        })
    }
}

/// `end` says where the token's value ends.
fn hash_token(node: text::Node<'_>, end: u32, digest: &mut Digest) {
    let spelling = node.name().or(node.digits()).or(node.tagged().map(|(tag, _)| tag)).unwrap_or_default();
    let spelling = if node.kind() == text::TokenKind::Foreign { node.source() } else { spelling };
    digest.write_u32(end);
    // Whether text had to be unescaped can depend on the spacing after it.
    digest.write_u8(if node.text().is_some() { text::TokenKind::Text } else { node.kind() } as u8);
    digest.write_u32(spelling.len() as u32);
    digest.write(spelling.as_bytes());
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Scene").field(&self.0.files.documents[0].name).finish()
    }
}
#[cfg(feature = "render")]
pub(crate) use excerpt::Excerpt;
