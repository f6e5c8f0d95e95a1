//! Hot reload: watches a scene's files, and changes the server's scene when they have been saved.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::app::{App, Stage, System};
use crate::ecs::{Res, ResMut};
use crate::render::{Anchor, Color, Hud};
use crate::scene::Scene;
use crate::{Error, Resource, Result};

/// How often the files are looked at. A change counts once they look the same twice running, so that a save in
/// several steps is read whole.
const INTERVAL: Duration = Duration::from_millis(150);

/// A faulty scene may import files that are not watched yet, so it is read again after this many looks.
const LOOKS_BETWEEN_RETRIES: u32 = 7;

/// `None` while the file is missing.
type Stamp = Option<(Option<SystemTime>, u64)>;

/// By its path and not by an open handle, so that a file that is replaced by a rename is followed.
fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

pub(super) struct Watch {
    /// The scene's own first.
    files: Vec<(PathBuf, Stamp)>,
    has_changed: bool,
    since_look: Duration,
    looks_since_read: u32,
    /// The hash of the file's last scene that was played, and that of the last that could not be.
    played: u64,
    refused: Option<u64>,
    fault: Option<Error>,
}

impl Watch {
    /// `None` if `scene` came from something that cannot be read twice, such as a pipe.
    pub fn new(scene: &Scene) -> Option<Self> {
        let files: Vec<_> = scene.paths().map(|path| (path.to_owned(), stamp(path))).collect();
        let (has_changed, since_look, looks_since_read, refused, fault) = Default::default();
        let watch = Self { files, has_changed, since_look, looks_since_read, played: scene.hash(), refused, fault };
        watch.files[0].0.is_file().then_some(watch)
    }

    /// What is wrong with the files as they are.
    pub fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    /// Lets time pass, and calls `play` if the files now hold another scene.
    pub fn update(&mut self, elapsed: Duration, play: impl FnOnce(&Scene) -> Result<()>) {
        self.since_look += elapsed;
        if self.since_look < INTERVAL {
            return;
        }
        self.since_look = Duration::ZERO;
        self.looks_since_read = self.looks_since_read.saturating_add(1);
        let mut is_changing = false;
        for (path, last) in &mut self.files {
            is_changing |= std::mem::replace(last, stamp(path)) != *last;
        }
        let has_changed = std::mem::replace(&mut self.has_changed, is_changing);
        let is_retry_due = self.fault.is_some() && self.looks_since_read >= LOOKS_BETWEEN_RETRIES;
        if !is_changing && (has_changed || is_retry_due) {
            self.looks_since_read = 0;
            let fault = self.read(play).err();
            if let Some(fault) = fault.as_ref().filter(|_| fault != self.fault) {
                fault.to_string().lines().for_each(|line| tracing::error!("{line}"));
                tracing::warn!("the scene stays as it was");
            }
            self.fault = fault;
        }
    }

    fn read(&mut self, play: impl FnOnce(&Scene) -> Result<()>) -> Result<()> {
        let path = self.files[0].0.clone();
        let loaded = Scene::load(&path);
        let last_refusal = self.refused.take().zip(self.fault.clone());
        let scene = loaded?;
        // A new import has no stamp, so it is read once more, in case it changed just now.
        let known = |path: &Path| self.files.iter().find(|file| file.0 == path).and_then(|file| file.1);
        self.files = scene.paths().map(|path| (path.to_owned(), known(path))).collect();
        if scene.hash() == self.played {
            return Ok(());
        }
        let outcome = match last_refusal {
            Some((hash, fault)) if hash == scene.hash() => Err(fault),
            _ => play(&scene).map_err(|error| error.context(path.display())),
        };
        outcome.inspect_err(|_| self.refused = Some(scene.hash()))?;
        self.played = scene.hash();
        tracing::info!("reloaded {}", path.display());
        Ok(())
    }
}

/// What the HUD says of a faulty scene file.
#[derive(Resource, Default)]
#[resource(outside)]
struct ShownFault(Option<Error>);

/// Has `app` show `fault` until it is told another.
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
