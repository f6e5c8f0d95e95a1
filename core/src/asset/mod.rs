//! Files that a game names by path: glTF models, images and sounds.
//!
//! A path may come from a scene that a server sent, and a file from anywhere. So an [`AssetPath`] cannot leave the
//! game's folder, and every reader checks a size before it allocates.

#[cfg(mixer)]
mod audio;
mod folder;
// A build that draws nothing uses only the triangles and the hierarchy.
#[cfg_attr(not(feature = "render"), allow(dead_code))]
pub(crate) mod gltf;
#[cfg(feature = "render")]
mod image;
mod model;
mod path;
pub(crate) mod srgb;
mod store;

use std::fmt::Display;

#[cfg(mixer)]
pub(crate) use audio::{Recording, SoundDecoder};
#[cfg(feature = "render")]
pub(crate) use image::Image;
pub use model::Model;
pub use path::AssetPath;
pub use store::Assets;

use crate::{Error, ErrorKind};

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn over_limit(what: impl Display, limit: impl Display) -> Error {
    Error::new(ErrorKind::Limit, format!("{what}; the limit is {limit}"))
}
