//! An actor's queue as text, in which it travels to the clients that predict the actor.

use std::any::Any;
use std::cell::RefCell;

use super::choices::write_behaviour;
use super::queue::Behaviours;
use crate::behaviour::Action;
use crate::ecs::{Entity, World};
use crate::scene::Authoring;
use crate::scene::catalog::catalog;
use crate::scene::faults::{Faults, Read};
use crate::scene::form::{Input, Layer, LayerRole, Names, Output, ReadContext};
use crate::scene::text::{Document, Format, Node};
use crate::{Error, ErrorKind, Result};

/// What the text calls the entities that it mentions. A queue that mentions more does not travel.
const LABELS: [&str; 16] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p"];

pub(crate) struct Transcript {
    pub text: String,
    pub entities: Vec<Entity>,
    pub paused: bool,
}

impl Transcript {
    /// The actor's queue as text. It is `None` if the actor is idle, or a behaviour has a `side` or no file form.
    pub fn of(world: &World, actor: Entity) -> Option<Self> {
        if !world.is_busy(actor) {
            return None;
        }
        let (entities, mut travels) = (RefCell::new(Vec::new()), true);
        let label = |entity| {
            let mut entities = entities.borrow_mut();
            entities.push(entity);
            LABELS.get(entities.len() - 1).copied().unwrap_or_default()
        };
        let mut output = Output::new(Format::Ron, &label);
        output.list(|output| {
            world.visit_behaviours(actor, |behaviour, progress| {
                travels &=
                    behaviour.facts().side.is_none() && catalog().of_type((behaviour as &dyn Any).type_id()).is_some();
                if travels {
                    write_behaviour(behaviour, progress, output.item());
                }
            });
        });
        output.refusal(String::new).ok()?;
        let (text, entities) = (output.into_text(), entities.into_inner());
        (travels && entities.len() <= LABELS.len()).then(|| Self { text, entities, paused: world.is_paused(actor) })
    }

    /// Makes this the actor's queue. What is under way goes on with no `start`, and the old queue ends with no `cancel`.
    pub fn give(self, world: &mut World, actor: Entity) -> Result<()> {
        let (faults, name) = (Faults::default(), "the server's behaviours".to_owned());
        let document = Document::parse(0, name, Format::Ron, self.text)?;
        let reader = ReadContext { faults: &faults, names: &LabelledEntities(&self.entities), partial: false };
        let layer = Layer { node: document.root(), scope: 0, role: LayerRole::Value };
        let queue = Vec::<Action>::read_form(Input::new(layer, &[], &reader, "queue"));
        faults.finish(std::slice::from_ref(&document))?;
        let queue = queue.map_err(|_| Error::new(ErrorKind::Invalid, "the server's behaviours make no sense"))?;
        world.drop_behaviours(actor);
        Behaviours { queue, paused: self.paused }.give(world, actor)
    }
}

/// Resolves the `LABELS` in a transcript to its entities.
struct LabelledEntities<'a>(&'a [Entity]);

impl Names for LabelledEntities<'_> {
    fn entity(&self, _: Node<'_>, _: u32, path: &str) -> Read<Entity> {
        let entity = LABELS.iter().position(|label| *label == path).and_then(|position| self.0.get(position));
        Ok(entity.copied().unwrap_or(Entity::PLACEHOLDER))
    }

    fn prefab(&self, _: Node<'_>, _: &str) -> Read<()> {
        Ok(())
    }
}
