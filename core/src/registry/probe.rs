//! Lets generated code ask what a type implements.
//!
//! An inherent item wins over a trait's, but only where its bounds hold; elsewhere the trait's stands in.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;

use super::{Component, FieldVisitor, Rewind};

/// Has inherent items that exist only if `T` implements certain traits.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    /// An instance, for probes that are methods.
    pub const IT: Self = Self(PhantomData);
}

impl<T: Clone> Probe<T> {
    /// Copies by `Clone`.
    pub const REWIND: Rewind<T> = Rewind { clone: Some(T::clone), clone_from: Some(T::clone_from), ..Rewind::NEVER };
}

/// The fallback of [`Probe`] for a type that is not `Clone`.
pub trait ProbeFallback<T> {
    /// Cannot copy.
    const REWIND: Rewind<T> = Rewind::NEVER;
}

impl<T> ProbeFallback<T> for Probe<T> {}

/// What generated code shows fields to. The compiler passes it on with less work than a `&mut dyn FieldVisitor`.
pub struct Fields<'a>(pub &'a mut dyn FieldVisitor);

impl Fields<'_> {
    /// Visits a field whose type is known to be `Debug`, which spares the compiler the probe.
    #[inline]
    pub fn primitive<T: Debug>(&mut self, name: &'static str, value: T) {
        self.0.field(name, &value);
    }
}

/// A value that is visited if it is `Debug`. Its methods have names that no trait of a user's will capture.
pub struct Field<'a, T>(pub &'a T);

impl<T: Debug> Field<'_, T> {
    /// Visits the value.
    #[inline]
    pub fn __visit(self, name: &'static str, fields: &mut Fields<'_>) {
        fields.0.field(name, self.0);
    }
}

impl<T: Component> Field<'_, T> {
    /// Visits a base, field by field.
    #[inline]
    pub fn __visit_base(self, _: &'static str, fields: &mut Fields<'_>) {
        (T::REWIND.fields)(self.0, fields.0);
    }
}

/// The fallback of [`Field`] for a value that is not `Debug`, or not a component. Unlike a trait, it needs no import.
pub struct Unseen;

impl Unseen {
    /// Visits nothing.
    #[inline]
    pub fn __visit(&self, _: &'static str, _: &mut Fields<'_>) {}

    /// Visits nothing.
    pub fn __visit_base(&self, _: &'static str, _: &mut Fields<'_>) {}
}

impl<T> Deref for Field<'_, T> {
    type Target = Unseen;

    #[inline]
    fn deref(&self) -> &Unseen {
        &Unseen
    }
}
