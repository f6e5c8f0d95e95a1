//! The replicated component types of this program, in an order that is the same in every build.

use std::any::TypeId;
use std::cmp::Reverse;
use std::marker::PhantomData;
use std::sync::OnceLock;

use super::words::{Reader, Writer};
use super::{EXACT, Replicate};
use crate::ecs::{Component, Entity, World};
use crate::registry::ComponentType;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// Writes one entity's component.
type Encoder<'a> = &'a dyn Fn(&mut Writer<'_>);
type Visitor<'a> = &'a mut dyn FnMut(Entity, Encoder<'_>);

/// One replicated component type, with the type erased.
pub struct ReplicatedType {
    pub(super) component: &'static ComponentType,
    layout: u64,
    pub(super) blends: bool,
    carries_base: fn(TypeId) -> bool,
    /// The derived types whose words include this one's, by their places in the catalog.
    pub(super) carriers: Vec<usize>,
    /// Visits every instance, also those that are the base of another component.
    pub(super) each: fn(&World, Visitor<'_>),
    pub(super) has: fn(&World, Entity) -> bool,
    pub(super) set: fn(&mut World, Entity, &mut Reader<'_>) -> Result<()>,
    pub(super) blend: fn(&mut World, Entity, [Reader<'_>; 2], f32) -> Result<()>,
    pub(super) remove: fn(&mut World, Entity) -> Result<()>,
}

impl ReplicatedType {
    fn of<T: Replicate + Component>() -> Self {
        Self {
            component: ComponentType::of::<T>(),
            layout: T::LAYOUT,
            blends: T::BLENDS,
            carries_base: T::carries_base,
            carriers: Vec::new(),
            each: |world, visit| {
                world
                    .view::<(Entity, &T)>()
                    .for_each(|(entity, value)| visit(entity, &|out| value.to_words(out, EXACT)));
            },
            has: |world, entity| world.has::<T>(entity),
            set: set::<T>,
            blend: |world, entity, [mut from, mut to], progress| {
                let (from, to) = (decode::<T>(&mut from)?, decode::<T>(&mut to)?);
                if world.has::<T>(entity) {
                    world.get_mut::<T>(entity)?.blend_between(&from, &to, progress);
                }
                Ok(())
            },
            remove: |world, entity| world.remove::<T>(entity),
        }
    }
}

fn set<T: Replicate + Component>(world: &mut World, entity: Entity, from: &mut Reader<'_>) -> Result<()> {
    let mut sent = decode::<T>(from)?;
    if world.has::<T>(entity) {
        world.get_mut::<T>(entity)?.take_sent(&mut sent);
        Ok(())
    } else {
        world.replace(entity, sent)
    }
}

fn decode<T: Replicate + Component>(from: &mut Reader<'_>) -> Result<T> {
    let name = || ComponentType::of::<T>().name();
    T::from_words(from, EXACT)
        .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("the server sent a `{}` that makes no sense", name())))
}

/// Derived types come before their bases, so that a client makes the one before it writes to the other.
pub(super) fn catalog() -> &'static [ReplicatedType] {
    static CATALOG: OnceLock<Vec<ReplicatedType>> = OnceLock::new();
    CATALOG.get_or_init(|| {
        let derived = inventory::iter::<Registration>().filter_map(|registration| (registration.0)());
        let mut types: Vec<_> = derived.chain([ReplicatedType::of::<Transform>()]).collect();
        types.sort_by_key(|ty| {
            let depth = std::iter::successors(ty.component.base(), |base| base.base()).count();
            (Reverse(depth), ty.component.name(), ty.layout)
        });
        for base in 0..types.len() {
            let id = types[base].component.type_id();
            types[base].carriers = (0..base).filter(|&derived| (types[derived].carries_base)(id)).collect();
        }
        types
    })
}

/// The name and layout of each replicated type, for the handshake.
pub(in crate::net) fn layouts() -> impl Iterator<Item = (String, u64)> {
    catalog().iter().map(|ty| (ty.component.name().path(), ty.layout))
}

/// What `#[derive(Replicate)]` submits. It gives `None` for a type that is only ever a field.
pub struct Registration(pub fn() -> Option<ReplicatedType>);

inventory::collect!(Registration);

/// Finds out whether `T` is a component, which its derive cannot see: `(&Probe::<T>::NEW).replicated_type()`.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    /// The probe.
    pub const NEW: Self = Self(PhantomData);
}

/// Wins the method call if it applies.
pub trait ComponentProbe {
    /// The type's entry.
    fn replicated_type(&self) -> Option<ReplicatedType>;
}

impl<T: Replicate + Component> ComponentProbe for Probe<T> {
    fn replicated_type(&self) -> Option<ReplicatedType> {
        Some(ReplicatedType::of::<T>())
    }
}

/// Is tried second, because it takes one more reference.
pub trait ValueProbe {
    /// No entry.
    fn replicated_type(&self) -> Option<ReplicatedType> {
        None
    }
}

impl<T> ValueProbe for &Probe<T> {}
