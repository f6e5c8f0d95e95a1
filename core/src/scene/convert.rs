//! Types that exist only in files, and become components when a scene spawns.

use super::build::{Builder, Root, placed};
use super::measure::Size;
use super::reading::Site;
use crate::ecs::{Component, Entity};
use crate::registry::ComponentType;
use crate::spatial::Transform;
use crate::{Error, ErrorKind, Result};

/// Says what a type with `#[authoring(convert)]` becomes.
pub trait Convert {
    /// Adds components and entities through `cx`, after the entity's other components are in place.
    ///
    /// It runs once when the scene is loaded, to check it, and again for each spawn. So it should depend on nothing
    /// but `self` and `cx`, and change nothing else.
    ///
    /// # Errors
    /// An error becomes one of the scene's faults, with the file and line.
    fn convert(self, cx: &mut Converter<'_>) -> Result<()>;
}

/// What a [`Convert`] can see and do.
pub struct Converter<'a> {
    pub(super) builder: Builder<'a>,
    pub(super) site: Site<'a>,
    pub(super) slot: u32,
    pub(super) scope: u32,
    /// Where the root of the prefab is being placed.
    pub(super) at: Option<Transform>,
    pub(super) types: &'a mut Vec<&'static ComponentType>,
}

opaque_debug!([] Converter<'_>);

impl Converter<'_> {
    /// The entity that the value is written on.
    pub fn entity(&self) -> Entity {
        self.site.frame.entities[self.slot as usize]
    }

    /// Where the scene puts that entity in the world.
    pub fn world_transform(&self) -> Transform {
        let local = |slot| match self.at {
            Some(at) if slot == 0 => Some(placed(self.site.transform(0), at)),
            _ => self.site.transform(slot),
        };
        self.site
            .frame
            .layout
            .lineage(self.slot)
            .filter_map(local)
            .reduce(|below, above| above * below)
            .unwrap_or_default()
    }

    /// The entity that a name or path means where the value is written.
    ///
    /// # Errors
    /// If there is none.
    pub fn find(&self, path: &str) -> Result<Entity> {
        self.site.frame.entity(path, self.scope, Some(self.slot))
    }

    /// Adds a component to the entity, in place of one of the same type.
    ///
    /// # Errors
    /// If another of its components is in one of the same pools.
    pub fn insert<C: Component>(&mut self, component: C) -> Result<()> {
        let (entity, ty) = (self.entity(), ComponentType::of::<C>());
        let others = self.types.iter().filter(|other| other.type_id() != ty.type_id());
        if let Some((other, pool)) =
            others.into_iter().find_map(|other| Some((other.name(), ty.clashes_with(other)?.name())))
        {
            let message = format!("it adds `{}`, which shares the pool `{pool}` with `{other}`; remove one", ty.name());
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        self.types.push(ty);
        self.builder.world.as_mut().map_or(Ok(()), |world| world.insert(entity, component))
    }

    /// Makes a child of the entity.
    ///
    /// # Errors
    /// If the bundle conflicts with itself, or the scene has too many entities.
    pub fn spawn_child(&mut self, bundle: impl crate::ecs::Bundle) -> Result<Entity> {
        let (parent, child) = (self.entity(), self.builder.reserve(Size::ENTITY, None)?[0]);
        if let Some(world) = &mut self.builder.world {
            world.link(child, parent)?;
            world.insert(child, bundle)?;
        }
        Ok(child)
    }

    /// Spawns one of the scene's prefabs, with no parent, as [`World::spawn_prefab_at`](crate::ecs::World::spawn_prefab_at) does.
    ///
    /// # Errors
    /// If there is no such prefab, it contains this value, or the scene has too many entities.
    pub fn spawn_prefab_at(&mut self, name: &str, at: Transform) -> Result<Entity> {
        let prefab = self.site.frame.content.prefab(name)?;
        self.builder.prefab(prefab, self.site.frame, self.scope, Root { entity: None, at: Some(at) })
    }
}
