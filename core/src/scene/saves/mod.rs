//! Saves: a world as a scene, with all else that playing on depends on.
//!
//! `rules` says what is saved, `write` writes it, and `loading` puts it back. The other files are the parts of `state`.

mod loading;
mod mail;
mod modules;
mod order;
mod placing;
mod rules;
mod state;
mod systems;
mod write;

use std::path::Path;

pub(crate) use loading::Loading;
pub(super) use loading::check;
pub use modules::{ModuleEntry, ModuleState};
pub(super) use rules::Rules;
pub use rules::SkipSave;

use super::faults::Faults;
use super::files::Sections;
use super::text::Format;
use super::{Scene, SceneInstance};
use crate::ecs::World;
use crate::{Error, ErrorKind, Result};

impl World {
    /// Writes the game to a file, from which [`load`](Self::load) goes on: JSON if the path ends in `.json`, else RON.
    ///
    /// It holds the entities, components, resources, waiting messages, behaviours, systems' `Local`s, prefabs, the tick
    /// count and the random numbers. The file is replaced in one step, and only by text that has been seen to load.
    ///
    /// # Errors
    /// Names each type that has state, and neither derives `Authoring` nor is marked `skip_save`. Also if a value
    /// cannot be written, a limit of scenes is passed, or the system refuses. The old file is kept then.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let save = || {
            let format = Format::of(path);
            let scene = Scene::parse(Path::new("<save>"), format, write::write(self, format)?)
                .map_err(|error| error.context("it would not load"))?;
            Ok(crate::platform::files::replace(path, &scene.0.files.documents[0].text)?)
        };
        save().map_err(|error: Error| error.context(format_args!("cannot save {}", path.display())))
    }

    /// Replaces the game with the one that [`save`](Self::save) wrote. What a save leaves out stays as it is.
    ///
    /// No `#[start]` method or `Startup` system runs again, but for those with `side = Client`. Add hooks do run, and
    /// what they do to anything that is saved is undone.
    ///
    /// # Errors
    /// If the file has faults, or is no save of version 2 or later. Nothing changes then.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<SceneInstance> {
        let (path, scene) = (path.as_ref(), Scene::load(&path)?);
        let refusal = match self.side() {
            crate::ecs::Side::Both if scene.is_save() => {
                let loading = Loading::begin(&scene, self)?;
                loading.clear(self);
                return Ok(loading.finish(self, |_, _| ()).0);
            }
            crate::ecs::Side::Both => "it is a scene, or a save of version 1; use `Scene::spawn`",
            _ => "a server loads a save with `change_scene_to`, so that its clients follow",
        };
        Err(Error::new(ErrorKind::Invalid, format!("cannot load {}: {refusal}", path.display())))
    }
}

impl Scene {
    /// Whether it is a save that holds a game under way, as those since version 2 do.
    pub(crate) fn is_save(&self) -> bool {
        Sections::of(&self.0.files.documents[0], &Faults::default()).state.is_some()
    }
}
