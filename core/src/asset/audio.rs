//! Ogg Vorbis, MP3 and WAV sounds.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use graftwork_devices::kira::Frame;
use graftwork_devices::symphonia::core::codecs::CodecParameters;
use graftwork_devices::symphonia::core::codecs::audio::AudioDecoder;
use graftwork_devices::symphonia::core::formats::{FormatReader, TrackType};
use graftwork_devices::symphonia::core::io::MediaSourceStream;
use graftwork_devices::symphonia::default::{get_codecs, get_probe};

use super::store::Asset;
use super::{AssetPath, Assets, invalid};
use crate::{Error, Result};

/// A longer sound stays as its file's bytes, and is decoded as it plays.
const MOST_SECONDS_DECODED: usize = 10;

#[derive(Debug)]
pub(crate) enum Recording {
    Decoded { rate: u32, frames: Arc<[Frame]> },
    Streamed(Arc<[u8]>),
}

impl Asset for Recording {
    const NOUN: &str = "sound";

    /// kira's own loader would decode a file of any length.
    fn read(path: &AssetPath, assets: &Assets) -> Result<Arc<Self>> {
        let file: Arc<[u8]> = assets.file(path)?.into();
        let mut decoder = SoundDecoder::open(&file)?;
        let (rate, mut frames) = (decoder.rate, Vec::new());
        let most = MOST_SECONDS_DECODED * rate as usize;
        if decoder.length > most {
            return decoder.next().and_then(|_| assets.keep(file.len(), Self::Streamed(file)));
        }
        while let Some(more) = decoder.next()? {
            frames.extend(more);
            if frames.len() > 2 * most {
                return Err(invalid("it does not say rightly how long it is; save it again"));
            }
        }
        if frames.len() < decoder.length || frames.is_empty() {
            return Err(invalid(format_args!("it has {} of its {} samples", frames.len(), decoder.length)));
        }
        assets.keep(size_of_val(&frames[..]), Self::Decoded { rate, frames: frames.into() })
    }
}

/// Reads a sound from its start, a packet at a time.
pub(crate) struct SoundDecoder {
    /// Frames a second.
    pub rate: u32,
    /// How many frames the file claims to have.
    pub length: usize,
    track: u32,
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
}

impl SoundDecoder {
    pub fn open(file: &Arc<[u8]>) -> Result<Self> {
        guarded(|| {
            let source = MediaSourceStream::new(Box::new(Cursor::new(Arc::clone(file))), Default::default());
            let format = get_probe().probe(&Default::default(), source, Default::default(), Default::default());
            let format = format.map_err(broken)?;
            let track = format.default_track(TrackType::Audio).ok_or_else(|| broken("it has no sound"))?;
            let Some(CodecParameters::Audio(parameters)) = &track.codec_params else { return Err(broken("no codec")) };
            let (rate, channels) = (parameters.sample_rate.unwrap_or(0), parameters.channels.as_ref());
            let channels = channels.map_or(1, |it| it.count());
            if !(1..=2).contains(&channels) || !(1_000..=192_000).contains(&rate) {
                let wanted = "make it mono or stereo, at 1000 to 192000 Hz";
                return Err(invalid(format_args!("it has {channels} channels at {rate} Hz; {wanted}")));
            }
            let codec = get_codecs().make_audio_decoder(parameters, &Default::default()).map_err(broken)?;
            let length = track.num_frames.unwrap_or(0).min(u32::MAX.into()) as usize;
            Ok(Self { rate, length, track: track.id, codec, format })
        })
    }

    /// The next frames, which may be none; or `None` at the end.
    pub fn next(&mut self) -> Result<Option<Vec<Frame>>> {
        guarded(|| {
            let Some(packet) = self.format.next_packet().map_err(broken)? else { return Ok(None) };
            if packet.track_id != self.track {
                return Ok(Some(Vec::new()));
            }
            let (buffer, mut samples) = (self.codec.decode(&packet).map_err(broken)?, Vec::<f32>::new());
            buffer.copy_to_vec_interleaved(&mut samples);
            let tame = |sample: f32| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
            let frames = samples.chunks_exact(buffer.num_planes().max(1));
            Ok(Some(frames.map(|frame| Frame::new(tame(frame[0]), tame(frame[frame.len() - 1]))).collect()))
        })
    }
}

/// symphonia panics on some damaged files.
fn guarded<T>(read: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(broken("the decoder gave up")))
}

fn broken(why: impl std::fmt::Display) -> Error {
    invalid(format_args!("it is not an Ogg Vorbis, MP3 or WAV file that can be read ({why})"))
}
