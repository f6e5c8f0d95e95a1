//! Replication: encodes a server's world as words (quantised integers), and applies them to a client's world.

pub(super) mod activity;
mod authored;
pub(super) mod built_in;
pub(super) mod capture;
pub(super) mod catalog;
mod containers;
pub(super) mod ids;
pub(super) mod large;
pub(super) mod mirror;
pub(super) mod pose;
pub(super) mod registration;
pub(super) mod removals;
pub(super) mod state;
#[cfg(test)]
mod tests;
mod text;
mod values;
pub(super) mod words;

use std::any::TypeId;
use std::marker::PhantomData;

use words::{Reader, Writer};

use crate::{Component, Message};

/// A value that a server sends to its clients. Derive it: a component or a resource that does is replicated with no
/// further registration.
///
/// ```
/// use graftwork::prelude::*;
///
/// #[derive(Component, Replicate)]
/// struct Turret {
///     #[replicate(step = 0.01, interpolate)] // rounded to hundredths, and blended between snapshots
///     angle: f32,
///     target: Option<Entity>, // arrives as the client's own entity
///     #[replicate(owner_only)] // other clients see the default
///     ammunition: u16,
///     #[replicate(skip)] // never sent; a client keeps its own value
///     heat: f32,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be sent over the network",
    label = "this field's type",
    note = "add `#[derive(Replicate)]` to it, or leave a replicated field out with `#[replicate(skip)]`"
)]
pub trait Replicate: Sized + 'static {
    /// Differs between types whose words mean different things.
    #[doc(hidden)]
    const LAYOUT: u64;

    /// Whether `blend_between` does anything.
    #[doc(hidden)]
    const BLENDS: bool = false;

    #[doc(hidden)]
    fn to_words(&self, out: &mut Writer<'_>, step: f64);

    #[doc(hidden)]
    fn from_words(from: &mut Reader<'_>, step: f64) -> Option<Self>;

    /// Takes the fields that were sent, and keeps the others. It swaps, because a type with a `Drop` cannot be split.
    #[doc(hidden)]
    fn take_sent(&mut self, sent: &mut Self) {
        std::mem::swap(self, sent);
    }

    #[doc(hidden)]
    fn blend_between(&mut self, _from: &Self, _to: &Self, _progress: f32) {}

    /// Whether the words of this type include those of that base.
    #[doc(hidden)]
    fn carries_base(_base: TypeId) -> bool {
        false
    }
}

/// Prevents the server from sending this entity to its clients.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ServerOnly;

/// On a client, sent to an entity when the server has given it a `T`, or another value of it; for a resource,
/// sent to everything. Hear it with `#[on(effect)]`.
#[derive(Message)]
pub struct Updated<T: 'static>(PhantomData<fn() -> T>);

impl<T> Clone for Updated<T> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

impl<T> std::fmt::Debug for Updated<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Updated<{}>", std::any::type_name::<T>())
    }
}

/// The step of a value that is not rounded.
pub const EXACT: f64 = 0.0;

/// The types that take `step`.
#[diagnostic::on_unimplemented(
    message = "`step` cannot round a `{Self}`",
    note = "it is for floats, vectors and quaternions, and options, arrays and `Vec`s of them; remove it here"
)]
pub trait Stepped {}

/// The types that take `interpolate`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be interpolated",
    note = "`interpolate` is for floats, vectors, quaternions and structs with an interpolated field; remove it here"
)]
pub trait Interpolated {
    /// Named by generated code, so that the bound is checked.
    const BLENDS: bool = true;
}

/// Fills a field that was not sent.
#[diagnostic::on_unimplemented(
    message = "`{Self}` needs a default, because a client is not sent this field",
    note = "implement `Default` for it, or wrap it in an `Option`"
)]
pub trait Unsent {
    /// The default.
    fn unsent() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Unsent for T {
    fn unsent() -> Self {
        Self::default()
    }
}

/// Checks a field's `step` while the game compiles, and returns it as a part of the [`layout`].
pub const fn step<T: Stepped>(step: f64) -> u64 {
    assert!(step > 0.0 && step.is_finite(), "`step` must be above zero, such as `step = 0.01`");
    step.to_bits()
}

/// Combines a description of a type with the layouts and steps of its fields (FNV-1a, which can run in a constant).
pub const fn layout(description: &str, parts: &[u64]) -> u64 {
    const fn mix(mut hash: u64, mut bytes: &[u8]) -> u64 {
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
        hash
    }
    let (mut hash, mut parts) = (mix(0xcbf2_9ce4_8422_2325, description.as_bytes()), parts);
    while let [part, rest @ ..] = parts {
        hash = mix(hash, &part.to_le_bytes());
        parts = rest;
    }
    hash
}
