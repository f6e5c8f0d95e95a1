//! What a query, a system or a handler borrows, and whether two borrows can meet.

use std::any::{TypeId, type_name};
use std::fmt;

use crate::ecs::{Entity, World, missing_resource};
use crate::registry::{ComponentType, PoolType};
use crate::{Error, ErrorKind, Result};

/// What a [`Term`] borrows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Pool(&'static PoolType),
    Resource(TypeId, &'static str),
}

impl Target {
    pub fn resource<R: 'static>() -> Self {
        Self::Resource(TypeId::of::<R>(), type_name::<R>())
    }

    pub fn covers(&self, ty: &ComponentType) -> bool {
        matches!(self, Self::Pool(pool) if ty.is_in(pool))
    }

    pub fn is_resource(&self, type_id: TypeId) -> bool {
        matches!(self, Self::Resource(own, _) if *own == type_id)
    }
}

/// One borrow.
#[derive(Clone, Copy)]
pub(crate) struct Term {
    pub target: Target,
    pub writes: bool,
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.target, self.writes) {
            (Target::Pool(pool), false) => write!(f, "`&{pool}`"),
            (Target::Pool(pool), true) => write!(f, "`&mut {pool}`"),
            (Target::Resource(_, name), false) => write!(f, "`Res<{name}>`"),
            (Target::Resource(_, name), true) => write!(f, "`ResMut<{name}>`"),
        }
    }
}

/// One way for an entity to match: it is in every pool of `with`, and in none of `without`.
#[derive(Clone, Default)]
pub(super) struct Signature {
    pub with: Vec<&'static PoolType>,
    pub without: Vec<&'static PoolType>,
}

/// The borrows and conditions of one query, or of one call of a handler.
#[derive(Clone)]
pub struct Access {
    pub(crate) terms: Vec<Term>,
    /// An entity matches if it fits any of these signatures.
    pub(super) signatures: Vec<Signature>,
    /// The pools whose changes are filtered for.
    pub(super) tracked: Vec<&'static PoolType>,
    pub(super) needed_resources: Vec<Target>,
}

impl Default for Access {
    fn default() -> Self {
        Self {
            terms: Vec::new(),
            signatures: vec![Signature::default()],
            tracked: Vec::new(),
            needed_resources: Vec::new(),
        }
    }
}

impl Access {
    /// Whether it filters for changes.
    pub(crate) fn tracks_changes(&self) -> bool {
        !self.tracked.is_empty()
    }

    /// The pools whose changes it filters for.
    #[cfg(feature = "net")]
    pub(crate) fn tracked_pools(&self) -> &[&'static PoolType] {
        &self.tracked
    }

    pub(crate) fn borrow(&mut self, target: Target, writes: bool) {
        self.terms.push(Term { target, writes });
        match target {
            Target::Pool(pool) => self.with(pool),
            Target::Resource(..) => self.needed_resources.push(target),
        }
    }

    pub(super) fn with(&mut self, pool: &'static PoolType) {
        self.signatures.iter_mut().for_each(|signature| signature.with.push(pool));
    }

    pub(super) fn without(&mut self, pool: &'static PoolType) {
        self.signatures.iter_mut().for_each(|signature| signature.without.push(pool));
    }

    /// Adds the borrows of `add`, but not its conditions.
    pub(super) fn optional(&mut self, add: fn(&mut Self)) {
        let mut inner = Self::default();
        add(&mut inner);
        self.terms.append(&mut inner.terms);
    }

    /// Adds the conditions of any one of `alternatives`.
    pub(super) fn any_of(&mut self, alternatives: &[fn(&mut Self)]) {
        let (before, mut after) = (std::mem::take(&mut self.signatures), Vec::new());
        for add in alternatives {
            self.signatures.clone_from(&before);
            add(self);
            after.append(&mut self.signatures);
        }
        self.signatures = after;
    }

    pub(crate) fn writes(&self) -> bool {
        self.terms.iter().any(|term| term.writes)
    }

    pub(crate) fn reads_input(&self, world: &World) -> bool {
        self.pools().any(|pool| Some(pool) == world.input())
    }

    /// Whether, in a tick that a client predicts, it reaches only predicted entities.
    pub(crate) fn keeps_to_predicted(&self, world: &World) -> bool {
        self.writes() || self.reads_input(world)
    }

    pub(super) fn written_pools(&self) -> impl Iterator<Item = &'static PoolType> {
        self.terms.iter().filter_map(|term| match term.target {
            Target::Pool(pool) if term.writes => Some(pool),
            _ => None,
        })
    }

    /// The pools that it borrows from.
    pub(crate) fn pools(&self) -> impl Iterator<Item = &'static PoolType> {
        self.terms.iter().filter_map(|term| if let Target::Pool(pool) = term.target { Some(pool) } else { None })
    }

    /// The pools that every match is in.
    pub(crate) fn required(&self) -> impl Iterator<Item = &'static PoolType> {
        let first = self.signatures.first().into_iter().flat_map(|signature| &signature.with).copied();
        first.filter(|pool| self.signatures.iter().all(|signature| signature.with.contains(pool)))
    }

    /// Refuses two borrows of its own that could be of one instance.
    pub(crate) fn check(&self) -> Result<()> {
        let mut pairs = self.terms.iter().enumerate().flat_map(|(n, a)| self.terms[..n].iter().map(move |b| (b, a)));
        pairs.try_for_each(|(a, b)| self.check_pair(a, self, b))
    }

    /// Refuses a borrow of its own that could be of the same instance as one of `other`.
    pub(crate) fn check_against(&self, other: &Self) -> Result<()> {
        self.terms.iter().try_for_each(|a| other.terms.iter().try_for_each(|b| self.check_pair(a, other, b)))
    }

    fn check_pair(&self, a: &Term, other: &Self, b: &Term) -> Result<()> {
        let why = match (a.target, b.target) {
            _ if !a.writes && !b.writes => return Ok(()),
            (Target::Resource(first, _), second) if second.is_resource(first) => "the same resource".to_owned(),
            (Target::Pool(first), Target::Pool(second)) => {
                let mut both = first.members().into_iter().filter(|ty| ty.is_in(second));
                let Some(ty) = both.find(|ty| self.can_meet(other, ty)) else { return Ok(()) };
                format!("the same `{ty}`; borrow it once, or keep the two apart with `Without`")
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Aliased, format!("{a} and {b} could both borrow {why}")))
    }

    /// Whether an entity with a `ty` could match both.
    fn can_meet(&self, other: &Self, ty: &ComponentType) -> bool {
        let implies = |with: &PoolType, pool: &PoolType| with.members().iter().all(|member| member.is_in(pool));
        let compatible = |a: &Signature, b: &Signature| {
            let is_forced = |pool| ty.is_in(pool) || a.with.iter().chain(&b.with).any(|with| implies(with, pool));
            !a.without.iter().chain(&b.without).any(|pool| is_forced(pool))
        };
        self.signatures.iter().any(|a| other.signatures.iter().any(|b| compatible(a, b)))
    }

    /// The error that explains why the entity does not match.
    #[cold]
    pub(crate) fn mismatch(&self, world: &World, entity: Entity) -> Error {
        for target in &self.needed_resources {
            if let Target::Resource(type_id, name) = target
                && !world.has_resource_of(*type_id)
            {
                return missing_resource(name);
            }
        }
        match self.required().find(|pool| world.types_in(entity, pool).next().is_none()) {
            Some(pool) => world.missing(entity, pool),
            None => world.locate(entity).err().unwrap_or_else(|| {
                Error::new(ErrorKind::Missing, format!("entity {entity} does not pass the query's filter"))
            }),
        }
    }
}
