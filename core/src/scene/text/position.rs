//! Lines and columns.

/// A place in a text.
#[derive(Clone, Copy)]
pub(super) struct Position {
    offset: usize,
    line: usize,
    column: usize,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    #[must_use]
    pub fn advance(mut self, text: &str, offset: usize) -> Self {
        let bytes = text.as_bytes();
        for (at, character) in text[self.offset..offset].char_indices() {
            match character {
                '\r' if bytes.get(self.offset + at + 1) == Some(&b'\n') => {}
                '\n' | '\r' => (self.line, self.column) = (self.line + 1, 1),
                '\u{feff}' => {}
                _ => self.column += 1,
            }
        }
        Self { offset, ..self }
    }

    pub fn line_and_column(self) -> (usize, usize) {
        (self.line, self.column)
    }
}

/// Positions at regular steps through a text, so that a thousand faults do not each count its lines.
pub(super) struct LineIndex(Vec<Position>);

impl LineIndex {
    const STEP: usize = 4096;

    pub fn of(text: &str) -> Self {
        let mut position = Position::START;
        let offsets = (0..=text.len()).step_by(Self::STEP).map(|offset| text.floor_char_boundary(offset));
        let reach = |offset| {
            position = position.advance(text, offset);
            position
        };
        Self(offsets.map(reach).collect())
    }

    pub fn line_and_column(&self, text: &str, offset: usize) -> (usize, usize) {
        self.0[offset / Self::STEP].advance(text, offset).line_and_column()
    }
}
