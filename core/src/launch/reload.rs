//! Hot reload: watches a scene's files, and changes the server's scene when they have been saved.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::app::{App, Stage, System};
use crate::asset::Assets;
use crate::ecs::{Res, ResMut};
use crate::platform::files::{self, Version};
use crate::render::{Anchor, Color, Hud};
use crate::scene::Scene;
use crate::{Error, Resource, Result};

/// How often the files are looked at. A change counts once they look the same twice running, so that a save in
/// several steps is read whole.
const INTERVAL: Duration = Duration::from_millis(150);

/// A faulty scene may import files that are not watched yet, so it is read again after this many looks.
const LOOKS_BETWEEN_RETRIES: u32 = 7;

/// Polls a scene's files for changes.
pub(super) struct SceneWatcher {
    /// The scene's own file comes first, then its imports and its levels.
    files: Vec<(PathBuf, Option<Version>)>,
    /// The scene as it was first read, and whether its own text is in a file that can be read again.
    first: (Scene, bool),
    has_changed: bool,
    since_look: Duration,
    looks_since_read: u32,
    /// The hash of the last scene that was played, and that of the last one that the server refused.
    played: u64,
    refused: Option<u64>,
    fault: Option<Error>,
}

impl SceneWatcher {
    /// `None` if `scene` came from something that cannot be read twice, such as a pipe.
    pub fn new(scene: &Scene) -> Option<Self> {
        scene.paths().next()?.is_file().then(|| Self { first: (scene.clone(), true), ..Self::of_assets(scene) })
    }

    /// Watches the scene's levels and the server's models, but not the scene's own text.
    pub fn of_assets(scene: &Scene) -> Self {
        Self {
            files: scene.paths().map(|path| (path.to_owned(), files::version(path))).collect(),
            first: (scene.clone(), false),
            has_changed: false,
            since_look: Duration::ZERO,
            looks_since_read: 0,
            played: scene.hash(),
            refused: None,
            fault: None,
        }
    }

    /// What is wrong with the files as they are.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// Lets time pass, and calls `play` if the files now hold another scene. It also refreshes the server's `assets`.
    pub fn update(&mut self, elapsed: Duration, assets: &Assets, play: impl FnOnce(&Scene) -> Result<()>) {
        self.since_look += elapsed;
        if self.since_look < INTERVAL {
            return;
        }
        self.since_look = Duration::ZERO;
        assets.refresh();
        self.looks_since_read = self.looks_since_read.saturating_add(1);
        let mut is_changing = false;
        for (path, last) in &mut self.files {
            is_changing |= std::mem::replace(last, files::version(path)) != *last;
        }
        let has_changed = std::mem::replace(&mut self.has_changed, is_changing);
        let is_retry_due = self.fault.is_some() && self.looks_since_read >= LOOKS_BETWEEN_RETRIES;
        if !is_changing && (has_changed || is_retry_due) {
            self.looks_since_read = 0;
            let fault = self.read(assets, play).err();
            if let Some(fault) = fault.as_ref().filter(|_| fault != self.fault) {
                fault.to_string().lines().for_each(|line| tracing::error!("{line}"));
                tracing::warn!("the scene stays as it was");
            }
            self.fault = fault;
        }
    }

    fn read(&mut self, assets: &Assets, play: impl FnOnce(&Scene) -> Result<()>) -> Result<()> {
        let path = if self.first.1 { self.files[0].0.display().to_string() } else { "the level".to_owned() };
        assets.refresh_now();
        let loaded = self.first.0.read_again(self.first.1, &|| assets.clone());
        let last_refusal = self.refused.take().zip(self.fault.clone());
        let scene = loaded?;
        // A new import has no known version, so it is read once more, in case it changed just now.
        let known = |path: &Path| self.files.iter().find(|file| file.0 == path).and_then(|file| file.1);
        self.files = scene.paths().map(|path| (path.to_owned(), known(path))).collect();
        if scene.hash() == self.played {
            return Ok(());
        }
        let outcome = match last_refusal {
            Some((hash, fault)) if hash == scene.hash() => Err(fault),
            _ => play(&scene).map_err(|error| error.context(&path)),
        };
        outcome.inspect_err(|_| self.refused = Some(scene.hash()))?;
        self.played = scene.hash();
        tracing::info!("reloaded {path}");
        Ok(())
    }
}

/// What the HUD says of a faulty scene file.
#[derive(Resource, Default)]
#[resource(outside)]
struct ShownFault(Option<Error>);

/// Has `app` show `fault` on its HUD, until this is called again.
pub(super) fn show(app: &mut App, fault: Option<&Error>) {
    if app.world().has_resource::<ShownFault>() || fault.is_some() {
        app.world_mut().insert_resource(ShownFault(fault.cloned()));
        app.add_system(System::new(draw_fault).stage(Stage::Draw));
    }
}

fn draw_fault(fault: Res<ShownFault>, mut hud: ResMut<Hud>) {
    const MOST_LINES: usize = 6;
    let Some(text) = fault.0.0.as_ref().map(Error::to_string) else { return };
    hud.line(Anchor::Bottom, "The scene was not reloaded").set_color(Color::rgb(255, 130, 110));
    text.lines().take(MOST_LINES).for_each(|line| _ = hud.line(Anchor::Bottom, line).set_size(15.0));
    if let more @ 1.. = text.lines().skip(MOST_LINES).count() {
        hud.line(Anchor::Bottom, format_args!("and {more} more, in the log")).set_size(15.0);
    }
}

#[cfg(test)]
mod tests;
