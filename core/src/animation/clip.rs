//! Keyframes of pose and colour.

use glam::{Quat, Vec3, Vec4};

use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// A named animation: keyframes of position, rotation, scale and colour, each at a time in seconds.
///
/// Keys are offsets from how the entity would otherwise stand, so one clip serves any number of entities, wherever
/// they are and while they move. Between keys values change evenly, and rotations take the shorter way round.
/// The clip lasts until its last key.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub(crate) name: String,
    pub(crate) looping: bool,
    pub(crate) position: Vec<(f32, Vec3)>,
    pub(crate) rotation: Vec<(f32, Quat)>,
    pub(crate) scale: Vec<(f32, Vec3)>,
    pub(crate) color: Vec<(f32, Vec4)>,
}

/// A clip sampled at one time. A field is `None` if the clip has no keys for it.
#[derive(Clone, Copy, Default)]
pub(super) struct ClipFrame {
    pub pose: Option<Transform>,
    pub color: Option<Vec4>,
}

impl Clip {
    /// A clip with no keys.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            looping: false,
            position: Vec::new(),
            rotation: Vec::new(),
            scale: Vec::new(),
            color: Vec::new(),
        }
    }

    /// Adds a key that moves the entity along its own axes.
    #[must_use]
    pub fn position(mut self, seconds: f32, offset: Vec3) -> Self {
        add_key(&mut self.position, seconds, offset);
        self
    }

    /// Adds a key that turns the entity about its own axes.
    #[must_use]
    pub fn rotation(mut self, seconds: f32, turn: Quat) -> Self {
        add_key(&mut self.rotation, seconds, turn);
        self
    }

    /// Adds a key that multiplies the entity's scale.
    #[must_use]
    pub fn scale(mut self, seconds: f32, factor: Vec3) -> Self {
        add_key(&mut self.scale, seconds, factor);
        self
    }

    /// Adds a key for the entity's [`Tint`](super::Tint).
    #[must_use]
    pub fn color(mut self, seconds: f32, tint: Vec4) -> Self {
        add_key(&mut self.color, seconds, tint);
        self
    }

    /// Makes it start again after its last key, where it would otherwise stay.
    #[must_use]
    pub fn looping(self) -> Self {
        Self { looping: true, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The time of its last key.
    pub fn seconds(&self) -> f32 {
        end(&self.position).max(end(&self.rotation)).max(end(&self.scale)).max(end(&self.color))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let checked = check_keys("position", &self.position, Vec3::is_finite, "finite")
            .and_then(|()| check_keys("rotation", &self.rotation, Quat::is_normalized, "a unit quaternion"))
            .and_then(|()| check_keys("scale", &self.scale, Vec3::is_finite, "finite"))
            .and_then(|()| check_keys("color", &self.color, Vec4::is_finite, "finite"));
        checked.map_err(|error| error.context(format_args!("the clip {:?}", self.name)))
    }

    /// The clip after it has played for `ticks` of `dt`.
    pub(super) fn frame(&self, ticks: u64, dt: f32) -> ClipFrame {
        // The tick rate is rounded to a whole number, so that a loop of whole ticks never drifts.
        self.frame_at(ticks as f64 / f64::from(dt).recip().round())
    }

    /// The clip after it has played for that many seconds.
    pub(super) fn frame_at(&self, played: f64) -> ClipFrame {
        let length = f64::from(self.seconds());
        let time = if self.looping && played > length && length > 0.0 { played % length } else { played } as f32;
        let position = sample(&self.position, time, Vec3::lerp);
        let rotation = sample(&self.rotation, time, Quat::slerp);
        let scale = sample(&self.scale, time, Vec3::lerp);
        let pose = (position.is_some() || rotation.is_some() || scale.is_some()).then(|| Transform {
            position: position.unwrap_or(Vec3::ZERO),
            rotation: rotation.unwrap_or(Quat::IDENTITY),
            scale: scale.unwrap_or(Vec3::ONE),
        });
        ClipFrame { pose, color: sample(&self.color, time, Vec4::lerp) }
    }
}

/// Inserts a key after any others at the same time, so that two such keys make a step.
fn add_key<T>(keys: &mut Vec<(f32, T)>, seconds: f32, value: T) {
    keys.insert(keys.partition_point(|(time, _)| *time <= seconds), (seconds, value));
}

fn end<T>(keys: &[(f32, T)]) -> f32 {
    keys.last().map_or(0.0, |(time, _)| *time)
}

fn sample<T: Copy>(keys: &[(f32, T)], time: f32, blend: impl Fn(T, T, f32) -> T) -> Option<T> {
    let (past, coming) = keys.split_at(keys.partition_point(|(at, _)| *at <= time));
    match (past.last(), coming.first()) {
        (Some(&(start, from)), Some(&(end, to))) => Some(blend(from, to, (time - start) / (end - start))),
        (past, coming) => past.or(coming).map(|&(_, value)| value),
    }
}

fn check_keys<T: Copy>(track: &str, keys: &[(f32, T)], is_good: fn(T) -> bool, good: &str) -> Result<()> {
    let mut earliest = 0.0;
    for &(time, value) in keys {
        let fault = if !(0.0..f32::INFINITY).contains(&time) {
            "must have a finite time that is not negative".to_owned()
        } else if time < earliest {
            format!("must come before the one at {earliest}")
        } else if !is_good(value) {
            format!("must be {good}")
        } else {
            earliest = time;
            continue;
        };
        return Err(Error::new(ErrorKind::Invalid, format!("the `{track}` key at {time} seconds {fault}")));
    }
    Ok(())
}
