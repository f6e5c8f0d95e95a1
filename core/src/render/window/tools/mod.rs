//! The tools on F3. They only look at a world: nothing that is hashed, rewound or sent changes.

mod details;
mod inspector;
mod messages;
#[cfg(feature = "net")]
mod network;
#[cfg(feature = "physics")]
mod outlines;
mod systems;

use std::time::Duration;

use glam::Vec2;

use self::inspector::Inspector;
use self::systems::Systems;
use super::canvas::{Canvas, Pen, Rect};
use super::events::Event;
use super::frames::Host;
use super::widgets::{ACCENT, FAINT, PANEL, RAISED, ROUNDING, TEXT};
use crate::Result;
use crate::app::App;
use crate::render::{Key, MouseButton, NoTools};

const GAP: f32 = 8.0;
const PADDING: Vec2 = Vec2::new(12.0, 8.0);
const ROW: f32 = 18.0;
const TITLE: f32 = 24.0;
const LABEL: Pen = Pen::regular(12.0, TEXT);
const NOTE: Pen = Pen::regular(12.0, FAINT);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Switch {
    #[cfg(feature = "net")]
    Lag,
    #[cfg(feature = "physics")]
    Outlines,
    World,
}

#[derive(Default)]
pub(super) struct Tools {
    is_open: bool,
    shows_server: bool,
    #[cfg(feature = "physics")]
    hides_outlines: bool,
    #[cfg(feature = "net")]
    network: network::Network,
    systems: Systems,
    inspector: Inspector,
    pointer: Vec2,
    /// As last drawn.
    panels: Vec<Rect>,
    switches: Vec<(Rect, Key, Switch)>,
}

impl Tools {
    /// Of the left column and the right one.
    pub const WIDTHS: [f32; 2] = [320.0, 360.0];

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Says whether it keeps the event from the game.
    pub fn intercept(&mut self, event: Event, host: &mut dyn Host) -> bool {
        if let Event::Point { spot, .. } = event {
            self.pointer = spot;
        }
        let is_over_panel = self.panels.iter().any(|panel| panel.contains(self.pointer));
        let switched = self.switches.iter().find(|(rect, key, _)| {
            event == Event::Press(*key) || (event == Event::Click(MouseButton::Left) && rect.contains(self.pointer))
        });
        match (event, switched) {
            (Event::Press(Key::F3), _) if self.is_open || !host.app().world().has_resource::<NoTools>() => {
                self.is_open = !self.is_open;
            }
            _ if !self.is_open => return false,
            (_, Some(&(.., switch))) => self.flip(switch, host),
            (Event::Press(Key::PageUp) | Event::Repeat(Key::PageUp), _) => self.inspector.step(-1),
            (Event::Press(Key::PageDown) | Event::Repeat(Key::PageDown), _) => self.inspector.step(1),
            (Event::Scroll(steps), _) if is_over_panel => self.inspector.scroll(self.pointer, steps),
            (Event::Click(_), _) if is_over_panel => self.inspector.click(self.pointer),
            (Event::Click(MouseButton::Right), _) => self.inspector.pick(self.pointer),
            _ => return false,
        }
        true
    }

    #[cfg_attr(not(feature = "net"), expect(unused_variables))]
    fn flip(&mut self, switch: Switch, host: &mut dyn Host) {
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

    /// The window shows another game from now on, whose entities and counters have nothing to do with the last one's.
    pub fn change_game(&mut self) {
        *self = Self { is_open: self.is_open, pointer: self.pointer, ..Self::default() };
    }

    /// Takes this frame's measurements.
    pub fn update(&mut self, host: &mut dyn Host, elapsed: Duration) {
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
    pub fn draw_marks(&mut self, canvas: &mut Canvas, host: &mut dyn Host) -> Result<()> {
        let lens = super::painter::lens(host.app().world())?;
        let world = inspected(host, self.shows_server).world();
        #[cfg(feature = "physics")]
        if !self.hides_outlines {
            outlines::draw(canvas, world, &lens, self.inspector.selected());
        }
        self.inspector.update(canvas, world, &lens);
        Ok(())
    }

    pub fn draw_panels(&mut self, canvas: &mut Canvas, host: &mut dyn Host) {
        let switches = self.switch_states(host);
        let world = inspected(host, self.shows_server).world();
        let area = canvas.area().grown(-GAP, -GAP);
        let mut left = area.place(area.size.with_x((area.size.x / 2.0 - GAP).min(Self::WIDTHS[0])), 0.0, 0.0);
        let mut right = area.place(area.size.with_x((area.size.x / 2.0 - GAP).min(Self::WIDTHS[1])), 1.0, 0.0);
        self.panels.clear();
        let title = if self.shows_server { "Tools: the server" } else { "Tools" };
        let height = TITLE + switches.len() as f32 * (ROW + 6.0);
        let inside = self.panel(canvas, &mut left, height, title, &self.systems.frame_rate());
        self.draw_switches(canvas, inside, &switches);
        #[cfg(feature = "net")]
        if self.network.has_samples() {
            let inside = self.panel(canvas, &mut left, TITLE + network::HEIGHT, "Network", "last 30 s");
            self.network.draw(canvas, inside);
        }
        let inside = self.panel(canvas, &mut left, TITLE + self.systems.height(), "Systems", "");
        self.systems.draw(canvas, inside);

        let inside = self.panel(
            canvas,
            &mut right,
            TITLE + 7.0 * ROW,
            &format!("{} entities", world.len()),
            "PgUp, PgDn or right click",
        );
        self.inspector.draw_list(canvas, inside, world, self.pointer);
        let messages_height = TITLE + 7.0 * ROW;
        let height = right.size.y - messages_height - 4.0 * PADDING.y - GAP;
        let (name, id) = self.inspector.heading(world);
        let inside = self.panel(canvas, &mut right, height, &name, &id);
        self.inspector.draw_details(canvas, inside, world);
        let inside = self.panel(canvas, &mut right, messages_height, "Messages", "newest first");
        messages::draw(canvas, inside, world, self.inspector.selected());
    }

    fn switch_states(&self, host: &mut dyn Host) -> Vec<(Key, Switch, &'static str, &'static str)> {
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

    fn draw_switches(&mut self, canvas: &mut Canvas, mut area: Rect, switches: &[(Key, Switch, &str, &str)]) {
        self.switches.clear();
        for &(key, switch, label, state) in switches {
            let mut row = area.take_top(ROW + 6.0);
            self.switches.push((row, key, switch));
            if row.contains(self.pointer) {
                canvas.fill(row.grown(6.0, 0.0), 5.0, RAISED);
            }
            let cap = row.take_left(28.0).grown(0.0, -3.0);
            canvas.fill(cap, 4.0, RAISED.with_alpha(44));
            canvas.text(&format!("{key:?}"), cap, 0.5, Pen::bold(11.0, TEXT));
            row.take_left(GAP);
            canvas.text(label, row, 0.0, LABEL);
            canvas.text(state, row, 1.0, Pen::bold(12.0, if state == "off" { FAINT } else { ACCENT }));
        }
    }

    /// Cuts a panel off the top of `column`, and returns the room below its title.
    fn panel(&mut self, canvas: &mut Canvas, column: &mut Rect, height: f32, title: &str, note: &str) -> Rect {
        let panel = column.take_top((height + 2.0 * PADDING.y).min(column.size.y).max(TITLE + 2.0 * PADDING.y));
        column.take_top(GAP);
        self.panels.push(panel);
        canvas.fill(panel, ROUNDING, PANEL.with_alpha(236));
        let mut inside = panel.grown(-PADDING.x, -PADDING.y);
        let mut top = inside.take_top(TITLE).grown(0.0, -2.0);
        top.corner.y -= 2.0;
        canvas.text(title, top.take_left(top.size.x - canvas.width(note, NOTE) - GAP), 0.0, Pen::bold(14.0, TEXT));
        canvas.text(note, top, 1.0, NOTE);
        inside
    }
}

fn inspected(host: &mut dyn Host, shows_server: bool) -> &mut App {
    if shows_server { host.server_app().expect("`update` has seen it") } else { host.app() }
}

fn watch(app: &mut App, on: bool) {
    app.time_systems(on);
    messages::record(app, on);
}

/// The rows that fit in `area`, from the top.
fn rows(mut area: Rect) -> impl Iterator<Item = Rect> {
    (0..(area.size.y / ROW + 0.01) as usize).map(move |_| area.take_top(ROW))
}

#[cfg(test)]
mod tests;
