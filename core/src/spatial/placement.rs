//! World transforms, worked out from the hierarchy on demand.

use super::{Parent, Transform};
use crate::ecs::{Commands, Context, Entity, Filter, Query, World};
use crate::{Aspect, Result};

/// What a system reads to find world transforms: take a `Query<Placement>`, and call its `world_transform`.
#[derive(Aspect, Debug)]
pub struct Placement<'w> {
    transform: Option<&'w Transform>,
    parent: Option<&'w Parent>,
}

/// Composes the transforms from `entity` up to its root. An entity without a `Transform` stands where its parent does.
#[inline]
fn climb<'w>(entity: Entity, placement: impl Fn(Entity) -> Result<Placement<'w>>) -> Result<Transform> {
    let mut step = placement(entity)?;
    let mut placed = step.transform.copied().unwrap_or_default();
    while let Some(parent) = step.parent {
        step = placement(parent.entity())?;
        placed = step.transform.map_or(placed, |&above| above * placed);
    }
    Ok(placed)
}

impl World {
    /// Where `entity` is in the world, through all its parents.
    ///
    /// # Errors
    /// If it is gone.
    pub fn world_transform(&self, entity: Entity) -> Result<Transform> {
        climb(entity, |entity| {
            let transform =
                if self.has::<Transform>(entity) || !self.contains(entity) { Some(self.get(entity)?) } else { None };
            Ok(Placement { transform, parent: self.has::<Parent>(entity).then(|| self.get(entity)).transpose()? })
        })
    }

    /// Gives `entity` the `Transform` that puts it at `transform` in the world.
    ///
    /// # Errors
    /// If it is gone.
    pub fn set_world_transform(&mut self, entity: Entity, transform: Transform) -> Result<()> {
        let mut local = transform;
        // Undone from the root down, the reverse of how it is put together, so that uneven scales cancel.
        let ancestors: Vec<_> = std::iter::successors(self.parent(entity), |&above| self.parent(above)).collect();
        for above in ancestors.into_iter().rev().filter(|&above| self.has::<Transform>(above)) {
            local = local.relative_to(self.get::<Transform>(above)?);
        }
        if self.has::<Transform>(entity) {
            self.get_mut::<Transform>(entity).map(|transform| *transform = local)
        } else {
            self.insert(entity, local)
        }
    }
}

impl Commands<'_> {
    /// Queues [`World::set_world_transform`].
    pub fn set_world_transform(&mut self, entity: Entity, transform: Transform) {
        self.run(move |world| world.set_world_transform(entity, transform));
    }
}

impl Context<'_> {
    /// Where `entity` is in the world, through all its parents.
    ///
    /// # Errors
    /// If it is gone, or if the running method holds one of the transforms mutably.
    pub fn world_transform(&self, entity: Entity) -> Result<Transform> {
        climb(entity, |entity| {
            let transform =
                if self.has::<Transform>(entity) || !self.contains(entity) { Some(self.get(entity)?) } else { None };
            Ok(Placement { transform, parent: self.has::<Parent>(entity).then(|| self.get(entity)).transpose()? })
        })
    }
}

impl<F: Filter> Query<'_, Placement<'_>, F> {
    /// Where `entity` is in the world, through all its parents.
    ///
    /// # Errors
    /// If it is gone, or if the query's filter leaves out it or one of its ancestors.
    pub fn world_transform(&self, entity: Entity) -> Result<Transform> {
        climb(entity, |entity| self.get(entity))
    }
}
