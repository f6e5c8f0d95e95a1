//! The window as the system sees it. miniquad does all of this but on X11.

use std::collections::HashMap;

use glam::Vec2;

use crate::input::Key;

#[derive(Default)]
pub(super) struct Desktop {
    #[cfg(target_os = "linux")]
    x11: Option<super::x11::X11>,
    is_full_screen: bool,
}

/// Evaluates to `$work` where there is a connection to X11, and otherwise to `$default`.
macro_rules! on_x11 {
    ($desktop:expr, $x11:ident => $work:expr, else $default:expr) => {{
        #[cfg(target_os = "linux")]
        let outcome = $desktop.x11.as_mut().map(|$x11| $work);
        #[cfg(not(target_os = "linux"))]
        let outcome = None;
        outcome.unwrap_or_else(|| $default)
    }};
}

#[cfg_attr(not(target_os = "linux"), allow(unused_variables, clippy::unnecessary_literal_unwrap))]
impl Desktop {
    /// The title to open the window with. On X11 it is found by that, and then renamed.
    pub fn first_title(title: &str) -> String {
        if super::display::is_x11() { format!("{title} ({})", std::process::id()) } else { title.to_owned() }
    }

    pub fn attach(title: &str) -> Self {
        #[cfg(target_os = "linux")]
        if super::display::is_x11() {
            let x11 = super::x11::X11::attach(&Self::first_title(title), title);
            let warn = |why: &_| eprintln!("warning: keys follow the layout, and mouse look is too fast: {why}");
            return Self { x11: x11.inspect_err(warn).ok(), is_full_screen: false };
        }
        Self::default()
    }

    /// The key that miniquad reports next, where miniquad names it by the layout.
    pub fn next_key(&mut self, is_press: bool) -> Option<Key> {
        on_x11!(self, x11 => x11.next_key(is_press), else None)
    }

    /// Call it after miniquad's events. Returns the captured mouse's motion, where miniquad's is wrong.
    pub fn end_events(&mut self) -> Option<Vec2> {
        on_x11!(self, x11 => {
            x11.poll();
            x11.end_frame();
            Some(x11.take_motion())
        }, else None)
    }

    pub fn take_key_caps(&mut self) -> Option<HashMap<Key, char>> {
        on_x11!(self, x11 => x11.take_key_caps(), else None)
    }

    pub fn follow_mouse(&mut self, is_on: bool) {
        on_x11!(self, x11 => x11.follow_mouse(is_on), else ());
    }

    pub fn set_full_screen(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.is_full_screen, is_on) != is_on {
            on_x11!(self, x11 => _ = x11.set_full_screen(is_on), else macroquad::window::set_fullscreen(is_on));
        }
    }

    /// `None` where the system does not tell between frames.
    pub fn showing(&mut self) -> Option<Showing> {
        on_x11!(self, x11 => {
            x11.poll();
            let has_stirred = std::mem::take(&mut x11.has_stirred);
            Some(Showing { has_focus: x11.has_focus, is_hidden: x11.is_hidden, has_stirred })
        }, else None)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Showing {
    pub has_focus: bool,
    /// A compositor may hide a window without saying so.
    pub is_hidden: bool,
    /// Whether anything has happened since the last look that may mean that it shows again.
    pub has_stirred: bool,
}
