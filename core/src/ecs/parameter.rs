//! Checks the type of one parameter, so that a bad one is a single error.
//!
//! A failed bound on [`Param`] would be raised again wherever the list of parameters is used. So a bad type falls
//! through to a trait that nothing implements, and the compiler, knowing nothing of the result, says no more.

use std::marker::PhantomData;

use super::Param;
use crate::registry::generated::Probe;

impl<P: Param> Probe<P> {
    /// Returns the marker that [`Params::and`](super::lend::Params::and) takes.
    #[inline(always)]
    pub fn param() -> PhantomData<P> {
        PhantomData
    }
}

/// The fallback of [`Probe::param`] for a type that is not a [`Param`].
pub trait NotAParam<P> {
    /// A call to this never compiles, and reports the message of `Lends`.
    fn param() -> PhantomData<<Framework as Lends<P>>::Unknown>
    where
        Framework: Lends<P>,
    {
        PhantomData
    }
}

impl<P> NotAParam<P> for Probe<P> {}

/// The subject of [`Lends`]. With a reference as the subject, the compiler would drop the notes and advise `&&T`.
pub struct Framework;

/// Is never implemented, and exists only to carry the error message.
#[diagnostic::on_unimplemented(
    message = "`{P}` cannot be a parameter here",
    label = "not something that can be borrowed for the call",
    note = "ask for a component as `&T`, `&mut T` or `Option<&T>`, where `T` has `#[derive(Component)]` or `#[hybrid_component]`",
    note = "ask for a resource as `Res<R>` or `ResMut<R>`, and for all else, such as `dt()`, through `&mut Context`"
)]
pub trait Lends<P> {
    /// Never resolves, which keeps the compiler from reporting further errors.
    type Unknown;
}
