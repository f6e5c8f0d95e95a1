//! What miniquad does not tell on X11: where a key is, how far the mouse moved, and whether the window shows.
//!
//! It comes over a second connection, which listens to our own window, and to the mouse while that is captured.

use std::collections::{HashMap, VecDeque};

use glam::Vec2;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, DeviceClassData, ValuatorMode, XIEventMask};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask, PropMode, Visibility,
    Window,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::input::Key;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The keys that layouts differ in, by the key code of each row's first.
const ROWS: [(u8, &[Key]); 4] = {
    use Key::*;
    [
        (10, &[Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equal]),
        (24, &[Q, W, E, R, T, Y, U, I, O, P, LeftBracket, RightBracket]),
        (38, &[A, S, D, F, G, H, J, K, L, Semicolon, Apostrophe, GraveAccent]),
        (51, &[Backslash, Z, X, C, V, B, N, M, Comma, Period, Slash]),
    ]
};

fn places() -> impl Iterator<Item = (u8, Key)> {
    ROWS.into_iter().flat_map(|(first, keys)| (first..).zip(keys.iter().copied()))
}

/// The pixels in one of a device's units, and its last place on each axis.
type Absolute = (f32, [Option<f32>; 2]);

pub(super) struct X11 {
    connection: RustConnection,
    root: Window,
    window: Window,
    /// Each key event that miniquad has yet to report: its key code, and whether it is a press.
    keys: VecDeque<(u8, bool)>,
    /// How many of those were there a frame ago.
    old_keys: usize,
    motion: Vec2,
    /// Each pointing device, and for one that reports places, as a tablet does, what they mean.
    devices: HashMap<u16, Option<Absolute>>,
    has_new_layout: bool,
    pub has_focus: bool,
    pub is_hidden: bool,
    /// Whether anything has happened that may mean that the window shows again.
    pub has_stirred: bool,
}

impl X11 {
    /// Finds the window by the title `marked`, which no other has, and gives it its real one.
    pub fn attach(marked: &str, title: &str) -> Outcome<Self> {
        let (connection, screen) = x11rb::connect(None)?;
        let root = connection.setup().roots[screen].root;
        let (name, utf8) = (atom(&connection, "_NET_WM_NAME")?, atom(&connection, "UTF8_STRING")?);
        // A window manager may move it into a frame while we look.
        let found = (0..3).find_map(|_| find(&connection, root, name, marked, 4));
        let window = found.ok_or("the window was not found")?;
        for property in
            [name, atom(&connection, "_NET_WM_ICON_NAME")?, AtomEnum::WM_NAME.into(), AtomEnum::WM_ICON_NAME.into()]
        {
            connection.change_property8(PropMode::REPLACE, window, property, utf8, title.as_bytes())?;
        }
        let events = EventMask::KEY_PRESS
            | EventMask::KEY_RELEASE
            | EventMask::FOCUS_CHANGE
            | EventMask::ENTER_WINDOW
            | EventMask::EXPOSURE
            | EventMask::VISIBILITY_CHANGE
            | EventMask::STRUCTURE_NOTIFY;
        connection.change_window_attributes(window, &ChangeWindowAttributesAux::new().event_mask(events))?;
        connection.xinput_xi_query_version(2, 2)?.reply()?;
        let has_focus = connection.get_input_focus()?.reply()?.focus == window;
        let (keys, devices, motion) = Default::default();
        let (has_new_layout, is_hidden, has_stirred) = (true, false, false);
        Ok(Self {
            connection,
            root,
            window,
            keys,
            old_keys: 0,
            motion,
            devices,
            has_new_layout,
            has_focus,
            is_hidden,
            has_stirred,
        })
    }

    /// Takes in what has come. A lost connection is miniquad's to notice.
    pub fn poll(&mut self) {
        while let Ok(Some(event)) = self.connection.poll_for_event() {
            self.has_stirred |=
                !matches!(event, Event::FocusOut(_) | Event::UnmapNotify(_) | Event::XinputRawMotion(_));
            match event {
                Event::KeyPress(key) => self.keys.push_back((key.detail, true)),
                Event::KeyRelease(key) => self.keys.push_back((key.detail, false)),
                Event::XinputRawMotion(motion) => self.add_motion(&motion),
                Event::FocusIn(_) => (self.has_focus, self.has_new_layout) = (true, true),
                Event::FocusOut(_) => self.has_focus = false,
                Event::MappingNotify(_) => self.has_new_layout = true,
                Event::UnmapNotify(_) => self.is_hidden = true,
                Event::MapNotify(_) => self.is_hidden = false,
                Event::VisibilityNotify(it) => self.is_hidden = it.state == Visibility::FULLY_OBSCURED,
                _ => {}
            }
        }
    }

    /// The place of the key that miniquad reports next, if it is one that layouts differ in.
    pub fn next_key(&mut self, is_press: bool) -> Option<Key> {
        // Both connections get the same keys in the same order, but only this one has a release before each repeat.
        let is_there = |keys: &VecDeque<(u8, bool)>| keys.iter().position(|key| key.1 == is_press);
        if is_there(&self.keys).is_none() {
            _ = self.connection.sync();
            self.poll();
        }
        let skipped = is_there(&self.keys).filter(|&skipped| is_press || skipped == 0)?;
        let (code, _) = self.keys.drain(..=skipped).next_back()?;
        self.old_keys = self.old_keys.saturating_sub(skipped + 1);
        places().find(|place| place.0 == code).map(|place| place.1)
    }

    /// Drops the keys that miniquad has had a frame to report. It loses some while it waits for the clipboard.
    pub fn end_frame(&mut self) {
        self.keys.drain(..self.old_keys);
        self.old_keys = self.keys.len();
    }

    /// Latin letters and signs that the layout has on its keys, if it may have changed. Digits keep their names.
    pub fn take_key_caps(&mut self) -> Option<HashMap<Key, char>> {
        std::mem::take(&mut self.has_new_layout).then_some(())?;
        let mapping = self.connection.get_keyboard_mapping(10, 52).ok()?.reply().ok()?;
        let cap = |(code, key): (u8, Key)| {
            let symbol = *mapping.keysyms.get(usize::from(code - 10) * usize::from(mapping.keysyms_per_keycode))?;
            // Below 256, a key symbol is its Latin-1 character.
            let character = char::from(u8::try_from(symbol).ok().filter(|&symbol| symbol > b' ' && code >= 20)?);
            Some((key, character.to_ascii_uppercase()))
        };
        Some(places().filter_map(cap).collect())
    }

    /// miniquad counts each motion once for every device that passes it on, and a wheel as motion.
    pub fn follow_mouse(&mut self, is_on: bool) {
        let mask = if is_on { vec![XIEventMask::RAW_MOTION] } else { Vec::new() };
        let masks = [xinput::EventMask { deviceid: xinput::Device::ALL_MASTER.into(), mask }];
        _ = self.connection.xinput_xi_select_events(self.root, &masks);
        _ = self.connection.flush();
        self.devices.clear();
    }

    pub fn take_motion(&mut self) -> Vec2 {
        std::mem::take(&mut self.motion)
    }

    fn add_motion(&mut self, event: &xinput::RawMotionEvent) {
        let device = self.devices.entry(event.sourceid).or_insert_with(|| {
            let device = self.connection.xinput_xi_query_device(event.sourceid).ok()?.reply().ok()?.infos.pop()?;
            let mut axes = device.classes.into_iter().filter_map(|class| match class.data {
                DeviceClassData::Valuator(axis) if axis.number == 0 => Some(axis),
                _ => None,
            });
            let axis = axes.find(|axis| axis.mode == ValuatorMode::ABSOLUTE)?;
            let screen = self.connection.setup().roots.first()?.width_in_pixels;
            Some((f32::from(screen) / (axis.max.integral as f32 - axis.min.integral as f32).max(1.0), [None; 2]))
        });
        let axes = (0..2).filter(|axis| event.valuator_mask.first().is_some_and(|mask| mask & 1 << axis != 0));
        for (axis, value) in axes.zip(&event.axisvalues_raw) {
            let value = (f64::from(value.integral) + f64::from(value.frac) / 2f64.powi(32)) as f32;
            self.motion[axis] += match device {
                Some((pixels, last)) => (value - last[axis].replace(value).unwrap_or(value)) * *pixels,
                None => value,
            };
        }
    }

    /// miniquad cannot leave the full screen.
    pub fn set_full_screen(&self, is_on: bool) -> Outcome<()> {
        let (state, full) =
            (atom(&self.connection, "_NET_WM_STATE")?, atom(&self.connection, "_NET_WM_STATE_FULLSCREEN")?);
        let request = ClientMessageEvent::new(32, self.window, state, [is_on.into(), full, 0, 1, 0]);
        let manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.connection.send_event(false, self.root, manager, request)?.check()?)
    }
}

fn atom(connection: &RustConnection, name: &str) -> Outcome<u32> {
    Ok(connection.intern_atom(false, name.as_bytes())?.reply()?.atom)
}

/// Looks so many levels down from `parent`, the newest windows first.
fn find(connection: &RustConnection, parent: Window, name: u32, title: &str, levels: u8) -> Option<Window> {
    let children = connection.query_tree(parent).ok()?.reply().ok()?.children;
    children.into_iter().rev().find_map(|child| {
        let own = connection.get_property(false, child, name, AtomEnum::ANY, 0, 1024).ok()?.reply().ok()?.value;
        if own == title.as_bytes() { Some(child) } else { find(connection, child, name, title, levels.checked_sub(1)?) }
    })
}
