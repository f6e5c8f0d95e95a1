//! Reads the values of one entity of a frame.

use std::any::TypeId;

use super::build::stand_in;
use super::faults::{Faults, Read, Reported};
use super::form::{Authoring, Input, Layer, Names, Reader, Role};
use super::layout::Part;
use super::lookup::{DESPAWNED, Frame, Miss};
use super::text::Node;
use super::trail::Trail;
use crate::ErrorKind;
use crate::ecs::Entity;
use crate::spatial::Transform;

/// The place that values are read for.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub frame: &'a Frame<'a>,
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
        let trail = self.frame.trail.zip(self.slot.map(|holder| (node.id(), holder)));
        if let Some(slot) = trail.and_then(|(trail, reference)| trail.follow(reference)) {
            return Ok(self.frame.entities[slot as usize]);
        }
        let (frame, slot) = self.frame.find(path, scope, self.slot).map_err(|miss| self.report(node, path, &miss))?;
        let Some((trail @ Trail::Laying(_), reference)) = trail else { return Ok(frame.entities[slot as usize]) };
        trail.lay((reference, slot));
        Ok(stand_in(slot as usize))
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
        let follows = matches!(miss, Miss::NoChild(frame, from, _) if frame.layout.slot(*from).orphaned);
        if self.partial || follows { Reported } else { self.faults.report(node, ErrorKind::Missing, explain) }
    }

    /// Reads a component from all its mentions.
    #[inline]
    pub fn read<T>(&self, part: &Part, read: impl FnOnce(Input<'_>) -> Read<T>) -> Read<T> {
        let Frame { content, layout, .. } = self.frame;
        let layer = |mention: &Part| Layer {
            node: content.files.node(mention.key).next(),
            scope: mention.scope,
            role: if part.entry.has_named_fields && !mention.has_named_fields { Role::Base } else { Role::Value },
        };
        let under = |mention: &Part| mention.under.get().map(|under| &layout.parts[under as usize]);
        let partial = self.partial || self.slot.is_some_and(|slot| layout.slot(slot).orphaned);
        let reader = Reader { faults: self.faults, names: self, partial };
        let input = |under| Input::new(layer(part), under, &reader, part.entry.name());
        match under(part) {
            None => read(input(&[])),
            first => {
                read(input(&std::iter::successors(first, |mention| under(mention)).map(layer).collect::<Vec<_>>()))
            }
        }
    }

    /// Reads a value that is not a component.
    pub fn read_alone<T>(&self, node: Node<'_>, label: &str, read: impl FnOnce(Input<'_>) -> Read<T>) -> Read<T> {
        let reader = Reader { faults: self.faults, names: self, partial: self.partial };
        read(Input::new(Layer { node, scope: 0, role: Role::Value }, &[], &reader, label))
    }

    /// The `Transform` that the file gives `slot`.
    pub fn transform(&self, slot: u32) -> Option<Transform> {
        let layout = self.frame.layout;
        let mut parts = layout.components(slot).map(|part| &layout.parts[part as usize]);
        self.read(parts.find(|part| part.entry.type_id == TypeId::of::<Transform>())?, Transform::read_form).ok()
    }
}
