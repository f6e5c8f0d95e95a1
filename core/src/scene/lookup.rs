//! Finds the entity that a name or path means: in the instance, and then outwards.

use super::Content;
use super::files::Files;
use super::layout::Layout;
use super::reference_cache::ReferenceCache;
use super::text::quoted;
use crate::ecs::Entity;
use crate::suggest::{advice, closest};
use crate::{Error, ErrorKind};

/// What a save writes for a reference to an entity that is gone.
pub(crate) const DESPAWNED: &str = "#despawned";

/// A layout with an entity for each slot.
#[derive(Clone, Copy)]
pub(crate) struct LayoutFrame<'a> {
    pub content: &'a Content,
    pub layout: &'a Layout,
    pub entities: &'a [Entity],
    /// The frame, and the scope in it, in which names are looked up that are not found here.
    pub outer: Option<(&'a LayoutFrame<'a>, u32)>,
    /// The cache of resolved references, which only the scene's own frame has.
    pub references: Option<&'a ReferenceCache<'a>>,
}

impl<'a> LayoutFrame<'a> {
    fn outwards(&self, scope: u32) -> impl Iterator<Item = (&Self, u32)> + Clone {
        std::iter::successors(Some((self, scope)), |(frame, _)| frame.outer)
    }

    /// Like [`find`](Self::find), but returns the entity, or an error that explains the miss.
    pub fn entity(&self, path: &str, scope: u32, holder: Option<u32>) -> crate::Result<Entity> {
        const EFFORT: usize = 10_000;
        let found = self.find(path, scope, holder).map(|(frame, slot)| frame.entities[slot as usize]);
        found.map_err(|miss| Error::new(ErrorKind::Missing, miss.explain(path, EFFORT)))
    }

    /// The frame and slot that `path` means. `holder` is the slot whose value this is, which `.` and `..` start from.
    pub fn find(&self, path: &str, scope: u32, holder: Option<u32>) -> Result<(&Self, u32), Miss<'_>> {
        let first = &path[..path.bytes().position(|byte| byte == b'/').unwrap_or(path.len())];
        let (frame, start, steps) = match (first, holder) {
            ("." | "..", Some(holder)) => (self, holder, Some(path)),
            _ => {
                let found = |(frame, scope): (&'_ Self, u32)| frame.layout.find(scope, first, &self.content.prefabs);
                let in_holder =
                    || Some((self, self.layout.names.find(self.layout.slot(holder?).instance.get()?, first)?));
                let outwards = self.outwards(scope).find_map(|place| Some((place.0, found(place)?)));
                let (frame, start) = outwards.or_else(in_holder).ok_or(Miss::Unknown(self, scope))?;
                (frame, start, path.get(first.len() + 1..))
            }
        };
        let slot = steps.map_or(Ok(start), |steps| frame.layout.descend(start, steps.split('/')));
        slot.map(|slot| (frame, slot)).map_err(|(from, step)| Miss::NoChild(frame, from, step.to_owned()))
    }
}

/// Why a path led nowhere. Wording it takes a search, so that waits until it is needed.
pub(crate) enum Miss<'a> {
    Unknown(&'a LayoutFrame<'a>, u32),
    NoChild(&'a LayoutFrame<'a>, u32, String),
}

impl Miss<'_> {
    /// Words the miss as a message, comparing `path` with at most `effort` names for a suggestion.
    pub fn explain(&self, path: &str, effort: usize) -> String {
        match *self {
            Self::NoChild(frame, from, ref step) => no_child(frame.layout, from, step, &frame.content.files),
            Self::Unknown(frame, scope) => unknown(frame, scope, path.split('/').next().unwrap_or(path), effort),
        }
    }
}

fn unknown(frame: &LayoutFrame<'_>, scope: u32, name: &str, effort: usize) -> String {
    let Content { files, prefabs, .. } = frame.content;
    let visible = frame.outwards(scope).flat_map(|(frame, scope)| {
        let layout = frame.layout;
        let is_in_scope = move |&slot: &u32| layout.outwards(scope).any(|scope| scope == layout.slot(slot).scope);
        (0..layout.slots.len() as u32).take(effort).filter(is_in_scope).filter_map(|slot| layout.name(slot, files))
    });
    let advice = if let Some(path) = path_into_instance(frame.layout, name, effort, files) {
        format!("did you mean {}?", quoted(&path))
    } else if prefabs.find(name).is_some() {
        "that is a prefab: give an instance of it a `name`, and write that".to_owned()
    } else if effort < frame.layout.slots.len() && closest(name, visible.clone()).is_none() {
        "give an entity that `name`, or correct this one".to_owned()
    } else {
        advice(name, "named entities", visible)
    };
    format!("no entity is named {}; {advice}", quoted(name))
}

/// `gate/switch` for `switch`, if that is inside an instance with a name.
fn path_into_instance(layout: &Layout, name: &str, effort: usize, files: &Files) -> Option<String> {
    (0..layout.slots.len() as u32).take(effort).filter(|&slot| layout.name(slot, files) == Some(name)).find_map(
        |slot| {
            let roots = layout.outwards(layout.slot(slot).scope).filter(|&scope| scope != 0);
            let mut roots = roots.map(|scope| layout.name(layout.scopes[scope as usize].instance?.0, files));
            roots.try_fold(name.to_owned(), |path, root| Some(format!("{}/{path}", root?)))
        },
    )
}

pub(crate) fn no_child(layout: &Layout, from: u32, step: &str, files: &Files) -> String {
    let owner = layout.name(from, files).map_or_else(|| "this entity".to_owned(), quoted);
    if step == ".." {
        return format!("{owner} has no parent here; name the entity instead");
    }
    let advice = advice(step, "named children", layout.names_below(from, files));
    format!("{owner} has no child named {}; {advice}", quoted(step))
}
