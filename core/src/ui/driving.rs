//! How a test reads and works the screens.

use egui::{Event, PointerButton, Rect, Shape};

use super::Gui;
use crate::input::Control;
use crate::{Error, ErrorKind, Result, suggest};

/// A test calls these after `app.draw`, and the next `app.draw` acts on them. egui measures a new window in its first
/// frame and shows it in the second.
impl Gui {
    /// Every text that the last frame showed, in the order drawn.
    pub fn texts(&self) -> Vec<String> {
        self.shown().into_iter().map(|(text, _)| text).collect()
    }

    /// Clicks the topmost widget that shows exactly `text`.
    ///
    /// # Errors
    /// If none is in view.
    pub fn click(&self, text: &str) -> Result<()> {
        let shown = self.shown();
        let Some((_, place)) = shown.iter().rfind(|(shown, _)| shown == text) else {
            let advice = suggest::advice(text, "texts", shown.iter().map(|(text, _)| text.as_str()));
            return Err(Error::new(ErrorKind::Missing, format!("nothing shows {}; {advice}", suggest::quoted(text))));
        };
        let inbox = &mut self.0.borrow_mut().inbox;
        inbox.pointer = Some(place.center());
        inbox.push(Event::PointerMoved(place.center()));
        [true, false].into_iter().for_each(|pressed| inbox.button(PointerButton::Primary, pressed));
        Ok(())
    }

    /// Types into the text field that has the focus.
    pub fn type_text(&self, text: &str) {
        self.0.borrow_mut().inbox.push(Event::Text(text.to_owned()));
    }

    /// Taps a key or a gamepad's button.
    pub fn press(&self, control: impl Into<Control>) {
        self.0.borrow_mut().inbox.tap(control.into());
    }

    /// Each text, and the part of it that is in view.
    pub(crate) fn shown(&self) -> Vec<(String, Rect)> {
        fn gather(shape: &Shape, clip: Rect, found: &mut Vec<(String, Rect)>) {
            match shape {
                Shape::Vec(shapes) => shapes.iter().for_each(|shape| gather(shape, clip, found)),
                Shape::Text(text) if clip.intersects(text.visual_bounding_rect()) => {
                    found.push((text.galley.text().to_owned(), clip.intersect(text.visual_bounding_rect())));
                }
                _ => {}
            }
        }
        self.end_pass();
        let mut found = Vec::new();
        self.0.borrow().output.shapes.iter().for_each(|it| gather(&it.shape, it.clip_rect, &mut found));
        found
    }
}
