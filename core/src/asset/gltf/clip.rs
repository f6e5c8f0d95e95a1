//! A model's clips: keyframes for its nodes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};
use gltf::json::animation::{Interpolation, Property};
use gltf::json::validation::Checked;

use super::buffers::Buffers;
use super::document::{Animation, item, known};
use super::pose::{Pose, slerp};
use super::{Gltf, Node};
use crate::Result;
use crate::asset::invalid;

#[derive(Debug)]
pub(crate) struct ModelClip {
    /// One with no name in the file goes by its number.
    pub name: String,
    /// The time of its last key.
    pub seconds: f32,
    channels: Vec<Channel>,
}

#[derive(Debug)]
struct Channel {
    /// The index of the node, or for morph targets that of its first weight.
    target: usize,
    property: Property,
    interpolation: Interpolation,
    /// In order, and at least one.
    times: Arc<[f32]>,
    /// `width` numbers for each key. A spline has three such: the tangent in, the value and the tangent out.
    values: Vec<f32>,
    width: usize,
}

impl Gltf {
    /// A clip that is damaged is left out, since colliders and the other clips do not need it.
    pub(super) fn read_clips(&mut self, buffers: &Buffers<'_>, numbers: &[usize]) -> Result<()> {
        let mut times = HashMap::new();
        for (number, animation) in buffers.document.animations.iter().enumerate() {
            let name = animation.name.clone().unwrap_or_else(|| number.to_string());
            buffers.spend::<Channel>(animation.channels.len() + 1)?;
            match read_channels(animation, buffers, (&self.nodes, numbers), &mut times) {
                Ok(channels) => {
                    let seconds = channels.iter().flat_map(|it| it.times.last().copied()).fold(0.0, f32::max);
                    self.clips.push(ModelClip { name, seconds, channels });
                }
                Err(error) => {
                    self.omissions.push(error.context(format_args!("its clip {}", crate::suggest::quoted(&name))))
                }
            }
        }
        buffers.spend::<u8>(0)
    }
}

fn read_channels(
    animation: &Animation,
    buffers: &Buffers<'_>,
    (nodes, numbers): (&[Node], &[usize]),
    known_times: &mut HashMap<usize, Arc<[f32]>>,
) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        // The specification leaves any other target to extensions.
        let (Some(node), Checked::Valid(property)) = (channel.target.node, channel.target.path) else { continue };
        let sampler = item(&animation.samplers, channel.sampler.value(), "sampler")?;
        let times = match known_times.entry(sampler.input.value()) {
            Entry::Occupied(known) => Arc::clone(known.get()),
            Entry::Vacant(place) => {
                let times = buffers.floats::<1>(sampler.input)?.into_flattened();
                if times.is_empty() || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
                    return Err(invalid("the times of its keys are not in order"));
                }
                Arc::clone(place.insert(times.into()))
            }
        };
        let index = *item(numbers, node.value(), "node")?;
        let (target, width, values) = match property {
            Property::Translation | Property::Scale => {
                (index, 3, buffers.floats::<3>(sampler.output)?.into_flattened())
            }
            Property::Rotation => (index, 4, buffers.floats::<4>(sampler.output)?.into_flattened()),
            Property::MorphTargetWeights if nodes[index].weights.is_empty() => continue,
            Property::MorphTargetWeights => {
                let Node { first_weight, weights, .. } = &nodes[index];
                (*first_weight, weights.len(), buffers.floats::<1>(sampler.output)?.into_flattened())
            }
        };
        let interpolation = known(&sampler.interpolation, "interpolation")?;
        let for_a_key = width * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if times.len().checked_mul(for_a_key) != Some(values.len()) || !values.iter().all(|it| it.is_finite()) {
            return Err(invalid("it lacks a finite value for each key"));
        }
        channels.push(Channel { target, property, interpolation, times, values, width });
    }
    Ok(channels)
}

impl ModelClip {
    /// Sets what the clip moves to how it is at `seconds`, and leaves the rest of the pose.
    pub fn apply(&self, seconds: f32, pose: &mut Pose) {
        let mut last: Option<(&Arc<[f32]>, Span)> = None;
        for channel in &self.channels {
            // Exporters give most channels the same times.
            let span = match last {
                Some((times, span)) if Arc::ptr_eq(times, &channel.times) => span,
                _ => Span::at(seconds, &channel.times),
            };
            last = Some((&channel.times, span));
            let vector = || Vec3::from_array(std::array::from_fn(|part| channel.number(span, part)));
            match channel.property {
                Property::Translation => pose.locals[channel.target].position = vector(),
                Property::Scale => pose.locals[channel.target].scale = vector(),
                Property::Rotation => pose.locals[channel.target].rotation = channel.rotation(span),
                Property::MorphTargetWeights => {
                    (0..channel.width)
                        .for_each(|part| pose.weights[channel.target + part] = channel.number(span, part));
                }
            }
        }
    }
}

/// The two keys around a time, the seconds between them, and the share of those that has passed.
#[derive(Clone, Copy)]
struct Span {
    keys: [usize; 2],
    seconds: f32,
    share: f32,
}

impl Span {
    fn at(time: f32, times: &[f32]) -> Self {
        let next = times.partition_point(|&key| key <= time);
        let keys = [next.saturating_sub(1), next.min(times.len() - 1)];
        let seconds = times[keys[1]] - times[keys[0]];
        Self { keys, seconds, share: if seconds > 0.0 { (time - times[keys[0]]) / seconds } else { 0.0 } }
    }
}

impl Channel {
    #[inline]
    fn number(&self, Span { keys: [from, to], seconds, share: t }: Span, part: usize) -> f32 {
        let value = |element: usize| self.values[element * self.width + part];
        match self.interpolation {
            Interpolation::Step => value(from),
            Interpolation::Linear => value(from) + (value(to) - value(from)) * t,
            Interpolation::CubicSpline => {
                let (start, leaving, arriving, end) =
                    (value(3 * from + 1), value(3 * from + 2), value(3 * to), value(3 * to + 1));
                let tangents = t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving) * seconds;
                start + (end - start) * t * t * (3.0 - 2.0 * t) + tangents
            }
        }
    }

    fn rotation(&self, span: Span) -> Quat {
        let unit = |numbers: Vec4| Quat::from_vec4(numbers.normalize_or(Vec4::W));
        if self.interpolation == Interpolation::Linear {
            let [from, to] = span.keys.map(|key| Quat::from_slice(&self.values[4 * key..]));
            return slerp(from, to, span.share);
        }
        unit(Vec4::from_array(std::array::from_fn(|part| self.number(span, part))))
    }
}
