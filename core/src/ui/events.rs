//! Turns our events into egui's.

use std::collections::VecDeque;

use egui::{Modifiers, PointerButton, Pos2};

use super::Gui;
use crate::input::{Control, Event, Key, MouseButton, Pad};

/// More are dropped, so that mashing keys during a stall does not play on for long.
const MAX_WAITING: usize = 1024;

/// The events that egui has yet to see.
#[derive(Default)]
pub(super) struct Inbox {
    pub waiting: VecDeque<egui::Event>,
    pub modifiers: Modifiers,
    pub pointer: Option<Pos2>,
    /// Whether the last pass may have moved the focus.
    is_settling: bool,
}

impl Inbox {
    /// egui moves its focus once a pass, and acts on it in the next. So a pass ends with any key that moves or uses it,
    /// and typing goes to the field that had the focus before a click.
    pub fn take_for_a_pass(&mut self) -> Vec<egui::Event> {
        use egui::Key::*;
        // A widget claims its keys only once it has had the focus for a pass.
        if std::mem::take(&mut self.is_settling) {
            return Vec::new();
        }
        let is_last = |event: &egui::Event| match event {
            egui::Event::Key { key, pressed: false, .. } => {
                matches!(key, Enter | Escape | Tab | ArrowUp | ArrowDown | ArrowLeft | ArrowRight)
            }
            egui::Event::PointerButton { pressed, .. } => !pressed,
            _ => false,
        };
        let count = self.waiting.iter().position(is_last).map_or(self.waiting.len(), |last| last + 1);
        let is_typed = |event: &egui::Event| matches!(event, egui::Event::Text(_) | egui::Event::Key { .. });
        let typed = self.waiting.iter().position(is_typed).unwrap_or(count);
        let click = (typed..count).find(|&it| matches!(self.waiting[it], egui::Event::PointerButton { .. }));
        let events: Vec<_> = self.waiting.drain(..click.unwrap_or(count)).collect();
        self.is_settling = matches!(events.last(), Some(egui::Event::Key { key: Tab | ArrowUp | ArrowDown, .. }));
        events
    }

    pub fn push(&mut self, event: egui::Event) {
        if self.waiting.len() < MAX_WAITING {
            self.waiting.push_back(event);
        }
    }

    pub fn button(&mut self, button: PointerButton, pressed: bool) {
        let modifiers = self.modifiers;
        self.pointer
            .into_iter()
            .for_each(|pos| self.push(egui::Event::PointerButton { pos, button, pressed, modifiers }));
    }

    /// Each press is let go at once, since a release may come while the game has the keys.
    pub fn tap(&mut self, control: Control) {
        let Some(key) = key_of(control) else { return };
        let modifiers = if control == Control::Pad(Pad::LeftBumper) { Modifiers::SHIFT } else { self.modifiers };
        // A letter with Ctrl comes as a shortcut too.
        if !(modifiers.command && key.name().len() == 1) {
            self.tap_with(key, modifiers);
        }
    }

    fn tap_with(&mut self, key: egui::Key, modifiers: Modifiers) {
        for pressed in [true, false] {
            self.push(egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        }
    }

    fn hold(&mut self, key: Key, is_down: bool) {
        match key {
            Key::LeftShift | Key::RightShift => self.modifiers.shift = is_down,
            Key::LeftControl | Key::RightControl => (self.modifiers.ctrl, self.modifiers.command) = (is_down, is_down),
            _ => {}
        }
    }
}

impl Gui {
    /// `scale` turns the mouse's pixels into points.
    pub(crate) fn send(&self, event: &Event, scale: f32) {
        let inbox = &mut self.0.borrow_mut().inbox;
        match *event {
            Event::Press(Control::Mouse(button)) => inbox.button(button_of(button), true),
            Event::Release(Control::Mouse(button)) => inbox.button(button_of(button), false),
            Event::Release(Control::Key(key)) => inbox.hold(key, false),
            Event::Press(control) => {
                if let Control::Key(key) = control {
                    inbox.hold(key, true);
                }
                inbox.tap(control);
            }
            // Holding a key that chooses or goes back must not run through several screens.
            Event::Repeat(Control::Key(Key::Enter | Key::Escape | Key::Space)) => {}
            Event::Repeat(control) if inbox.waiting.len() < 8 => inbox.tap(control),
            Event::Shortcut(Key::C) => inbox.push(egui::Event::Copy),
            Event::Shortcut(Key::X) => inbox.push(egui::Event::Cut),
            Event::Shortcut(Key::A) => inbox.tap_with(egui::Key::A, Modifiers::COMMAND),
            Event::Shortcut(Key::Z) => inbox.tap_with(egui::Key::Z, Modifiers::COMMAND),
            Event::Type(ref text) => inbox.push(egui::Event::Text(text.clone())),
            Event::Point(pixel) => {
                let point = Pos2::from((pixel * scale).to_array());
                inbox.pointer = Some(point);
                inbox.waiting.pop_back_if(|last| matches!(last, egui::Event::PointerMoved(_)));
                inbox.push(egui::Event::PointerMoved(point));
            }
            // The size of a step depends on the system, so only its direction counts.
            Event::Scroll(steps) if steps != 0.0 => {
                let (unit, delta) = (egui::MouseWheelUnit::Line, egui::vec2(0.0, steps.signum()));
                inbox.push(egui::Event::MouseWheel { unit, delta, modifiers: Modifiers::NONE });
            }
            Event::LoseFocus => inbox.modifiers = Modifiers::NONE,
            _ => {}
        }
    }
}

fn button_of(button: MouseButton) -> PointerButton {
    match button {
        MouseButton::Left => PointerButton::Primary,
        MouseButton::Middle => PointerButton::Middle,
        MouseButton::Right => PointerButton::Secondary,
    }
}

fn key_of(control: Control) -> Option<egui::Key> {
    Some(match control {
        Control::Key(key) => return egui::Key::from_name(&format!("{key:?}")),
        Control::Pad(Pad::Up | Pad::LeftStickUp) => egui::Key::ArrowUp,
        Control::Pad(Pad::Down | Pad::LeftStickDown) => egui::Key::ArrowDown,
        Control::Pad(Pad::Left | Pad::LeftStickLeft) => egui::Key::ArrowLeft,
        Control::Pad(Pad::Right | Pad::LeftStickRight) => egui::Key::ArrowRight,
        Control::Pad(Pad::LeftBumper | Pad::RightBumper) => egui::Key::Tab,
        Control::Pad(Pad::South) => egui::Key::Enter,
        Control::Pad(Pad::East | Pad::Start) => egui::Key::Escape,
        _ => return None,
    })
}
