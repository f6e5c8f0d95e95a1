//! A column of fields and buttons, worked by the keys, the mouse or a gamepad.

use std::net::SocketAddr;

use egui::{Align2, Id, Key, Modifiers, Response, RichText, ScrollArea, TextEdit, Ui};

use crate::launch::system::discovery::Found;
use crate::ui::theme::{ALARM, FAINT, PANEL, ROUNDING, bold, regular};
use crate::ui::{Gui, dialog, wide_button};

const WIDTH: f32 = 460.0;
/// The most lines shown of a note or a fault, whose text may come from a server.
const MAX_LINES: usize = 7;

/// What a button asks for.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Choice {
    Resume,
    Play,
    AskHost,
    Host,
    AskJoin,
    Join,
    JoinListed(SocketAddr),
    Page(String),
    /// Gives up connecting.
    Cancel,
    MainMenu,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Name,
    Server,
    Listen,
    Bots,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Row {
    Field(Field, &'static str),
    Button(Choice, &'static str),
    /// Whether to list a hosted game on the local network.
    Listed,
    /// A button for each of the menu's pages.
    Pages,
    /// A button for each game on the local network.
    Games,
}

/// What the player has entered. It is kept when the screen changes.
pub(super) struct Answers {
    /// Indexed by [`Field`].
    pub texts: [String; 4],
    pub is_listed: bool,
}

impl Answers {
    pub fn text(&self, field: Field) -> &str {
        self.texts[field as usize].trim()
    }
}

#[derive(Debug, Default)]
pub(super) struct Form {
    pub title: String,
    pub note: String,
    /// Why the last choice, or the connection, failed.
    pub fault: String,
    pub is_waiting: bool,
    pub rows: Vec<Row>,
    /// The number of the widget that has the focus. egui's own moves would neither wrap nor leave a text field.
    pub focus: usize,
    /// The one that was last scrolled to.
    pub scrolled_to: usize,
    pub on_escape: Option<Choice>,
}

impl Form {
    /// Keeps the form open, with the cursor where the fault is.
    pub fn refuse(&mut self, field: Option<Field>, fault: impl ToString) {
        let is_faulty = |row: &Row| matches!(*row, Row::Field(it, _) if Some(it) == field);
        self.focus = self.rows.iter().position(is_faulty).unwrap_or(self.focus);
        self.fault = fault.to_string();
    }

    pub fn lists_games(&self) -> bool {
        self.rows.contains(&Row::Games)
    }

    pub fn show(&mut self, gui: &Gui, answers: &mut Answers, pages: &[String], games: &[Found]) -> Option<Choice> {
        dialog(gui, &self.title.clone(), WIDTH, |ui| {
            let take = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
            let goes_up = ui.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::Tab)) | take(Key::ArrowUp);
            let (goes_down, goes_back) = (take(Key::Tab) | take(Key::ArrowDown), take(Key::Escape));
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
            self.show_texts(ui);
            let room = ui.ctx().content_rect().height() - ui.min_rect().height() - 130.0;
            let list = ScrollArea::vertical().max_height(room).min_scrolled_height(room).auto_shrink([false, true]);
            let widgets = list.show(ui, |ui| self.show_rows(ui, answers, pages, games)).inner;
            let back = if self.on_escape.is_some() { "      Esc  back" } else { "" };
            ui.vertical_centered(|ui| {
                ui.weak(RichText::new(format!("↑ ↓  move      Enter  choose{back}")).font(regular(12.0)))
            });

            let is_field = self.rows.get(self.focus).is_some_and(|row| matches!(row, Row::Field(..)));
            // Hovering moves the focus only between buttons, so that a nudged mouse does not interrupt typing.
            let is_hovering = !is_field && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
            let is_pointed_at = |(it, choice): &Widget| {
                it.is_pointer_button_down_on() || it.clicked() || (is_hovering && it.hovered() && choice.is_some())
            };
            let pointed = widgets.iter().position(is_pointed_at).unwrap_or(self.focus.min(widgets.len() - 1));
            self.focus = (pointed + widgets.len() + usize::from(goes_down) - usize::from(goes_up)) % widgets.len();
            if !widgets[self.focus].0.has_focus() {
                widgets[self.focus].0.request_focus();
            }
            // Enter in a field chooses the next button below it.
            let is_chosen = is_entered && !matches!(self.rows.get(pointed), Some(Row::Listed))
                || widgets[pointed].0.clicked() && widgets[pointed].1.is_some();
            let chosen = widgets[pointed..].iter().find_map(|(_, choice)| choice.clone()).filter(|_| is_chosen);
            chosen.or(self.on_escape.clone().filter(|_| goes_back))
        })
    }

    fn show_texts(&self, ui: &mut Ui) {
        ui.vertical_centered(|ui| {
            for (text, color) in [(&self.note, FAINT), (&self.fault, ALARM)].into_iter().filter(|it| !it.0.is_empty()) {
                let mut job = egui::text::LayoutJob::simple(text.clone(), regular(15.0), color, ui.available_width());
                job.wrap.max_rows = MAX_LINES;
                ui.label(job);
            }
            if self.is_waiting {
                ui.spinner();
            }
        });
        ui.add_space(4.0);
    }

    fn show_rows(&mut self, ui: &mut Ui, answers: &mut Answers, pages: &[String], games: &[Found]) -> Vec<Widget> {
        let mut widgets = Vec::new();
        for row in &self.rows {
            match row {
                Row::Field(field, label) => widgets.push((show_field(ui, *field, label, answers), None)),
                Row::Button(choice, label) => widgets.push((wide_button(ui, label), Some(choice.clone()))),
                Row::Listed => {
                    widgets.push((ui.checkbox(&mut answers.is_listed, "List it on the local network"), None))
                }
                Row::Pages => {
                    // The game's own come before the settings.
                    let pages = pages.iter().skip(1).chain(pages.first());
                    widgets.extend(pages.map(|title| (wide_button(ui, title), Some(Choice::Page(title.clone())))));
                }
                Row::Games => {
                    ui.weak(if games.is_empty() {
                        "No game has been found on the local network yet."
                    } else {
                        "On the local network"
                    });
                    widgets.extend(
                        games.iter().map(|it| (wide_button(ui, &it.label), Some(Choice::JoinListed(it.address)))),
                    );
                }
            }
        }
        if std::mem::replace(&mut self.scrolled_to, self.focus) != self.focus {
            widgets.get(self.focus).into_iter().for_each(|(widget, _)| widget.scroll_to_me(None));
        }
        widgets
    }
}

/// A widget, and what it asks for if it is a button.
type Widget = (Response, Option<Choice>);

fn show_field(ui: &mut Ui, field: Field, label: &str, answers: &mut Answers) -> Response {
    let shown = ui.horizontal(|ui| {
        let label = egui::Label::new(RichText::new(label).font(bold(15.0)).weak()).sense(egui::Sense::CLICK);
        let label = ui.allocate_ui_with_layout([88.0, 40.0].into(), *ui.layout(), |ui| {
            ui.set_min_size([88.0, 40.0].into());
            ui.add(label)
        });
        let text =
            TextEdit::singleline(&mut answers.texts[field as usize]).id(Id::new(field as usize)).font(regular(17.0));
        let text = text.char_limit([32, 260, 60, 3][field as usize]).margin(egui::vec2(12.0, 10.0));
        ui.add(text.desired_width(f32::INFINITY)) | label.inner
    });
    shown.inner
}

pub(super) fn show_notice(gui: &Gui, text: &str) {
    let area = egui::Area::new(Id::new("notice")).anchor(Align2::CENTER_CENTER, [0.0, -140.0]).interactable(false);
    area.show(&gui.context(), |ui| {
        let text = egui::Label::new(RichText::new(text).font(bold(18.0)).color(ALARM)).extend();
        egui::Frame::new().fill(PANEL).corner_radius(ROUNDING).inner_margin(14).show(ui, |ui| ui.add(text));
    });
}
