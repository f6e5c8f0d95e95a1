//! The sound device.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{Device, FromSample, SampleFormat, SizedSample, Stream, StreamConfig};

use super::mixer::{Mixer, Voice};
use crate::Result;
use crate::asset::Assets;
use crate::ecs::World;
use crate::render::Sound;
use crate::render::sounds::MAX_SOUNDS;

/// Opens the device with the first sound. `Some(None)` once that has failed.
#[derive(Default)]
pub(super) struct Speaker(Option<Option<(Stream, SyncSender<Voice>)>>);

impl Speaker {
    /// Only the sound's file can make this fail.
    pub fn play(&mut self, sound: &Sound, world: &World) -> Result<()> {
        let voice = Voice::new(Assets::of(world).load(&sound.path)?, sound, world.resource()?);
        let warn = |reason: &String| eprintln!("warning: playing without sound: {reason}");
        if let Some((_, voices)) = self.0.get_or_insert_with(|| open().inspect_err(warn).ok()) {
            // A device that has been unplugged takes none.
            _ = voices.try_send(voice);
        }
        Ok(())
    }
}

fn open() -> Result<(Stream, SyncSender<Voice>), String> {
    let device = cpal::default_host().default_output_device().ok_or("there is no sound device")?;
    let config = device.default_output_config().map_err(|error| error.to_string())?;
    let (sender, voices) = sync_channel(MAX_SOUNDS);
    let start = match config.sample_format() {
        SampleFormat::I16 => start::<i16>,
        SampleFormat::U16 => start::<u16>,
        SampleFormat::I24 => start::<cpal::I24>,
        SampleFormat::I32 => start::<i32>,
        SampleFormat::F64 => start::<f64>,
        _ => start::<f32>,
    };
    Ok((start(&device, config.into(), voices).map_err(|error| error.to_string())?, sender))
}

fn start<Sample: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    voices: Receiver<Voice>,
) -> Result<Stream, cpal::Error> {
    let (mut mixer, channels) = (Mixer::new(config.sample_rate), usize::from(config.channels).max(1));
    let fill = move |samples: &mut [Sample], _: &_| {
        voices.try_iter().for_each(|voice| mixer.start(voice));
        for frame in samples.chunks_mut(channels) {
            let both = mixer.next_frame();
            let sides = if channels == 1 { [both.element_sum() / 2.0; 2] } else { both.to_array() };
            for (channel, sample) in frame.iter_mut().enumerate() {
                *sample = Sample::from_sample(sides.get(channel).copied().unwrap_or(0.0));
            }
        }
    };
    // A gap in the sound is not worth a line of the log.
    let stream = device.build_output_stream(config, fill, |_| {}, None)?;
    stream.play()?;
    Ok(stream)
}
