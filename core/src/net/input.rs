//! What a player gives each tick.

use std::ops::RangeBounds;

use glam::{Vec2, Vec3, Vec4};

use super::replicate::words::{Reader, Writer};
use crate::Result;
use crate::ecs::{Component, Entity, World};
use crate::registry::ComponentType;

/// The component through which a player steers: a client sends its value every tick, and the server puts it on what
/// that client owns. Its default is the neutral input. Derive it, and name it in [`Game::player`](super::Game::player).
///
/// ```
/// use graftwork::prelude::*;
///
/// #[derive(Component, Input, Clone, Default, PartialEq)]
/// struct Controls {
///     #[input(range = -1.0..=1.0, step = 0.01)] // the server drops an input that is out of range
///     stick: Vec2,
///     jump: bool,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input",
    note = "add `#[derive(Component, Input, Clone, Default, PartialEq)]` to it"
)]
pub trait Input: Component + Clone + Default + PartialEq {
    #[doc(hidden)]
    const INPUT_LAYOUT: u64;

    #[doc(hidden)]
    fn write_input(&self, out: &mut Writer<'_>);

    #[doc(hidden)]
    fn read_input(from: &mut Reader<'_>) -> Option<Self>;
}

/// The types that take `range`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` has no `range`",
    note = "it is for numbers and vectors; remove it here"
)]
pub trait Ranged: Sized {
    /// The type of the range's ends.
    type End: PartialOrd;

    /// The value, if it, or each of its components, is in `range`.
    fn within(self, range: impl RangeBounds<Self::End>) -> Option<Self>;
}

macro_rules! ranged {
    (numbers: $($number:ty),+; vectors: $($vector:ty),+) => {
        $(#[diagnostic::do_not_recommend] impl Ranged for $number {
            type End = Self;

            fn within(self, range: impl RangeBounds<Self>) -> Option<Self> {
                range.contains(&self).then_some(self)
            }
        })+
        $(#[diagnostic::do_not_recommend] impl Ranged for $vector {
            type End = f32;

            fn within(self, range: impl RangeBounds<f32>) -> Option<Self> {
                self.to_array().iter().all(|part| range.contains(part)).then_some(self)
            }
        })+
    };
}

ranged!(numbers: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64; vectors: Vec2, Vec3, Vec4);

type PutBack = Box<dyn FnOnce(&mut World)>;

/// A game's input, with the type erased.
#[derive(Clone, Copy)]
pub(super) struct InputType {
    pub component: &'static ComponentType,
    pub layout: u64,
    pub has: fn(&World, Entity) -> bool,
    /// Gives the entity a neutral input.
    pub insert: fn(&mut World, Entity) -> Result<()>,
    /// Writes the entity's input; with no entity, the neutral one.
    pub write: fn(&World, Option<Entity>, &mut Writer<'_>),
    /// Copies the entity's input, to be put back later.
    pub keep: fn(&World, Entity) -> Option<PutBack>,
    /// Sets the entity's input, to neutral if there are no words or they are not acceptable. Says whether they were.
    pub set: fn(&mut World, Entity, Option<Reader<'_>>) -> Result<bool>,
}

impl InputType {
    pub fn of<I: Input>() -> Self {
        Self {
            component: ComponentType::of::<I>(),
            layout: I::INPUT_LAYOUT,
            has: |world, entity| world.has::<I>(entity),
            insert: |world, entity| world.insert(entity, I::default()),
            write: |world, entity, out| match entity.and_then(|entity| world.get::<I>(entity).ok()) {
                Some(input) => input.write_input(out),
                None => I::default().write_input(out),
            },
            keep: |world, entity| {
                let input = world.get::<I>(entity).ok()?.clone();
                // The entity may have gone meanwhile.
                Some(Box::new(move |world| _ = set_if_changed(world, entity, input)))
            },
            set: |world, entity, words| {
                let input = words.map_or_else(|| Some(I::default()), read);
                let acceptable = input.is_some();
                set_if_changed(world, entity, input.unwrap_or_default()).map(|()| acceptable)
            },
        }
    }
}

fn read<I: Input>(mut from: Reader<'_>) -> Option<I> {
    from.finite_only = true;
    I::read_input(&mut from).filter(|_| from.rest().is_empty())
}

pub(super) fn set_if_changed<I: Input>(world: &mut World, entity: Entity, input: I) -> Result<()> {
    if *world.get::<I>(entity)? != input {
        *world.get_mut::<I>(entity)? = input;
    }
    Ok(())
}
