//! The sound device, which may be missing, lost or exchanged at any time.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

/// Whether this build can reach a sound device.
pub const IS_BUILT: bool = cfg!(cpal);

/// Fills a buffer with frames of the given number of channels, at the given number of frames a second.
pub type Source = Arc<dyn Fn(&mut [f32], u16, u32) + Send + Sync>;

/// Whether a device still plays. Dropping it closes the device.
type Playing = Box<dyn FnMut() -> bool>;

const STEP: Duration = Duration::from_millis(20);
/// How many steps lie between two looks at the device.
const LOOKS_EVERY: u32 = 50;
const SILENT_RATE: u32 = 8000;

/// Plays a source on the default device, from a thread of its own. With no device the source runs on unheard.
pub struct Speaker(Option<(Sender<()>, JoinHandle<()>)>);

impl Speaker {
    /// It plays until it is dropped.
    pub fn start(source: Source) -> std::io::Result<Self> {
        let (sender, stop) = channel();
        let thread = std::thread::Builder::new().name("speaker".into());
        let thread = thread.spawn(move || tend(&source, device::open, || wait(&stop)))?;
        Ok(Self(Some((sender, thread))))
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

fn wait(stop: &Receiver<()>) -> bool {
    stop.recv_timeout(STEP) == Err(RecvTimeoutError::Timeout)
}

/// Keeps a device open. `wait` lets a step pass, and says whether to go on.
fn tend(source: &Source, mut open: impl FnMut(Source) -> Result<Playing, String>, mut wait: impl FnMut() -> bool) {
    let (mut playing, mut has_warned) = (None::<Playing>, !IS_BUILT);
    let mut unheard = vec![0.0; (SILENT_RATE as f32 * STEP.as_secs_f32()) as usize];
    for step in (0..LOOKS_EVERY).cycle() {
        if step == 0 && !playing.as_mut().is_some_and(|goes_on| goes_on()) {
            // A device may allow only one stream.
            drop(playing.take());
            let opened = open(Arc::clone(source));
            if let (Err(why), false) = (&opened, std::mem::replace(&mut has_warned, opened.is_err())) {
                eprintln!("warning: playing without sound until there is a device: {why}");
            }
            playing = opened.ok();
        }
        if !wait() {
            return;
        } else if playing.is_none() {
            source(&mut unheard, 1, SILENT_RATE);
        }
    }
}

#[cfg(not(cpal))]
mod device {
    pub fn open(_: super::Source) -> Result<super::Playing, String> {
        Err("this build has none".to_owned())
    }
}

#[cfg(cpal)]
mod device {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
    use cpal::{Device, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

    use super::{Playing, Source};

    pub fn open(source: Source) -> Result<Playing, String> {
        let default = || cpal::default_host().default_output_device();
        let device = default().ok_or("there is no sound device")?;
        let config = device.default_output_config().map_err(|error| error.to_string())?;
        let start = match config.sample_format() {
            SampleFormat::I16 => start::<i16>,
            SampleFormat::U16 => start::<u16>,
            SampleFormat::I24 => start::<cpal::I24>,
            SampleFormat::I32 => start::<i32>,
            SampleFormat::F64 => start::<f64>,
            _ => start::<f32>,
        };
        let has_asked = Arc::new(AtomicBool::new(false));
        let stream = start(&device, config.into(), source, Arc::clone(&has_asked)).map_err(|it| it.to_string())?;
        let id = device.id().ok();
        // Each system reports a lost device in its own way, but all stop asking for sound.
        Ok(Box::new(move || {
            let _open = &stream;
            has_asked.swap(false, Ordering::Relaxed) && default().and_then(|it| it.id().ok()) == id
        }))
    }

    fn start<Sample: SizedSample + FromSample<f32>>(
        device: &Device,
        config: StreamConfig,
        source: Source,
        has_asked: Arc<AtomicBool>,
    ) -> Result<Stream, cpal::Error> {
        let mut mixed = Vec::new();
        let fill = move |samples: &mut [Sample], _: &_| {
            has_asked.store(true, Ordering::Relaxed);
            mixed.resize(samples.len(), 0.0);
            source(&mut mixed, config.channels, config.sample_rate);
            samples.iter_mut().zip(&mixed).for_each(|(sample, &mixed)| *sample = Sample::from_sample(mixed));
        };
        let stream = device.build_output_stream(config, fill, |_| {}, None)?;
        stream.play()?;
        Ok(stream)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::rc::Rc;
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    #[test]
    fn sound_comes_back_with_the_device_and_runs_on_meanwhile() {
        let unheard = Arc::new(AtomicU32::new(0));
        let counter = Arc::clone(&unheard);
        let source: Source =
            Arc::new(move |frames, _, _| _ = counter.fetch_add(frames.len() as u32, Ordering::Relaxed));
        let (steps, mut opened) = (Rc::new(Cell::new(0)), Vec::new());
        // It is plugged in after one second, and is away from the third to the sixth.
        let is_there = |step: u32| matches!(step / LOOKS_EVERY, 1..3 | 6..);
        let open = |_| {
            let steps = Rc::clone(&steps);
            opened.extend(is_there(steps.get()).then_some(steps.get() / LOOKS_EVERY));
            is_there(steps.get()).then(|| Box::new(move || is_there(steps.get())) as Playing).ok_or(String::new())
        };
        tend(&source, open, || steps.replace(steps.get() + 1) < 9 * LOOKS_EVERY);
        assert_eq!((opened, unheard.load(Ordering::Relaxed)), (vec![1, 6], 4 * SILENT_RATE));
    }
}
