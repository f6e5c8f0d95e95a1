//! The tools on F3. Until a value is edited, nothing that is hashed, rewound or sent changes.

mod details;
mod editing;
mod host;
mod inspector;
mod labels;
mod messages;
#[cfg(feature = "net")]
mod network;
#[cfg(feature = "physics")]
mod outlines;
mod systems;

use std::time::Duration;

use egui::{Align, Align2, Area, Frame, Id, Label, Layout, RichText, TextStyle, Ui, UiBuilder, vec2};

pub(crate) use self::host::WindowHost;
use self::inspector::Inspector;
use self::systems::Systems;
use crate::Result;
use crate::app::App;
use crate::input::{Control, Event};
use crate::render::gpu::overlay;
use crate::render::{Key, MouseButton, NoTools};
use crate::ui::Gui;
use crate::ui::theme::{ACCENT, FAINT, INK, ROUNDING, bold, regular};

const GAP: f32 = 8.0;
const ROW: f32 = 18.0;
/// What a panel takes besides its rows: its margins, its title and the gap below it.
const TRIM: f32 = 48.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Switch {
    #[cfg(feature = "net")]
    Lag,
    #[cfg(feature = "physics")]
    Outlines,
    World,
}

#[derive(Default)]
pub(crate) struct Tools {
    is_open: bool,
    shows_server: bool,
    #[cfg(feature = "physics")]
    hides_outlines: bool,
    #[cfg(feature = "net")]
    network: network::Network,
    systems: Systems,
    inspector: Inspector,
}

impl Tools {
    /// The widths of the left column and the right one.
    pub const WIDTHS: [f32; 2] = [320.0, 360.0];

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Handles a key, or a click in the picture, and returns whether it is kept from the game.
    pub fn intercept(&mut self, event: &Event, host: &mut dyn WindowHost) -> bool {
        match *event {
            _ if event.is_press_of(Key::F3) && (self.is_open || !host.app().world().has_resource::<NoTools>()) => {
                self.is_open = !self.is_open;
            }
            _ if !self.is_open => return false,
            Event::Press(Control::Key(Key::PageUp)) | Event::Repeat(Control::Key(Key::PageUp)) => {
                self.inspector.step(-1)
            }
            Event::Press(Control::Key(Key::PageDown)) | Event::Repeat(Control::Key(Key::PageDown)) => {
                self.inspector.step(1)
            }
            Event::Press(Control::Mouse(MouseButton::Right)) => self.inspector.pick(),
            _ => match self.switch_states(host).into_iter().find(|(key, ..)| event.is_press_of(*key)) {
                Some((_, switch, ..)) => self.flip(switch, host),
                None => return false,
            },
        }
        true
    }

    #[cfg_attr(not(feature = "net"), expect(unused_variables))]
    fn flip(&mut self, switch: Switch, host: &mut dyn WindowHost) {
        match switch {
            #[cfg(feature = "net")]
            Switch::Lag => self.network.next_lag(host),
            #[cfg(feature = "physics")]
            Switch::Outlines => self.hides_outlines = !self.hides_outlines,
            Switch::World => {
                self.shows_server = !self.shows_server;
                self.inspector = Inspector::default();
            }
        }
    }

    /// Resets the tools when the window starts to show another game, whose entities and counters are unrelated.
    pub fn change_game(&mut self) {
        *self = Self { is_open: self.is_open, ..Self::default() };
    }

    /// Takes this frame's measurements.
    pub fn update(&mut self, host: &mut dyn WindowHost, elapsed: Duration) {
        #[cfg(feature = "net")]
        self.network.update(host.app().world(), elapsed);
        self.shows_server &= host.server_app().is_some();
        watch(host.app(), self.is_open && !self.shows_server);
        host.server_app().into_iter().for_each(|server| watch(server, self.is_open && self.shows_server));
        if self.is_open {
            self.systems.update(inspected(host, self.shows_server), elapsed);
        }
    }

    /// Draws what belongs in the picture, beneath the HUD.
    pub fn draw_marks(&mut self, gui: &Gui, host: &mut dyn WindowHost) -> Result<()> {
        let (lens, painter) = (crate::render::gpu::painter::lens(host.app().world())?, overlay::painter(gui));
        let world = inspected(host, self.shows_server).world();
        #[cfg(feature = "physics")]
        if !self.hides_outlines {
            outlines::draw(&painter, world, &lens, self.inspector.selected());
        }
        self.inspector.update(&painter, world, &lens);
        Ok(())
    }

    pub fn draw_panels(&mut self, gui: &Gui, host: &mut dyn WindowHost) {
        let (switches, read_only) = (self.switch_states(host), host.why_read_only(self.shows_server));
        let mut flipped = None;
        column(gui, Align2::LEFT_TOP, Self::WIDTHS[0], |ui| {
            let title = if self.shows_server { "Tools: the server" } else { "Tools" };
            panel(ui, title, &self.systems.frame_rate(), |ui| flipped = draw_switches(ui, &switches));
            #[cfg(feature = "net")]
            if self.network.has_samples() {
                panel(ui, "Network", "last 30 s", |ui| self.network.draw(ui));
            }
            let rows = (room_below(ui) - TRIM) / ROW;
            panel(ui, "Systems", "", |ui| self.systems.draw(ui, rows as usize));
        });
        let world = inspected(host, self.shows_server).world_mut();
        column(gui, Align2::RIGHT_TOP, Self::WIDTHS[1], |ui| {
            let title = format!("{} entities", world.len());
            panel(ui, &title, "PgUp, PgDn or right click", |ui| self.inspector.draw_list(ui, world));
            let ((name, id), height) = (self.inspector.heading(world), room_below(ui) - 2.0 * TRIM - messages::HEIGHT);
            panel(ui, &name, &id, |ui| self.inspector.draw_details(ui, height, world, read_only));
            panel(ui, "Messages", "newest first", |ui| messages::draw(ui, world, self.inspector.selected()));
        });
        flipped.into_iter().for_each(|switch| self.flip(switch, host));
    }

    fn switch_states(&self, host: &mut dyn WindowHost) -> Vec<(Key, Switch, &'static str, &'static str)> {
        let world = if self.shows_server { "server" } else { "client" };
        let switches = [
            #[cfg(feature = "net")]
            self.network.has_samples().then(|| (Key::F4, Switch::Lag, "Added lag and loss", self.network.lag_name())),
            #[cfg(feature = "physics")]
            Some((Key::F5, Switch::Outlines, "Collider outlines", if self.hides_outlines { "off" } else { "on" })),
            host.server_app().map(|_| (Key::F6, Switch::World, "Inspected world", world)),
        ];
        switches.into_iter().flatten().collect()
    }
}

fn draw_switches(ui: &mut Ui, switches: &[(Key, Switch, &str, &str)]) -> Option<Switch> {
    let clicked = switches.iter().filter(|(key, _, label, state)| {
        let state = RichText::new(*state).font(bold(12.0)).color(if *state == "off" { FAINT } else { ACCENT });
        let button = egui::Button::new(format!("{key:?}   {label}")).right_text(state).frame_when_inactive(false);
        ui.add(button.min_size(vec2(ui.available_width(), ROW + 4.0))).clicked()
    });
    clicked.fold(None, |_, it| Some(it.1))
}

/// A column of panels at one side of the window, in small letters.
fn column(gui: &Gui, corner: Align2, width: f32, contents: impl FnOnce(&mut Ui)) {
    let context = gui.context();
    let width = width.min(context.content_rect().width() / 2.0 - 2.0 * GAP).max(4.0 * GAP);
    Area::new(Id::new(("tools", corner))).anchor(corner, corner.to_sign() * -GAP).show(&context, |ui| {
        ui.set_width(width);
        let style = ui.style_mut();
        style.text_styles.extend([TextStyle::Body, TextStyle::Button].map(|it| (it, regular(12.0))));
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 0.0), vec2(4.0, 0.0));
        (style.spacing.interact_size.y, style.wrap_mode) = (ROW, Some(egui::TextWrapMode::Truncate));
        contents(ui);
    });
}

fn room_below(ui: &Ui) -> f32 {
    ui.ctx().content_rect().bottom() - ui.next_widget_position().y
}

fn panel(ui: &mut Ui, title: &str, note: &str, contents: impl FnOnce(&mut Ui)) {
    Frame::new().fill(INK.gamma_multiply(0.93)).corner_radius(ROUNDING).inner_margin(vec2(12.0, 8.0)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let sides = egui::Sides::new().height(24.0).shrink_left().truncate();
        sides.show(ui, |ui| ui.label(RichText::new(title).font(bold(14.0))), |ui| ui.weak(note));
        contents(ui);
    });
    ui.add_space(GAP);
}

/// One row of a table. A negative width aligns its cell to the right, and a width of 0 takes what the others leave.
fn row<const N: usize>(ui: &mut Ui, cells: [(RichText, f32); N]) {
    let (_, mut rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
    let rest = rect.width() - cells.iter().map(|(_, width)| width.abs()).sum::<f32>();
    for (text, width) in cells {
        rect.set_width(if width == 0.0 { rest.max(0.0) } else { width.abs() });
        let layout = if width < 0.0 { Layout::right_to_left } else { Layout::left_to_right }(Align::Center);
        ui.new_child(UiBuilder::new().max_rect(rect.shrink2(vec2(1.0, 0.0))).layout(layout)).add(Label::new(text));
        rect.min.x = rect.max.x;
    }
}

fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).weak()
}

fn inspected(host: &mut dyn WindowHost, shows_server: bool) -> &mut App {
    if shows_server { host.server_app().expect("`update` has seen it") } else { host.app() }
}

fn watch(app: &mut App, on: bool) {
    app.time_systems(on);
    messages::record(app, on);
}

#[cfg(test)]
mod tests;
