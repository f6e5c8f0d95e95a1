//! Expands an outline into a layout: copies prefabs in, and lays each override over what it overrides.

use std::num::NonZeroU32;

use super::catalog::{Entry, Section, catalog};
use super::faults::{Faults, line_of};
use super::files::{Files, list, report_repeated, table, text};
use super::layout::{ComponentSource, Layout, Link, Scope, Slot};
use super::lookup::{DESPAWNED, no_child};
use super::measure::Size;
use super::outline::Outline;
use super::text::{Node, quoted};
use crate::ErrorKind;
use crate::suggest::advice;

pub(crate) struct Expander<'a> {
    files: &'a Files,
    outline: &'a Outline,
    faults: &'a Faults,
    layout: Layout,
    /// Type names that were found before. A scene has few, and comparing them is cheaper than hashing.
    recent: Vec<(&'a str, &'static Entry)>,
    /// The types in the table of components being read.
    listed: Vec<(&'static Entry, Node<'a>)>,
}

const RECENT: usize = 32;

impl<'a> Expander<'a> {
    pub fn new(files: &'a Files, outline: &'a Outline, size: Size, faults: &'a Faults) -> Self {
        Self { files, outline, faults, layout: Layout::with_room_for(size), recent: Vec::new(), listed: Vec::new() }
    }

    pub fn scene(mut self) -> Layout {
        self.layout.scopes.push(Scope { outer: Link::NONE, instance: None });
        for root in self.outline.roots(self.outline.entities.clone()) {
            self.entity(root, Link::NONE, 0);
        }
        self.enter_names();
        self.layout
    }

    pub fn prefab(mut self, prefab: u32) -> Layout {
        let entry = &self.outline.prefabs.all[prefab as usize];
        self.layout.scopes.push(Scope { outer: Link::NONE, instance: Some((0, prefab)) });
        self.layout.slots.push(Slot {
            node: entry.node,
            name: None,
            parent: Link::NONE,
            scope: 0,
            instance: Link::to(0),
            sources: Link::NONE,
            broken: false,
            prefab_broken: false,
        });
        self.apply(entry.written, 0, 0, 0);
        self.enter_names();
        self.layout
    }

    fn entity(&mut self, index: u32, parent: Link, scope: u32) {
        let written = self.outline.written[index as usize];
        let slot = self.layout.slots.len() as u32;
        let instance = written.prefab.map_or(Link::NONE, |(_, prefab)| {
            self.layout.scopes.push(Scope { outer: Link::to(scope), instance: Some((slot, prefab)) });
            Link::to(self.layout.scopes.len() as u32 - 1)
        });
        let (node, name) = (written.node, written.name);
        self.layout.slots.push(Slot {
            node,
            name,
            parent,
            scope,
            instance,
            sources: Link::NONE,
            broken: false,
            prefab_broken: false,
        });
        self.declare(slot);
        self.apply(index, slot, scope, instance.get().unwrap_or(scope));
    }

    /// Applies the outline's entity `index` to `slot`, after applying its prefab. Its own names resolve in `scope`, and
    /// the prefab's in `instance`.
    fn apply(&mut self, index: u32, slot: u32, scope: u32, instance: u32) {
        let written = self.outline.written[index as usize];
        let document = self.files.node(written.node).document;
        let value = |place: Option<NonZeroU32>| Some(document.node(place?.get()));
        self.layout.slots[slot as usize].prefab_broken |= written.broken;
        if let Some((_, prefab)) = written.prefab {
            self.apply(self.outline.prefabs.all[prefab as usize].written, slot, instance, instance);
            let inherited = &mut self.layout.slots[slot as usize];
            inherited.prefab_broken |= inherited.broken;
            list(value(written.without), "without", self.faults).for_each(|name| self.leave_out(slot, name));
            for path in value(written.overrides).into_iter().flat_map(|paths| table(paths, "overrides", self.faults)) {
                self.override_child(slot, path, scope);
            }
        }
        if let Some(components) = value(written.components) {
            self.components(slot, components, scope);
        }
        for child in self.outline.children(index) {
            self.entity(child, Link::to(slot), scope);
        }
    }

    fn declare(&mut self, slot: u32) {
        let Some(node) = self.layout.name_node(slot, self.files) else { return };
        let name = node.text().unwrap_or_default();
        if !is_valid_name(name) {
            let advice = "a name is not empty, has no `/`, and is not `.`, `..` or `#despawned`";
            self.faults.report(node, ErrorKind::Invalid, || format!("{} cannot be a name; {advice}", quoted(name)));
            return;
        }
        let Slot { parent, scope, .. } = *self.layout.slot(slot);
        let parents_instance = parent.get().and_then(|parent| self.layout.slot(parent).instance.get());
        if let Some(instance) = parents_instance.filter(|&instance| instance != scope) {
            self.enter_names();
            if let Some(first) = self.layout.names.find(instance, name) {
                self.report_duplicate(slot, first, "to change the prefab's child, use `overrides`");
            }
        }
        if self.layout.names.note(slot, scope, name) {
            self.enter_names();
        }
    }

    fn enter_names(&mut self) {
        for (slot, first) in self.layout.names.enter() {
            self.report_duplicate(slot, first, "rename one");
        }
    }

    #[cold]
    fn report_duplicate(&self, slot: u32, first: u32, advice: &str) {
        let [Some(node), Some(first)] = [slot, first].map(|slot| self.layout.name_node(slot, self.files)) else {
            return;
        };
        self.faults.report(node, ErrorKind::Conflict, || {
            format!(
                "duplicate name {}, also used on {}; {advice}",
                quoted(node.text().unwrap_or_default()),
                line_of(first, node)
            )
        });
    }

    fn override_child(&mut self, slot: u32, path: Node<'a>, scope: u32) {
        self.enter_names();
        match self.layout.descend(slot, path.name().unwrap_or_default().split('/')) {
            Ok(child) if child >= slot => self.components(child, path.next(), scope),
            Ok(_) => {
                _ = self.faults.report(path, ErrorKind::Invalid, || {
                    "this is outside the instance; name one of its children".to_owned()
                })
            }
            Err((from, step)) => {
                _ = self.faults.report(path, ErrorKind::Missing, || no_child(&self.layout, from, step, self.files))
            }
        }
    }

    #[inline]
    fn entry(&mut self, key: Node<'a>) -> Option<&'static Entry> {
        if let Some(&(_, entry)) = self.recent.iter().find(|(name, _)| key.is(name)) {
            return Some(entry);
        }
        let name = key.name().unwrap_or_default();
        let entry = catalog().find(name, Section::Components);
        match entry {
            Some(entry) if self.recent.len() < RECENT => self.recent.push((name, entry)),
            Some(_) => {}
            None => _ = self.faults.report(key, ErrorKind::Missing, || catalog().explain(name, Section::Components)),
        }
        entry
    }

    fn components(&mut self, slot: u32, components: Node<'a>, scope: u32) {
        self.listed.clear();
        let inherited = self.layout.sources.len() as u32;
        for key in table(components, "components", self.faults) {
            let added = self
                .entry(key)
                .is_some_and(|entry| self.list_once(entry, key) && self.add(slot, entry, key, scope, inherited));
            self.layout.slots[slot as usize].broken |= !added;
        }
    }

    /// Notes a type in the current table, and returns false if it repeats or clashes. Within one table nothing
    /// overrides, so a type and its base conflict.
    fn list_once(&mut self, entry: &'static Entry, key: Node<'a>) -> bool {
        for &(other, first) in &self.listed {
            if std::ptr::eq(other, entry) {
                report_repeated(key, first, self.faults);
                return false;
            }
            if self.clash(entry, key, other, first, "remove one") {
                return false;
            }
        }
        self.listed.push((entry, key));
        true
    }

    /// Reports a fault and returns true if the two types cannot be on one entity.
    fn clash(&self, entry: &Entry, key: Node<'_>, other: &Entry, first: Node<'_>, advice: &str) -> bool {
        let types = entry.component_type().zip(other.component_type());
        let Some(pool) = types.and_then(|(ours, theirs)| ours.clashes_with(theirs)) else { return false };
        self.faults.report(key, ErrorKind::Conflict, || {
            let (ours, theirs, line, pool) = (entry.name(), other.name(), line_of(first, key), pool.name());
            format!("`{ours}` and `{theirs}` ({line}) are both in the pool `{pool}`, which holds one for each entity; {advice}")
        });
        true
    }

    /// Adds a component source to `slot`. It overrides the prefab's source of the same type, a base or a derived type,
    /// if there is one. The sources before index `inherited` come from prefabs.
    fn add(&mut self, slot: u32, entry: &'static Entry, key: Node<'a>, scope: u32, inherited: u32) -> bool {
        let (mut overridden, mut last) = (None, None);
        for index in self.layout.components(slot) {
            let ComponentSource { entry: other, key: first, .. } = self.layout.sources[index as usize];
            last = Some(index);
            if std::ptr::eq(other, entry) || other.bases.contains(&entry.type_id) {
                overridden = Some((index, other));
            } else if entry.bases.contains(&other.type_id) {
                overridden = Some((index, entry));
            } else if index < inherited
                && self.clash(
                    entry,
                    key,
                    other,
                    self.files.node(first),
                    "remove one, or leave the prefab's out with `without`",
                )
            {
                return false;
            }
        }
        let source = ComponentSource {
            entry,
            key: key.id(),
            scope,
            has_named_fields: entry.has_named_fields,
            under: Link::NONE,
            next: Link::NONE,
        };
        let end = Link::to(self.layout.sources.len() as u32);
        let sources = &mut self.layout.sources;
        match (overridden, last) {
            (Some((index, entry)), _) => {
                let under = sources[index as usize];
                sources[index as usize] = ComponentSource { entry, under: end, next: under.next, ..source };
                sources.push(under);
                return true;
            }
            (None, Some(last)) => sources[last as usize].next = end,
            (None, None) => self.layout.slots[slot as usize].sources = end,
        }
        sources.push(source);
        true
    }

    fn leave_out(&mut self, slot: u32, name: Node<'a>) {
        let Some(entry) = text(name, "without", self.faults).and_then(|_| self.entry(name)) else { return };
        let sources: Vec<_> = self.layout.components(slot).collect();
        let had = |&source: &u32| self.layout.sources[source as usize].entry;
        let Some(at) =
            sources.iter().map(had).position(|had| std::ptr::eq(had, entry) || had.bases.contains(&entry.type_id))
        else {
            self.faults.report(name, ErrorKind::Missing, || {
                let advice =
                    advice(entry.name(), "prefab's components", sources.iter().map(|source| had(source).name()));
                format!("the prefab has no `{}` to leave out; {advice}", entry.name())
            });
            return;
        };
        let next = self.layout.sources[sources[at] as usize].next;
        match at.checked_sub(1) {
            Some(before) => self.layout.sources[sources[before] as usize].next = next,
            None => self.layout.slots[slot as usize].sources = next,
        }
    }
}

/// Whether a path could reach an entity of this name.
pub(crate) fn is_valid_name(name: &str) -> bool {
    !matches!(name, "" | "." | ".." | DESPAWNED) && !name.bytes().any(|byte| byte == b'/')
}
