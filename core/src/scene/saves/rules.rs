//! What a save holds, what it leaves out, and what it must refuse.

use std::any::TypeId;

use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::scene::catalog::{Entry, Section, catalog};
use crate::scene::roles::{ComponentRole, ResourceRole};
use crate::{Component, Error, ErrorKind, Resource};

/// Leaves its entity out of saves, with its descendants. [`World::load`] leaves them in the world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SkipSave;

/// What saves of this world leave out, beyond what the types themselves declare.
#[derive(Resource, Default)]
#[resource(outside)]
pub(in crate::scene) struct Rules {
    skipped: Vec<TypeId>,
    /// Component types that leave their entity out of saves, as [`SkipSave`] does.
    markers: Vec<&'static ComponentType>,
}

impl World {
    /// Makes saves leave out `T`, for a type that cannot say `skip_save` itself: a module, a behaviour, the type of
    /// a `Local`, or any type from another crate.
    pub fn skip_save<T: 'static>(&mut self) {
        Rules::edit(self).skipped.push(TypeId::of::<T>());
    }

    /// Makes saves leave out a component type, or the entities that have it.
    #[cfg(feature = "net")]
    pub(crate) fn skip_save_of(&mut self, ty: &'static ComponentType, with_its_entity: bool) {
        let rules = Rules::edit(self);
        rules.skipped.push(ty.type_id());
        rules.markers.extend(with_its_entity.then_some(ty));
    }
}

/// What a save does with a component type.
pub(super) enum Treatment {
    Write(&'static Entry, &'static ComponentRole),
    Skip,
    Refuse,
}

impl Rules {
    fn of(world: &World) -> Option<&Self> {
        world.optional_resource::<Self>()
    }

    fn edit(world: &mut World) -> &mut Self {
        if !world.has_resource::<Self>() {
            world.insert_resource(Self::default());
        }
        world.resource_mut().expect("just seen")
    }

    pub fn skips(world: &World, type_id: TypeId) -> bool {
        Self::of(world).is_some_and(|rules| rules.skipped.contains(&type_id))
    }
}

pub(super) fn treatment(world: &World, ty: &'static ComponentType) -> Treatment {
    match catalog().of_type(ty.type_id()).and_then(|entry| Some((entry, entry.component.as_ref()?))) {
        _ if ty.values().skip_save || Rules::skips(world, ty.type_id()) => Treatment::Skip,
        Some((entry, role)) => Treatment::Write(entry, role),
        None if ty.is_outside() => Treatment::Skip,
        None => Treatment::Refuse,
    }
}

/// Whether the entity itself says that it is not saved.
pub(super) fn is_marked(world: &World, entity: Entity) -> bool {
    let has = |ty: &&ComponentType| world.types_in(entity, ty.pool()).next().is_some();
    world.has::<SkipSave>(entity) || Rules::of(world).is_some_and(|rules| rules.markers.iter().any(has))
}

/// The entities that a save holds, in its order: roots by index, each followed by its descendants.
pub(super) fn saved_entities(world: &World) -> Vec<Entity> {
    let mut waiting: Vec<_> = world.entities().filter(|&entity| world.parent(entity).is_none()).collect();
    waiting.reverse();
    let mut saved = Vec::with_capacity(world.len());
    while let Some(entity) = waiting.pop() {
        if !is_marked(world, entity) {
            saved.push(entity);
            waiting.extend(world.children(entity).iter().rev());
        }
    }
    saved
}

/// The types of resource that a save holds, if the world has them.
pub(super) fn saved_resources(world: &World) -> impl Iterator<Item = (&'static Entry, &'static ResourceRole)> {
    let all = catalog().section(Section::Resources).filter_map(|entry| Some((entry, entry.resource.as_ref()?)));
    all.filter(|(entry, role)| !role.skip_save && !Rules::skips(world, entry.type_id))
}

/// An error for each type of component or resource that would be lost.
pub(super) fn refusals(world: &World, entities: &[Entity]) -> Vec<Error> {
    let mut seen = Vec::new();
    let mut refusals = Vec::new();
    for (entity, ty) in entities.iter().flat_map(|&it| world.types_of(it).into_iter().flatten().map(move |ty| (it, ty)))
    {
        if !std::mem::replace(crate::ecs::at_or_default(&mut seen, ty.index()), true)
            && matches!(treatment(world, ty), Treatment::Refuse)
        {
            let name = (ty.values().full_name)();
            refusals.push(refusal(
                &format!("the component `{name}` of entity {entity}"),
                name,
                "mark it `#[component(skip_save)]`",
            ));
        }
    }
    // The framework's own state has parts of the save to itself, or is made again from components.
    let of_game = world
        .resources_with_state()
        .filter(|(type_id, name)| !name.starts_with("graftwork::") && !Rules::skips(world, *type_id));
    for (type_id, name) in of_game {
        match catalog().of_type(type_id).and_then(|entry| entry.resource.as_ref()) {
            Some(role) if (role.get)(world).is_some() => {}
            Some(_) => refusals.push(Error::new(
                ErrorKind::Invalid,
                format!("the resource `{name}` is away in a `resource_scope`; save after that"),
            )),
            None => refusals.push(refusal(
                &format!("the resource `{name}`"),
                name,
                "mark it `#[resource(skip_save)]`, or call `World::skip_save` for it",
            )),
        }
    }
    refusals
}

/// Says that `what`, of the type `name`, would be lost, and how to `skip` it instead.
pub(super) fn refusal(what: &str, name: &str, skip: &str) -> Error {
    let keep = if name.contains('<') {
        "wrap it in a type that is not generic and derives `Authoring`"
    } else {
        "derive `Authoring` for it"
    };
    Error::new(ErrorKind::Invalid, format!("{what} has no file form; {keep}, or {skip}"))
}
