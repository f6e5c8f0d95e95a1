//! Components that are added together.
#![allow(unsafe_code)]

use std::any::Any;

use super::storage::{At, Storage};
use crate::registry::{Component, ComponentType};

/// A component, or a tuple of up to 15 bundles.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component or a tuple of components",
    label = "cannot be added to an entity",
    note = "write `#[derive(Component)]` or `#[hybrid_component]` above each type"
)]
pub trait Bundle: sealed::Sealed {}

#[diagnostic::do_not_recommend]
impl<B: sealed::Sealed> Bundle for B {}

pub(super) mod sealed {
    use super::{At, ComponentType, Storage};

    /// A way to reach the storage that cannot be named outside this crate.
    pub struct Target<'a>(pub(in crate::ecs) &'a mut Storage, pub(in crate::ecs) At);

    pub trait Sealed: Sized + 'static {
        /// A pointer for each component.
        type Pointers: Copy;

        fn types(types: &mut Vec<&'static ComponentType>);

        /// Takes one pointer for each of [`Self::types`], in that order.
        fn pointers(next: &mut impl FnMut() -> *mut u8) -> Self::Pointers;

        /// # Safety
        ///
        /// Each pointer is that of a column of its type, whose `row` is unused memory.
        unsafe fn write(self, pointers: Self::Pointers, row: usize);

        /// The fast path for a bundle that is one sparse component. Returns the bundle if that does not apply.
        #[inline(always)]
        fn insert_sparse(self, _: Target<'_>) -> Result<(), Self> {
            Err(self)
        }
    }
}

impl<T: Component> sealed::Sealed for T {
    type Pointers = *mut T;

    fn types(types: &mut Vec<&'static ComponentType>) {
        types.push(ComponentType::of::<T>());
    }

    #[inline(always)]
    fn pointers(next: &mut impl FnMut() -> *mut u8) -> *mut T {
        next().cast()
    }

    #[inline(always)]
    unsafe fn write(self, column: *mut T, row: usize) {
        // SAFETY: the caller's promise.
        unsafe { column.add(row).write(self) };
    }

    #[inline(always)]
    fn insert_sparse(self, target: sealed::Target<'_>) -> Result<(), Self> {
        target.0.insert_sparse(target.1.index, self)
    }
}

macro_rules! tuple_bundle {
    ($($B:ident $n:tt),*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($B: sealed::Sealed),*> sealed::Sealed for ($($B,)*) {
            type Pointers = ($($B::Pointers,)*);

            fn types(types: &mut Vec<&'static ComponentType>) {
                $($B::types(types);)*
            }

            #[inline(always)]
            fn pointers(next: &mut impl FnMut() -> *mut u8) -> Self::Pointers {
                ($($B::pointers(next),)*)
            }

            #[inline(always)]
            unsafe fn write(self, pointers: Self::Pointers, row: usize) {
                // SAFETY: the caller's promise, for each part.
                unsafe { $(self.$n.write(pointers.$n, row);)* }
            }
        }
    };
}

for_tuples!(tuple_bundle);

/// Any component behind a box. `dyn` pool traits are this too.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    label = "only components can implement a pool trait",
    note = "write `#[hybrid_component]` above `{Self}`"
)]
pub trait AnyComponent: Any + Send + Sync {
    /// The concrete type of this value.
    fn component_type(&self) -> &'static ComponentType;

    #[doc(hidden)]
    fn __into_any(self: Box<Self>) -> Box<dyn Any>;
}

#[diagnostic::do_not_recommend]
impl<T: Component> AnyComponent for T {
    fn component_type(&self) -> &'static ComponentType {
        ComponentType::of::<T>()
    }

    fn __into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
