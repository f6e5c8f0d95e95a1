//! What `#[system]` needs to give one error for a component that a query names without `&`.

use super::Param;
use crate::registry::generated::Probe;

/// `T` if a query can yield it, and else the reference that was meant.
pub type Repaired<T, const IS_QUERY_DATA: bool> = <Verdict<IS_QUERY_DATA> as Repair<T>>::Data;

/// Chooses an impl of [`Repair`].
pub struct Verdict<const IS_QUERY_DATA: bool>;

/// See [`Repaired`].
pub trait Repair<T> {
    /// What the query is given.
    type Data;
}

impl<T> Repair<T> for Verdict<true> {
    type Data = T;
}

impl<T: 'static> Repair<T> for Verdict<false> {
    type Data = &'static mut T;
}

impl<T: Param> Probe<T> {
    /// Takes precedence over the constant of [`NotQueryData`].
    pub const IS_QUERY_DATA: bool = true;
}

/// The fallback of [`Probe`] for a type that is not a [`Param`].
pub trait NotQueryData {
    /// Always false.
    const IS_QUERY_DATA: bool = false;
}

impl<T> NotQueryData for Probe<T> {}

/// Fails to compile unless `T` is a [`Param`], which reports the mistake once.
pub const fn check_query_data<T: Param>() {}
