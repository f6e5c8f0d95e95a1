//! How a type's values are copied and read for checkpoints.

use std::fmt::Debug;

use super::Digest;

/// Visits each of a value's fields that is `Debug`. The state hash and the inspector both read values this way.
#[doc(hidden)]
pub trait FieldVisitor {
    /// Visits an enum's variant, before its fields.
    fn variant(&mut self, number: usize, name: &'static str);

    /// Visits one field. `name` is empty for a tuple's field, and for a value that is shown whole.
    fn field(&mut self, name: &'static str, value: &dyn Debug);
}

impl FieldVisitor for Digest {
    fn variant(&mut self, number: usize, _: &'static str) {
        self.debug(&number);
    }

    fn field(&mut self, _: &'static str, value: &dyn Debug) {
        self.debug(value);
    }
}

/// Whether and how a `T` goes into a checkpoint. The macros fill it in.
#[doc(hidden)]
pub struct Rewind<T> {
    pub clone: Option<fn(&T) -> T>,
    pub clone_from: Option<fn(&mut T, &T)>,
    pub fields: fn(&T, &mut dyn FieldVisitor),
    pub outside: bool,
    pub skip_save: bool,
}

impl<T> Clone for Rewind<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rewind<T> {}

impl<T> Rewind<T> {
    /// For a type that is not `Clone`.
    pub const NEVER: Self = Self { clone: None, clone_from: None, fields: |_, _| {}, outside: false, skip_save: false };

    #[must_use]
    pub const fn with_fields(self, fields: fn(&T, &mut dyn FieldVisitor)) -> Self {
        Self { fields, ..self }
    }

    #[must_use]
    pub const fn outside(self) -> Self {
        Self { outside: true, ..self }
    }

    #[must_use]
    pub const fn skip_save(self) -> Self {
        Self { skip_save: true, ..self }
    }

    #[inline]
    pub fn copy(&self, value: &T) -> Option<T> {
        self.clone.map(|clone| clone(value))
    }

    pub fn digest(&self, value: &T, digest: &mut Digest) {
        (self.fields)(value, digest);
    }
}

/// The [`Rewind`] of a type whose fields are not known: it is hashed if it is `Debug`.
#[doc(hidden)]
#[macro_export]
macro_rules! __rewind_of {
    ($type:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::ProbeFallback as _;
        $crate::__private::Probe::<$type>::REWIND.with_fields(|value, visitor| {
            $crate::__private::Field(value).__visit("", &mut $crate::__private::Fields(visitor))
        })
    }};
}
