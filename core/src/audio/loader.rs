//! Reads sound files, on a thread of its own if frames must not wait.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use super::voice::Track;
use super::{Sound, SoundHandle};
use crate::Result;
use crate::asset::{Assets, Recording};

pub(super) type Loaded = (SoundHandle, Sound, Result<Track>);

pub(super) struct Loader {
    /// The way to the thread, if there is one.
    requests: Option<Sender<(SoundHandle, Sound, Assets)>>,
    done: Sender<Loaded>,
    pub loaded: Receiver<Loaded>,
}

impl Loader {
    pub fn waiting() -> Self {
        let (done, loaded) = channel();
        Self { requests: None, done, loaded }
    }

    pub fn threaded() -> Self {
        let (loader, (requests, asked)) = (Self::waiting(), channel());
        let done = loader.done.clone();
        let work = move || asked.iter().for_each(|(handle, sound, assets)| _ = done.send(load(handle, sound, &assets)));
        let thread = std::thread::Builder::new().name("sound loader".into()).spawn(work);
        Self { requests: thread.ok().map(|_| requests), ..loader }
    }

    /// A sound that has been decoded before is ready at once.
    pub fn request(&self, handle: SoundHandle, sound: Sound, assets: &Assets) {
        let is_decoded = |it: Arc<Recording>| matches!(*it, Recording::Decoded { .. });
        match &self.requests {
            Some(requests) if !assets.peek(&sound.path).is_some_and(is_decoded) => {
                _ = requests.send((handle, sound, assets.clone()));
            }
            _ => _ = self.done.send(load(handle, sound, assets)),
        }
    }
}

fn load(handle: SoundHandle, sound: Sound, assets: &Assets) -> Loaded {
    let track = assets.load(&sound.path).and_then(|recording: Arc<Recording>| Track::of(&recording));
    (handle, sound, track)
}
