//! Turns a row of storage into borrows. Only this crate can name or implement these traits.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ptr::NonNull;

use super::access::{Access, Target};
use crate::ecs::storage::{At, Cursor, Finder, Storage};
use crate::ecs::{Entity, Res, ResMut, World};
use crate::registry::{ComponentType, PoolType, Pooled};

/// The world and the settings from which a fetch builds its source.
#[derive(Clone, Copy)]
pub struct Env<'w> {
    pub(super) world: &'w World,
    /// The change tick that writes record.
    pub(super) now: u64,
    /// Which implementor of a `multiple` trait a [`Receiver`] is after.
    pub(crate) receiver: Option<&'static ComponentType>,
}

impl<'w> Env<'w> {
    #[inline(always)]
    pub(crate) fn new(world: &'w World, now: u64) -> Self {
        Self { world, now, receiver: None }
    }

    #[inline(always)]
    pub(super) fn finder<P: Pooled + ?Sized>(&self) -> Finder<'w> {
        self.world.storage.finder_of::<P>()
    }
}

/// # Safety
///
/// `access` declares every borrow that an item makes, `Shared` borrows the same things without writing, and
/// `IS_LASTING` is true only as it says.
pub unsafe trait Fetch {
    type Item<'a>;
    type Shared: ReadOnlyFetch;
    /// What is looked up once for a whole query.
    type Source<'w>: Copy;
    /// Points at one row. Unless a sparse set is involved, it reaches the rest of that table too.
    type Cursor<'w>: Copy;
    /// Whether an item has a trait object.
    const IS_DYNAMIC: bool = false;
    /// Whether a cursor at row 0 also reaches the rows that are added later, until a column or a resource moves.
    const IS_LASTING: bool = false;

    fn access(access: &mut Access);

    fn source(env: Env<'_>) -> Self::Source<'_>;

    fn share<'w>(source: Self::Source<'w>) -> <Self::Shared as Fetch>::Source<'w>;

    /// `None` if the entity lacks something.
    ///
    /// # Safety
    ///
    /// `at` is the place of a living entity in the source's world, or [`At::NOWHERE`].
    unsafe fn cursor<'w>(source: &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>>;

    /// Whether the rows are packed as in slices, and no write has to update a change tick.
    #[inline(always)]
    fn is_plain(_: &Self::Cursor<'_>) -> bool {
        true
    }

    /// # Safety
    ///
    /// The cursor reaches the row `offset` further on, and is plain if `PLAIN`. For `'a` the world is borrowed, and
    /// nobody else holds what `access` declares in a way that conflicts.
    unsafe fn item<'a, const PLAIN: bool>(cursor: &Self::Cursor<'_>, offset: usize) -> Self::Item<'a>;
}

/// # Safety
///
/// Items only read.
pub unsafe trait ReadOnlyFetch: Fetch {}

/// # Safety
///
/// The items of different entities borrow different things.
#[diagnostic::on_unimplemented(
    message = "a query yields what an entity has, and so no resource",
    label = "has a `Res` or a `ResMut` in it",
    note = "ask for the resource as a parameter of its own"
)]
pub unsafe trait PerEntity: Fetch {}

// SAFETY: borrows nothing.
unsafe impl Fetch for Entity {
    type Item<'a> = Entity;
    type Shared = Self;
    type Source<'w> = Rows<'w>;
    type Cursor<'w> = EntityCursor<'w>;

    fn access(_: &mut Access) {}

    #[inline(always)]
    fn source(env: Env<'_>) -> Rows<'_> {
        Rows(&env.world.storage)
    }

    #[inline(always)]
    fn share<'w>(source: Self::Source<'w>) -> Self::Source<'w> {
        source
    }

    #[inline(always)]
    unsafe fn cursor<'w>(source: &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
        let table = source.0.tables.get(at.table as usize)?;
        // SAFETY: the caller's promise.
        let indices = unsafe { table.indices.get_unchecked(at.row as usize..) };
        Some(EntityCursor { indices, records: source.0.entities.records() })
    }

    #[inline(always)]
    unsafe fn item<'a, const PLAIN: bool>(cursor: &Self::Cursor<'_>, offset: usize) -> Self::Item<'a> {
        // SAFETY: the row exists, and every row's entity has a record, whose generation is never 0.
        unsafe {
            let index = *cursor.indices.get_unchecked(offset);
            Entity::new(index, NonZeroU32::new_unchecked(cursor.records.get_unchecked(index as usize).generation()))
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rows<'w>(&'w Storage);

#[derive(Clone, Copy)]
pub struct EntityCursor<'w> {
    indices: &'w [u32],
    records: &'w [crate::ecs::storage::EntityRecord],
}

/// The fetch of `&P`.
pub struct Read<P: ?Sized>(PhantomData<fn(&P)>);

// SAFETY: declares the one pool that it reads.
unsafe impl<P: Pooled + ?Sized> Fetch for Read<P> {
    type Item<'a> = &'a P;
    type Shared = Self;
    type Source<'w> = Finder<'w>;
    type Cursor<'w> = Cursor<P>;
    const IS_DYNAMIC: bool = P::POOL.size().is_none();
    const IS_LASTING: bool = true;

    fn access(access: &mut Access) {
        access.borrow(Target::Pool(PoolType::of::<P>()), false);
    }

    #[inline(always)]
    fn source(env: Env<'_>) -> Finder<'_> {
        env.finder::<P>()
    }

    #[inline(always)]
    fn share<'w>(source: Self::Source<'w>) -> Self::Source<'w> {
        source
    }

    #[inline(always)]
    unsafe fn cursor<'w>(finder: &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
        // SAFETY: the finder of `P` gives a view of that pool, and a row of it.
        finder.find::<P>(at).map(|(view, row)| unsafe { view.cursor(row) })
    }

    #[inline(always)]
    fn is_plain(cursor: &Cursor<P>) -> bool {
        cursor.is_packed()
    }

    #[inline(always)]
    unsafe fn item<'a, const PLAIN: bool>(cursor: &Cursor<P>, offset: usize) -> &'a P {
        // SAFETY: the caller's promise.
        unsafe { &*cursor.value::<PLAIN>(offset) }
    }
}

/// The fetch of `&mut P`.
pub struct Write<P: ?Sized>(PhantomData<fn(&P)>);

// SAFETY: declares the one pool that it writes.
unsafe impl<P: Pooled + ?Sized> Fetch for Write<P> {
    type Item<'a> = &'a mut P;
    type Shared = Read<P>;
    type Source<'w> = (Finder<'w>, u64);
    type Cursor<'w> = (Cursor<P>, u64);
    const IS_DYNAMIC: bool = Read::<P>::IS_DYNAMIC;
    const IS_LASTING: bool = true;

    fn access(access: &mut Access) {
        access.borrow(Target::Pool(PoolType::of::<P>()), true);
    }

    #[inline(always)]
    fn source(env: Env<'_>) -> Self::Source<'_> {
        (env.finder::<P>(), env.now)
    }

    #[inline(always)]
    fn share<'w>(source: Self::Source<'w>) -> Finder<'w> {
        source.0
    }

    #[inline(always)]
    unsafe fn cursor<'w>((finder, now): &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
        // SAFETY: the finder of `P` gives a view of that pool, and a row of it.
        finder.find::<P>(at).map(|(view, row)| (unsafe { view.cursor_mut(row, *now) }, *now))
    }

    #[inline(always)]
    fn is_plain((cursor, _): &Self::Cursor<'_>) -> bool {
        cursor.is_packed() && !cursor.is_tracked()
    }

    #[inline(always)]
    unsafe fn item<'a, const PLAIN: bool>((cursor, now): &Self::Cursor<'_>, offset: usize) -> &'a mut P {
        // SAFETY: the caller's promise.
        unsafe {
            if !PLAIN && let Some(ticks) = cursor.change_ticks(offset) {
                ticks.changed.set(*now);
            }
            &mut *cursor.value::<PLAIN>(offset)
        }
    }
}

/// The `&mut self` of a handler: like [`Write`], but in a `multiple` pool the instance of one given type.
pub struct Receiver<P: ?Sized>(PhantomData<fn(&P)>);

// SAFETY: as for `Write`.
unsafe impl<P: Pooled + ?Sized> Fetch for Receiver<P> {
    type Item<'a> = &'a mut P;
    type Shared = Read<P>;
    type Source<'w> = (<Write<P> as Fetch>::Source<'w>, Option<&'static ComponentType>);
    type Cursor<'w> = <Write<P> as Fetch>::Cursor<'w>;
    const IS_LASTING: bool = true;

    fn access(access: &mut Access) {
        Write::<P>::access(access);
    }

    #[inline(always)]
    fn source(env: Env<'_>) -> Self::Source<'_> {
        (Write::<P>::source(env), env.receiver)
    }

    fn share<'w>(source: Self::Source<'w>) -> Finder<'w> {
        source.0.0
    }

    #[inline(always)]
    unsafe fn cursor<'w>((source, ty): &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
        if !P::POOL.multiple {
            // SAFETY: the caller's promise.
            return unsafe { Write::<P>::cursor(source, at) };
        }
        let instance = source.0.instances(at).find(|instance| Some(instance.ty()) == *ty)?;
        // SAFETY: the finder of `P` gives a view of that pool, and a row of it.
        Some((unsafe { instance.view.cursor_mut(instance.row, source.1) }, source.1))
    }

    #[inline(always)]
    fn is_plain(cursor: &Self::Cursor<'_>) -> bool {
        Write::<P>::is_plain(cursor)
    }

    #[inline(always)]
    unsafe fn item<'a, const PLAIN: bool>(cursor: &Self::Cursor<'_>, offset: usize) -> &'a mut P {
        // SAFETY: the caller's promise.
        unsafe { Write::<P>::item::<PLAIN>(cursor, offset) }
    }
}

macro_rules! resource_fetch {
    ($Fetch:ident, $Item:ident, $writes:literal, $($mutable:tt)?) => {
        pub struct $Fetch<R>(PhantomData<fn(&R)>);

        // SAFETY: declares the one resource that it borrows.
        unsafe impl<R: 'static> Fetch for $Fetch<R> {
            type Item<'a> = $Item<'a, R>;
            type Shared = ReadResource<R>;
            type Source<'w> = Option<NonNull<R>>;
            type Cursor<'w> = NonNull<R>;
            const IS_LASTING: bool = true;

            fn access(access: &mut Access) {
                access.borrow(Target::resource::<R>(), $writes);
            }

            #[inline(always)]
            fn source(env: Env<'_>) -> Self::Source<'_> {
                env.world.resource_pointer()
            }

            fn share<'w>(source: Self::Source<'w>) -> Self::Source<'w> {
                source
            }

            #[inline(always)]
            unsafe fn cursor<'w>(source: &Self::Source<'w>, _: At) -> Option<Self::Cursor<'w>> {
                *source
            }

            #[inline(always)]
            unsafe fn item<'a, const PLAIN: bool>(resource: &NonNull<R>, _: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                $Item(unsafe { &$($mutable)? *resource.as_ptr() })
            }
        }
    };
}

resource_fetch!(ReadResource, Res, false,);
resource_fetch!(WriteResource, ResMut, true, mut);

// SAFETY: declares the borrows of `R`.
unsafe impl<R: Fetch> Fetch for Option<R> {
    type Item<'a> = Option<R::Item<'a>>;
    type Shared = Option<R::Shared>;
    type Source<'w> = R::Source<'w>;
    type Cursor<'w> = Option<R::Cursor<'w>>;
    const IS_LASTING: bool = R::IS_LASTING;

    fn access(access: &mut Access) {
        access.optional(R::access);
    }

    #[inline(always)]
    fn source(env: Env<'_>) -> Self::Source<'_> {
        R::source(env)
    }

    #[inline(always)]
    fn share<'w>(source: Self::Source<'w>) -> <R::Shared as Fetch>::Source<'w> {
        R::share(source)
    }

    #[inline(always)]
    unsafe fn cursor<'w>(source: &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
        // SAFETY: the caller's promise.
        Some(unsafe { R::cursor(source, at) })
    }

    #[inline(always)]
    fn is_plain(cursor: &Self::Cursor<'_>) -> bool {
        cursor.as_ref().is_none_or(R::is_plain)
    }

    #[inline(always)]
    unsafe fn item<'a, const PLAIN: bool>(cursor: &Self::Cursor<'_>, offset: usize) -> Self::Item<'a> {
        // SAFETY: the caller's promise.
        cursor.as_ref().map(|cursor| unsafe { R::item::<PLAIN>(cursor, offset) })
    }
}

/// Matches what `R` does, and borrows nothing.
pub(super) struct Present<R>(PhantomData<R>);

// SAFETY: borrows nothing.
unsafe impl<R: ReadOnlyFetch> Fetch for Present<R> {
    type Item<'a> = ();
    type Shared = Self;
    type Source<'w> = R::Source<'w>;
    type Cursor<'w> = ();

    fn access(access: &mut Access) {
        R::access(access);
    }

    fn source(env: Env<'_>) -> Self::Source<'_> {
        R::source(env)
    }

    fn share<'w>(source: Self::Source<'w>) -> Self::Source<'w> {
        source
    }

    #[inline(always)]
    unsafe fn cursor<'w>(source: &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
        // SAFETY: the caller's promise.
        unsafe { R::cursor(source, at) }.map(drop)
    }

    #[inline(always)]
    unsafe fn item<'a, const PLAIN: bool>((): &(), _: usize) -> Self::Item<'a> {}
}

macro_rules! tuple_fetch {
    ($($R:ident $n:tt),*) => {
        // SAFETY: declares the borrows of each part.
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe impl<$($R: Fetch),*> Fetch for ($($R,)*) {
            type Item<'a> = ($($R::Item<'a>,)*);
            type Shared = ($($R::Shared,)*);
            type Source<'w> = ($($R::Source<'w>,)*);
            type Cursor<'w> = ($($R::Cursor<'w>,)*);
            const IS_DYNAMIC: bool = false $(|| $R::IS_DYNAMIC)*;
            const IS_LASTING: bool = true $(&& $R::IS_LASTING)*;

            fn access(access: &mut Access) {
                $($R::access(access);)*
            }

            #[inline(always)]
            fn source(env: Env<'_>) -> Self::Source<'_> {
                ($($R::source(env),)*)
            }

            #[inline(always)]
            fn share<'w>(source: Self::Source<'w>) -> <Self::Shared as Fetch>::Source<'w> {
                ($($R::share(source.$n),)*)
            }

            #[inline(always)]
            unsafe fn cursor<'w>(source: &Self::Source<'w>, at: At) -> Option<Self::Cursor<'w>> {
                // SAFETY: the caller's promise.
                Some(unsafe { ($($R::cursor(&source.$n, at)?,)*) })
            }

            #[inline(always)]
            fn is_plain(cursor: &Self::Cursor<'_>) -> bool {
                true $(&& $R::is_plain(&cursor.$n))*
            }

            #[inline(always)]
            unsafe fn item<'a, const PLAIN: bool>(cursor: &Self::Cursor<'_>, offset: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise.
                unsafe { ($($R::item::<PLAIN>(&cursor.$n, offset),)*) }
            }
        }

        // SAFETY: every part only reads.
        unsafe impl<$($R: ReadOnlyFetch),*> ReadOnlyFetch for ($($R,)*) {}
        // SAFETY: every part keeps to its entity.
        unsafe impl<$($R: PerEntity),*> PerEntity for ($($R,)*) {}
    };
}

for_tuples!(tuple_fetch);

// SAFETY: borrows nothing.
unsafe impl ReadOnlyFetch for Entity {}
// SAFETY: borrows nothing.
unsafe impl<R: ReadOnlyFetch> ReadOnlyFetch for Present<R> {}
// SAFETY: a shared borrow.
unsafe impl<P: Pooled + ?Sized> ReadOnlyFetch for Read<P> {}
// SAFETY: a shared borrow.
unsafe impl<R: 'static> ReadOnlyFetch for ReadResource<R> {}
// SAFETY: as `R`.
unsafe impl<R: ReadOnlyFetch> ReadOnlyFetch for Option<R> {}

// SAFETY: borrows nothing.
unsafe impl PerEntity for Entity {}
// SAFETY: an instance belongs to one entity.
unsafe impl<P: Pooled + ?Sized> PerEntity for Read<P> {}
// SAFETY: an instance belongs to one entity.
unsafe impl<P: Pooled + ?Sized> PerEntity for Write<P> {}
// SAFETY: as `R`.
unsafe impl<R: PerEntity> PerEntity for Option<R> {}
