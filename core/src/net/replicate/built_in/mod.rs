//! Replicates Graftwork's own components, which are defined in modules that know nothing of the network.

#[cfg(feature = "physics")]
mod physics;

use super::catalog::{ReplicatedType, ReplicationKind};
use super::{EXACT, Replicate};
use crate::animation::{AmbientClip, Animator, Clip, Tint};
use crate::asset::AssetPath;
use crate::scene::{Name, Prefab};

/// Implements [`Replicate`] with every field exact. A field or variant that is left out does not compile.
macro_rules! replicate_fields {
    ($(enum $Enum:ident { $($number:literal: $Variant:ident { $($field:ident),* }),+ $(,)? })+) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::net::Replicate for $Enum {
            const LAYOUT: u64 = $crate::net::generated::layout(stringify!($($Variant($($field)*))+), &[]);

            fn to_words(&self, out: &mut $crate::net::generated::Writer<'_>, _: f64) {
                match self {$(
                    Self::$Variant { $($field),* } => {
                        out.word($number);
                        $($crate::net::Replicate::to_words($field, out, $crate::net::generated::EXACT);)*
                    }
                )+}
            }

            fn from_words(from: &mut $crate::net::generated::Reader<'_>, _: f64) -> Option<Self> {
                match from.word()? {
                    $($number => Some(Self::$Variant {
                        $($field: $crate::net::Replicate::from_words(from, $crate::net::generated::EXACT)?),*
                    }),)+
                    _ => None,
                }
            }
        }
    )+};
    ($(struct $Struct:ident { $($field:ident),* $(,)? })+) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "a marker has no fields")]
        impl $crate::net::Replicate for $Struct {
            const LAYOUT: u64 = $crate::net::generated::layout(stringify!($($field)*), &[]);

            fn to_words(&self, out: &mut $crate::net::generated::Writer<'_>, _: f64) {
                $($crate::net::Replicate::to_words(&self.$field, out, $crate::net::generated::EXACT);)*
            }

            fn from_words(from: &mut $crate::net::generated::Reader<'_>, _: f64) -> Option<Self> {
                Some(Self { $($field: $crate::net::Replicate::from_words(from, $crate::net::generated::EXACT)?),* })
            }
        }
    )+};
}

pub(crate) use replicate_fields;

/// Implements [`Replicate`] by way of another value.
macro_rules! replicate_as {
    ($($ty:ty: $Other:ty, |$value:ident| $to:expr, |$other:ident| $from:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::net::Replicate for $ty {
            const LAYOUT: u64 =
                $crate::net::generated::layout(stringify!($ty), &[<$Other as $crate::net::Replicate>::LAYOUT]);

            fn to_words(&self, out: &mut $crate::net::generated::Writer<'_>, _: f64) {
                let $value = self;
                $crate::net::Replicate::to_words(&$to, out, $crate::net::generated::EXACT);
            }

            fn from_words(from: &mut $crate::net::generated::Reader<'_>, _: f64) -> Option<Self> {
                let $other = <$Other as $crate::net::Replicate>::from_words(from, $crate::net::generated::EXACT)?;
                $from
            }
        }
    )+};
}

pub(crate) use replicate_as;

replicate_as! {
    Name: String, |name| name.to_string(), |text| Some(Self::new(&text));
    Prefab: String, |prefab| prefab.name().to_owned(), |text| Some(text.as_str().into());
    AssetPath: String, |path| path.to_string(), |text| text.parse().ok();
    Tint: glam::Vec4, |tint| tint.0, |factors| Some(Self(factors));
    AmbientClip: Clip, |ambient| ambient.0, |clip| Self::new(clip).ok();
}

replicate_fields! {
    struct Clip { name, looping, position, rotation, scale, color }
}

/// An animator's words are its clips. Which of them plays is part of the [`activity`](super::activity).
fn animator() -> ReplicatedType {
    let mut ty = ReplicatedType::of_presence::<Animator>(ReplicationKind::BuiltIn, |world, entity, from| {
        let clips = Vec::<Clip>::from_words(from, EXACT).ok_or_else(super::catalog::nonsense::<Animator>)?;
        world.insert(entity, Animator::new(clips)?)
    });
    ty.encode = |world, entity, out| {
        let Some(animator) = world.get_optional::<Animator>(entity) else { return false };
        animator.clips().len().to_words(out, EXACT);
        animator.clips().iter().for_each(|clip| clip.to_words(out, EXACT));
        true
    };
    ty
}

/// A tint that an animator drives is not sent, since each side's animator sets it, unless a recording is shown.
fn tint() -> ReplicatedType {
    let mut ty = ReplicatedType::of_look::<Tint>();
    ty.encode = |world, entity, out| {
        let tint = world.get_optional::<Tint>(entity);
        let is_animated = |it: &Animator| it.clips().iter().any(|clip| !clip.color.is_empty());
        let tint =
            tint.filter(|_| world.is_silent() || !world.get_optional::<Animator>(entity).is_some_and(is_animated));
        tint.map(|it| it.to_words(out, EXACT)).is_some()
    };
    ty
}

pub(super) fn types() -> impl Iterator<Item = ReplicatedType> {
    let types = [
        ReplicatedType::of_look::<Name>(),
        ReplicatedType::of_look::<AmbientClip>(),
        tint(),
        animator(),
        ReplicatedType::of::<crate::net::PredictedBy>(ReplicationKind::BuiltIn),
    ];
    #[cfg(feature = "physics")]
    let types = types.into_iter().chain(physics::types());
    types.into_iter()
}
