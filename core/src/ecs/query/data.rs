//! What can be asked of an entity.

use super::fetch::{Fetch, PerEntity, Read, ReadOnlyFetch, ReadResource, Write, WriteResource};
use crate::ecs::{Entity, Res, ResMut};
use crate::registry::Unique;

/// What the fetch behind `P` yields.
pub type RawItem<'w, P> = <<P as Param>::Raw as Fetch>::Item<'w>;

/// What the read-only fetch behind `P` yields.
pub type RawSharedItem<'w, P> = <<<P as Param>::Raw as Fetch>::Shared as Fetch>::Item<'w>;

/// What a handler or a behaviour can ask for: any [`QueryData`] of its entity, [`Res`] and [`ResMut`].
///
/// An impl only rearranges borrows that the framework has made and checked, so it cannot be unsound.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be borrowed from an entity",
    label = "not a reference to a component, nor an aspect",
    note = "ask for a component as `&T` or `&mut T`, where `T` has `#[derive(Component)]` or `#[hybrid_component]`",
    note = "ask for a resource as `Res<R>` or `ResMut<R>`"
)]
pub trait Param {
    /// This type, borrowing for `'w`.
    type Item<'w>;
    /// [`Item`](Self::Item) with every borrow shared.
    type SharedItem<'w>;
    #[doc(hidden)]
    type Raw: Fetch;

    #[doc(hidden)]
    fn __assemble<'w>(raw: RawItem<'w, Self>) -> Self::Item<'w>;

    #[doc(hidden)]
    fn __assemble_shared<'w>(raw: RawSharedItem<'w, Self>) -> Self::SharedItem<'w>;
}

/// What a [`Query`](super::Query) can yield: `Entity`, `&T`, `&mut T`, [`All`](super::All), an `Option` or a tuple
/// of those, or a `#[derive(Aspect)]` struct.
#[diagnostic::on_unimplemented(
    message = "a query cannot yield `{Self}`",
    label = "not query data",
    note = "a query yields `Entity`, `&T` and `&mut T` of components and `dyn` pool traits, `All<&dyn T>` of a `multiple` trait, options and tuples of those, and aspects"
)]
pub trait QueryData: Param<Raw: PerEntity> {}

impl<Q: Param<Raw: PerEntity>> QueryData for Q {}

/// Query data with no `&mut` in it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` borrows mutably, but only reading is possible here",
    label = "has a `&mut` in it",
    note = "use `&T`; to write, use `World::query`, or `iter_mut` on a query"
)]
pub trait ReadOnly: Param<Raw: ReadOnlyFetch> {}

#[diagnostic::do_not_recommend]
impl<Q: Param<Raw: ReadOnlyFetch>> ReadOnly for Q {}

impl Param for Entity {
    type Item<'w> = Entity;
    type SharedItem<'w> = Entity;
    type Raw = Entity;

    pass_through!();
}

impl<P: Unique + ?Sized> Param for &P {
    type Item<'w> = &'w P;
    type SharedItem<'w> = &'w P;
    type Raw = Read<P>;

    pass_through!();
}

impl<P: Unique + ?Sized> Param for &mut P {
    type Item<'w> = &'w mut P;
    type SharedItem<'w> = &'w P;
    type Raw = Write<P>;

    pass_through!();
}

impl<R: 'static> Param for Res<'_, R> {
    type Item<'w> = Res<'w, R>;
    type SharedItem<'w> = Res<'w, R>;
    type Raw = ReadResource<R>;

    pass_through!();
}

impl<R: 'static> Param for ResMut<'_, R> {
    type Item<'w> = ResMut<'w, R>;
    type SharedItem<'w> = Res<'w, R>;
    type Raw = WriteResource<R>;

    pass_through!();
}

impl<P: Param> Param for Option<P> {
    type Item<'w> = Option<P::Item<'w>>;
    type SharedItem<'w> = Option<P::SharedItem<'w>>;
    type Raw = Option<P::Raw>;

    #[inline(always)]
    fn __assemble<'w>(raw: RawItem<'w, Self>) -> Self::Item<'w> {
        raw.map(P::__assemble)
    }

    #[inline(always)]
    fn __assemble_shared<'w>(raw: RawSharedItem<'w, Self>) -> Self::SharedItem<'w> {
        raw.map(P::__assemble_shared)
    }
}

macro_rules! tuple_param {
    ($($P:ident $n:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit)]
        impl<$($P: Param),*> Param for ($($P,)*) {
            type Item<'w> = ($($P::Item<'w>,)*);
            type SharedItem<'w> = ($($P::SharedItem<'w>,)*);
            type Raw = ($($P::Raw,)*);

            #[inline(always)]
            fn __assemble<'w>(raw: RawItem<'w, Self>) -> Self::Item<'w> {
                ($($P::__assemble(raw.$n),)*)
            }

            #[inline(always)]
            fn __assemble_shared<'w>(raw: RawSharedItem<'w, Self>) -> Self::SharedItem<'w> {
                ($($P::__assemble_shared(raw.$n),)*)
            }
        }
    };
}

for_tuples!(tuple_param);
