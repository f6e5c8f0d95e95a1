//! The types that hold other replicated values.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::sync::Arc;

use super::words::{Reader, Writer};
use super::{EXACT, Interpolated, Replicate, Stepped, layout};
use crate::net::wire::Word;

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

macro_rules! tuples {
    ($(($($T:ident $n:tt),*))+) => {$(
        #[diagnostic::do_not_recommend]
        #[allow(unused_variables, reason = "`()` has no parts")]
        impl<$($T: Replicate),*> Replicate for ($($T,)*) {
            const LAYOUT: u64 = layout("tuple", &[$($T::LAYOUT),*]);
            const BLENDS: bool = false $(|| $T::BLENDS)*;

            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                $(self.$n.to_words(out, step);)*
            }

            fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
                Some(($($T::from_words(from, step)?,)*))
            }

            fn take_sent(&mut self, sent: &mut Self) {
                $(self.$n.take_sent(&mut sent.$n);)*
            }

            fn blend_between(&mut self, from: &Self, to: &Self, progress: f32) {
                $(self.$n.blend_between(&from.$n, &to.$n, progress);)*
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($T: Stepped),*> Stepped for ($($T,)*) {}
        #[diagnostic::do_not_recommend]
        impl<$($T: Interpolated),*> Interpolated for ($($T,)*) {}
    )+};
}

tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + 'static> Replicate for PhantomData<T> {
    const LAYOUT: u64 = <()>::LAYOUT;

    fn to_words(&self, _: &mut Writer<'_>, _: f64) {}

    fn from_words(_: &mut Reader<'_>, _: f64) -> Option<Self> {
        Some(Self)
    }
}

macro_rules! pointers {
    ($($Pointer:ident),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Replicate> Replicate for $Pointer<T> {
            const LAYOUT: u64 = T::LAYOUT;

            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                T::to_words(self, out, step);
            }

            fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
                T::from_words(from, step).map(Self::new)
            }
        }
    )+};
}

pointers!(Box, Arc);

macro_rules! lists {
    ($($List:ident),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Replicate> Replicate for $List<T> {
            const LAYOUT: u64 = layout("Vec", &[T::LAYOUT]);

            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                out.word(self.len() as Word);
                self.iter().for_each(|item| item.to_words(out, step));
            }

            fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
                from.elements(|from| T::from_words(from, step))
            }
        }
    )+};
}

lists!(Vec, VecDeque);

/// A step rounds the values, and never the keys.
macro_rules! maps_and_sets {
    ($Map:ident, $Set:ident, $($S:ident)?, $($Key:tt)+) => {
        #[diagnostic::do_not_recommend]
        impl<K: Replicate + $($Key)+, V: Replicate $(, $S: BuildHasher + Default + 'static)?> Replicate
            for $Map<K, V $(, $S)?>
        {
            const LAYOUT: u64 = layout("map", &[K::LAYOUT, V::LAYOUT]);

            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                write_entries(self.iter(), out, step);
            }

            fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self> {
                from.elements(|from| Some((K::from_words(from, EXACT)?, V::from_words(from, step)?)))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<K, V: Stepped $(, $S)?> Stepped for $Map<K, V $(, $S)?> {}

        #[diagnostic::do_not_recommend]
        impl<K: Replicate + $($Key)+ $(, $S: BuildHasher + Default + 'static)?> Replicate for $Set<K $(, $S)?> {
            const LAYOUT: u64 = layout("set", &[K::LAYOUT]);

            fn to_words(&self, out: &mut Writer<'_>, step: f64) {
                write_entries(self.iter().map(|key| (key, &())), out, step);
            }

            fn from_words(from: &mut Reader<'_>, _: f64) -> Option<Self> {
                from.elements(|from| K::from_words(from, EXACT))
            }
        }
    };
}

maps_and_sets!(HashMap, HashSet, S, Eq + Hash);
maps_and_sets!(BTreeMap, BTreeSet,, Ord);

fn write_entries<'a, K: Replicate, V: Replicate>(
    entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    out: &mut Writer<'_>,
    step: f64,
) {
    out.word(entries.len() as Word);
    for (key, value) in out.in_order(entries) {
        key.to_words(out, EXACT);
        value.to_words(out, step);
    }
}

/// Implements the marker trait for each container whose element has it.
macro_rules! pass_on {
    ($marker:ident: $($Holder:ident),+) => {
        $(#[diagnostic::do_not_recommend] impl<T: $marker> $marker for $Holder<T> {})+
        #[diagnostic::do_not_recommend]
        impl<T: $marker, const N: usize> $marker for [T; N] {}
    };
}

pass_on!(Stepped: Option, Vec, VecDeque, Box, Arc);
pass_on!(Interpolated: Option);
