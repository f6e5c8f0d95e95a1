//! Lets generated code ask what a type implements.
//!
//! An inherent item wins over a trait's, but only where its bounds hold; elsewhere the trait's stands in.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::{Component, Digest, Rewind};

/// Questions about the type `T`.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Probe<T> {
    /// The value to ask through methods.
    pub const IT: Self = Self(PhantomData);
}

impl<T: Clone> Probe<T> {
    /// Copies by `Clone`.
    pub const REWIND: Rewind<T> = Rewind { clone: Some(T::clone), clone_from: Some(T::clone_from), ..Rewind::NEVER };
}

/// The answers of [`Probe`] for a type that is not `Clone`.
pub trait ProbeFallback<T> {
    /// Cannot copy.
    const REWIND: Rewind<T> = Rewind::NEVER;
}

impl<T> ProbeFallback<T> for Probe<T> {}

/// A value that is hashed if it is `Debug`.
pub struct Field<'a, T>(pub &'a T);

impl<T: Debug> Field<'_, T> {
    /// Adds the value.
    #[inline]
    pub fn digest(self, digest: &mut Digest) {
        digest.debug(self.0);
    }
}

impl<T: Component> Field<'_, T> {
    /// Adds a base, field by field.
    #[inline]
    pub fn digest_base(self, digest: &mut Digest) {
        T::REWIND.digest(self.0, digest);
    }
}

/// The answers of [`Field`] where its own do not apply.
pub trait FieldFallback: Sized {
    /// Adds nothing.
    #[inline]
    fn digest(self, _: &mut Digest) {}

    /// Adds nothing.
    fn digest_base(self, _: &mut Digest) {}
}

impl<T> FieldFallback for Field<'_, T> {}
