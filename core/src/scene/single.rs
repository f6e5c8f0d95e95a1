//! One component as JSON, apart from any scene. An entity in it is written as its place in a list beside the text.

use std::cell::RefCell;

use super::catalog::catalog;
use super::faults::{Faults, Read};
use super::form::{Input, Layer, Names, Output, Reader, Role};
use super::roles::ComponentRole;
use super::text::{Document, Format, Node};
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;
use crate::{ErrorKind, Result};

/// How a component that derives `Authoring` is written and read.
#[derive(Clone, Copy)]
pub(crate) struct JsonForm(&'static ComponentRole);

impl JsonForm {
    /// Not those that convert: a few bytes of a `Spawner` would make a million entities.
    pub fn all() -> impl Iterator<Item = Self> {
        let plain = catalog().entries.iter().filter(|entry| entry.convert.is_none());
        plain.filter_map(|entry| entry.component.as_ref().map(Self))
    }

    pub fn component(self) -> &'static ComponentType {
        self.0.ty
    }

    /// The text of the component of `entity`, and the entities that it mentions.
    pub fn write(self, world: &World, entity: Entity) -> Result<(String, Vec<Entity>)> {
        let (value, mentioned) = (world.get_any(entity, self.0.ty)?, RefCell::new(Vec::new()));
        let note = |entity| {
            mentioned.borrow_mut().push(entity);
            ""
        };
        (self.0.write)(value, &mut Output::new(Format::Json, &note));
        let mut entities = mentioned.take();
        entities.sort();
        entities.dedup();
        let labels: Vec<_> = (0..entities.len()).map(|place| place.to_string()).collect();
        let label = |entity| entities.binary_search(&entity).map_or("", |place| labels[place].as_str());
        let mut output = Output::new(Format::Json, &label);
        (self.0.write)(value, &mut output);
        output.refusal(|| format!("`{}`", self.0.ty.name()))?;
        let text = output.into_text();
        Ok((text, entities))
    }

    /// Gives `entity` the component that `text` describes.
    pub fn read(self, text: String, entities: &[Entity], world: &mut World, entity: Entity) -> Result<()> {
        let label = self.0.ty.name().short();
        let (document, faults) = (Document::parse(0, label.to_owned(), Format::Json, text)?, Faults::default());
        let reader = Reader { faults: &faults, names: &Listed(entities, &faults), partial: false };
        let top = Layer { node: document.root(), scope: 0, role: Role::Value };
        _ = (self.0.read)(Input::new(top, &[], &reader, label), Some((world, entity)));
        faults.finish(&[document])
    }
}

struct Listed<'a>(&'a [Entity], &'a Faults);

impl Names for Listed<'_> {
    fn entity(&self, node: Node<'_>, _: u32, place: &str) -> Read<Entity> {
        let found = place.parse().ok().and_then(|place: usize| self.0.get(place).copied());
        found.ok_or_else(|| self.1.report(node, ErrorKind::Missing, || "no such entity is listed".to_owned()))
    }

    /// Whoever spawns the prefab finds out.
    fn prefab(&self, _: Node<'_>, _: &str) -> Read<()> {
        Ok(())
    }
}
