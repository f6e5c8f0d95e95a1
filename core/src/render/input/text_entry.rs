//! A line that the player types.

use std::collections::VecDeque;
use std::fmt::Display;

use super::editor::Editor;
use crate::Resource;
use crate::render::{HudLine, hud};

/// Lines that nobody takes are forgotten, oldest first.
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
    pub(in crate::render) editor: Option<Editor>,
    lines: VecDeque<String>,
}

impl TextEntry {
    /// Starts an empty line behind `prompt`. If one is open, only its prompt changes.
    pub fn open(&mut self, prompt: impl Display) {
        self.prompt.clear();
        hud::append(&mut self.prompt, prompt);
        self.editor.get_or_insert_with(|| Editor::new("", HudLine::MAX_CHARS));
    }

    /// Whether the player is typing.
    pub fn is_open(&self) -> bool {
        self.editor.is_some()
    }

    /// What stands before the line.
    pub fn prompt(&self) -> &str {
        &self.prompt
    }

    /// The open line so far.
    pub fn text(&self) -> &str {
        self.editor.as_ref().map_or("", Editor::text)
    }

    /// The next finished line, once. It is not blank, has no control character, and has at most
    /// [`HudLine::MAX_CHARS`] characters.
    pub fn take_line(&mut self) -> Option<String> {
        self.lines.pop_front()
    }

    /// Types into the open line, as the window does.
    pub fn insert(&mut self, text: &str) {
        if let Some(editor) = &mut self.editor {
            text.chars().for_each(|character| editor.insert(character));
        }
    }

    /// Finishes the open line, as Enter does.
    pub fn submit(&mut self) {
        if let Some(editor) = self.editor.take().filter(|editor| !editor.text().trim().is_empty()) {
            if self.lines.len() == MAX_WAITING_LINES {
                self.lines.pop_front();
            }
            self.lines.push_back(editor.text().trim().to_owned());
        }
    }

    /// Drops the open line, as Esc does.
    pub fn cancel(&mut self) {
        self.editor = None;
    }
}
