//! The entities of a scene or prefab with every prefab expanded: which there are, and where their values are written.

use std::num::NonZeroU32;

use super::catalog::Entry;
use super::files::Files;
use super::measure::Size;
use super::names::NameTable;
use super::outline::Prefabs;
use super::text::{Node, NodeId};
use crate::suggest::COMPARED;

/// An index that may be absent, in four bytes: there are several for each entity.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Link(Option<NonZeroU32>);

impl Link {
    pub const NONE: Self = Self(None);

    #[inline]
    pub fn to(index: u32) -> Self {
        Self(NonZeroU32::new(index + 1))
    }

    #[inline]
    pub fn get(self) -> Option<u32> {
        self.0.map(|index| index.get() - 1)
    }
}

/// One entity.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Where it is written.
    pub node: NodeId,
    /// The value that names it, in the same document.
    pub name: Option<NonZeroU32>,
    pub parent: Link,
    /// The scope that has its name.
    pub scope: u32,
    /// The scope of the prefab that it is an instance of.
    pub instance: Link,
    /// The first of its component sources, which are linked through `next`.
    pub sources: Link,
    /// Whether a fault left a component out of it, so that what it lacks is not reported again.
    pub broken: bool,
    /// Whether its prefab is missing or broken, so that missing fields and children are not reported.
    pub prefab_broken: bool,
}

/// One place in a file that gives an entity a component, or overrides fields of one.
#[derive(Clone, Copy)]
pub(crate) struct ComponentSource {
    /// The type that the entity gets: the most derived among this source and those that it overrides.
    pub entry: &'static Entry,
    /// The key, which the value follows.
    pub key: NodeId,
    /// Where the names in its value are looked up first.
    pub scope: u32,
    /// Whether the type that the key names has named fields.
    pub has_named_fields: bool,
    /// The source that this one overrides.
    pub under: Link,
    /// The entity's next component.
    pub next: Link,
}

/// The names of one scene, or of one instance of a prefab.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub outer: Link,
    /// The instance's root, and its prefab.
    pub instance: Option<(u32, u32)>,
}

/// Slots are in the order written, parents first. That order is the same in every process.
pub(crate) struct Layout {
    pub slots: Vec<Slot>,
    pub sources: Vec<ComponentSource>,
    pub scopes: Vec<Scope>,
    pub size: Size,
    pub names: NameTable,
}

impl Layout {
    pub fn with_room_for(size: Size) -> Self {
        let entities = size.entities as usize;
        let (slots, sources) = (Vec::with_capacity(entities), Vec::with_capacity(2 * entities));
        Self { slots, sources, scopes: Vec::new(), size, names: NameTable::with_room_for(entities) }
    }

    #[inline]
    pub fn slot(&self, slot: u32) -> &Slot {
        &self.slots[slot as usize]
    }

    #[inline]
    pub fn name_node<'a>(&self, slot: u32, files: &'a Files) -> Option<Node<'a>> {
        let Slot { node, name, .. } = *self.slot(slot);
        Some(files.node(NodeId { index: name?.get(), ..node }))
    }

    #[inline]
    pub fn name<'a>(&self, slot: u32, files: &'a Files) -> Option<&'a str> {
        self.name_node(slot, files)?.text()
    }

    /// For each of a slot's components, the index of its topmost source.
    #[inline]
    pub fn components(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.slot(slot).sources.get(), |&source| self.sources[source as usize].next.get())
    }

    /// A slot and its ancestors.
    pub fn lineage(&self, slot: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(slot), |&slot| self.slot(slot).parent.get())
    }

    /// `scope` and those around it.
    pub fn outwards(&self, scope: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope as usize].outer.get())
    }

    /// Looks in `scope` and then outwards. Inside a prefab, the prefab's own name means the instance's root.
    pub fn find(&self, scope: u32, name: &str, prefabs: &Prefabs) -> Option<u32> {
        self.outwards(scope).find_map(|scope| {
            self.names.find(scope, name).or_else(|| {
                let (root, prefab) = self.scopes[scope as usize].instance?;
                let mut variants = std::iter::successors(Some(prefab), |&prefab| prefabs.all[prefab as usize].base);
                variants.any(|prefab| *prefabs.all[prefab as usize].name == *name).then_some(root)
            })
        })
    }

    /// Follows `steps` from `slot`. The error is the slot reached and the step that led nowhere.
    pub fn descend<'s>(&self, slot: u32, mut steps: impl Iterator<Item = &'s str>) -> Result<u32, (u32, &'s str)> {
        steps.try_fold(slot, |from, step| {
            let slot = self.slot(from);
            let below = |&found: &u32| self.lineage(found).skip(1).any(|above| above == from);
            let found = match step {
                "." => Some(from),
                ".." => slot.parent.get(),
                _ => (slot.instance.get().and_then(|scope| self.names.find(scope, step)))
                    .or_else(|| self.names.find(slot.scope, step).filter(below)),
            };
            found.ok_or((from, step))
        })
    }

    /// The names that a step from `slot` can take, for suggestions.
    pub fn names_below<'a>(&'a self, from: u32, files: &'a Files) -> impl Iterator<Item = &'a str> + Clone {
        let slot = self.slot(from);
        let descendants = (from + 1..self.slots.len() as u32)
            .take(COMPARED)
            .take_while(move |&next| self.slot(next).parent.get() >= Some(from));
        descendants
            .filter(move |&next| {
                self.slot(next).scope == slot.scope || Link::to(self.slot(next).scope) == slot.instance
            })
            .filter_map(|next| self.name(next, files))
    }
}
