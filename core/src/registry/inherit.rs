//! How a method that an impl leaves out falls to the nearest base that has it.
//!
//! The trait macro gives each method a body that asks [`Implements::__provider`] whom to call. The impl macro
//! answers from the methods that it sees, and else asks the nearest base with an impl. It finds that base at
//! compile time: a [`Chain`] dereferences to the next base, and method lookup stops at the first that fits.
#![allow(unsafe_code)]

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;

use super::Component;
use super::component::NoBase;
use super::description::Implementation;
use super::name::is_same;
use super::probe::Probe;

/// Stands for one pool trait.
pub trait Key: 'static {
    /// `dyn Trait`.
    type Dyn: ?Sized + 'static;
    /// The methods that the trait declares without a body.
    const REQUIRED: &'static [&'static str];
}

/// The hidden half of an impl of a pool trait.
pub trait Implements<K: Key>: Any {
    /// This value or its nearest base whose impl has `method`.
    fn __provider(&self, method: &'static str) -> Option<&K::Dyn>;

    /// Like `__provider`, for a method that takes `&mut self`.
    fn __provider_mut(&mut self, method: &'static str) -> Option<&mut K::Dyn>;
}

/// [`Implements`], as the impl macro writes it. It names `dyn Trait` in place of the key, because the compiler does
/// not look through another crate's associated type when it checks that two impls differ.
///
/// # Safety
///
/// `cast` is the unsizing coercion.
pub unsafe trait Provides<D: ?Sized>: Any + Sized {
    /// False for an empty impl.
    const HAS_METHODS: bool = true;

    /// `this`, as `dyn Trait`.
    fn cast(this: *mut Self) -> *mut D;
    /// [`Implements::__provider`].
    fn provider(&self, method: &'static str) -> Option<&D>;
    /// [`Implements::__provider_mut`].
    fn provider_mut(&mut self, method: &'static str) -> Option<&mut D>;
}

#[diagnostic::do_not_recommend]
impl<K: Key, T: Provides<K::Dyn>> Implements<K> for T {
    #[inline]
    fn __provider(&self, method: &'static str) -> Option<&K::Dyn> {
        T::provider(self, method)
    }

    #[inline]
    fn __provider_mut(&mut self, method: &'static str) -> Option<&mut K::Dyn> {
        T::provider_mut(self, method)
    }
}

// The messages are here because generated code cannot name `diagnostic` in a module without a prelude.

/// A supertrait of each pool trait, which an impl has only through the attribute.
#[diagnostic::on_unimplemented(
    message = "this impl for `{Self}` needs `#[hybrid_component]` above it",
    label = "without it, this type would be missing from the trait's pool"
)]
pub trait HybridImpl<K: Key>: Implements<K> {}

#[diagnostic::do_not_recommend]
impl<K: Key, T: Provides<K::Dyn>> HybridImpl<K> for T {}

/// The counterpart of [`HybridImpl`] for a notification trait.
#[diagnostic::on_unimplemented(
    message = "this impl for `{Self}` needs `#[notification]` above it",
    label = "without it, this type would never be notified"
)]
pub trait NotificationImpl<K: Key>: Implements<K> {}

#[diagnostic::do_not_recommend]
impl<K: Key, T: Provides<K::Dyn>> NotificationImpl<K> for T {}

/// A way from a value to one of its bases.
pub trait Path: 'static {
    type From: 'static;
    type To: 'static;
    fn follow(from: &Self::From) -> Option<&Self::To>;
    fn follow_mut(from: &mut Self::From) -> Option<&mut Self::To>;
}

/// The path from a `T` to itself.
pub struct Here<T>(PhantomData<T>);

/// The path that goes one base further than `P`.
pub struct Up<P>(PhantomData<P>);

impl<T: 'static> Path for Here<T> {
    type From = T;
    type To = T;

    #[inline(always)]
    fn follow(from: &T) -> Option<&T> {
        Some(from)
    }

    #[inline(always)]
    fn follow_mut(from: &mut T) -> Option<&mut T> {
        Some(from)
    }
}

impl<P: Path<To: Component>> Path for Up<P> {
    type From = P::From;
    type To = <P::To as Component>::Base;

    #[inline(always)]
    fn follow(from: &P::From) -> Option<&Self::To> {
        P::follow(from)?.__base()
    }

    #[inline(always)]
    fn follow_mut(from: &mut P::From) -> Option<&mut Self::To> {
        P::follow_mut(from)?.__base_mut()
    }
}

/// The search for an impl of `D`, having come as far as `P`, whose end is `To`.
pub struct Chain<D: ?Sized, P, To>(PhantomData<(*const D, P, To)>);

impl<D: ?Sized + 'static, P: 'static, To: Component> Deref for Chain<D, P, To> {
    type Target = Chain<D, Up<P>, To::Base>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &Chain(PhantomData)
    }
}

impl<T: Component> Probe<T> {
    /// Starts the search at the base of `T`.
    #[inline(always)]
    pub fn bases<D: ?Sized>(self) -> Chain<D, Up<Here<T>>, T::Base> {
        Chain(PhantomData)
    }
}

/// The fallback of [`Probe::bases`] for a resource, which has no bases.
pub trait NotAComponent: Sized {
    /// A search that finds nothing.
    #[inline(always)]
    fn bases<D: ?Sized>(self) -> Chain<D, (), NoBase> {
        Chain(PhantomData)
    }
}

impl<T> NotAComponent for Probe<T> {}

impl<D: ?Sized, P, To: Provides<D>> Chain<D, P, To> {
    /// Ends the search at this base, which implements `D`.
    #[inline(always)]
    pub fn nearest(&self) -> Found<D, P> {
        Found(PhantomData)
    }
}

impl<D: ?Sized + 'static, P> Deref for Chain<D, P, NoBase> {
    type Target = NotFound<D>;

    #[inline(always)]
    fn deref(&self) -> &NotFound<D> {
        &NotFound(PhantomData)
    }
}

/// The base at the end of `P` implements `D`.
pub struct Found<D: ?Sized, P>(PhantomData<(*const D, P)>);

impl<D: ?Sized, P: Path<To: Provides<D>>> Found<D, P> {
    /// Asks the base that was found which value provides `method`.
    #[inline(always)]
    pub fn provider<'a>(self, from: &'a P::From, method: &'static str) -> Option<&'a D> {
        P::follow(from)?.provider(method)
    }

    /// Asks the base that was found which value provides `method`.
    #[inline(always)]
    pub fn provider_mut<'a>(self, from: &'a mut P::From, method: &'static str) -> Option<&'a mut D> {
        P::follow_mut(from)?.provider_mut(method)
    }
}

/// No base implements `D`.
pub struct NotFound<D: ?Sized>(PhantomData<*const D>);

impl<D: ?Sized> NotFound<D> {
    /// Ends the search, because there are no more bases.
    #[inline(always)]
    pub fn nearest(&self) -> Self {
        Self(PhantomData)
    }

    /// Returns `None`, because no base provides the method.
    #[inline(always)]
    pub fn provider<'a, T>(self, _: &'a T, _: &'static str) -> Option<&'a D> {
        None
    }

    /// Returns `None`, because no base provides the method.
    #[inline(always)]
    pub fn provider_mut<'a, T>(self, _: &'a mut T, _: &'static str) -> Option<&'a mut D> {
        None
    }
}

/// The outcome of a search.
pub trait Outcome {
    const FOUND: bool;
}

impl<D: ?Sized, P> Outcome for Found<D, P> {
    const FOUND: bool = true;
}

impl<D: ?Sized> Outcome for NotFound<D> {
    const FOUND: bool = false;
}

/// The compile error for an impl that leaves out a method which no base has; `None` if it is complete.
pub const fn left_out<O: Outcome>(
    _search: &impl FnOnce() -> O,
    of: &Implementation,
    provided: &[&str],
) -> Option<Text> {
    let mut text = Text { bytes: [0; 512], len: 0 };
    let mut needed = if O::FOUND { &[] } else { of.required };
    while let [method, rest @ ..] = needed {
        if !contains(provided, method) {
            text.push(if text.len == 0 { "this impl has no base to inherit from, so it must define `" } else { ", `" });
            text.push(method);
            text.push("`");
        }
        needed = rest;
    }
    if text.len == 0 { None } else { Some(text) }
}

const fn contains(mut list: &[&str], wanted: &str) -> bool {
    while let [first, rest @ ..] = list {
        if is_same(first, wanted) {
            return true;
        }
        list = rest;
    }
    false
}

/// A message put together in a constant.
pub struct Text {
    bytes: [u8; 512],
    len: usize,
}

impl Text {
    const fn push(&mut self, part: &str) {
        if let Some((room, _)) = self.bytes.split_at_mut(self.len).1.split_at_mut_checked(part.len()) {
            room.copy_from_slice(part.as_bytes());
            self.len += part.len();
        }
    }

    /// The message.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }
}
