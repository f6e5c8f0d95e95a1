//! The replicated component types of this program, in an order that is the same in every build.

use std::any::TypeId;
use std::cmp::Reverse;
use std::marker::PhantomData;
use std::sync::OnceLock;

use glam::Vec3;

use super::words::{Reader, Writer};
use super::{EXACT, Replicate, Updated};
use crate::ecs::{Component, Entity, World};
use crate::message::To;
use crate::net::wire::Word;
use crate::registry::ComponentType;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// Writes one entity's component.
type Encoder<'a> = &'a dyn Fn(&mut Writer<'_>);
type Visitor<'a> = &'a mut dyn FnMut(Entity, Encoder<'_>);

/// One replicated component type, with the type erased.
pub struct ReplicatedType {
    pub(in crate::net) component: &'static ComponentType,
    layout: u64,
    pub(in crate::net) blends: bool,
    carries_base: fn(TypeId) -> bool,
    /// The derived types whose words include this one's, by their places in the catalog.
    pub(in crate::net) carriers: Vec<usize>,
    /// Visits every instance, also those that are the base of another component.
    pub(in crate::net) each: fn(&World, Visitor<'_>),
    /// Writes the entity's instance, and says whether it has one.
    pub(in crate::net) encode: fn(&World, Entity, &mut Writer<'_>) -> bool,
    /// Sends the entity an [`Updated`].
    pub(in crate::net) announce: fn(&mut World, Entity),
    pub(in crate::net) has: fn(&World, Entity) -> bool,
    pub(in crate::net) set: fn(&mut World, Entity, &mut Reader<'_>) -> Result<()>,
    pub(in crate::net) blend: fn(&mut World, Entity, [Reader<'_>; 2], f32) -> Result<()>,
    pub(in crate::net) remove: fn(&mut World, Entity) -> Result<()>,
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
            encode: |world, entity, out| world.get_optional::<T>(entity).map(|it| it.to_words(out, EXACT)).is_some(),
            announce: |world, entity| world.send(None, To::Entity(entity), Updated::<T>(PhantomData)),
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

    /// Its words are the scale alone, and exact, since it shapes colliders.
    fn of_transform() -> Self {
        Self {
            each: |world, visit| {
                world
                    .view::<(Entity, &Transform)>()
                    .for_each(|(entity, it)| visit(entity, &|out| write_scale(it, out)));
            },
            encode: |world, entity, out| world.get_optional(entity).map(|it| write_scale(it, out)).is_some(),
            announce: |_, _| (),
            set: |world, entity, from| {
                let scale = read_scale(from)?;
                match world.get_optional::<Transform>(entity) {
                    Some(now) if now.scale == scale => Ok(()),
                    Some(_) => world.get_mut::<Transform>(entity).map(|now| now.scale = scale),
                    None => world.replace(entity, Transform::IDENTITY.with_scale(scale)),
                }
            },
            blend: |world, entity, [mut from, mut to], progress| {
                let (from, to) = (read_scale(&mut from)?, read_scale(&mut to)?);
                world.get_mut::<Transform>(entity).map(|now| now.scale.blend_between(&from, &to, progress))
            },
            ..Self::of::<Transform>()
        }
    }

    /// Whether the entity's instance travels inside the words of a derived type.
    pub(in crate::net) fn is_carried(&self, world: &World, entity: Entity) -> bool {
        self.carriers.iter().any(|&derived| (catalog()[derived].has)(world, entity))
    }
}

/// Zero words cost nothing, and most scales are 1.
const ONE_BITS: Word = 1.0_f32.to_bits() as Word;

fn write_scale(transform: &Transform, out: &mut Writer<'_>) {
    transform.scale.to_array().into_iter().for_each(|part| out.word(Word::from(part.to_bits()) - ONE_BITS));
}

fn read_scale(from: &mut Reader<'_>) -> Result<Vec3> {
    let mut part = || Some(f32::from_bits(from.word()?.wrapping_add(ONE_BITS) as u32));
    let mut scale = || Some(Vec3::new(part()?, part()?, part()?));
    scale().ok_or_else(|| Error::new(ErrorKind::Invalid, "the server sent a `Transform` that makes no sense"))
}

/// The place of `Transform` in the catalog, and its entry.
pub(in crate::net) fn transform_part() -> (usize, &'static ReplicatedType) {
    static PLACE: OnceLock<Option<usize>> = OnceLock::new();
    let place = PLACE.get_or_init(|| catalog().iter().position(|ty| ty.component == ComponentType::of::<Transform>()));
    place.map(|place| (place, &catalog()[place])).expect("the catalog always has it")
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
pub(in crate::net) fn catalog() -> &'static [ReplicatedType] {
    static CATALOG: OnceLock<Vec<ReplicatedType>> = OnceLock::new();
    CATALOG.get_or_init(|| {
        let derived = inventory::iter::<Registration>().filter_map(|registration| (registration.0)());
        let mut types: Vec<_> = derived.chain([ReplicatedType::of_transform()]).collect();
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
