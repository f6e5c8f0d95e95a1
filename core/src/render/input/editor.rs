//! One line of text, as it is typed.

#[derive(Clone, Debug, Default)]
pub(crate) struct Editor {
    text: String,
    /// In bytes.
    cursor: usize,
    max_chars: usize,
}

impl Editor {
    pub fn new(text: &str, max_chars: usize) -> Self {
        let mut editor = Self { max_chars, ..Self::default() };
        text.chars().for_each(|character| editor.insert(character));
        editor
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn insert(&mut self, character: char) {
        if !character.is_control() && self.text.chars().count() < self.max_chars {
            self.text.insert(self.cursor, character);
            self.cursor += character.len_utf8();
        }
    }
}

#[cfg(feature = "render")]
impl Editor {
    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Moves the cursor or deletes, if `key` is for that.
    pub fn press(&mut self, key: super::Key) {
        use super::Key;
        let previous = self.text.floor_char_boundary(self.cursor.saturating_sub(1));
        let next = self.text.ceil_char_boundary(self.cursor + 1);
        match key {
            Key::Left => self.cursor = previous,
            Key::Right => self.cursor = next,
            Key::Home => self.cursor = 0,
            Key::End => self.cursor = self.text.len(),
            Key::Delete => self.text.replace_range(self.cursor..next, ""),
            Key::Backspace => self.text.replace_range(previous..std::mem::replace(&mut self.cursor, previous), ""),
            _ => {}
        }
    }
}

#[cfg(all(test, feature = "render"))]
mod tests {
    use super::super::Key;
    use super::*;

    #[test]
    fn keys_work_on_whole_characters_and_stop_at_the_ends() {
        let mut editor = Editor::new("Ζωή", 4);
        [Key::Right, Key::Delete, Key::Left, Key::Backspace].into_iter().for_each(|key| editor.press(key));
        "я\n€x".chars().for_each(|character| editor.insert(character));
        assert_eq!((editor.text(), editor.before_cursor()), ("Ζя€ή", "Ζя€"));
        [Key::Home, Key::Left, Key::Backspace, Key::Delete, Key::End].into_iter().for_each(|key| editor.press(key));
        assert_eq!(editor.before_cursor(), "я€ή");
    }
}
