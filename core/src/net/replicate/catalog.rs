//! The replicated types of this program, in an order that is the same in every build.

use std::any::{Any, TypeId};
use std::cmp::Reverse;
use std::marker::PhantomData;
use std::sync::OnceLock;

use glam::Vec3;

use super::words::{Reader, Writer};
use super::{EXACT, Replicate, Updated, built_in, removals};
use crate::ecs::{Changed, Component, Entity, TakeSent, Without, World};
use crate::message::To;
use crate::net::wire::Word;
use crate::registry::{ComponentType, PoolType, TypeName};
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// Writes one value.
pub(in crate::net) type Encoder<'a> = &'a dyn Fn(&mut Writer<'_>);

/// How a type is replicated. The catalog is in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::net) enum ReplicationKind {
    /// A component that derives `Replicate`, or the `Transform`. Every state holds it.
    Derived,
    /// One of Graftwork's components. A state holds it only while it differs from the scene's or the prefab's.
    BuiltIn,
    /// A cosmetic built-in component, or *look*. It is sent like `BuiltIn`, but a client may give it a value of its
    /// own, which lasts until the server changes it.
    Look,
    /// A resource. The functions of its [`ReplicatedType`] ignore the entity that they are given.
    Resource,
}

/// One replicated type, with the type erased.
pub struct ReplicatedType {
    pub(in crate::net) name: TypeName,
    pub(in crate::net) type_id: TypeId,
    pub(in crate::net) kind: ReplicationKind,
    /// `None` for a resource.
    pub(in crate::net) component: Option<&'static ComponentType>,
    pub(in crate::net) layout: u64,
    pub(in crate::net) blends: bool,
    /// Whether having this component is enough for an entity to be replicated.
    pub(in crate::net) enlists: bool,
    carries_base: fn(TypeId) -> bool,
    /// The catalog indices of the derived types whose words include this type's.
    pub(in crate::net) carriers: Vec<usize>,
    /// Lists the entities whose instance has been added or written since the last call.
    pub(in crate::net) changed: fn(&mut World, &mut Vec<Entity>),
    /// Adds the hook that logs this type's [`removals`].
    pub(in crate::net) log_removals: fn(&mut World),
    /// Writes the entity's instance, and says whether it has one.
    pub(in crate::net) encode: fn(&World, Entity, &mut Writer<'_>) -> bool,
    /// Sends an [`Updated`].
    pub(in crate::net) announce: fn(&mut World, Entity),
    pub(in crate::net) has: fn(&World, Entity) -> bool,
    pub(in crate::net) set: fn(&mut World, Entity, &mut Reader<'_>) -> Result<()>,
    pub(in crate::net) take_sent: TakeSent,
    /// Takes the instance off and puts it on again, so that its hooks run.
    pub(in crate::net) reinsert: fn(&mut World, Entity) -> Result<()>,
    pub(in crate::net) blend: fn(&mut World, Entity, [Reader<'_>; 2], f32) -> Result<()>,
    pub(in crate::net) remove: fn(&mut World, Entity) -> Result<()>,
}

/// What `#[derive(Replicate)]` submits: the type as a component, and as a resource. It may be neither.
pub struct Registration(pub fn() -> [Option<ReplicatedType>; 2]);

inventory::collect!(Registration);

/// A component that no entity has. It makes the type of a query differ from all of a game's, so that the two do not
/// share their record of which changes they have seen.
#[derive(crate::Component)]
struct Never;

impl ReplicatedType {
    /// An entry that replicates only whether an entity has the component, and so has no words.
    pub(in crate::net) fn of_presence<T: Component>(
        kind: ReplicationKind,
        set: fn(&mut World, Entity, &mut Reader<'_>) -> Result<()>,
    ) -> Self {
        let component = ComponentType::of::<T>();
        Self {
            name: component.name(),
            type_id: TypeId::of::<T>(),
            kind,
            component: Some(component),
            layout: 0,
            blends: false,
            enlists: kind == ReplicationKind::Derived,
            carries_base: |_| false,
            carriers: Vec::new(),
            changed: |world, out| out.extend(world.query_filtered::<Entity, (Changed<T>, Without<Never>)>()),
            log_removals: |world| world.add_conditional_hook(PoolType::of::<T>(), removals::note::<T>),
            encode: |world, entity, _| world.has::<T>(entity),
            announce: |world, entity| world.send(None, To::Entity(entity), Updated::<T>(PhantomData)),
            has: |world, entity| world.has::<T>(entity),
            set,
            take_sent: |_, _| (),
            reinsert: |world, entity| world.take::<T>(entity).and_then(|value| world.insert(entity, value)),
            blend: |_, _, _, _| Ok(()),
            remove: |world, entity| world.remove::<T>(entity),
        }
    }

    pub(in crate::net) fn of<T: Replicate + Component>(kind: ReplicationKind) -> Self {
        Self {
            layout: T::LAYOUT,
            blends: T::BLENDS,
            carries_base: T::carries_base,
            take_sent: take_sent::<T>,
            encode: |world, entity, out| world.get_optional::<T>(entity).map(|it| it.to_words(out, EXACT)).is_some(),
            blend: |world, entity, [mut from, mut to], progress| {
                let (from, to) = (decode::<T>(&mut from)?, decode::<T>(&mut to)?);
                if world.has::<T>(entity) {
                    world.get_mut::<T>(entity)?.blend_between(&from, &to, progress);
                }
                Ok(())
            },
            ..Self::of_presence::<T>(kind, set::<T>)
        }
    }

    /// An entry for a cosmetic component. `render` registers its own with this.
    pub(crate) fn of_look<T: Replicate + Component>() -> Self {
        Self::of::<T>(ReplicationKind::Look)
    }

    pub(super) fn of_resource<R: Replicate>(name: TypeName) -> Self {
        Self {
            name,
            type_id: TypeId::of::<R>(),
            kind: ReplicationKind::Resource,
            component: None,
            layout: R::LAYOUT,
            blends: R::BLENDS,
            enlists: false,
            carries_base: |_| false,
            carriers: Vec::new(),
            changed: |_, _| (),
            log_removals: |_| (),
            encode: |world, _, out| world.optional_resource::<R>().map(|it| it.to_words(out, EXACT)).is_some(),
            announce: |world, _| world.send(None, To::All, Updated::<R>(PhantomData)),
            has: |world, _| world.has_resource::<R>(),
            set: |world, _, from| {
                let mut sent = decode::<R>(from)?;
                if world.has_resource::<R>() {
                    world.resource_mut::<R>()?.take_sent(&mut sent);
                } else {
                    world.insert_resource(sent);
                }
                Ok(())
            },
            take_sent: take_sent::<R>,
            reinsert: |_, _| Ok(()),
            blend: |world, _, [mut from, mut to], progress| {
                let (from, to) = (decode::<R>(&mut from)?, decode::<R>(&mut to)?);
                if world.has_resource::<R>() {
                    world.resource_mut::<R>()?.blend_between(&from, &to, progress);
                }
                Ok(())
            },
            remove: |world, _| world.remove_resource::<R>().map(drop),
        }
    }

    /// The entry for `Transform`. Its words hold only the scale, which is exact because it shapes colliders.
    fn of_transform() -> Self {
        Self {
            log_removals: |_| (),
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
            ..Self::of::<Transform>(ReplicationKind::Derived)
        }
    }

    /// Whether the entity's instance travels inside the words of a derived type.
    pub(in crate::net) fn is_carried(&self, world: &World, entity: Entity) -> bool {
        self.carriers.iter().any(|&derived| (catalog()[derived].has)(world, entity))
    }

    /// Whether the entity has an instance that is sent as a part of its own, and not inside a derived type.
    pub(in crate::net) fn has_own_part(&self, world: &World, entity: Entity) -> bool {
        (self.has)(world, entity) && !self.is_carried(world, entity)
    }

    pub(in crate::net) fn is_built_in(&self) -> bool {
        matches!(self.kind, ReplicationKind::BuiltIn | ReplicationKind::Look)
    }

    /// The type of the entity's instance, which may be one that is derived from this.
    pub(in crate::net) fn instance_type(&self, world: &World, entity: Entity) -> Option<&'static ComponentType> {
        world.types_in(entity, self.component?.pool()).next()
    }
}

/// Subtracted from the bits of a scale, because words that are zero cost nothing and most scales are 1.
const ONE_BITS: Word = 1.0_f32.to_bits() as Word;

pub(super) fn write_scale(transform: &Transform, out: &mut Writer<'_>) {
    transform.scale.to_array().into_iter().for_each(|part| out.word(Word::from(part.to_bits()) - ONE_BITS));
}

fn read_scale(from: &mut Reader<'_>) -> Result<Vec3> {
    let mut part = || Some(f32::from_bits(from.word()?.wrapping_add(ONE_BITS) as u32));
    let mut scale = || Some(Vec3::new(part()?, part()?, part()?));
    scale().ok_or_else(nonsense::<Transform>)
}

/// The catalog index of `Transform`, and its entry.
pub(in crate::net) fn transform_part() -> (usize, &'static ReplicatedType) {
    static INDEX: OnceLock<Option<usize>> = OnceLock::new();
    let index = INDEX.get_or_init(|| index_of(TypeId::of::<Transform>()));
    index.map(|index| (index, &catalog()[index])).expect("the catalog always has it")
}

/// The catalog index of a component type.
pub(in crate::net) fn index_of(component: TypeId) -> Option<usize> {
    components().find(|(_, ty)| ty.type_id == component).map(|(index, _)| index)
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

fn take_sent<T: Replicate>(to: &mut dyn Any, from: &mut dyn Any) {
    to.downcast_mut::<T>().zip(from.downcast_mut()).into_iter().for_each(|(to, from)| to.take_sent(from));
}

fn decode<T: Replicate>(from: &mut Reader<'_>) -> Result<T> {
    T::from_words(from, EXACT).ok_or_else(nonsense::<T>)
}

/// The error for words that cannot be decoded as a `T`.
pub(super) fn nonsense<T: 'static>() -> Error {
    let name = catalog().iter().find(|ty| ty.type_id == TypeId::of::<T>()).map_or("value", |ty| ty.name.short());
    Error::new(ErrorKind::Invalid, format!("the server sent a `{name}` that makes no sense"))
}

/// Every replicated type. Derived types come before their bases, so that a client inserts a derived component before it
/// writes to its base.
pub(in crate::net) fn catalog() -> &'static [ReplicatedType] {
    static CATALOG: OnceLock<Vec<ReplicatedType>> = OnceLock::new();
    CATALOG.get_or_init(|| {
        let registered = inventory::iter::<Registration>().flat_map(|registration| (registration.0)()).flatten();
        let mut types: Vec<_> = registered.chain([ReplicatedType::of_transform()]).chain(built_in::types()).collect();
        // A generic type's instantiation may be listed in several places.
        types.sort_by_key(|ty| (ty.kind, ty.type_id, ty.name));
        types.dedup_by_key(|ty| (ty.kind, ty.type_id));
        types.sort_by_key(|ty| {
            let depth = std::iter::successors(ty.component.and_then(ComponentType::base), |base| base.base()).count();
            (ty.kind, Reverse(depth), ty.name, ty.layout)
        });
        for base in 0..types.len() {
            let id = types[base].component.map(ComponentType::type_id);
            types[base].carriers = (0..base).filter(|&derived| id.is_some_and(types[derived].carries_base)).collect();
        }
        types
    })
}

pub(in crate::net) type Entries = std::iter::Zip<std::ops::RangeFrom<usize>, std::slice::Iter<'static, ReplicatedType>>;

/// The types whose kinds lie in `first..=last`, each with its catalog index.
fn of_kinds(first: ReplicationKind, last: ReplicationKind) -> Entries {
    let (start, end) =
        (catalog().partition_point(|ty| ty.kind < first), catalog().partition_point(|ty| ty.kind <= last));
    (start..).zip(&catalog()[start..end])
}

pub(in crate::net) fn derived() -> Entries {
    of_kinds(ReplicationKind::Derived, ReplicationKind::Derived)
}

pub(in crate::net) fn built_ins() -> Entries {
    of_kinds(ReplicationKind::BuiltIn, ReplicationKind::Look)
}

pub(in crate::net) fn components() -> Entries {
    of_kinds(ReplicationKind::Derived, ReplicationKind::Look)
}

pub(in crate::net) fn resources() -> Entries {
    of_kinds(ReplicationKind::Resource, ReplicationKind::Resource)
}

/// The name and layout of each of `types`, for the handshake.
pub(in crate::net) fn layouts(types: Entries) -> impl Iterator<Item = (String, u64)> {
    types.map(|(_, ty)| (ty.name.path(), ty.layout))
}
