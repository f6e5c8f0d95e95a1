//! What the code of `#[derive(Actions)]` names.

#![allow(missing_docs, reason = "only generated code sees these")]

use std::marker::PhantomData;

use glam::Vec2;

pub use super::actions::Direction;
use super::{ActionState, Actions, Control, Gamepad, InputAction, InputMap, Key, Keyboard, Mouse, MouseButton, Pad};
use crate::ecs::{Component, Entity, World};

/// The devices and the view, as a tick or a frame sees them.
pub struct Reading<'a> {
    pub(crate) keyboard: &'a Keyboard,
    pub(crate) mouse: &'a Mouse,
    pub(crate) gamepad: &'a Gamepad,
    pub(crate) map: &'a InputMap,
    pub yaw: f32,
    pub pitch: f32,
}

impl Reading<'_> {
    pub fn held<T: Held>(&self, action: InputAction) -> T {
        let direction = &action.directions[0];
        T::of(self.any(direction, Keyboard::held, Mouse::held, Gamepad::held), self.strength(direction))
    }

    pub fn pressed<T: Edge>(&self, action: InputAction) -> T {
        T::of(self.any(&action.directions[0], Keyboard::pressed, Mouse::pressed, Gamepad::pressed))
    }

    pub fn axis<T: Axis>(&self, action: InputAction) -> T {
        T::of(self.strength(&action.directions[1]) - self.strength(&action.directions[0]))
    }

    pub fn plane<T: Plane>(&self, action: InputAction) -> T {
        let [forward, left, back, right] = [0, 1, 2, 3].map(|it| self.strength(&action.directions[it]));
        T::of(Vec2::new(right - left, back - forward).clamp_length_max(1.0))
    }

    fn any(
        &self,
        direction: &Direction,
        key: fn(&Keyboard, Key) -> bool,
        button: fn(&Mouse, MouseButton) -> bool,
        pad: fn(&Gamepad, Pad) -> bool,
    ) -> bool {
        self.map.of(direction).into_iter().any(|control| match control {
            Control::Key(it) => key(self.keyboard, it),
            Control::Mouse(it) => button(self.mouse, it),
            Control::Pad(it) => pad(self.gamepad, it),
        })
    }

    fn strength(&self, direction: &Direction) -> f32 {
        let strengths = self.map.of(direction).into_iter().map(|control| match control {
            Control::Key(it) => self.keyboard.held(it).into(),
            Control::Mouse(it) => self.mouse.held(it).into(),
            Control::Pad(it) => self.gamepad.strength(it),
        });
        strengths.fold(0.0, f32::max)
    }
}

/// Declares the trait of the field types that one kind of action can fill.
macro_rules! fields {
    ($name:ident $parameters:tt, $message:literal, $note:literal, $($ty:ty => $value:expr),+) => {
        #[diagnostic::on_unimplemented(message = $message, label = "the wrong type", note = $note)]
        pub trait $name {
            fn of $parameters -> Self;
        }
        $(#[diagnostic::do_not_recommend] #[allow(unused_variables)] impl $name for $ty {
            fn of $parameters -> Self {
                $value
            }
        })+
    };
}

fields!(Held(is_held: bool, strength: f32), "a `{Self}` cannot be `held`",
    "make it a `bool`, or an `f32` for how far a trigger is down", bool => is_held, f32 => strength);
fields!(Edge(is_pressed: bool), "a `{Self}` cannot be `pressed`", "make it a `bool`", bool => is_pressed);
fields!(Axis(place: f32), "a `{Self}` cannot be an axis", "make it an `f32` or an `i8`",
    f32 => place, i8 => place.round() as i8);
fields!(Plane(place: Vec2), "a `{Self}` has no four directions", "make it a `Vec2`", Vec2 => place);
fields!(Angle(radians: f32), "a `{Self}` cannot hold the view's angle", "make it an `f32`", f32 => radians);

#[diagnostic::on_unimplemented(
    message = "a `{Self}` is not a control",
    label = "not a control",
    note = "write one like `Key::Space`, `MouseButton::Left` or `Pad::South`"
)]
pub trait IsControl: Into<Control> {}

#[diagnostic::do_not_recommend]
impl<T: Into<Control>> IsControl for T {}

pub fn control(it: impl IsControl) -> Control {
    it.into()
}

/// Reads the devices of a world.
pub(crate) type Read = for<'a> fn(&'a World) -> crate::Result<Reading<'a>>;
type Fill = fn(&mut World, Read, fn(&World, Entity) -> bool) -> crate::Result<()>;

/// A type that derives `Actions`, erased.
pub struct ActionType {
    pub(crate) path: &'static str,
    #[cfg_attr(not(feature = "render"), allow(dead_code, reason = "only the settings page lists them"))]
    pub(crate) actions: &'static [InputAction],
    pub(crate) provide: fn(&mut World),
    pub(crate) update_state: fn(&mut World, Read) -> crate::Result<()>,
    /// Fills in the components of the entities that pass a test.
    pub(crate) fill_components: Option<Fill>,
}

inventory::collect!(ActionType);

impl ActionType {
    pub const fn of<A: Actions>(path: &'static str, fill_components: Option<Fill>) -> Self {
        Self {
            path,
            actions: A::ACTIONS,
            provide: |world| {
                world.register_resource::<ActionState<A>>();
                world.insert_resource(ActionState(A::default()));
            },
            update_state: |world, read| {
                let mut state = A::default();
                state.read_actions(&read(world)?);
                world.resource_mut::<ActionState<A>>().map(|it| it.0 = state)
            },
            fill_components,
        }
    }
}

/// Has a `FILL` of its own for a component, and otherwise that of [`NoComponent`].
pub struct Probe<A>(PhantomData<A>);

impl<A: Actions + Component> Probe<A> {
    pub const FILL: Option<Fill> = Some(|world, read, is_local| {
        let view = world.view::<(Entity, &A)>();
        let own: smallvec::SmallVec<[Entity; 4]> =
            view.iter().map(|it| it.0).filter(|&it| is_local(world, it)).collect();
        own.into_iter().try_for_each(|entity| {
            // Its other fields are kept.
            let mut actions = std::mem::take(world.get_mut::<A>(entity)?);
            let read = read(world).map(|reading| actions.read_actions(&reading));
            *world.get_mut::<A>(entity)? = actions;
            read
        })
    });
}

pub trait NoComponent {
    const FILL: Option<Fill> = None;
}

impl<A> NoComponent for Probe<A> {}
