//! The types that can be fields of a replicated component or an input.

use glam::{Quat, Vec2, Vec3, Vec4};

use super::words::{Reader, Writer, unpack_text};
use super::{EXACT, Interpolated, Replicate, Stepped, layout};
use crate::ecs::Entity;
use crate::net::wire::{MAX_STATE_WORDS, Word};
use crate::spatial::Transform;

/// A type whose value is one word, or one call on the writer and the reader.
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

macro_rules! floats {
    ($($ty:ident in $bits:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl Replicate for $ty {
            const LAYOUT: u64 = layout(stringify!($ty), &[]);
            const BLENDS: bool = true;

            #[inline]
            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                if step == EXACT { out.word(self.to_bits() as Word) } else { out.rounded((f64::from(*self) / step).round() as Word) }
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
        // Zero words cost nothing, and most scales are 1.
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

#[diagnostic::do_not_recommend]
impl<T: Replicate> Replicate for Option<T> {
    const LAYOUT: u64 = layout("Option", &[T::LAYOUT]);
    const BLENDS: bool = T::BLENDS;

    fn to_words(&self, out: &mut Writer<'_>, step: f64) {
        out.word(self.is_some().into());
        if let Some(value) = self {
            value.to_words(out, step);
        }
    }

    fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
        if from.flag()? { T::from_words(from, step).map(Some) } else { Some(None) }
    }

    fn take_sent(&mut self, sent: &mut Self) {
        match (self, sent) {
            (Some(value), Some(sent)) => value.take_sent(sent),
            (value, sent) => std::mem::swap(value, sent),
        }
    }

    fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
        if let (Some(value), Some(from), Some(to)) = (self, from, to) {
            value.blend_between(from, to, progress);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Replicate, const N: usize> Replicate for [T; N] {
    const LAYOUT: u64 = layout("array", &[T::LAYOUT, N as u64]);
    const BLENDS: bool = T::BLENDS;

    #[inline]
    fn to_words(&self, out: &mut Writer<'_>, step: f64) {
        self.iter().for_each(|item| item.to_words(out, step));
    }

    #[inline]
    fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
        let items: [Option<T>; N] = std::array::from_fn(|_| T::from_words(from, step));
        items.iter().all(Option::is_some).then(|| items.map(|item| item.expect("checked just before")))
    }

    fn take_sent(&mut self, sent: &mut Self) {
        self.iter_mut().zip(sent).for_each(|(item, sent)| item.take_sent(sent));
    }

    fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
        for ((item, from), to) in self.iter_mut().zip(from).zip(to) {
            item.blend_between(from, to, progress);
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Replicate> Replicate for Vec<T> {
    const LAYOUT: u64 = layout("Vec", &[T::LAYOUT]);

    fn to_words(&self, out: &mut Writer<'_>, step: f64) {
        out.word(self.len() as Word);
        self.iter().for_each(|item| item.to_words(out, step));
    }

    fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
        let len = from.index().filter(|&len| len <= MAX_STATE_WORDS)?;
        (0..len).map(|_| T::from_words(from, step)).collect()
    }
}

macro_rules! mark {
    ($marker:ident: $($ty:ty),+) => {
        $(#[diagnostic::do_not_recommend] impl $marker for $ty {})+
        #[diagnostic::do_not_recommend]
        impl<T: $marker> $marker for Option<T> {}
        #[diagnostic::do_not_recommend]
        impl<T: $marker, const N: usize> $marker for [T; N] {}
    };
}

mark!(Stepped: f32, f64, Vec2, Vec3, Vec4, Quat);
mark!(Interpolated: f32, f64, Vec2, Vec3, Vec4, Quat, Transform);

#[diagnostic::do_not_recommend]
impl<T: Stepped> Stepped for Vec<T> {}
