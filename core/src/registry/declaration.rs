//! What the derive says about a component.
//!
//! The compiler checks each derived item anew for each type, and takes longer where the item's type mentions `Self`. So
//! the derive writes one constant of a plain type, and generic code, which is checked once, makes the rest from it.
#![allow(unsafe_code)]

use std::mem::transmute;

use super::probe::{Fields, Probe};
use super::types::ComponentStatics;
use super::{Component, Rewind, TypeName};

/// What generic code cannot find out about a component. A struct literal is checked faster than a call.
pub struct Declaration {
    /// The module of its [`TypeName`].
    pub module: &'static str,
    /// Its name alone.
    pub short: &'static str,
    /// The line that declares it.
    pub line: u32,
    /// Shared by all instantiations of a generic type.
    pub statics: &'static ComponentStatics,
    /// `Probe::<Self>::CLONING`.
    pub cloning: Cloning,
}

impl Declaration {
    pub(super) const fn name(&self) -> TypeName {
        TypeName::__new(self.module, self.short, self.line)
    }
}

/// A type's `clone` and `clone_from`, if it has them.
pub struct Cloning(Option<(*const (), *const ())>);

impl<T: Clone> Probe<T> {
    /// Copies by `Clone`.
    pub const CLONING: Cloning = Cloning(Some((T::clone as *const (), T::clone_from as *const ())));
}

/// The fallback of [`Probe::CLONING`].
pub trait NotClone {
    /// Cannot copy.
    const CLONING: Cloning = Cloning(None);
}

impl<T> NotClone for Probe<T> {}

/// How `T` rewinds, before its options.
pub const fn declared_rewind<T: Component>() -> Rewind<T> {
    let rewind = Rewind::NEVER.with_fields(|value: &T, visitor| value.__fields(&mut Fields(visitor)));
    let Cloning(Some((clone, clone_from))) = T::DECLARATION.cloning else { return rewind };
    // SAFETY: an impl of `Component` promises that these are `T`'s functions.
    let (clone, clone_from) =
        unsafe { (transmute::<*const (), fn(&T) -> T>(clone), transmute::<*const (), fn(&mut T, &T)>(clone_from)) };
    Rewind { clone: Some(clone), clone_from: Some(clone_from), ..rewind }
}
