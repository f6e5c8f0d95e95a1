//! What the derive requires of users' types. Each bound is a trait of its own, so that its compile error gives the fix
//! and lists no other types.

use std::fmt::Display;

use super::Authoring;
use super::codec::{Codec, codec, through};

/// The type of a `#[base]` field.
#[diagnostic::on_unimplemented(
    message = "the base `{Self}` cannot be written in a scene",
    label = "this type has no file form",
    note = "add `#[derive(Authoring)]` to `{Self}`, or leave the base out of files with `#[authoring(skip)]`"
)]
pub trait BaseField: Sized + 'static {
    /// How it is read and written.
    fn codec() -> Codec<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Authoring> BaseField for T {
    #[inline]
    fn codec() -> Codec<T> {
        codec()
    }
}

/// The type of a field that files may leave out, with no value given for that case.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no default value for when a file leaves it out",
    label = "this type is not `Default`",
    note = "implement `Default` for it, or give each field a value with `#[authoring(default = …)]`"
)]
pub trait LeftOut {
    /// Its `Default`.
    fn value() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> LeftOut for T {
    #[inline]
    fn value() -> T {
        T::default()
    }
}

/// The `Form` of `#[authoring(via = Form)]` on `T`.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be written as a `{Self}`",
    label = "needs a file form, and a conversion each way",
    note = "`{Self}` must be `Authoring` and `From<&{T}>`; `{T}` must be `From<{Self}>`, or `TryFrom<{Self}>` with an error that is `Display`"
)]
pub trait FormOf<T> {
    /// How `T` is read and written.
    fn codec() -> Codec<T>;
}

#[diagnostic::do_not_recommend]
impl<T: TryFrom<F, Error: Display> + 'static, F: Authoring + for<'a> From<&'a T>> FormOf<T> for F {
    fn codec() -> Codec<T> {
        through::<T, F>()
    }
}
