//! The window's events, and their way to the [`TextEntry`], the [`Keyboard`] and the [`Mouse`].

use glam::Vec2;
use macroquad::input::clear_input_queue;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{self, EventHandler, KeyCode, KeyMods};

use super::canvas::Canvas;
use crate::Result;
use crate::ecs::World;
use crate::render::{HudLine, Key, Keyboard, Mouse, MouseButton, TextEntry};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Event {
    Press(Key),
    /// The operating system's, while a key is held.
    Repeat(Key),
    Release(Key),
    Type(char),
    /// In the [`Mouse`]'s pixels, and in the [`Canvas`]'s units.
    Point {
        pixel: Vec2,
        spot: Vec2,
    },
    Click(MouseButton),
    Unclick(MouseButton),
    Scroll(f32),
    LoseFocus,
}

impl Event {
    /// What the game must hear whoever has the keys, or it would go on believing something.
    pub(super) fn is_for_all(self) -> bool {
        matches!(self, Self::Release(_) | Self::Unclick(_) | Self::Point { .. } | Self::LoseFocus)
    }

    pub(super) fn deliver(self, world: &mut World) -> Result<()> {
        let entry = world.resource_mut::<TextEntry>()?;
        match (self, &mut entry.editor) {
            (Self::Press(Key::Enter), Some(_)) => entry.submit(),
            (Self::Press(Key::Escape), Some(_)) => entry.cancel(),
            (Self::Press(key) | Self::Repeat(key), Some(editor)) => editor.press(key),
            (Self::Type(character), Some(editor)) => editor.insert(character),
            (Self::Type(_) | Self::Repeat(_), None) => {}
            (Self::Press(key), None) => world.resource_mut::<Keyboard>()?.press(key),
            (Self::Release(key), _) => world.resource_mut::<Keyboard>()?.release(key),
            (Self::Point { pixel, .. }, _) => world.resource_mut::<Mouse>()?.move_to(pixel),
            (Self::Click(button), _) => world.resource_mut::<Mouse>()?.press(button),
            (Self::Unclick(button), _) => world.resource_mut::<Mouse>()?.release(button),
            (Self::Scroll(steps), _) => world.resource_mut::<Mouse>()?.scroll(steps),
            (Self::LoseFocus, _) => {
                world.resource_mut::<Keyboard>()?.release_all();
                world.resource_mut::<Mouse>()?.release_all();
            }
        }
        Ok(())
    }
}

/// The events themselves, in order: macroquad's sets of keys would merge two taps in one frame.
pub(super) struct Events {
    subscriber: usize,
}

impl Events {
    pub fn subscribe() -> Self {
        Self { subscriber: register_input_subscriber() }
    }

    pub fn take(&self, canvas: &Canvas) -> Vec<Event> {
        let mut listener = Listener { events: Vec::new(), canvas };
        repeat_all_miniquad_input(&mut listener, self.subscriber);
        // macroquad would keep every character ever typed.
        clear_input_queue();
        listener.events
    }
}

struct Listener<'a> {
    events: Vec<Event>,
    canvas: &'a Canvas,
}

impl Listener<'_> {
    fn button(&mut self, button: miniquad::MouseButton, event: fn(MouseButton) -> Event) {
        self.events.push(event(match button {
            miniquad::MouseButton::Left => MouseButton::Left,
            miniquad::MouseButton::Middle => MouseButton::Middle,
            miniquad::MouseButton::Right => MouseButton::Right,
            miniquad::MouseButton::Unknown => return,
        }));
    }
}

/// Control with Alt is how Windows reports AltGr, which types letters.
fn is_shortcut(modifiers: KeyMods) -> bool {
    modifiers.logo || (modifiers.ctrl && !modifiers.alt)
}

impl EventHandler for Listener<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, modifiers: KeyMods, is_repeat: bool) {
        self.events.extend(Key::from_code(code).map(if is_repeat { Event::Repeat } else { Event::Press }));
        if code == KeyCode::V && is_shortcut(modifiers) && !is_repeat {
            let pasted = miniquad::window::clipboard_get().unwrap_or_default();
            self.events.extend(pasted.chars().take(HudLine::MAX_CHARS).map(Event::Type));
        }
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        self.events.extend(Key::from_code(code).map(Event::Release));
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, _is_repeat: bool) {
        // macOS reports its arrows and function keys as characters of this private range.
        if !is_shortcut(modifiers) && !('\u{f700}'..='\u{f8ff}').contains(&character) {
            self.events.push(Event::Type(character));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        let at = Vec2::new(x, y);
        self.events.push(Event::Point { pixel: at / miniquad::window::dpi_scale(), spot: self.canvas.units(at) });
    }

    fn mouse_wheel_event(&mut self, _sideways: f32, steps: f32) {
        self.events.push(Event::Scroll(steps));
    }

    fn mouse_button_down_event(&mut self, button: miniquad::MouseButton, x: f32, y: f32) {
        self.mouse_motion_event(x, y);
        self.button(button, Event::Click);
    }

    fn mouse_button_up_event(&mut self, button: miniquad::MouseButton, _: f32, _: f32) {
        self.button(button, Event::Unclick);
    }

    /// Also comes when the focus is lost, after which the releases go to another window.
    fn window_minimized_event(&mut self) {
        self.events.push(Event::LoseFocus);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::App;

    #[test]
    fn an_open_text_entry_has_every_key_until_enter() {
        let mut app = App::new();
        crate::render::install(&mut app);
        let world = app.world_mut();
        world.resource_mut::<TextEntry>().unwrap().open("Say");
        let typing = [Event::Repeat(Key::Enter), Event::Type('w'), Event::Press(Key::W), Event::Type('ж')];
        let after = [Event::Press(Key::Enter), Event::Repeat(Key::Enter), Event::Type('d'), Event::Press(Key::D)];
        typing.into_iter().chain(after).for_each(|event| event.deliver(world).unwrap());
        assert_eq!(world.resource_mut::<TextEntry>().unwrap().take_line().as_deref(), Some("wж"));
        let keys = world.resource::<Keyboard>().unwrap();
        assert_eq!([Key::W, Key::Enter, Key::D].map(|key| keys.held(key)), [false, false, true]);
    }
}
