//! Behaviours that change their actor's `Transform` over a time.
//!
//! Each goes on from wherever the actor is, so they add up when they run side by side. Left alone, each ends exactly
//! where it should, however many ticks it took.

use glam::{Quat, Vec3};
use graftwork_macros::behaviour;

use crate::behaviour::{Status, ticks_in};
use crate::ecs::Context;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// The fractions of a behaviour's duration that have passed before and after one tick.
#[derive(Clone, Copy)]
struct TickSpan {
    before: f32,
    after: f32,
    /// How many ticks remained, this one included.
    remaining: u32,
}

impl TickSpan {
    #[inline]
    fn next(elapsed_ticks: &mut u32, seconds: f32, cx: &Context<'_>) -> Self {
        let total = ticks_in(seconds, cx.dt());
        let before = (*elapsed_ticks).min(total - 1);
        *elapsed_ticks = before + 1;
        Self {
            before: before as f32 / total as f32,
            after: (before + 1) as f32 / total as f32,
            remaining: total - before,
        }
    }

    #[inline]
    fn status(self) -> Status {
        Status::done_if(self.remaining == 1)
    }
}

/// Takes `value` from `before` to `after`, both counted from `origin`. Adding the difference would pile up rounding
/// errors, so the origin is kept, and follows only when something else has changed the value.
#[inline]
fn shift(value: &mut f32, origin: &mut f32, before: f32, after: f32) {
    if *origin + before != *value {
        *origin = *value - before;
    }
    *value = *origin + after;
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::Invalid, rule)) }
}

/// Moves the actor by an offset, at an even speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveBy {
    pub(crate) offset: Vec3,
    pub(crate) seconds: f32,
    pub(crate) elapsed_ticks: u32,
    pub(crate) origin: Vec3,
}

#[behaviour]
impl MoveBy {
    /// The offset is along the axes of the actor's parent.
    pub const fn new(offset: Vec3, seconds: f32) -> Self {
        Self { offset, seconds, elapsed_ticks: 0, origin: Vec3::ZERO }
    }

    fn start(&self) -> Result<()> {
        require(self.offset.is_finite(), "`offset` must be finite")
    }

    fn update(&mut self, transform: &mut Transform, cx: &Context<'_>) -> Status {
        let span = TickSpan::next(&mut self.elapsed_ticks, self.seconds, cx);
        let (before, after) = (self.offset * span.before, self.offset * span.after);
        (0..3).for_each(|axis| shift(&mut transform.position[axis], &mut self.origin[axis], before[axis], after[axis]));
        span.status()
    }
}

/// Moves the actor to a place, in a straight line and at an even speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveTo {
    pub(crate) target: Vec3,
    pub(crate) seconds: f32,
    pub(crate) elapsed_ticks: u32,
}

#[behaviour]
impl MoveTo {
    /// The target is relative to the actor's parent.
    pub const fn new(target: Vec3, seconds: f32) -> Self {
        Self { target, seconds, elapsed_ticks: 0 }
    }

    fn start(&self) -> Result<()> {
        require(self.target.is_finite(), "`target` must be finite")
    }

    fn update(&mut self, transform: &mut Transform, cx: &Context<'_>) -> Status {
        let span = TickSpan::next(&mut self.elapsed_ticks, self.seconds, cx);
        transform.position = match span.remaining {
            1 => self.target,
            remaining => transform.position + (self.target - transform.position) / remaining as f32,
        };
        span.status()
    }
}

/// Turns the actor about an axis, at an even rate. It may be more than one full turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurnBy {
    pub(crate) axis: Vec3,
    pub(crate) degrees: f32,
    pub(crate) seconds: f32,
    pub(crate) elapsed_ticks: u32,
    pub(crate) origin: Quat,
}

#[behaviour]
impl TurnBy {
    /// The axis is in the space of the actor's parent, and of any length but zero. Seen from its tip, positive
    /// degrees turn anticlockwise.
    pub const fn new(axis: Vec3, degrees: f32, seconds: f32) -> Self {
        Self { axis, degrees, seconds, elapsed_ticks: 0, origin: Quat::IDENTITY }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(self.axis.try_normalize().is_some(), "`axis` must be finite and not zero")?;
        require(self.degrees.is_finite(), "`degrees` must be finite")
    }

    fn start(&self) -> Result<()> {
        self.check()
    }

    fn update(&mut self, transform: &mut Transform, cx: &Context<'_>) -> Status {
        let (span, axis) = (TickSpan::next(&mut self.elapsed_ticks, self.seconds, cx), self.axis.normalize());
        let turn = |share: f32| Quat::from_axis_angle(axis, (self.degrees * share % 360.0).to_radians());
        let before = turn(span.before);
        if before * self.origin != transform.rotation {
            self.origin = (before.inverse() * transform.rotation).normalize();
        }
        transform.rotation = turn(span.after) * self.origin;
        span.status()
    }
}

/// Turns the actor to a rotation, the shorter way round and at an even rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurnTo {
    pub(crate) rotation: Quat,
    pub(crate) seconds: f32,
    pub(crate) elapsed_ticks: u32,
}

#[behaviour]
impl TurnTo {
    /// The rotation is relative to the actor's parent.
    pub const fn new(rotation: Quat, seconds: f32) -> Self {
        Self { rotation, seconds, elapsed_ticks: 0 }
    }

    fn start(&self) -> Result<()> {
        require(self.rotation.is_normalized(), "`rotation` must be a unit quaternion")
    }

    fn update(&mut self, transform: &mut Transform, cx: &Context<'_>) -> Status {
        let span = TickSpan::next(&mut self.elapsed_ticks, self.seconds, cx);
        transform.rotation = match span.remaining {
            1 => self.rotation,
            remaining => transform.rotation.slerp(self.rotation, 1.0 / remaining as f32).normalize(),
        };
        span.status()
    }
}

/// Lifts the actor along a parabola, and brings it back to the height that it left from, also if it is cancelled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jump {
    pub(crate) height: f32,
    pub(crate) seconds: f32,
    pub(crate) elapsed_ticks: u32,
    pub(crate) ground: f32,
    /// How far above the ground it has put the actor.
    pub(crate) lift: f32,
}

#[behaviour]
impl Jump {
    /// It reaches `height` after half the time.
    pub const fn new(height: f32, seconds: f32) -> Self {
        Self { height, seconds, elapsed_ticks: 0, ground: 0.0, lift: 0.0 }
    }

    fn start(&self) -> Result<()> {
        require(self.height.is_finite(), "`height` must be finite")
    }

    fn update(&mut self, transform: &mut Transform, cx: &Context<'_>) -> Status {
        let span = TickSpan::next(&mut self.elapsed_ticks, self.seconds, cx);
        self.lift_to(4.0 * span.after * (1.0 - span.after) * self.height, transform);
        span.status()
    }

    fn cancel(&mut self, transform: &mut Transform) {
        self.lift_to(0.0, transform);
    }

    fn lift_to(&mut self, lift: f32, transform: &mut Transform) {
        shift(&mut transform.position.y, &mut self.ground, std::mem::replace(&mut self.lift, lift), lift);
    }
}
