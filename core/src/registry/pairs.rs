//! Compares and swaps two values of one type field by field, so that a rollback can rewind some fields and keep others.

use std::any::Any;
use std::fmt::Debug;
use std::io::Write;
use std::ops::{Deref, DerefMut};

use super::Component;

/// A bit for each field, a base's among them. The 64th and later fields share the last bit.
pub(crate) type FieldSet = u64;

/// A field whose `Debug` text is longer counts as changed, as formatting it in each tick would be too slow.
const LONGEST_TEXT: usize = 4096;

/// The operations on the values of one type. They do nothing to values of another.
#[derive(Clone, Copy)]
pub(crate) struct Fieldwise {
    pub copy: fn(&dyn Any) -> Option<Box<dyn Any>>,
    pub pair: fn(&mut dyn Any, &mut dyn Any, &mut Pairs<'_>),
}

impl Fieldwise {
    pub const fn of_component<T: Component>() -> Self {
        Self {
            copy: |value| Some(Box::new(T::REWIND.copy(value.downcast_ref()?)?)),
            pair: |a, b, pairs| {
                a.downcast_mut().zip(b.downcast_mut()).into_iter().for_each(|(a, b)| T::__pair(a, b, pairs))
            },
        }
    }

    /// The fields that differ, or that cannot be compared.
    pub fn compare(&self, a: &mut dyn Any, b: &mut dyn Any) -> FieldSet {
        let mut differing = 0;
        (self.pair)(a, b, &mut Pairs::new(Job::Compare(&mut differing)));
        differing
    }

    pub fn swap(&self, a: &mut dyn Any, b: &mut dyn Any, fields: FieldSet) {
        (self.pair)(a, b, &mut Pairs::new(Job::Swap(fields)));
    }

    /// Offers `take` the two values, and then their bases in turn, until it returns true.
    pub fn offer_bases(&self, a: &mut dyn Any, b: &mut dyn Any, take: Offer<'_>) {
        if !take(a, b) {
            (self.pair)(a, b, &mut Pairs::new(Job::Bases(take)));
        }
    }
}

type Offer<'a> = &'a dyn Fn(&mut dyn Any, &mut dyn Any) -> bool;

/// What generated code shows each pair of fields to.
pub struct Pairs<'a> {
    job: Job<'a>,
    /// The next field's bit.
    field: FieldSet,
}

enum Job<'a> {
    Compare(&'a mut FieldSet),
    Swap(FieldSet),
    Bases(Offer<'a>),
}

impl<'a> Pairs<'a> {
    fn new(job: Job<'a>) -> Self {
        Self { job, field: 1 }
    }

    /// Visits fields whose type is known to be `PartialEq`, which spares the compiler the probe.
    pub fn primitive<T: PartialEq>(&mut self, a: &mut T, b: &mut T) {
        self.visit(a, b, T::eq);
    }

    fn visit<T>(&mut self, a: &mut T, b: &mut T, is_same: fn(&T, &T) -> bool) {
        match &mut self.job {
            Job::Compare(differing) if !is_same(a, b) => **differing |= self.field,
            Job::Swap(fields) if *fields & self.field != 0 => std::mem::swap(a, b),
            _ => {}
        }
        self.field = self.field.max(self.field << 1);
    }
}

/// One field of two values. It is compared by `PartialEq`, or else by what it dereferences to.
pub struct Pair<'a, T>(ByText<'a, T>);

/// A [`Pair`] that is compared by its `Debug` text.
pub struct ByText<'a, T>(Opaque<'a, T>);

/// A [`Pair`] that cannot be compared.
pub struct Opaque<'a, T>(&'a mut T, &'a mut T);

impl<'a, T> Pair<'a, T> {
    /// The field of each value.
    pub fn of(a: &'a mut T, b: &'a mut T) -> Self {
        Self(ByText(Opaque(a, b)))
    }
}

impl<T: PartialEq> Pair<'_, T> {
    /// Visits the pair.
    pub fn __visit(&mut self, pairs: &mut Pairs<'_>) {
        pairs.visit(self.0.0.0, self.0.0.1, T::eq);
    }
}

impl<T: Component> Pair<'_, T> {
    /// Visits two bases, field by field.
    pub fn __visit_base(&mut self, pairs: &mut Pairs<'_>) {
        let Opaque(a, b) = &mut self.0.0;
        if !matches!(pairs.job, Job::Bases(take) if take(*a, *b)) {
            a.__pair(b, pairs);
        }
    }
}

impl<T: Debug> ByText<'_, T> {
    /// Visits the pair.
    pub fn __visit(&mut self, pairs: &mut Pairs<'_>) {
        pairs.visit(self.0.0, self.0.1, |a, b| has_same_text(a, b));
    }
}

impl<T> Opaque<'_, T> {
    /// Visits the pair.
    pub fn __visit(&mut self, pairs: &mut Pairs<'_>) {
        pairs.visit(self.0, self.1, |_, _| false);
    }

    /// Visits nothing: a base that is no component has an error of its own.
    pub fn __visit_base(&mut self, _: &mut Pairs<'_>) {}
}

fn has_same_text(a: &dyn Debug, b: &dyn Debug) -> bool {
    let [mut first, mut second] = [[0; LONGEST_TEXT]; 2];
    write!(&mut first[..], "{a:?}").is_ok() && write!(&mut second[..], "{b:?}").is_ok() && first == second
}

macro_rules! falls_back {
    ($($From:ident to $To:ident),*) => {$(
        impl<'a, T> Deref for $From<'a, T> {
            type Target = $To<'a, T>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl<T> DerefMut for $From<'_, T> {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }
    )*};
}

falls_back!(Pair to ByText, ByText to Opaque);
