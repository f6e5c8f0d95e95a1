//! The traits that the component macros implement.
#![allow(unsafe_code)]

use super::declaration::{Declaration, declared_rewind};
use super::description::{Description, PoolDescription};
use super::inherit::Key;
use super::probe::Fields;
use super::slot::Slot;
use super::types::register;
use super::{PoolType, Rewind};

/// Caches a type's pool.
pub type PoolSlot = Slot<PoolType>;

/// Data that an entity can hold. Implement it with `#[derive(Component)]` or `#[hybrid_component]`.
///
/// # Safety
///
/// Only the macros implement this. Checkpoints trust the hidden declaration to be that of `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "not a component",
    note = "write `#[derive(Component)]` above a struct or enum, or `#[hybrid_component]` above a base type or a trait"
)]
pub unsafe trait Component: Sized + Send + Sync + 'static {
    /// The type of the `#[base]` field.
    #[doc(hidden)]
    type Base;
    /// Whether other types may have this one as their base.
    #[doc(hidden)]
    const EXTENSIBLE: bool = false;
    #[doc(hidden)]
    const DECLARATION: Declaration;
    #[doc(hidden)]
    const REWIND: Rewind<Self> = declared_rewind();
    #[doc(hidden)]
    const DESCRIPTION: &'static Description<Self> = &Description::new(&[]);

    /// Visits each field that is `Debug`.
    #[doc(hidden)]
    fn __fields(&self, _: &mut Fields<'_>) {}

    /// Visits each field of both values.
    #[cfg(feature = "net")]
    #[doc(hidden)]
    fn __pair(&mut self, _: &mut Self, _: &mut super::pairs::Pairs<'_>) {}

    #[doc(hidden)]
    fn __base(&self) -> Option<&Self::Base> {
        None
    }

    #[doc(hidden)]
    fn __base_mut(&mut self) -> Option<&mut Self::Base> {
        None
    }
}

/// A `#[hybrid_component]` struct, which others may have as their `#[base]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a base",
    label = "not a hybrid component",
    note = "write `#[hybrid_component]` above `{Self}`, in place of `#[derive(Component)]`"
)]
pub trait Hybrid: Component {}

/// What has a pool: a component, or `dyn Trait` for a `#[hybrid_component]` or `#[notification]` trait.
///
/// # Safety
///
/// Only the macros implement this. The storage trusts the hidden items to describe `Self`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a pool trait",
    label = "has no pool",
    note = "write `#[derive(Component)]` above a struct or enum, or `#[hybrid_component]` above a base type or a trait"
)]
pub unsafe trait Pooled: 'static {
    #[doc(hidden)]
    const POOL: &'static PoolDescription;

    #[doc(hidden)]
    fn __pool_slot() -> &'static PoolSlot;
}

// SAFETY: a `Description<T>` can only be built from `T` itself.
#[diagnostic::do_not_recommend]
unsafe impl<T: Component> Pooled for T {
    const POOL: &'static PoolDescription = T::DESCRIPTION.pool();

    #[inline(always)]
    fn __pool_slot() -> &'static PoolSlot {
        const { &T::DECLARATION.statics.slot }
    }
}

/// A pool in which an entity has at most one instance: all but `multiple` traits and notifications.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component, or a pool trait with one instance on an entity",
    label = "cannot be borrowed from an entity",
    note = "write `#[derive(Component)]` above a struct or enum, or `#[hybrid_component]` above a base type or a trait",
    note = "a `multiple` trait is read through `All<&dyn Trait>`, and a resource through `Res` or `ResMut`"
)]
pub trait Unique: Pooled {}

#[diagnostic::do_not_recommend]
impl<T: Component> Unique for T {}

/// `dyn Trait`, for a trait that has a pool.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pool trait",
    label = "its declaration has no attribute",
    note = "write `#[hybrid_component]` or `#[notification]` above the trait too"
)]
pub trait PoolTrait: Pooled {
    /// Stands for the trait among its own supertraits, where naming it would be a cycle.
    type Key: Key<Dyn = Self>;
}

/// The base of a component that has none.
pub enum NoBase {}

/// A generic component that names `P` in its own attribute, which is how each instantiation learns of it.
#[diagnostic::on_unimplemented(
    message = "the generic type `{Self}` does not list this impl",
    label = "a generic impl cannot register itself",
    note = "name it where the type is declared: `#[component(implements = (Trait, …))]` for traits, `#[component(listener)]` for a listener"
)]
pub trait Lists<P: ?Sized> {}

/// Fails to compile unless `T` lists `P`.
pub const fn assert_listed<T: Lists<P> + ?Sized, P: ?Sized>() {}

impl PoolType {
    /// The pool of `P`, which is registered now if it is generic and new.
    #[inline]
    pub fn of<P: Pooled + ?Sized>() -> &'static Self {
        Self::entry::<P>().1
    }

    /// Equals `Self::of::<P>().index()`, but needs one load less.
    #[inline(always)]
    pub(crate) fn index_of<P: Pooled + ?Sized>() -> usize {
        Self::entry::<P>().0
    }

    #[inline(always)]
    fn entry<P: Pooled + ?Sized>() -> (usize, &'static Self) {
        P::__pool_slot().get(const { P::POOL.type_id }, || register(P::POOL))
    }
}
