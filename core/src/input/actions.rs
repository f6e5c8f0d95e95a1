//! What `#[derive(Actions)]` declares.

use std::ops::Deref;
use std::sync::LazyLock;

use super::generated::{ActionType, Reading};
use super::{Control, Controls};
use crate::Resource;

/// A type whose fields follow the player's keys, mouse buttons and gamepad. Derive it.
///
/// Any system reads it as an [`ActionState`]. If it is a component, the local player's is also filled in at the start
/// of each tick.
///
/// ```
/// use graftwork::prelude::*;
/// use graftwork::render::{Key, MouseButton, Pad};
///
/// #[derive(Actions, Component, Clone, Default)]
/// struct Controls {
///     #[action(wasd)]
///     walk: Vec2,
///     #[action(held = [MouseButton::Left, Pad::RightTrigger])]
///     fire: bool,
///     #[action(pressed = [Key::G, Pad::RightBumper], label = "Throw a grenade")]
///     throw: bool,
/// }
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` has no actions", note = "add `#[derive(Actions, Default)]` to it")]
pub trait Actions: Default + 'static {
    #[doc(hidden)]
    const ACTIONS: &'static [InputAction];

    #[doc(hidden)]
    fn read_actions(&mut self, reading: &Reading<'_>);
}

/// The actions of `A`, as this tick or this frame sees them. Ask for `Res<ActionState<A>>`.
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct ActionState<A>(pub(super) A);

impl<A> Deref for ActionState<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.0
    }
}

/// One thing that a player can do. The derive makes a constant for each: `Controls::JUMP` for a field `jump`.
#[derive(Clone, Copy, Debug)]
pub struct InputAction {
    pub(crate) label: &'static str,
    pub(crate) directions: &'static [Direction],
}

/// What has controls of its own: a button's whole action, or one way along an axis.
#[derive(Debug)]
pub struct Direction {
    /// Its name in a settings file, such as `Controls.walk.left`.
    pub id: &'static str,
    /// Empty for a button.
    pub label: &'static str,
    /// Adds the controls that it has until the player chooses others.
    pub defaults: fn(&mut dyn FnMut(Control)),
}

impl Direction {
    pub(super) fn default_controls(&self) -> Controls {
        let mut controls = Controls::new();
        (self.defaults)(&mut |control| controls.push(control));
        controls
    }
}

impl InputAction {
    #[doc(hidden)]
    pub const fn __new(label: &'static str, directions: &'static [Direction]) -> Self {
        Self { label, directions }
    }

    /// What the settings page calls it.
    pub fn label(self) -> &'static str {
        self.label
    }

    /// The parts that have controls of their own: forward, left, back and right for a `Vec2`; negative and positive
    /// for an axis; and for a button, itself.
    pub fn directions(self) -> impl Iterator<Item = Self> {
        self.directions.chunks(1).map(move |directions| Self { directions, ..self })
    }
}

/// Every type in the program that derives `Actions`.
pub(crate) struct ActionTypes;

impl ActionTypes {
    /// In the order of their names.
    pub fn all() -> &'static [&'static ActionType] {
        static SORTED: LazyLock<Vec<&ActionType>> = LazyLock::new(|| {
            let mut types: Vec<_> = inventory::iter::<ActionType>.into_iter().collect();
            types.sort_by_key(|it| it.path);
            types
        });
        &SORTED
    }
}
