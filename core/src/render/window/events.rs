//! Passes the window's events to the [`Keyboard`] and the [`Mouse`].

use glam::Vec2;
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{self, EventHandler, KeyCode, KeyMods};

use crate::ecs::World;
use crate::render::{Key, Keyboard, Mouse, MouseButton};

/// The events themselves, in order: macroquad's sets of keys would merge two taps in one frame.
pub(super) struct Events {
    subscriber: usize,
}

impl Events {
    pub fn subscribe() -> Self {
        Self { subscriber: register_input_subscriber() }
    }

    pub fn deliver(&self, world: &mut World) {
        repeat_all_miniquad_input(&mut Devices(world), self.subscriber);
    }
}

struct Devices<'w>(&'w mut World);

impl Devices<'_> {
    fn with<Device: 'static>(&mut self, change: impl FnOnce(&mut Device)) {
        if let Ok(device) = self.0.resource_mut::<Device>() {
            change(device);
        }
    }

    fn key(&mut self, code: KeyCode, change: fn(&mut Keyboard, Key)) {
        if let Some(key) = Key::from_code(code) {
            self.with(|keyboard| change(keyboard, key));
        }
    }

    fn button(&mut self, button: miniquad::MouseButton, change: fn(&mut Mouse, MouseButton)) {
        let button = match button {
            miniquad::MouseButton::Left => MouseButton::Left,
            miniquad::MouseButton::Middle => MouseButton::Middle,
            miniquad::MouseButton::Right => MouseButton::Right,
            miniquad::MouseButton::Unknown => return,
        };
        self.with(|mouse| change(mouse, button));
    }
}

impl EventHandler for Devices<'_> {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, code: KeyCode, _: KeyMods, _repeat: bool) {
        self.key(code, Keyboard::press);
    }

    fn key_up_event(&mut self, code: KeyCode, _: KeyMods) {
        self.key(code, Keyboard::release);
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.with(|mouse: &mut Mouse| mouse.move_to(Vec2::new(x, y) / miniquad::window::dpi_scale()));
    }

    fn mouse_wheel_event(&mut self, _sideways: f32, steps: f32) {
        self.with(|mouse: &mut Mouse| mouse.scroll(steps));
    }

    fn mouse_button_down_event(&mut self, button: miniquad::MouseButton, _: f32, _: f32) {
        self.button(button, Mouse::press);
    }

    fn mouse_button_up_event(&mut self, button: miniquad::MouseButton, _: f32, _: f32) {
        self.button(button, Mouse::release);
    }

    /// Also comes when the focus is lost, after which the releases go to another window.
    fn window_minimized_event(&mut self) {
        self.with(Keyboard::release_all);
        self.with(Mouse::release_all);
    }
}
