//! The entities and prefabs as the files list them, before any prefab is expanded.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::ops::Range;

use super::faults::{Faults, line_of};
use super::files::{DocumentOrigin, Files, Sections, fields, list, text};
use super::limits::DEPTH;
use super::text::{Node, NodeId, quoted};
use crate::ErrorKind;
use crate::suggest::{COMPARED, advice};

/// One entity as it is written. Its fields are the indices of their values in its document.
#[derive(Clone, Copy)]
pub(crate) struct OutlineEntity {
    pub node: NodeId,
    pub name: Option<NonZeroU32>,
    pub components: Option<NonZeroU32>,
    pub without: Option<NonZeroU32>,
    pub overrides: Option<NonZeroU32>,
    /// The index of the value that names its prefab, and the index of that prefab.
    pub prefab: Option<(NonZeroU32, u32)>,
    /// Whether it names a prefab that cannot be expanded, so that what it lacks is not reported again.
    pub broken: bool,
    /// The end of its descendants, which follow it in the outline.
    pub end: u32,
}

/// The prefabs of a scene and its imports, in the order written.
#[derive(Default)]
pub(crate) struct Prefabs {
    pub all: Vec<PrefabEntry>,
    by_name: HashMap<Box<str>, u32>,
}

pub(crate) struct PrefabEntry {
    pub name: Box<str>,
    pub node: NodeId,
    /// Its place in the outline.
    pub written: u32,
    /// The prefab that it is a variant of.
    pub base: Option<u32>,
    /// Whether an entity or another prefab is an instance of it.
    pub used: bool,
}

impl Prefabs {
    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.all.iter().map(|prefab| &*prefab.name)
    }

    #[cold]
    pub fn cycle<'a>(&self, ring: impl Iterator<Item = &'a u32>) -> String {
        let names: Vec<_> = ring.map(|&prefab| quoted(&self.all[prefab as usize].name)).collect();
        format!("prefab cycle: {}; a prefab cannot contain itself, so remove one of these uses", names.join(" -> "))
    }

    #[cold]
    pub fn explain(&self, name: &str) -> String {
        format!("unknown prefab {}; {}", quoted(name), advice(name, "prefabs", self.names().take(COMPARED)))
    }
}

pub(crate) struct Outline {
    /// Parents before their children.
    pub written: Vec<OutlineEntity>,
    /// The range of `written` that holds the scene's `entities`.
    pub entities: Range<u32>,
    pub prefabs: Prefabs,
}

const FIELDS: [&str; 6] = ["name", "components", "prefab", "children", "overrides", "without"];

impl Outline {
    pub fn of(files: &Files, faults: &Faults) -> Self {
        // A guess that spares most of the copying while the list grows.
        let written = Vec::with_capacity(files.documents[0].text.len() / 128);
        let mut outline = Self { written, entities: 0..0, prefabs: Prefabs::default() };
        for (document, origin) in files.documents.iter().zip(&files.origins) {
            match origin {
                DocumentOrigin::SavedPrefab | DocumentOrigin::Level(_) => {
                    outline.declare(document.root(), files, faults)
                }
                DocumentOrigin::Scene(_) => list(Sections::of(document, faults).prefabs, "prefabs", faults)
                    .for_each(|node| outline.declare(node, files, faults)),
            }
        }
        for index in 0..outline.prefabs.all.len() {
            let written = outline.written.len();
            outline.add(files.node(outline.prefabs.all[index].node), 1, faults);
            let prefab = &mut outline.prefabs.all[index];
            (prefab.written, prefab.base) = (written as u32, outline.written[written].prefab.map(|(_, base)| base));
        }
        let start = outline.written.len() as u32;
        for node in list(Sections::of(&files.documents[0], faults).entities, "entities", faults) {
            outline.add(node, 1, faults);
        }
        outline.entities = start..outline.written.len() as u32;
        outline
    }

    /// The entities in `range` that are not children of others in it.
    pub fn roots(&self, range: Range<u32>) -> impl Iterator<Item = u32> {
        let within = move |index: u32| (index < range.end).then_some(index);
        std::iter::successors(within(range.start), move |&index| within(self.written[index as usize].end))
    }

    pub fn children(&self, index: u32) -> impl Iterator<Item = u32> {
        self.roots(index + 1..self.written[index as usize].end)
    }

    /// Registers a prefab's name before any content is read, so that prefabs may come in any order.
    fn declare(&mut self, node: Node<'_>, files: &Files, faults: &Faults) {
        let [name, ..] = fields(node, "a prefab", FIELDS, faults);
        let Some(name_node) = name else {
            faults
                .report(node, ErrorKind::Missing, || "this prefab has no `name`; give it one, to use it by".to_owned());
            return;
        };
        let Some(name) = text(name_node, "name", faults) else { return };
        if let Some(first) = self.prefabs.find(name) {
            faults.report(name_node, ErrorKind::Conflict, || {
                let first = line_of(files.node(self.prefabs.all[first as usize].node), node);
                format!("duplicate prefab name {}, also used on {first}; rename one", quoted(name))
            });
        } else {
            self.prefabs.by_name.insert(name.into(), self.prefabs.all.len() as u32);
        }
        self.prefabs.all.push(PrefabEntry { name: name.into(), node: node.id(), written: 0, base: None, used: false });
    }

    fn add(&mut self, node: Node<'_>, depth: u32, faults: &Faults) {
        let [name, components, prefab, children, overrides, without] = fields(node, "an entity", FIELDS, faults);
        let place = |value: Option<Node<'_>>| NonZeroU32::new(value?.index);
        if let Some(value) = overrides.or(without).filter(|_| prefab.is_none()) {
            let message = "`overrides` and `without` change a prefab, and this entity has none; add `prefab`";
            faults.report(value, ErrorKind::Invalid, || message.to_owned());
        }
        let index = self.written.len();
        let found = prefab.and_then(|prefab| self.use_prefab(prefab, faults));
        let written = OutlineEntity {
            node: node.id(),
            name: place(name.filter(|&name| text(name, "name", faults).is_some())),
            components: place(components),
            without: place(without),
            overrides: place(overrides),
            prefab: place(prefab).zip(found),
            broken: prefab.is_some() && found.is_none(),
            end: 0,
        };
        self.written.push(written);
        for child in list(children, "children", faults) {
            if depth == DEPTH {
                faults.report(child, ErrorKind::Limit, too_deep);
                break;
            }
            self.add(child, depth + 1, faults);
        }
        self.written[index].end = self.written.len() as u32;
    }

    fn use_prefab(&mut self, node: Node<'_>, faults: &Faults) -> Option<u32> {
        let name = text(node, "prefab", faults)?;
        let found = self.prefabs.find(name);
        match found {
            Some(prefab) => self.prefabs.all[prefab as usize].used = true,
            None => _ = faults.report(node, ErrorKind::Missing, || self.prefabs.explain(name)),
        }
        found
    }
}

pub(crate) fn too_deep() -> String {
    format!("nested too deeply; the limit is {DEPTH} levels, of children and of prefabs")
}
