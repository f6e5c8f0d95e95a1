//! A line that the player types.

use std::collections::VecDeque;
use std::fmt::Display;

use super::text::{MAX_CHARS, append};
use crate::Resource;

/// Beyond this many finished lines that the game has not taken, the oldest is dropped.
const MAX_WAITING_LINES: usize = 16;

/// Asks the player for a line of text, as for chat.
///
/// While it is open, the window shows it at the bottom and gives it every key, so the [`Keyboard`](super::Keyboard)
/// sees none. Enter finishes the line, and Esc drops it.
///
/// ```
/// use graftwork::render::TextEntry;
///
/// let mut entry = TextEntry::default();
/// entry.open("Say");
/// entry.insert("hello"); // these two are the window's part
/// entry.submit();
/// assert_eq!(entry.take_line().as_deref(), Some("hello"));
/// ```
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct TextEntry {
    prompt: String,
    pub(crate) typed: Option<String>,
    lines: VecDeque<String>,
}

impl TextEntry {
    /// Starts an empty line behind `prompt`. If one is open, only its prompt changes.
    pub fn open(&mut self, prompt: impl Display) {
        self.prompt.clear();
        append(&mut self.prompt, prompt);
        self.typed.get_or_insert_default();
    }

    /// Whether the player is typing.
    pub fn is_open(&self) -> bool {
        self.typed.is_some()
    }

    /// What stands before the line.
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// The open line so far.
    pub fn text(&self) -> &str {
        self.typed.as_deref().unwrap_or_default()
    }

    /// The next finished line, once. It is not blank, has no control character, and has at most
    /// 200 characters.
    pub fn take_line(&mut self) -> Option<String> {
        self.lines.pop_front()
    }

    /// Types into the open line, as the window does.
    pub fn insert(&mut self, text: &str) {
        if let Some(typed) = &mut self.typed {
            let room = MAX_CHARS.saturating_sub(typed.chars().count());
            typed.extend(text.chars().filter(|character| !character.is_control()).take(room));
        }
    }

    /// Finishes the open line, as Enter does.
    pub fn submit(&mut self) {
        if let Some(typed) = self.typed.take().filter(|typed| !typed.trim().is_empty()) {
            if self.lines.len() == MAX_WAITING_LINES {
                self.lines.pop_front();
            }
            self.lines.push_back(typed.trim().to_owned());
        }
    }

    /// Drops the open line, as Esc does.
    pub fn cancel(&mut self) {
        self.typed = None;
    }
}
