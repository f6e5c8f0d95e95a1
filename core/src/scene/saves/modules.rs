//! A save's `modules`: the state that libraries keep outside components.

use std::any::Any;

use crate::ecs::World;
use crate::scene::faults::Read;
use crate::scene::files::table;
use crate::scene::form::{Authoring, Input, Output};
use crate::scene::reading::Site;
use crate::scene::text::{Node, quoted};
use crate::{Error, ErrorKind, Result};

/// A part of a save for state that no component or resource can write, such as the insides of a library.
///
/// List the type with [`module_state!`](crate::module_state), and every save has it under `modules`.
pub trait ModuleState: Authoring {
    /// Its key in the file, which no other part may have.
    const NAME: &'static str;

    /// `None` if there is nothing to keep.
    fn of(world: &World) -> Option<Self>;

    /// Runs once the entities are in place.
    fn restore(self, world: &mut World);
}

/// Makes saves hold a [`ModuleState`].
#[macro_export]
macro_rules! module_state {
    ($ty:ty) => {
        $crate::__private::inventory::submit!($crate::__private::authoring::ModuleEntry::of::<$ty>());
    };
}

/// A [`ModuleState`] with its type erased.
pub struct ModuleEntry {
    name: &'static str,
    write: fn(&World, &mut Output<'_>),
    read: fn(Input<'_>) -> Read<Box<dyn Any>>,
    pub(super) restore: fn(Box<dyn Any>, &mut World),
}

inventory::collect!(ModuleEntry);

impl ModuleEntry {
    /// The entry of `M`.
    pub const fn of<M: ModuleState>() -> Self {
        Self {
            name: M::NAME,
            write: |world, output| {
                if let Some(state) = M::of(world) {
                    output.line(2);
                    state.write_form(output.quoted_key(M::NAME));
                }
            },
            read: |input| Ok(Box::new(M::read_form(input)?)),
            restore: |state, world| state.downcast::<M>().expect("read by this entry").restore(world),
        }
    }
}

pub(super) fn write(world: &World, output: &mut Output<'_>) -> Result<()> {
    let mut entries: Vec<_> = inventory::iter::<ModuleEntry>().collect();
    entries.sort_by_key(|entry| entry.name);
    if let Some(twins) = entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
        let message = format!("two `ModuleState`s have the name `{}`; give each its own", twins[0].name);
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    entries.into_iter().try_for_each(|entry| {
        (entry.write)(world, output);
        output.refusal(|| format!("the state of `{}`", entry.name))
    })
}

pub(super) fn read(node: Option<Node<'_>>, site: Site<'_>) -> Vec<(&'static ModuleEntry, Box<dyn Any>)> {
    let read = |key: Node<'_>| {
        let Some(entry) = inventory::iter::<ModuleEntry>().find(|entry| key.is(entry.name)) else {
            let name = quoted(key.name().unwrap_or_default());
            let message =
                || format!("this program has no module {name}; build it with the features of the one that saved");
            site.faults.report(key, ErrorKind::Missing, message);
            return None;
        };
        Some((entry, site.read_alone(key.next(), entry.name, entry.read).ok()?))
    };
    node.into_iter().flat_map(|node| table(node, "modules", site.faults)).filter_map(read).collect()
}
