//! Bursts of sparks. They are only drawn: no entity is made, and nothing rewinds.

use std::collections::VecDeque;
use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::Color;
use crate::Resource;
use crate::spatial::Transform;

const MAX_BURSTS: usize = 64;
const MAX_SPARKS: u32 = 256;
/// In metres a second squared: sparks are light.
const GRAVITY: f32 = 6.0;

/// Small glowing cubes that fly apart, slow down and shrink away.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Burst {
    /// Where they start.
    pub position: Vec3,
    /// Their colour.
    pub color: Color,
    /// How many there are: 28, and at most 256.
    pub count: u32,
    /// The speed at which the fastest starts: 9 metres a second.
    pub speed: f32,
    /// The side of the largest: 0.32 metres.
    pub size: f32,
    /// How long they last: 0.7 seconds.
    pub seconds: f32,
}

impl Burst {
    /// A burst that suits a pick-up.
    pub const fn new(position: Vec3, color: Color) -> Self {
        Self { position, color, count: 28, speed: 9.0, size: 0.32, seconds: 0.7 }
    }

    /// The pose of a cube of 1 m that shows spark `number` at `age`.
    fn spark(&self, number: u32, count: u32, age: f32) -> Transform {
        // Turning by the golden angle spreads any number of them evenly, without drawing on the game's random numbers.
        let (turn, up) = (number as f32 * PI * (3.0 - 5f32.sqrt()), 1.0 - 1.4 * (number as f32 + 0.5) / count as f32);
        let direction = Quat::from_rotation_y(turn) * Vec3::new((1.0 - up * up).sqrt(), up, 0.0);
        let vigour = 0.55 + 0.45 * (number as f32 * 0.754_877_7).fract();
        let progress = age / self.seconds;
        let flown = self.speed * vigour * age * (1.0 - progress / 2.0);
        Transform {
            position: self.position + direction * flown - Vec3::Y * (GRAVITY / 2.0 * age * age),
            rotation: Quat::from_axis_angle(direction, turn + 8.0 * age),
            scale: Vec3::splat(self.size * vigour * (1.0 - progress * progress)),
        }
    }
}

/// The bursts that are showing, at most 64. Start one from an `#[on(effect)]` handler, so that every client sees it.
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct Particles {
    /// Each burst with its age, which is `None` until its first frame.
    bursts: VecDeque<(Burst, Option<f32>)>,
    latest_frame: f64,
    /// Whether a rollback's replay has borrowed it.
    pub(super) is_in_replay: bool,
}

impl Particles {
    /// Starts a burst, and ends the oldest if there is no room. Predicted code does not start it again in a replay.
    pub fn burst(&mut self, burst: Burst) {
        if self.is_in_replay {
            return;
        }
        if self.bursts.len() == MAX_BURSTS {
            self.bursts.pop_front();
        }
        self.bursts.push_back((burst, None));
    }

    /// The bursts that have not ended, oldest first.
    pub fn bursts(&self) -> impl Iterator<Item = &Burst> {
        self.bursts.iter().map(|(burst, _)| burst)
    }

    /// Each spark of this frame, as the pose and colour of a cube of 1 m.
    pub fn sparks(&self) -> impl Iterator<Item = (Transform, Color)> {
        self.bursts.iter().flat_map(|(burst, age)| {
            let count = burst.count.min(MAX_SPARKS);
            (0..count).map(move |number| (burst.spark(number, count, age.unwrap_or(0.0)), burst.color))
        })
    }

    pub(super) fn age(&mut self, now: f64) {
        let passed = (now - std::mem::replace(&mut self.latest_frame, now)).max(0.0) as f32;
        self.bursts.retain_mut(|(burst, age)| *age.insert(age.map_or(0.0, |age| age + passed)) < burst.seconds);
    }
}
