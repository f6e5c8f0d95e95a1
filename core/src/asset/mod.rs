//! Files that a game names by path: glTF models, PNG images and WAV sounds.
//!
//! A path may come from a scene that a server sent, and a file from anywhere. So an [`AssetPath`] cannot leave the
//! game's folder, and every reader checks a size before it allocates.

#[cfg(feature = "audio")]
mod audio;
#[cfg(feature = "net")]
mod check;
mod gltf;
#[cfg(feature = "render")]
mod image;
mod model;
mod path;
mod store;

use std::fmt::Display;

#[cfg(feature = "audio")]
pub(crate) use audio::Recording;
#[cfg(feature = "render")]
pub(crate) use image::Image;
pub use model::Model;
pub use path::AssetPath;
#[cfg(feature = "render")]
pub(crate) use store::Asset;
pub use store::Assets;

use crate::{Error, ErrorKind};

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

fn over_limit(what: impl Display, limit: impl Display) -> Error {
    Error::new(ErrorKind::Limit, format!("{what}; the limit is {limit}"))
}
