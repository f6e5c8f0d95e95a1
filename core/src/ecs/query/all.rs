//! Every instance that one entity has in a `multiple` pool.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::access::{Access, Target};
use super::data::{Param, RawItem, RawSharedItem};
use super::fetch::{Env, Fetch, PerEntity, ReadOnlyFetch};
use crate::ecs::storage::{At, Finder, Instances};
use crate::registry::{PoolType, Pooled};

/// In a query, `All<&dyn T>` or `All<&mut dyn T>` matches the entities that have any implementor of `T`, and
/// iterates over them: those in table storage by name, then the sparse ones.
pub struct All<R> {
    /// Its true lifetime is that of the reference `R`, not `'static`.
    instances: Instances<'static>,
    now: u64,
    /// Invariant, because the stride depends on the exact type.
    borrow: PhantomData<*mut R>,
}

opaque_debug!([R] All<R>);

/// The fetch of [`All`].
pub struct Every<P: ?Sized, const WRITES: bool>(PhantomData<fn(&P)>);

macro_rules! all {
    ($writes:literal, $($mutable:tt)?) => {
        impl<'a, P: Pooled + ?Sized> Iterator for All<&'a $($mutable)? P> {
            type Item = &'a $($mutable)? P;

            #[inline]
            fn next(&mut self) -> Option<Self::Item> {
                let instance = self.instances.next()?;
                let (view, row) = (instance.view, instance.row);
                // SAFETY: instances of the pool of `P`, each once, which the query lent for `'a`.
                Some(unsafe {
                    &$($mutable)? *if $writes { view.change(row, self.now) } else { view.cursor(row).value::<false>(0) }
                })
            }
        }

        // SAFETY: declares the one pool that it borrows.
        unsafe impl<P: Pooled + ?Sized> Fetch for Every<P, $writes> {
            type Item<'a> = All<&'a $($mutable)? P>;
            type Shared = Every<P, false>;
            type Source<'w> = (Finder<'w>, u64);
            type Cursor<'w> = (Finder<'w>, u64, At);

            fn access(access: &mut Access) {
                access.borrow(Target::Pool(PoolType::of::<P>()), $writes);
            }

            fn source(env: Env<'_>) -> Self::Source<'_> {
                (env.finder::<P>(), env.now)
            }

            fn share<'w>(source: Self::Source<'w>) -> Self::Source<'w> {
                source
            }

            #[inline]
            unsafe fn cursor<'w>((finder, now): &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
                finder.has(at).then_some((*finder, *now, at))
            }

            #[inline]
            unsafe fn item<'a, const PLAIN: bool>(cursor: &Self::Cursor<'_>, offset: usize) -> Self::Item<'a> {
                // The offset is 0 wherever the pool has sparse members, so the entity index stays right for those.
                let (finder, now, at) = *cursor;
                let instances = finder.instances(At { row: at.row + offset as u32, ..at });
                // SAFETY: the world is borrowed for `'a`, which the item carries.
                let instances = unsafe { std::mem::transmute::<Instances<'_>, Instances<'static>>(instances) };
                All { instances, now, borrow: PhantomData }
            }
        }

        // SAFETY: an instance belongs to one entity.
        unsafe impl<P: Pooled + ?Sized> PerEntity for Every<P, $writes> {}

        impl<P: Pooled + ?Sized> Param for All<&$($mutable)? P> {
            type Item<'w> = All<&'w $($mutable)? P>;
            type SharedItem<'w> = All<&'w P>;
            type Raw = Every<P, $writes>;

            pass_through!();
        }
    };
}

all!(false,);
all!(true, mut);

// SAFETY: shared borrows.
unsafe impl<P: Pooled + ?Sized> ReadOnlyFetch for Every<P, false> {}
