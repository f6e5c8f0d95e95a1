//! A column of fields and buttons, worked by the keys or the mouse.

use glam::Vec2;

use crate::render::ui::{Editor, Event, Rect};
use crate::render::{Key, MouseButton};

/// What a button asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice {
    Resume,
    Play,
    AskHost,
    Host,
    AskJoin,
    Join,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Row {
    Field(Field, &'static str),
    Button(Choice, &'static str),
}

/// What the player has typed, by [`Field`]. It outlasts the screens.
pub(super) struct Answers(pub [Editor; 4]);

impl Answers {
    pub fn editor(&self, field: Field) -> &Editor {
        &self.0[field as usize]
    }

    pub fn text(&self, field: Field) -> &str {
        self.editor(field).text().trim()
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
    pub focus: usize,
    pub on_escape: Option<Choice>,
    /// Of the rows, as last drawn.
    pub places: Vec<Rect>,
}

impl Form {
    /// Keeps the form open, with the cursor where the fault is.
    pub fn refuse(&mut self, field: Option<Field>, fault: impl ToString) {
        let is_faulty = |row: &Row| matches!(*row, Row::Field(it, _) if Some(it) == field);
        self.focus = self.rows.iter().position(is_faulty).unwrap_or(self.focus);
        self.fault = fault.to_string();
    }

    pub fn take(&mut self, event: Event, pointer: Vec2, answers: &mut Answers) -> Option<Choice> {
        let under_pointer = self.places.iter().position(|place| place.contains(pointer));
        let is_button = |row: usize| matches!(self.rows[row], Row::Button(..));
        match (event, self.rows[self.focus]) {
            (Event::Press(Key::Escape), _) => return self.on_escape,
            (Event::Press(Key::Enter), _) => return self.choice(),
            (Event::Press(key) | Event::Repeat(key), _) if matches!(key, Key::Up | Key::Down | Key::Tab) => {
                self.focus = (self.focus + if key == Key::Up { self.rows.len() - 1 } else { 1 }) % self.rows.len();
            }
            (Event::Press(key) | Event::Repeat(key), Row::Field(field, _)) => answers.0[field as usize].press(key),
            (Event::Type(character), Row::Field(field, _)) => answers.0[field as usize].insert(character),
            // A pointer that is brushed must not take the cursor out of a field.
            (Event::Point { .. }, Row::Button(..)) => self.focus = under_pointer.filter(|&row| is_button(row))?,
            (Event::Click(MouseButton::Left), _) => {
                self.focus = under_pointer?;
                return self.choice().filter(|_| is_button(self.focus));
            }
            _ => {}
        }
        None
    }

    /// That of the button with the focus, or of the next below a field.
    fn choice(&self) -> Option<Choice> {
        self.rows[self.focus..]
            .iter()
            .find_map(|row| if let Row::Button(choice, _) = *row { Some(choice) } else { None })
    }
}
