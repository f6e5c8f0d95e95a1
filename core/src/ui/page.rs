//! The panel in the middle of the window that the menu's screens and pages are on.

use egui::{Button, Color32, Frame, Id, Key, Modifiers, Response, RichText, ScrollArea, Ui, vec2};

use super::Gui;
use super::theme::{ACCENT, INK, MARGIN, ROUNDING, TEXT, bold};

const PADDING: f32 = 28.0;
const BUTTON_HEIGHT: f32 = 42.0;

/// Dims the game, and shows `contents` below a title.
pub(crate) fn dialog<T>(gui: &Gui, title: &str, width: f32, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let context = gui.context();
    let frame = Frame::new().fill(INK).corner_radius(2 * ROUNDING).inner_margin(PADDING);
    // egui hides a new panel for a frame while it measures that, and its own backdrop would blink.
    let dimmed = context.layer_painter(egui::LayerId::new(egui::Order::Middle, Id::new("backdrop")));
    dimmed.rect_filled(context.content_rect(), 0, Color32::from_black_alpha(110));
    let id = Id::new(("dialog", title));
    let modal = egui::Modal::new(id).area(egui::Modal::default_area(id).fade_in(false)).frame(frame);
    let shown = modal.backdrop_color(Color32::TRANSPARENT).show(&context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 2.0 * MARGIN) - 2.0 * PADDING);
        ui.vertical_centered(|ui| ui.label(RichText::new(title).font(bold(28.0))));
        contents(ui)
    });
    shown.inner
}

/// A page that scrolls, with a button to go back. Returns what `contents` does, and whether to go back.
pub(crate) fn page<T>(gui: &Gui, title: &str, contents: impl FnOnce(&mut Ui) -> T) -> (T, bool) {
    let is_typing = gui.is_typing();
    dialog(gui, title, 760.0, |ui| {
        if is_typing {
            leave_text_field(ui);
        }
        let room = ui.ctx().content_rect().height() - 2.0 * (MARGIN + PADDING) - 118.0;
        let list = ScrollArea::vertical().max_height(room).min_scrolled_height(room).auto_shrink([false, true]);
        let made = list.show(ui, |ui| {
            let made = contents(ui);
            show_focused(ui);
            made
        });
        ui.add_space(8.0);
        let back = wide_button(ui, "Back");
        if ui.memory(|memory| memory.focused().is_none()) {
            back.request_focus();
        }
        (made.inner, back.clicked() || ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)))
    })
}

/// A text field keeps the arrows to itself, which would trap a gamepad.
fn leave_text_field(ui: &Ui) {
    use egui::FocusDirection::{Next, Previous};
    for (key, direction) in [(Key::ArrowUp, Previous), (Key::ArrowDown, Next)] {
        if ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)) {
            ui.memory_mut(|memory| memory.move_focus(direction));
        }
    }
}

/// Rings the widget that has the focus, and scrolls to it as it gets that.
fn show_focused(ui: &Ui) {
    let focused = ui.memory(|memory| memory.focused());
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(ui.id()), focused));
    let widget = focused.and_then(|id| ui.ctx().read_response(id));
    if let Some(widget) = widget.filter(|widget| ui.min_rect().expand(4.0).contains_rect(widget.rect)) {
        ui.painter().rect_stroke(widget.rect, 6, (2.0, ACCENT), egui::StrokeKind::Outside);
        if focused != before {
            ui.scroll_to_rect(widget.rect.expand(40.0), None);
        }
    }
}

/// One as wide as its panel, which is lit while it has the focus.
pub(crate) fn wide_button(ui: &mut Ui, label: &str) -> Response {
    let shown = ui.scope(|ui| {
        let widgets = &mut ui.visuals_mut().widgets;
        (widgets.active.weak_bg_fill, widgets.active.fg_stroke.color) = (ACCENT, INK);
        widgets.hovered.fg_stroke.color = TEXT;
        let button = Button::new(RichText::new(label).font(bold(17.0))).corner_radius(ROUNDING).truncate();
        ui.add_sized(vec2(ui.available_width(), BUTTON_HEIGHT), button)
    });
    shown.inner
}
