//! A type's layout and functions with the type erased, built in constants from the type itself.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::any::{Any, TypeId};
use std::marker::PhantomData;
use std::mem::{MaybeUninit, needs_drop};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::component::PoolTrait;
use super::inherit::{Key, Provides};
use super::{Component, FieldVisitor, Hybrid, TypeName};

/// The first panic of users' code in the middle of a storage operation, held until that is complete.
pub(crate) type Panic = Option<Box<dyn Any + Send>>;

/// Drops a number of values that lie one after another.
pub(crate) type DropRows = unsafe fn(*mut u8, usize, &mut Panic);

/// A thin or a wide raw pointer.
#[derive(Clone, Copy)]
pub(crate) struct ErasedPointer([MaybeUninit<*mut u8>; 2]);

impl ErasedPointer {
    pub(crate) fn new<P: ?Sized>(pointer: *mut P) -> Self {
        const { assert!(size_of::<*mut P>() <= size_of::<Self>()) };
        let mut erased = Self([MaybeUninit::uninit(); 2]);
        // SAFETY: the pointer fits, as asserted, and has a pointer's alignment.
        unsafe { erased.0.as_mut_ptr().cast::<*mut P>().write(pointer) };
        erased
    }

    /// # Safety
    ///
    /// This was made from a `*mut P`, or from any thin pointer if `P` is sized.
    #[inline(always)]
    pub(crate) unsafe fn get<P: ?Sized>(&self) -> *mut P {
        // SAFETY: the caller's promise.
        unsafe { self.0.as_ptr().cast::<*mut P>().read() }
    }
}

/// What is known of a pool at compile time.
pub struct PoolDescription {
    pub(crate) name: TypeName,
    pub(crate) type_id: TypeId,
    pub(crate) multiple: bool,
    /// For a trait, the id of `dyn` each trait that it requires.
    pub(crate) supertraits: &'static [TypeId],
    pub(crate) component: Option<Values>,
}

/// How to handle the values of a component type.
#[derive(Clone, Copy)]
pub(crate) struct Values {
    pub layout: Layout,
    pub sparse: bool,
    pub outside: bool,
    pub skip_clone: bool,
    pub skip_save: bool,
    pub extensible: bool,
    /// With generic arguments.
    pub full_name: fn() -> &'static str,
    /// The base's description, and its offset.
    pub base: Option<(&'static PoolDescription, usize)>,
    pub attachments: &'static [&'static (dyn Any + Sync)],
    pub drop: Option<DropRows>,
    /// Clones a number of values into unused memory. If one clone panics, the earlier ones leak.
    pub clone: Option<unsafe fn(*const u8, *mut u8, usize)>,
    pub fields: unsafe fn(*const u8, &mut dyn FieldVisitor),
    pub as_any: fn(*mut u8) -> *mut dyn Any,
    #[cfg(feature = "net")]
    pub fieldwise: super::Fieldwise,
}

impl PoolDescription {
    /// The pool of `dyn Trait`.
    pub const fn of_trait<P: ?Sized + 'static>(name: TypeName, multiple: bool, supertraits: &'static [TypeId]) -> Self {
        Self { name, type_id: TypeId::of::<P>(), multiple, supertraits, component: None }
    }

    /// Whether every instance in the pool is exactly the pool's type.
    pub(crate) const fn is_exact(&self) -> bool {
        matches!(self.component, Some(Values { extensible: false, .. }))
    }

    pub(crate) const fn is_sparse(&self) -> bool {
        matches!(self.component, Some(Values { sparse: true, .. }))
    }

    pub(crate) const fn size(&self) -> Option<usize> {
        match &self.component {
            Some(values) => Some(values.layout.size()),
            None => None,
        }
    }
}

/// The description of `T`, and of no other type: nothing safe can make it say anything false.
pub struct Description<T>(PoolDescription, PhantomData<fn(T) -> T>);

impl<T: Component> Description<T> {
    /// A component in table storage with no base.
    pub const fn new(attachments: &'static [&'static (dyn Any + Sync)]) -> Self {
        let values = Values {
            layout: Layout::new::<T>(),
            // A restore replaces whole tables, so what it must leave alone is kept out of them.
            sparse: T::REWIND.outside,
            outside: T::REWIND.outside,
            skip_clone: false,
            skip_save: T::REWIND.skip_save,
            extensible: T::EXTENSIBLE,
            full_name: std::any::type_name::<T>,
            base: None,
            attachments,
            drop: const { if needs_drop::<T>() { Some(drop_rows::<T> as DropRows) } else { None } },
            clone: const { if T::REWIND.clone.is_some() { Some(clone_rows::<T> as _) } else { None } },
            fields: fields::<T>,
            as_any: |value| value.cast::<T>(),
            #[cfg(feature = "net")]
            fieldwise: super::Fieldwise::of_component::<T>(),
        };
        let name = T::DECLARATION.name();
        let pool = PoolDescription {
            name,
            type_id: TypeId::of::<T>(),
            multiple: false,
            supertraits: &[],
            component: Some(values),
        };
        Self(pool, PhantomData)
    }

    /// Stores it in a sparse set.
    #[must_use]
    pub const fn sparse(mut self) -> Self {
        self.values().sparse = true;
        self
    }

    /// Leaves it out when its entity is cloned.
    #[must_use]
    pub const fn skip_clone(mut self) -> Self {
        self.values().skip_clone = true;
        self
    }

    /// Gives it a base.
    ///
    /// # Safety
    ///
    /// `offset` is that of the field that `_field` points to, and the field is aligned.
    #[must_use]
    pub const unsafe fn base<B: Hybrid>(mut self, offset: usize, _field: fn(&T) -> *const B) -> Self {
        // A pool that is not extensible is trusted to hold nothing else, whatever a hand-written impl claims.
        if B::EXTENSIBLE {
            self.values().base = Some((B::DESCRIPTION.pool(), offset));
        }
        self
    }

    pub(crate) const fn pool(&'static self) -> &'static PoolDescription {
        &self.0
    }

    const fn values(&mut self) -> &mut Values {
        self.0.component.as_mut().expect("set by `new`")
    }
}

unsafe fn drop_rows<T>(first: *mut u8, count: usize, panic: &mut Panic) {
    for row in 0..count {
        // SAFETY: the caller owns `count` values at `first`, and does not use them again.
        let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { first.cast::<T>().add(row).drop_in_place() }));
        if let Err(payload) = outcome {
            match panic {
                None => *panic = Some(payload),
                // Dropping a payload runs users' code, which might panic in turn.
                Some(_) => std::mem::forget(payload),
            }
        }
    }
}

unsafe fn clone_rows<T: Component>(from: *const u8, to: *mut u8, count: usize) {
    // Slices as parameters tell the compiler that the two do not overlap, so plain data becomes one copy.
    #[inline(never)]
    fn clone_slice<T: Component>(from: &[T], to: &mut [MaybeUninit<T>]) {
        let clone = const { T::REWIND.clone }.expect("only offered for types that are `Clone`");
        for (from, to) in from.iter().zip(to) {
            to.write(clone(from));
        }
    }
    // SAFETY: the caller has `count` values at `from`, and room for as many elsewhere at `to`.
    let (from, to) = unsafe {
        (std::slice::from_raw_parts(from.cast::<T>(), count), std::slice::from_raw_parts_mut(to.cast(), count))
    };
    clone_slice(from, to);
}

unsafe fn fields<T: Component>(value: *const u8, visitor: &mut dyn FieldVisitor) {
    // SAFETY: the caller points at a `T` that nobody is writing.
    (T::REWIND.fields)(unsafe { &*value.cast() }, visitor);
}

/// Records that one type implements one pool trait.
pub struct Implementation {
    /// The methods that the trait declares without a body.
    pub(super) required: &'static [&'static str],
    pub(crate) implementor: TypeId,
    pub(super) has_methods: bool,
    pub(crate) pool: &'static PoolDescription,
    /// From a pointer to the implementor to a pointer to `dyn Trait`.
    pub(crate) cast: fn(*mut u8) -> ErasedPointer,
}

impl Implementation {
    /// The record of the impl of `P` for `T`.
    pub const fn of<T: Provides<P>, P: PoolTrait + ?Sized>() -> Self {
        Self {
            implementor: TypeId::of::<T>(),
            has_methods: T::HAS_METHODS,
            pool: P::POOL,
            required: P::Key::REQUIRED,
            cast: |value| ErasedPointer::new::<P>(T::cast(value.cast())),
        }
    }
}
