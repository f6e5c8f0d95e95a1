//! One value in its file form, apart from any scene.

use std::cell::RefCell;

use super::faults::{Faults, Read};
use super::form::{Input, Layer, LayerRole, Names, Output, ReadContext};
use super::text::{Document, Format, Node};
use crate::ecs::Entity;
use crate::{Authoring, Error, ErrorKind, Result};

/// A value's text. An entity in it is written as its index in `entities`.
#[derive(Authoring, Clone, Default, PartialEq)]
pub(crate) struct Excerpt {
    pub text: String,
    #[authoring(default)]
    pub entities: Vec<Entity>,
}

impl Excerpt {
    /// Captures what `write` writes. An error names the value as `what`.
    pub(super) fn write(format: Format, what: &str, write: impl Fn(&mut Output<'_>)) -> Result<Self> {
        let mentioned = RefCell::new(Vec::new());
        let note = |entity| {
            mentioned.borrow_mut().push(entity);
            ""
        };
        let mut output = Output::new(format, &note);
        write(&mut output);
        output.refusal(|| format!("`{what}`"))?;
        let (text, mut entities) = (output.into_text(), mentioned.take());
        if entities.is_empty() {
            return Ok(Self { text, entities });
        }
        entities.sort();
        entities.dedup();
        let labels: Vec<_> = (0..entities.len()).map(|place| place.to_string()).collect();
        let label = |entity| entities.binary_search(&entity).map_or("", |place| labels[place].as_str());
        let mut output = Output::new(format, &label);
        write(&mut output);
        let text = output.into_text();
        Ok(Self { text, entities })
    }

    pub(super) fn read<T>(self, format: Format, what: &str, read: impl FnOnce(Input<'_>) -> Read<T>) -> Result<T> {
        let (document, faults) = (Document::parse(0, what.to_owned(), format, self.text)?, Faults::default());
        let reader = ReadContext { faults: &faults, names: &ListedEntities(&self.entities, &faults), partial: false };
        let value =
            read(Input::new(Layer { node: document.root(), scope: 0, role: LayerRole::Value }, &[], &reader, what));
        faults.finish(&[document])?;
        value.map_err(|_| Error::new(ErrorKind::Invalid, format!("`{what}` cannot be read")))
    }
}

/// Resolves the indices in an excerpt's text to its entities.
struct ListedEntities<'a>(&'a [Entity], &'a Faults);

impl Names for ListedEntities<'_> {
    fn entity(&self, node: Node<'_>, _: u32, place: &str) -> Read<Entity> {
        let found = place.parse().ok().and_then(|place: usize| self.0.get(place).copied());
        found.ok_or_else(|| self.1.report(node, ErrorKind::Missing, || "no such entity is listed".to_owned()))
    }

    /// Any prefab name is accepted here. An unknown one fails when it is spawned.
    fn prefab(&self, _: Node<'_>, _: &str) -> Read<()> {
        Ok(())
    }
}
