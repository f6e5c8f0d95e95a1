//! The page on which a player changes their [`Settings`].

use egui::{Button, Grid, RichText, Slider, TextEdit, Ui};

use super::theme::{ACCENT, ALARM, bold};
use crate::input::{ActionTypes, Control, Controls, InputAction, InputMap, Key, Pad};
use crate::settings::{DEAD_ZONES, SENSITIVITIES, Settings};

const LABEL_WIDTH: f32 = 200.0;
const SLOT_WIDTH: f32 = 112.0;
/// The least number of places for keys and mouse buttons, and for the gamepad's controls.
const SLOTS: usize = 2;

/// The place of one control among those of an action.
#[derive(Clone, Copy, Debug)]
struct Slot {
    action: InputAction,
    is_pad: bool,
    number: usize,
}

impl Slot {
    fn is(self, other: Self) -> bool {
        let key = |it: Self| (it.action.directions[0].id, it.is_pad, it.number);
        key(self) == key(other)
    }

    /// Puts `control` here, or with `None` empties it.
    fn fill(self, control: Option<Control>, map: &mut InputMap) {
        let mut controls: Controls = map.controls(self.action).into();
        let places = controls.iter().enumerate().filter(|(_, it)| it.is_pad() == self.is_pad);
        let place = places.map(|(place, _)| place).nth(self.number);
        match (place, control) {
            (_, Some(control)) if controls.contains(&control) => {}
            (Some(place), Some(control)) => controls[place] = control,
            (Some(place), None) => _ = controls.remove(place),
            (None, control) => controls.extend(control),
        }
        map.rebind(self.action, controls).expect("a slot has one direction");
    }
}

#[derive(Debug, Default)]
pub(crate) struct SettingsPage {
    shows_controls: bool,
    /// The slot that the next press goes to.
    listening: Option<Slot>,
}

impl SettingsPage {
    /// Offers it a press, and says whether it was waiting for one.
    pub fn hear(&mut self, control: Control, map: &mut InputMap) -> bool {
        let Some(slot) = self.listening.take() else { return false };
        match control {
            Control::Key(Key::Escape) | Control::Pad(Pad::Start) => {}
            Control::Key(Key::Backspace | Key::Delete) => slot.fill(None, map),
            control if control.is_pad() == slot.is_pad => slot.fill(Some(control), map),
            _ => {}
        }
        true
    }

    pub fn show(&mut self, ui: &mut Ui, settings: &mut Settings) {
        if ActionTypes::all().iter().any(|ty| !ty.actions.is_empty()) {
            ui.horizontal(|ui| {
                ui.selectable_value(&mut self.shows_controls, false, RichText::new("General").font(bold(15.0)));
                ui.selectable_value(&mut self.shows_controls, true, RichText::new("Controls").font(bold(15.0)));
            });
            ui.separator();
        }
        if self.shows_controls { self.controls(ui, &mut settings.input) } else { general(ui, settings) }
    }

    fn controls(&mut self, ui: &mut Ui, map: &mut InputMap) {
        let actions = ActionTypes::all().iter().flat_map(|ty| ty.actions).flat_map(|action| action.directions());
        let rows: Vec<_> = actions.map(|action| (action, map.controls(action))).collect();
        let is_shared = |control: Control| rows.iter().filter(|(_, controls)| controls.contains(&control)).count() > 1;
        let columns = [false, true].map(|is_pad| {
            let counts = rows.iter().map(|(_, controls)| controls.iter().filter(|it| it.is_pad() == is_pad).count());
            (is_pad, counts.fold(SLOTS, usize::max).min(4))
        });
        match self.listening {
            Some(Slot { is_pad: true, .. }) => {
                ui.colored_label(ACCENT, "Use the gamepad. Backspace clears, and Start or Esc cancels.")
            }
            Some(_) => ui.colored_label(ACCENT, "Press a key or a mouse button. Backspace clears, and Esc cancels."),
            None => ui.weak("Choose a control to change it. One that does several things is red."),
        };
        let width = SLOT_WIDTH * 4.0 / (columns[0].1 + columns[1].1) as f32;
        Grid::new("controls").spacing([8.0, 5.0]).show(ui, |ui| {
            ui.allocate_space(egui::vec2(LABEL_WIDTH, 0.0));
            for (is_pad, count) in columns {
                (0..count).for_each(|it| {
                    _ = ui.weak(if it > 0 {
                        ""
                    } else if is_pad {
                        "Gamepad"
                    } else {
                        "Keys"
                    })
                });
            }
            ui.end_row();
            for (action, controls) in &rows {
                ui.label(format!("{} {}", action.label, action.directions[0].label).trim_end());
                for (is_pad, number) in
                    columns.into_iter().flat_map(|(is_pad, count)| (0..count).map(move |it| (is_pad, it)))
                {
                    let slot = Slot { action: *action, is_pad, number };
                    let is_listening = self.listening.is_some_and(|it| it.is(slot));
                    let text = match controls.iter().filter(|it| it.is_pad() == is_pad).nth(number) {
                        _ if is_listening => RichText::new("…"),
                        Some(&control) if is_shared(control) => RichText::new(map.label(control)).color(ALARM),
                        Some(&control) => RichText::new(map.label(control)),
                        None => RichText::new("+").weak(),
                    };
                    let button = ui.add_sized([width, 26.0], Button::new(text).selected(is_listening).truncate());
                    if button.clicked() {
                        button.request_focus();
                        self.listening = Some(slot);
                    }
                }
                ui.end_row();
            }
        });
        if ui.button("Reset the controls").clicked() {
            map.reset();
        }
    }
}

fn general(ui: &mut Ui, settings: &mut Settings) {
    Grid::new("general").min_col_width(LABEL_WIDTH).spacing([8.0, 12.0]).show(ui, |ui| {
        ui.spacing_mut().slider_width = 320.0;
        let mut row = |label: &str, add: &mut dyn FnMut(&mut Ui) -> egui::Response| {
            ui.label(label);
            add(ui);
            ui.end_row();
        };
        row("Name in the next game", &mut |ui| {
            ui.add(TextEdit::singleline(&mut settings.name).char_limit(32).desired_width(312.0))
        });
        row("Display", &mut |ui| ui.checkbox(&mut settings.full_screen, "Full screen"));
        row("Sensitivity", &mut |ui| slider(ui, &mut settings.sensitivity, SENSITIVITIES, false));
        row("Looking", &mut |ui| ui.checkbox(&mut settings.invert_y, "Invert up and down"));
        row("Dead zone of the sticks", &mut |ui| slider(ui, &mut settings.dead_zone, DEAD_ZONES, true));
        let volumes = &mut settings.volumes;
        for (label, volume) in [
            ("Volume", &mut volumes.master),
            ("Effects", &mut volumes.effects),
            ("Music", &mut volumes.music),
            ("Voices", &mut volumes.voices),
        ] {
            row(label, &mut |ui| slider(ui, volume, 0.0..=1.0, true));
        }
    });
}

fn slider(ui: &mut Ui, value: &mut f32, range: std::ops::RangeInclusive<f32>, is_share: bool) -> egui::Response {
    let text = if is_share { format!("{:.0}%", *value * 100.0) } else { format!("× {value:.2}") };
    // A step is also what an arrow or the gamepad moves it by.
    let slider = Slider::new(value, range).step_by(0.05).clamping(egui::SliderClamping::Edits);
    ui.add(slider.show_value(false).text(text))
}
