//! One component as JSON, apart from any scene. An entity in it is written as its place in a list beside the text.

use super::catalog::catalog;
use super::excerpt::Excerpt;
use super::form::Output;
use super::roles::ComponentRole;
use super::text::Format;
use crate::Result;
use crate::ecs::{Entity, World};
use crate::registry::ComponentType;

/// How a component that derives `Authoring` is written and read.
#[derive(Clone, Copy)]
pub(crate) struct JsonForm(&'static ComponentRole);

impl JsonForm {
    /// The forms of all components but those that convert, since a few bytes of a `Spawner` could make a million
    /// entities.
    pub fn all() -> impl Iterator<Item = Self> {
        let plain = catalog().entries.iter().filter(|entry| entry.convert.is_none());
        plain.filter_map(|entry| entry.component.as_ref().map(Self))
    }

    pub fn of(ty: &ComponentType) -> Option<Self> {
        catalog().of_type(ty.type_id())?.component.as_ref().map(Self)
    }

    pub fn component(self) -> &'static ComponentType {
        self.0.ty
    }

    /// The text of the component of `entity`, and the entities that it mentions.
    pub fn write(self, world: &World, entity: Entity) -> Result<(String, Vec<Entity>)> {
        let value = world.get_any(entity, self.0.ty)?;
        let excerpt = Excerpt::write(Format::Json, self.0.ty.name().short(), |output| (self.0.write)(value, output))?;
        Ok((excerpt.text, excerpt.entities))
    }

    /// The text, with a label for each of the sorted `entities` that it mentions.
    pub fn write_labelled(
        self,
        world: &World,
        entity: Entity,
        entities: &[Entity],
        labels: &[String],
    ) -> Result<String> {
        let value = world.get_any(entity, self.0.ty)?;
        let label = |entity| entities.binary_search(&entity).map_or("", |place| labels[place].as_str());
        let mut output = Output::new(Format::Json, &label);
        (self.0.write)(value, &mut output);
        output.refusal(|| format!("`{}`", self.0.ty.name()))?;
        Ok(output.into_text())
    }

    /// Gives `entity` the component that `text` describes.
    pub fn read(self, text: String, entities: &[Entity], world: &mut World, entity: Entity) -> Result<()> {
        let excerpt = Excerpt { text, entities: entities.to_vec() };
        excerpt.read(Format::Json, self.0.ty.name().short(), |input| (self.0.read)(input, Some((world, entity))))
    }
}
