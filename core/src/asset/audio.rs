//! WAV sounds.

use hound::{SampleFormat, WavReader};

use super::store::Asset;
use super::{AssetPath, Assets, invalid, over_limit};
use crate::Result;

const MAX_FRAMES: usize = 16_000_000;

#[derive(Debug)]
pub(crate) struct Recording {
    /// Frames a second.
    pub rate: u32,
    /// Left and right, from -1 to 1.
    pub frames: Vec<[f32; 2]>,
}

impl Asset for Recording {
    const NOUN: &str = "sound";

    fn read(file: &[u8], _: &AssetPath, _: &Assets) -> Result<Self> {
        let broken = |error| invalid(format_args!("it is not a WAV file that can be read ({error})"));
        let reader = WavReader::new(file).map_err(broken)?;
        let (spec, channels) = (reader.spec(), usize::from(reader.spec().channels));
        if channels > 2 || !(1_000..=192_000).contains(&spec.sample_rate) || !(8..=32).contains(&spec.bits_per_sample) {
            let (rate, bits) = (spec.sample_rate, spec.bits_per_sample);
            let wanted = "make it mono or stereo, of 8 to 32 bits, at 1000 to 192000 Hz";
            return Err(invalid(format_args!("it has {channels} channels of {bits} bits at {rate} Hz; {wanted}")));
        }
        if reader.duration() as usize > MAX_FRAMES {
            return Err(over_limit(format_args!("it has {} samples a channel", reader.duration()), MAX_FRAMES));
        }
        let loudest = (1u32 << (spec.bits_per_sample - 1)) as f32;
        let samples: Result<Vec<f32>, _> = match spec.sample_format {
            SampleFormat::Float => reader.into_samples().collect(),
            SampleFormat::Int => reader.into_samples::<i32>().map(|it| it.map(|it| it as f32 / loudest)).collect(),
        };
        let tame = |sample: f32| if sample.is_nan() { 0.0 } else { sample.clamp(-1.0, 1.0) };
        let samples = samples.map_err(broken)?;
        let frames = samples.chunks_exact(channels).map(|frame| [frame[0], frame[channels - 1]].map(tame)).collect();
        Ok(Self { rate: spec.sample_rate, frames })
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.frames[..])
    }
}
