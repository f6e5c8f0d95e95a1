//! The input that a player sends each tick.

use std::ops::{Bound, RangeBounds};

use glam::{Vec2, Vec3, Vec4};

use super::players::{Mine, Owner};
use super::replicate::words::{Reader, Writer};
use crate::Result;
use crate::ecs::{Component, Entity, World};
use crate::registry::{ComponentType, PoolType};

/// The component through which a player steers: a client sends its value every tick, and the server puts it on what
/// that client owns. Its default is the neutral input. Derive it, and name it in [`Game::player`](super::Game::player).
///
/// ```
/// use graftwork::prelude::*;
///
/// #[derive(Component, Input, Clone, Default, PartialEq)]
/// struct Controls {
///     #[input(range = -1.0..=1.0, step = 0.01)] // a client clamps it, and the server drops any other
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

    /// The value in `range` that is nearest to it, or to each of its components. What is not a number counts as 0.
    fn clamped(&self, range: impl RangeBounds<Self::End>) -> Self;

    /// The value, if it is in `range`, or only rounding to `step` has taken it out.
    fn within(self, range: impl RangeBounds<Self::End>, step: f64) -> Option<Self>;
}

fn clamp<T: Copy + PartialOrd>(value: T, range: &impl RangeBounds<T>, above: fn(T) -> T, below: fn(T) -> T) -> T {
    match (range.start_bound(), range.end_bound()) {
        (Bound::Included(&start), _) if value < start => start,
        (Bound::Excluded(&start), _) if value <= start => above(start),
        (_, Bound::Included(&end)) if value > end => end,
        (_, Bound::Excluded(&end)) if value >= end => below(end),
        _ => value,
    }
}

macro_rules! ranged {
    (integers: $($integer:ty),+; floats: $($float:ty),+; vectors: $($vector:ty),+) => {
        $(#[diagnostic::do_not_recommend] impl Ranged for $integer {
            type End = Self;

            fn clamped(&self, range: impl RangeBounds<Self>) -> Self {
                clamp(*self, &range, |it| it.saturating_add(1), |it| it.saturating_sub(1))
            }

            fn within(self, range: impl RangeBounds<Self>, _: f64) -> Option<Self> {
                range.contains(&self).then_some(self)
            }
        })+
        $(#[diagnostic::do_not_recommend] impl Ranged for $float {
            type End = Self;

            fn clamped(&self, range: impl RangeBounds<Self>) -> Self {
                clamp(if self.is_nan() { 0.0 } else { *self }, &range, Self::next_up, Self::next_down)
            }

            fn within(self, range: impl RangeBounds<Self>, step: f64) -> Option<Self> {
                let nearest = self.clamped(range);
                (f64::from((nearest - self).abs()) <= 0.75 * step).then_some(nearest)
            }
        })+
        $(#[diagnostic::do_not_recommend] impl Ranged for $vector {
            type End = f32;

            fn clamped(&self, range: impl RangeBounds<f32>) -> Self {
                self.map(|part| part.clamped((range.start_bound(), range.end_bound())))
            }

            fn within(self, range: impl RangeBounds<f32>, step: f64) -> Option<Self> {
                let nearest = self.clamped(range);
                (f64::from((nearest - self).abs().max_element()) <= 0.75 * step).then_some(nearest)
            }
        })+
    };
}

ranged!(integers: i8, i16, i32, i64, isize, u8, u16, u32, u64, usize; floats: f32, f64; vectors: Vec2, Vec3, Vec4);

type PutBack = Box<dyn FnOnce(&mut World)>;

/// A game's input, with the type erased.
#[derive(Clone, Copy)]
pub(super) struct InputType {
    pub component: &'static ComponentType,
    pub layout: u64,
    pub has: fn(&World, Entity) -> bool,
    /// Gives the entity a neutral input.
    pub insert: fn(&mut World, Entity) -> Result<()>,
    pub remove: fn(&mut World, Entity) -> Result<()>,
    /// Adds a hook that resets an input to neutral when its entity loses its [`Owner`].
    pub release_when_disowned: fn(&mut World),
    /// Writes the entity's input; with no entity, the neutral one.
    pub write: fn(&World, Option<Entity>, &mut Writer<'_>),
    /// Copies the entity's input, to be put back later.
    pub keep: fn(&World, Entity) -> Option<PutBack>,
    /// Sets the entity's input, to neutral if there are no words or they are invalid. Returns false if they are
    /// invalid.
    pub set: fn(&mut World, Entity, Option<Reader<'_>>) -> Result<bool>,
}

impl InputType {
    pub fn of<I: Input>() -> Self {
        Self {
            component: ComponentType::of::<I>(),
            layout: I::INPUT_LAYOUT,
            has: |world, entity| world.has::<I>(entity),
            insert: |world, entity| world.insert(entity, I::default()),
            remove: |world, entity| world.remove::<I>(entity),
            release_when_disowned: |world| {
                world.add_conditional_hook(PoolType::of::<Owner>(), |world, entity, _| {
                    if !world.is_overwriting() && world.has::<I>(entity) {
                        _ = set_if_changed(world, entity, I::default());
                    }
                });
            },
            write: |world, entity, out| match entity.and_then(|entity| world.get::<I>(entity).ok()) {
                Some(input) => out.finitely(|out| input.write_input(out)),
                None => I::default().write_input(out),
            },
            keep: |world, entity| {
                let input = world.get::<I>(entity).ok()?.clone();
                Some(Box::new(move |world| {
                    // The entity may have changed hands meanwhile, or lost its input.
                    if world.has::<Mine>(entity) {
                        _ = set_if_changed(world, entity, input);
                    }
                }))
            },
            set: |world, entity, words| {
                let input = words.map_or_else(|| Some(I::default()), read);
                let acceptable = input.is_some();
                set_if_changed(world, entity, input.unwrap_or_default()).map(|()| acceptable)
            },
        }
    }
}

/// On a client: `Some(true)` if the entity is, or is part of, something that a remote player steers; `Some(false)` if
/// it belongs to this client; otherwise `None`.
pub(super) fn is_remote_player(world: &World, input: &InputType, entity: Entity) -> Option<bool> {
    let mut lineage = std::iter::successors(Some(entity), |&it| world.parent(it));
    lineage.find_map(|it| if world.has::<Mine>(it) { Some(false) } else { (input.has)(world, it).then_some(true) })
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
