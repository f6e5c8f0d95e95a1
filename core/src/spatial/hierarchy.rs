//! Parents and children. Hooks keep the two sides in step, whichever way a link is removed or copied.

#[cfg(feature = "net")]
use std::collections::HashSet;
use std::fmt;
use std::ops::Deref;

use crate::ecs::{Commands, Context, Entity, World};
use crate::{Component, Error, ErrorKind, Result};

/// The entity that this one moves and despawns with. [`World::set_parent`] adds it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(skip_save, on_add = Self::added, on_remove = Self::removed)]
pub struct Parent {
    entity: Entity,
    /// The child that this link was made for. On any other entity it is a copy, which the parent does not list yet.
    holder: Entity,
}

impl Parent {
    /// The link for `child`. The caller must add `child` to the parent's [`Children`] before any hook runs.
    pub(crate) fn new(child: Entity, parent: Entity) -> Self {
        Self { entity: parent, holder: child }
    }

    /// The parent.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    fn added(&mut self, cx: &mut Context) {
        let (child, parent) = (cx.entity(), self.entity);
        if self.holder != child {
            cx.commands().set_parent(child, parent);
        }
    }

    fn removed(&mut self, cx: &mut Context) {
        let child = cx.entity();
        if let Ok(siblings) = cx.get_mut::<Children>(self.entity) {
            siblings.forget(child);
        }
    }
}

/// The entities whose [`Parent`] this one is, oldest first. It stays, empty, when the last one leaves.
#[derive(Component, Clone)]
#[component(skip_clone, skip_save, on_remove = Self::removed)]
pub struct Children {
    entities: Vec<Entity>,
    /// How many entries at the front are stale. They are dropped lazily, so that removing the oldest child is cheap.
    gone: usize,
}

impl Deref for Children {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.entities[self.gone..]
    }
}

impl PartialEq for Children {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Children {}

impl fmt::Debug for Children {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Children").field(&&**self).finish()
    }
}

impl Children {
    pub(crate) fn new(entities: Vec<Entity>) -> Self {
        Self { entities, gone: 0 }
    }

    /// Removes `child`, in time proportional to its distance from the nearer end.
    fn forget(&mut self, child: Entity) {
        const STRIDE: usize = 64;
        let (list, mut passed) = (&self.entities[self.gone..], 0);
        for (front, back) in list.chunks(STRIDE).zip(list.rchunks(STRIDE)) {
            if let Some(index) = front.iter().position(|&it| it == child) {
                self.entities.copy_within(self.gone..self.gone + passed + index, self.gone + 1);
                self.gone += 1;
                break;
            } else if let Some(index) = back.iter().rev().position(|&it| it == child) {
                self.entities.remove(self.entities.len() - 1 - passed - index);
                break;
            }
            passed += STRIDE;
        }
        if self.gone > self.len() {
            self.compact();
        }
    }

    fn compact(&mut self) -> &mut Vec<Entity> {
        self.entities.drain(..std::mem::take(&mut self.gone));
        &mut self.entities
    }

    fn removed(&mut self, cx: &mut Context) {
        let (parent, children) = (cx.entity(), std::mem::take(self.compact()));
        if !children.is_empty() {
            cx.commands().run(move |world| world.release(parent, &children));
        }
    }
}

impl World {
    /// Makes `child` move and despawn with `parent`. Its `Transform` is kept, and so becomes relative to the parent.
    ///
    /// # Errors
    /// If either is gone, or `parent` is `child` or one of its descendants.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<()> {
        self.require(child)?;
        self.require(parent)?;
        // An entity without children can only be its own ancestor, which keeps building a long chain linear.
        let reach = if self.children(child).is_empty() { 1 } else { usize::MAX };
        if std::iter::successors(Some(parent), |&entity| self.parent(entity)).take(reach).any(|above| above == child) {
            let message = format!("{parent} cannot be the parent of {child}, which would then be its own ancestor");
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        if self.get::<Parent>(child).is_ok_and(|link| *link == Parent { entity: parent, holder: child }) {
            return Ok(());
        }
        self.link(child, parent)
    }

    /// [`set_parent`](Self::set_parent) for a pair that is known to make no cycle.
    pub(crate) fn link(&mut self, child: Entity, parent: Entity) -> Result<()> {
        // A postponed link would run no hook if it were removed before the end of the spawn.
        self.with_prompt_hooks(|world| {
            world.insert(child, Parent { entity: parent, holder: child })?;
            if world.has::<Children>(parent) {
                world.get_mut::<Children>(parent).map(|children| children.entities.push(child))
            } else {
                world.insert(parent, Children::new(vec![child]))
            }
        })
    }

    /// Makes `child` a root. Its `Transform` is kept, and so becomes relative to the world.
    ///
    /// # Errors
    /// If it is gone.
    pub fn clear_parent(&mut self, child: Entity) -> Result<()> {
        if self.has::<Parent>(child) { self.remove::<Parent>(child) } else { self.require(child) }
    }

    /// The parent of `entity`, if it has one.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.has::<Parent>(entity).then(|| self.get::<Parent>(entity).ok()).flatten().map(Parent::entity)
    }

    /// The children of `entity`, oldest first.
    pub fn children(&self, entity: Entity) -> &[Entity] {
        self.has::<Children>(entity).then(|| self.get::<Children>(entity).ok()).flatten().map_or(&[], Deref::deref)
    }

    fn require(&self, entity: Entity) -> Result<()> {
        if self.contains(entity) { Ok(()) } else { self.get::<Parent>(entity).map(drop) }
    }

    /// Despawns the children of a parent that is gone, and frees those of one that only lost its list.
    fn release(&mut self, parent: Entity, children: &[Entity]) -> Result<()> {
        for &child in children {
            if self.parent(child) == Some(parent) {
                if self.contains(parent) { self.clear_parent(child) } else { self.despawn_orphan(child, parent) }?;
            }
        }
        Ok(())
    }
}

impl Commands<'_> {
    /// Queues [`World::set_parent`].
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.run(move |world| world.set_parent(child, parent));
    }

    /// Queues [`World::clear_parent`].
    pub fn clear_parent(&mut self, child: Entity) {
        self.run(move |world| world.clear_parent(child));
    }
}

#[cfg(feature = "net")]
impl World {
    /// Brings parents' lists in line with their children's links, after a rollback changed either with no hook.
    pub(crate) fn mend_hierarchy(&mut self) {
        let is_stale = |parent, children: &Children| children.iter().any(|&it| self.parent(it) != Some(parent));
        let lists = self.view::<(Entity, &Children)>().into_iter().filter(|(parent, it)| is_stale(*parent, it));
        for (parent, mut list) in lists.map(|(parent, list)| (parent, list.clone())).collect::<Vec<_>>() {
            list.compact().retain(|&child| self.parent(child) == Some(parent));
            self.get_mut::<Children>(parent).into_iter().for_each(|old| old.clone_from(&list));
        }
        let links = self.view::<(Entity, &Parent)>().into_iter().map(|(child, link)| (child, link.entity));
        let listed: HashSet<_> = self.view::<&Children>().iter().flat_map(|list| list.iter().copied()).collect();
        for (child, parent) in links.filter(|(child, _)| !listed.contains(child)).collect::<Vec<_>>() {
            _ = if self.contains(parent) { self.link(child, parent) } else { self.despawn(child) };
        }
    }
}
