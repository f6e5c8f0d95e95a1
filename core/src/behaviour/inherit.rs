//! What a behaviour leaves out comes from the field that it extends.

use super::declaration::{Behaviour, Caller, Facts, Heir, Method, Status};
use super::group::Group;
use crate::Result;
use crate::ecs::generated::Params;
use crate::ecs::{Context, Param};

/// Hands `caller` the method of the nearest base that has it.
#[inline(always)]
pub fn inherited<B: Behaviour, C: Caller<B>>(method: Method, caller: C) -> C::Output {
    B::__base(MethodOfBase(method, caller))
}

/// The behaviour's facts, with its bases' filling in those that it does not declare.
#[inline]
pub(super) fn facts<B: Behaviour>(behaviour: &B) -> Facts<'_> {
    let (own, base) = (behaviour.__facts(), B::__base(FactsOfBase(behaviour)));
    Facts {
        side: own.side.or(base.side),
        animation: own.animation.or(base.animation),
        group: own.group.or(base.group).filter(|_| !has::<B>(Method::Update)),
        shown: own.shown.or(base.shown),
    }
}

#[inline]
pub(super) fn group<B: Behaviour>(behaviour: &mut B) -> Option<&mut dyn Group> {
    if has::<B>(Method::Update) { None } else { B::__base(GroupOfBase(behaviour)) }
}

#[inline(always)]
pub(super) fn has<B: Behaviour>(method: Method) -> bool {
    B::__method(method, Exists)
}

/// A `Caller` that only reports whether the method exists.
struct Exists;

impl<B> Caller<B> for Exists {
    type Output = bool;

    fn absent(self) -> bool {
        false
    }

    fn method<L: Param + 'static>(
        self,
        _: Params<L>,
        _: bool,
        _: impl Fn(&mut B, L::Item<'_>, &mut Context<'_>) -> Result<Status>,
    ) -> bool {
        true
    }
}

/// An `Heir` that looks a method up in the base, and hands it to the caller.
struct MethodOfBase<C>(Method, C);

impl<B, C: Caller<B>> Heir<B> for MethodOfBase<C> {
    type Output = C::Output;

    #[inline(always)]
    fn none(self) -> C::Output {
        self.1.absent()
    }

    #[inline(always)]
    fn field<Base: Behaviour>(self, _: impl Fn(&B) -> &Base, get_mut: impl Fn(&mut B) -> &mut Base) -> C::Output {
        Base::__method(self.0, Through { caller: self.1, get_mut, derived: std::marker::PhantomData })
    }
}

/// Offers a base's method to a caller that holds a `B`.
struct Through<B, C, F> {
    caller: C,
    get_mut: F,
    derived: std::marker::PhantomData<fn(&mut B)>,
}

impl<B, Base, C: Caller<B>, F: Fn(&mut B) -> &mut Base> Caller<Base> for Through<B, C, F> {
    type Output = C::Output;

    #[inline(always)]
    fn absent(self) -> C::Output {
        self.caller.absent()
    }

    #[inline(always)]
    fn method<L: Param + 'static>(
        self,
        params: Params<L>,
        has_context: bool,
        method: impl Fn(&mut Base, L::Item<'_>, &mut Context<'_>) -> Result<Status>,
    ) -> C::Output {
        let get_mut = self.get_mut;
        self.caller.method(params, has_context, |derived, items, cx| method(get_mut(derived), items, cx))
    }
}

struct FactsOfBase<'a, B>(&'a B);

impl<'a, B> Heir<B> for FactsOfBase<'a, B> {
    type Output = Facts<'a>;

    fn none(self) -> Facts<'a> {
        Facts::default()
    }

    fn field<Base: Behaviour>(self, get: impl Fn(&B) -> &Base, _: impl Fn(&mut B) -> &mut Base) -> Facts<'a> {
        facts(get(self.0))
    }
}

struct GroupOfBase<'a, B>(&'a mut B);

impl<'a, B: Behaviour> Heir<B> for GroupOfBase<'a, B> {
    type Output = Option<&'a mut dyn Group>;

    fn none(self) -> Self::Output {
        self.0.__group()
    }

    fn field<Base: Behaviour>(self, _: impl Fn(&B) -> &Base, get_mut: impl Fn(&mut B) -> &mut Base) -> Self::Output {
        group(get_mut(self.0))
    }
}
