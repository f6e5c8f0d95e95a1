//! A boxed trait object that turns back into its type without a virtual call.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::ops::{Deref, DerefMut};

/// A `Box<dyn Trait>` and the id of the type inside.
pub(crate) struct Erased<D: ?Sized> {
    type_id: TypeId,
    value: Box<D>,
}

impl<D: ?Sized> Erased<D> {
    /// Pass `|value| value` as `upcast`: only the caller can write the coercion to `dyn Any`.
    pub fn new(value: Box<D>, upcast: fn(&D) -> &dyn Any) -> Self {
        let any = upcast(&value);
        assert!(std::ptr::addr_eq(any, &*value) && size_of_val(any) == size_of_val(&*value));
        Self { type_id: any.type_id(), value }
    }

    #[inline(always)]
    pub fn downcast<T: 'static>(&self) -> Option<&T> {
        // SAFETY: the id is that of the boxed value.
        (self.type_id == TypeId::of::<T>()).then(|| unsafe { &*(&raw const *self.value).cast() })
    }

    #[inline(always)]
    pub fn downcast_mut<T: 'static>(&mut self) -> Option<&mut T> {
        // SAFETY: the id is that of the boxed value.
        (self.type_id == TypeId::of::<T>()).then(|| unsafe { &mut *(&raw mut *self.value).cast() })
    }
}

impl<D: ?Sized> Deref for Erased<D> {
    type Target = D;

    fn deref(&self) -> &D {
        &self.value
    }
}

impl<D: ?Sized> DerefMut for Erased<D> {
    fn deref_mut(&mut self) -> &mut D {
        &mut self.value
    }
}
