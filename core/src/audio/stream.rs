//! A long sound, decoded as it plays. kira's own stream needs a thread, which a page lacks, and never returns from a
//! file that is shorter than it claims.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use graftwork_devices::kira::info::Info;
use graftwork_devices::kira::sound::{Sound, SoundData};
use graftwork_devices::kira::{Frame, Panning, interpolate_frame};

use crate::asset::SoundDecoder;
use crate::{Error, ErrorKind, Result};

/// A change of volume takes about this many seconds, so that it does not click.
const GLIDE: f64 = 0.005;
const INAUDIBLE: f32 = 1e-4;

/// What the game and the thread of the device tell each other.
#[derive(Default)]
pub(super) struct Controls {
    /// What each side is multiplied by.
    gains: Frame,
    rate: f64,
    pub is_stopping: bool,
    /// `None` until it has ended.
    pub outcome: Option<Result<()>>,
}

impl Controls {
    pub fn set(&mut self, volume: f32, panning: Panning, rate: f64) {
        (self.gains, self.rate) = (Frame::from_mono(volume).panned(panning), rate);
    }
}

#[derive(Clone, Default)]
pub(super) struct StreamHandle(Arc<Mutex<Controls>>);

impl StreamHandle {
    pub fn controls(&self) -> MutexGuard<'_, Controls> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Stream {
    pub handle: StreamHandle,
    pub is_looping: bool,
    file: Arc<[u8]>,
    decoder: SoundDecoder,
    packet: std::vec::IntoIter<Frame>,
    /// How many frames have been decoded since the file's start.
    decoded: usize,
    /// The latest four frames. The sound is `fraction` of the way from the second to the third.
    latest: [Frame; 4],
    fraction: f64,
    /// The gains as far as they have glided.
    gains: Option<Frame>,
}

impl Stream {
    pub fn open(file: &Arc<[u8]>) -> Result<Self> {
        Ok(Self {
            handle: StreamHandle::default(),
            is_looping: false,
            file: Arc::clone(file),
            decoder: SoundDecoder::open(file)?,
            packet: Vec::new().into_iter(),
            decoded: 0,
            latest: [Frame::ZERO; 4],
            fraction: 0.0,
            gains: None,
        })
    }

    /// `None` at the end.
    fn next_frame(&mut self) -> Result<Option<Frame>> {
        while self.packet.len() == 0 {
            match self.decoder.next()? {
                Some(frames) => (self.decoded, self.packet) = (self.decoded + frames.len(), frames.into_iter()),
                // The length of an MP3 may be an estimate.
                None if self.decoded < self.decoder.length - self.decoder.length / 50 => {
                    return Err(Error::new(ErrorKind::Invalid, "it is cut short"));
                }
                None if self.is_looping => (self.decoder, self.decoded) = (SoundDecoder::open(&self.file)?, 0),
                None => break,
            }
        }
        Ok(self.packet.next())
    }

    /// Returns whether it goes on.
    fn fill(&mut self, out: &mut [Frame], seconds_a_frame: f64) -> Result<bool> {
        let Controls { gains, rate, is_stopping, .. } = *self.handle.controls();
        let wanted = if is_stopping { Frame::ZERO } else { gains };
        let (mut gains, glide) = (self.gains.unwrap_or(wanted), (seconds_a_frame / GLIDE).min(1.0) as f32);
        for slot in out {
            self.fraction += seconds_a_frame * rate * f64::from(self.decoder.rate);
            while self.fraction >= 1.0 {
                let Some(frame) = self.next_frame()? else { return Ok(false) };
                self.latest = [self.latest[1], self.latest[2], self.latest[3], frame];
                self.fraction -= 1.0;
            }
            let [before, from, to, after] = self.latest;
            let frame = interpolate_frame(before, from, to, after, self.fraction as f32);
            gains += (wanted - gains) * glide;
            *slot = Frame::new(frame.left * gains.left, frame.right * gains.right);
        }
        self.gains = Some(gains);
        Ok(!is_stopping || gains.left.max(gains.right) > INAUDIBLE)
    }
}

impl Sound for Stream {
    fn process(&mut self, out: &mut [Frame], seconds_a_frame: f64, _: &Info) {
        out.fill(Frame::ZERO);
        if !self.finished() {
            let filled = self.fill(out, seconds_a_frame);
            self.handle.controls().outcome = (filled != Ok(true)).then(|| filled.map(drop));
        }
    }

    fn finished(&self) -> bool {
        self.handle.controls().outcome.is_some()
    }
}

impl SoundData for Stream {
    type Error = Infallible;
    type Handle = StreamHandle;

    fn into_sound(self) -> Result<(Box<dyn Sound>, StreamHandle), Infallible> {
        let handle = self.handle.clone();
        Ok((Box::new(self), handle))
    }
}
