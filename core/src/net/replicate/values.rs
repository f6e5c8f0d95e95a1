//! The numbers, texts and vectors that can be fields of a replicated component or an input.

use std::time::Duration;

use glam::{IVec2, IVec3, Quat, UVec2, UVec3, Vec2, Vec3, Vec4};

use super::words::{Reader, Writer, unpack_text};
use super::{EXACT, Interpolated, Replicate, Stepped, layout};
use crate::ecs::Entity;
use crate::net::wire::Word;
use crate::spatial::Transform;

/// Implements [`Replicate`] for types whose value is one word, or one call on the writer and the reader.
macro_rules! plain {
    ($($ty:ty),+: |$value:ident, $out:ident| $write:expr, |$from:ident| $read:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl Replicate for $ty {
            const LAYOUT: u64 = layout(stringify!($ty), &[]);

            #[inline]
            fn to_words(&self, $out: &mut Writer<'_>, _step: f64) {
                let $value = self;
                $write;
            }

            #[inline]
            fn from_words($from: &mut Reader<'_>, _step: f64) -> Option<Self> {
                $read
            }
        }
    )+};
}

plain!(i8, i16, i32, isize, u8, u16, u32: |value, out| out.word(*value as Word), |from| from.word()?.try_into().ok());
plain!(u64, usize: |value, out| out.word(*value as Word), |from| Some(from.word()? as Self));
plain!(i64: |value, out| out.word(*value), |from| from.word());
plain!(bool: |value, out| out.word((*value).into()), |from| from.flag());
plain!(char: |value, out| out.word(u32::from(*value).into()), |from| char::from_u32(from.word()?.try_into().ok()?));
plain!(String: |value, out| out.text(value), |from| unpack_text(from.packed_text()?));
plain!(Entity: |value, out| out.entity(*value), |from| from.entity());
plain!(IVec2, IVec3, UVec2, UVec3:
    |value, out| value.to_array().to_words(out, EXACT),
    |from| Replicate::from_words(from, EXACT).map(Self::from_array));
plain!(Duration:
    |value, out| (value.as_secs(), value.subsec_nanos()).to_words(out, EXACT),
    |from| Self::from_secs(u64::from_words(from, EXACT)?).checked_add(Self::from_nanos(u32::from_words(from, EXACT)?.into())));

macro_rules! floats {
    ($($ty:ident in $bits:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl Replicate for $ty {
            const LAYOUT: u64 = layout(stringify!($ty), &[]);
            const BLENDS: bool = true;

            #[inline]
            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                let value = if out.finite_only && !self.is_finite() { 0.0 } else { *self };
                if step == EXACT { out.word(value.to_bits() as Word) } else { out.rounded((f64::from(value) / step).round() as Word) }
            }

            #[inline]
            fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
                let word = from.word()?;
                let value = if step == EXACT { Self::from_bits(word as $bits) } else { (word as f64 * step) as Self };
                (value.is_finite() || !from.finite_only).then_some(value)
            }

            fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
                let blended = from + (to - from) * Self::from(progress);
                *self = if blended.is_finite() { blended } else { *from };
            }
        }
    )+};
}

floats!(f32 in u32, f64 in u64);

macro_rules! vectors {
    ($($ty:ident),+) => {$(
        #[diagnostic::do_not_recommend]
        impl Replicate for $ty {
            const LAYOUT: u64 = layout(stringify!($ty), &[]);
            const BLENDS: bool = true;

            #[inline]
            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                self.to_array().to_words(out, step);
            }

            #[inline]
            fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
                Replicate::from_words(from, step).map(Self::from_array)
            }

            fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
                self.as_mut().blend_between(from.as_ref(), to.as_ref(), progress);
            }
        }
    )+};
}

vectors!(Vec2, Vec3, Vec4);

/// With a step, only the three smallest components travel; the largest follows from the length being 1.
#[diagnostic::do_not_recommend]
impl Replicate for Quat {
    const LAYOUT: u64 = layout("Quat", &[]);
    const BLENDS: bool = true;

    fn to_words(&self, out: &mut Writer<'_>, step: f64) {
        let mut parts = self.to_array();
        if step == EXACT {
            return parts.to_words(out, step);
        }
        let largest = Vec4::from_array(parts).abs().max_position();
        parts.swap(largest, 3);
        out.word(3 - largest as Word);
        (Vec3::from_slice(&parts) * parts[3].signum()).to_words(out, step);
    }

    fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
        if step == EXACT {
            return Replicate::from_words(from, step).map(Self::from_array);
        }
        let largest = 3_usize.checked_sub(from.index()?)?;
        let smallest = Vec3::from_words(from, step)?.clamp(Vec3::NEG_ONE, Vec3::ONE);
        let mut parts = smallest.extend((1.0 - smallest.length_squared()).max(0.0).sqrt()).normalize().to_array();
        parts.swap(largest, 3);
        Some(Self::from_array(parts))
    }

    fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
        *self = from.lerp(*to, progress);
    }
}

const LENGTH_STEP: f64 = 1.0 / 1024.0;
const ROTATION_STEP: f64 = 1.0 / 4096.0;

#[diagnostic::do_not_recommend]
impl Replicate for Transform {
    const LAYOUT: u64 = layout("Transform", &[LENGTH_STEP.to_bits(), ROTATION_STEP.to_bits()]);
    const BLENDS: bool = true;

    fn to_words(&self, out: &mut Writer<'_>, _step: f64) {
        self.position.to_words(out, LENGTH_STEP);
        self.rotation.to_words(out, ROTATION_STEP);
        // Words that are zero cost nothing, and most scales are 1.
        (self.scale - Vec3::ONE).to_words(out, LENGTH_STEP);
    }

    fn from_words(from: &mut Reader<'_>, _step: f64) -> Option<Self> {
        let position = Vec3::from_words(from, LENGTH_STEP)?;
        let rotation = Quat::from_words(from, ROTATION_STEP)?;
        Some(Self { position, rotation, scale: Vec3::from_words(from, LENGTH_STEP)? + Vec3::ONE })
    }

    fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
        self.position.blend_between(&from.position, &to.position, progress);
        self.rotation.blend_between(&from.rotation, &to.rotation, progress);
        self.scale.blend_between(&from.scale, &to.scale, progress);
    }
}

macro_rules! mark {
    ($marker:ident: $($ty:ty),+) => {$(#[diagnostic::do_not_recommend] impl $marker for $ty {})+};
}

mark!(Stepped: f32, f64, Vec2, Vec3, Vec4, Quat);
mark!(Interpolated: f32, f64, Vec2, Vec3, Vec4, Quat, Transform);
