//! A component outside any entity, whose type is known only at run time.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::any::Any;
use std::mem::MaybeUninit;

use super::Instance;
use crate::registry::ComponentType;

/// Owns one value on the heap.
pub(crate) struct BoxedComponent {
    ty: &'static ComponentType,
    value: *mut u8,
    /// Whether the memory holds the value.
    filled: bool,
}

impl BoxedComponent {
    /// `None` unless the box holds a `ty`.
    pub fn from_box(ty: &'static ComponentType, boxed: Box<dyn Any>) -> Option<Self> {
        ((*boxed).type_id() == ty.type_id()).then(|| Self { ty, value: Box::into_raw(boxed).cast(), filled: true })
    }

    /// Clones the instance; `None` if its type is not `Clone`.
    ///
    /// # Safety
    ///
    /// Nobody holds the instance mutably.
    pub unsafe fn clone_of(instance: &Instance<'_>) -> Option<Self> {
        // SAFETY: the row holds a value of the instance's type, which nobody is writing.
        unsafe { Self::clone_at(instance.ty(), instance.column.row(instance.row)) }
    }

    /// Clones the value; `None` if its type is not `Clone`.
    #[cfg(feature = "net")]
    pub fn duplicate(&self) -> Option<Self> {
        // SAFETY: `filled` is false only while a value is moved or cloned in, or out, so the memory holds a `ty`.
        unsafe { Self::clone_at(self.ty, self.value) }
    }

    /// # Safety
    ///
    /// `original` is a `ty` that nobody is writing.
    unsafe fn clone_at(ty: &'static ComponentType, original: *mut u8) -> Option<Self> {
        let (clone, mut boxed) = (ty.values().clone?, Self::unfilled(ty));
        // SAFETY: the caller's promise, and there is room for one.
        unsafe { clone(original, boxed.value, 1) };
        boxed.filled = true;
        Some(boxed)
    }

    /// # Safety
    ///
    /// `original` is a `ty`, which the caller gives up.
    #[cfg(feature = "net")]
    pub(super) unsafe fn moved_from(ty: &'static ComponentType, original: *mut u8) -> Self {
        let mut boxed = Self::unfilled(ty);
        // SAFETY: the caller's promise, and there is room for one.
        unsafe { boxed.value.copy_from_nonoverlapping(original, boxed.layout().size()) };
        boxed.filled = true;
        boxed
    }

    fn unfilled(ty: &'static ComponentType) -> Self {
        let layout = ty.values().layout;
        // SAFETY: nothing empty is allocated.
        let value = if layout.size() == 0 { layout.dangling_ptr().as_ptr() } else { unsafe { alloc::alloc(layout) } };
        if value.is_null() {
            alloc::handle_alloc_error(layout);
        }
        Self { ty, value, filled: false }
    }

    pub fn ty(&self) -> &'static ComponentType {
        self.ty
    }

    /// # Safety
    ///
    /// `place` is unused memory for a value of this type.
    pub unsafe fn move_to(mut self, place: *mut u8) {
        self.filled = false;
        // SAFETY: the caller's promise; the value is not dropped here any more.
        unsafe { place.copy_from_nonoverlapping(self.value, self.layout().size()) };
    }

    /// # Safety
    ///
    /// `place` holds a value of this type that nobody has borrowed.
    pub unsafe fn swap_with(&mut self, place: *mut u8) {
        // SAFETY: the caller's promise. Both places hold a whole value before and after.
        unsafe {
            std::ptr::swap_nonoverlapping(self.value.cast::<MaybeUninit<u8>>(), place.cast(), self.layout().size())
        };
    }

    fn layout(&self) -> Layout {
        self.ty.values().layout
    }
}

impl Drop for BoxedComponent {
    fn drop(&mut self) {
        let mut panic = None;
        // SAFETY: the value is dropped only if it is there; the memory has the type's layout, as a box's has.
        unsafe {
            if let Some(drop) = self.ty.values().drop.filter(|_| self.filled) {
                drop(self.value, 1, &mut panic);
            }
            if self.layout().size() > 0 {
                alloc::dealloc(self.value, self.layout());
            }
        }
        super::resume_unless_panicking(panic);
    }
}
