//! Reads the values of one entity of a frame.

use std::any::TypeId;

use super::faults::{Faults, Read, Reported};
use super::form::{Authoring, Input, Layer, LayerRole, Names, ReadContext};
use super::layout::ComponentSource;
use super::lookup::{DESPAWNED, LayoutFrame, Miss};
use super::reference_cache::ReferenceCache;
use super::text::Node;
use crate::ErrorKind;
use crate::ecs::Entity;
use crate::spatial::Transform;

/// The frame and slot whose values are being read, and where their faults go.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub frame: &'a LayoutFrame<'a>,
    pub faults: &'a Faults,
    /// `None` for the scene's resources.
    pub slot: Option<u32>,
    /// Whether this is a prefab checked alone, whose users may supply the fields and names that it lacks.
    pub partial: bool,
}

impl Names for Site<'_> {
    fn entity(&self, node: Node<'_>, scope: u32, path: &str) -> Read<Entity> {
        if path == DESPAWNED {
            return Ok(Entity::PLACEHOLDER);
        }
        let references = self.frame.references.zip(self.slot.map(|holder| (node.id(), holder)));
        if let Some(slot) = references.and_then(|(references, reference)| references.replay(reference)) {
            return Ok(self.frame.entities[slot as usize]);
        }
        let (frame, slot) = self.frame.find(path, scope, self.slot).map_err(|miss| self.report(node, path, &miss))?;
        let Some((references @ ReferenceCache::Recording(_), reference)) = references else {
            return Ok(frame.entities[slot as usize]);
        };
        references.record((reference, slot));
        Ok(placeholder_entity(slot as usize))
    }

    fn prefab(&self, node: Node<'_>, name: &str) -> Read<()> {
        let prefabs = &self.frame.content.prefabs;
        prefabs
            .find(name)
            .map(drop)
            .ok_or_else(|| self.faults.report(node, ErrorKind::Missing, || prefabs.explain(name)))
    }
}

impl Site<'_> {
    #[cold]
    fn report(&self, node: Node<'_>, path: &str, miss: &Miss<'_>) -> Reported {
        // The more faults, the less is spent on each, so that a large broken scene is still refused quickly.
        const EFFORT: usize = 200_000;
        let explain = || miss.explain(path, EFFORT / (self.faults.count() + 1));
        let follows = matches!(miss, Miss::NoChild(frame, from, _) if frame.layout.slot(*from).prefab_broken);
        if self.partial || follows { Reported } else { self.faults.report(node, ErrorKind::Missing, explain) }
    }

    /// Reads a component from its source and all those that it overrides.
    #[inline]
    pub fn read<T>(&self, source: &ComponentSource, read: impl FnOnce(Input<'_>) -> Read<T>) -> Read<T> {
        let LayoutFrame { content, layout, .. } = self.frame;
        let layer = |given: &ComponentSource| Layer {
            node: content.files.node(given.key).next(),
            scope: given.scope,
            role: if source.entry.has_named_fields && !given.has_named_fields {
                LayerRole::Base
            } else {
                LayerRole::Value
            },
        };
        let under = |given: &ComponentSource| given.under.get().map(|under| &layout.sources[under as usize]);
        let partial = self.partial || self.slot.is_some_and(|slot| layout.slot(slot).prefab_broken);
        let reader = ReadContext { faults: self.faults, names: self, partial };
        let input = |under| Input::new(layer(source), under, &reader, source.entry.name());
        match under(source) {
            None => read(input(&[])),
            first => read(input(&std::iter::successors(first, |given| under(given)).map(layer).collect::<Vec<_>>())),
        }
    }

    /// Reads a value that is not a component.
    pub fn read_alone<T>(&self, node: Node<'_>, label: &str, read: impl FnOnce(Input<'_>) -> Read<T>) -> Read<T> {
        let reader = ReadContext { faults: self.faults, names: self, partial: self.partial };
        read(Input::new(Layer { node, scope: 0, role: LayerRole::Value }, &[], &reader, label))
    }

    /// The `Transform` that the file gives `slot`.
    pub fn transform(&self, slot: u32) -> Option<Transform> {
        let layout = self.frame.layout;
        let mut sources = layout.components(slot).map(|source| &layout.sources[source as usize]);
        self.read(sources.find(|source| source.entry.type_id == TypeId::of::<Transform>())?, Transform::read_form).ok()
    }
}

/// The placeholder that a check, which has no world, uses for the entity with this index.
pub(crate) fn placeholder_entity(index: usize) -> Entity {
    Entity::from_bits(1 << 32 | index as u64).unwrap_or(Entity::PLACEHOLDER)
}
