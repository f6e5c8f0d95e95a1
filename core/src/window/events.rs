//! Turns miniquad's events into ours.

use std::collections::HashSet;

use glam::Vec2;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::input::{clear_input_queue, mouse_position, set_cursor_grab, show_mouse};
use macroquad::miniquad::{self, EventHandler, KeyCode, KeyMods};

use super::desktop::Desktop;
use crate::input::{Control, Event, Key, MouseButton};

const MAX_PASTED_CHARS: usize = 4096;

/// What miniquad reports for one notch of the wheel, which is in each system's own unit.
const NOTCH: f32 = cfg_select! {
    windows => 120.0,
    target_os = "macos" => 10.0,
    browser => 100.0,
    _ => 1.0,
};

/// Reads miniquad's raw events in order, since macroquad's sets of keys would merge two taps in one frame.
pub(super) struct Events {
    pub desktop: Desktop,
    pub has_focus: bool,
    subscriber: usize,
    /// While the pointer is captured, the sum of the mouse's motion so far, which is how macroquad reports that.
    captured: Option<Vec2>,
    motion: Vec2,
    /// miniquad's own record misses a release that went to another window, and then takes a press for a repeat.
    down: HashSet<Key>,
    events: Vec<Event>,
}

impl Events {
    pub fn subscribe(desktop: Desktop) -> Self {
        let (subscriber, (down, events, motion)) = (register_input_subscriber(), Default::default());
        Self { desktop, has_focus: true, subscriber, captured: None, motion, down, events }
    }

    /// Hides the pointer and keeps it in the window, or gives it back.
    pub fn capture(&mut self, is_captured: bool) {
        if self.captured.is_some() != is_captured {
            set_cursor_grab(is_captured);
            show_mouse(!is_captured);
            self.desktop.follow_mouse(is_captured);
            self.captured = is_captured.then(|| Vec2::from(mouse_position()) * miniquad::window::dpi_scale());
        }
    }

    pub fn take(&mut self) -> Vec<Event> {
        let subscriber = self.subscriber;
        repeat_all_miniquad_input(self, subscriber);
        // macroquad would keep every character ever typed.
        clear_input_queue();
        let motion = self.desktop.end_events().unwrap_or(self.motion);
        self.events.extend((self.captured.is_some() && motion != Vec2::ZERO).then_some(Event::Turn(motion)));
        self.motion = Vec2::ZERO;
        std::mem::take(&mut self.events)
    }

    fn button(&mut self, button: miniquad::MouseButton, event: fn(Control) -> Event) {
        self.events.push(event(Control::Mouse(match button {
            miniquad::MouseButton::Left => MouseButton::Left,
            miniquad::MouseButton::Middle => MouseButton::Middle,
            miniquad::MouseButton::Right => MouseButton::Right,
            miniquad::MouseButton::Unknown => return,
        })));
    }
}

/// Whether the modifiers make a shortcut. Control with Alt does not: that is how Windows reports AltGr, which types.
fn is_shortcut(modifiers: KeyMods) -> bool {
    modifiers.logo || (modifiers.ctrl && !modifiers.alt)
}

impl EventHandler for Events {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, modifiers: KeyMods, _is_repeat: bool) {
        let (place, named) = (self.desktop.next_key(true), Key::from_code(code));
        let Some(key) = place.or(named) else { return };
        let is_new = self.down.insert(key);
        self.events.push(if is_new { Event::Press } else { Event::Repeat }(key.into()));
        // A shortcut goes by its letter, where the layout has that.
        match named.or(place).filter(|_| is_new && is_shortcut(modifiers)) {
            Some(Key::V) => {
                let pasted = miniquad::window::clipboard_get().unwrap_or_default();
                let pasted = pasted.chars().filter(|character| !character.is_control()).take(MAX_PASTED_CHARS);
                self.events.push(Event::Type(pasted.collect()));
            }
            letter => self.events.extend(letter.map(Event::Shortcut)),
        }
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        if let Some(key) = self.desktop.next_key(false).or(Key::from_code(code)) {
            self.down.remove(&key);
            self.events.push(Event::Release(key.into()));
        }
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, _is_repeat: bool) {
        // macOS reports its arrows and function keys as characters of this private range.
        if !is_shortcut(modifiers) && !character.is_control() && !('\u{f700}'..='\u{f8ff}').contains(&character) {
            self.events.push(Event::Type(character.into()));
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        let at = Vec2::new(x, y);
        match &mut self.captured {
            Some(last) => self.motion += at - std::mem::replace(last, at),
            None => self.events.push(Event::Point(at / miniquad::window::dpi_scale())),
        }
    }

    fn mouse_wheel_event(&mut self, _sideways: f32, turned: f32) {
        self.events.push(Event::Scroll(turned / NOTCH));
    }

    fn mouse_button_down_event(&mut self, button: miniquad::MouseButton, x: f32, y: f32) {
        if self.captured.is_none() {
            self.mouse_motion_event(x, y);
        }
        self.button(button, Event::Press);
    }

    fn mouse_button_up_event(&mut self, button: miniquad::MouseButton, _: f32, _: f32) {
        self.button(button, Event::Release);
    }

    /// Also comes when the focus is lost, after which the releases go to another window.
    fn window_minimized_event(&mut self) {
        self.has_focus = false;
        self.down.clear();
        self.events.push(Event::LoseFocus);
    }

    fn window_restored_event(&mut self) {
        self.has_focus = true;
    }
}
