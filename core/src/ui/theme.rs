//! The colours and the letters that the HUD, the menu, the tools and a game's screens share.

use std::sync::{Arc, LazyLock};

use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Theme, vec2};

pub const INK: Color32 = Color32::from_rgb(16, 22, 36);
pub const PANEL: Color32 = Color32::from_rgba_unmultiplied_const(16, 22, 36, 222);
pub const TEXT: Color32 = Color32::from_rgb(236, 241, 250);
pub const FAINT: Color32 = Color32::from_rgb(152, 165, 189);
pub const ACCENT: Color32 = Color32::from_rgb(255, 205, 84);
pub const ALARM: Color32 = Color32::from_rgb(255, 128, 118);
pub const RAISED: Color32 = Color32::from_rgb(42, 49, 66);
pub const ROUNDING: u8 = 9;
/// The gap between a panel and the window's edge.
pub const MARGIN: f32 = 16.0;

static BOLD: LazyLock<FontFamily> = LazyLock::new(|| FontFamily::Name("bold".into()));

/// Sizes are whole, since egui keeps the letters of each size that it has seen.
pub fn regular(size: f32) -> FontId {
    FontId::proportional(size.round())
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size.round(), BOLD.clone())
}

pub(super) fn apply(context: &Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, file) in [("regular", dejavu::sans::regular()), ("bold", dejavu::sans::bold())] {
        fonts.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(file)));
    }
    let families = [(FontFamily::Proportional, "regular"), (FontFamily::Monospace, "regular"), (BOLD.clone(), "bold")];
    fonts.families = families.map(|(family, name)| (family, vec![name.to_owned()])).into();
    context.set_fonts(fonts);
    context.set_theme(Theme::Dark);
    // Ctrl with + or - may be a game's own keys, and the window sets the scale.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Heading, bold(20.0)),
            (TextStyle::Body, regular(15.0)),
            (TextStyle::Button, regular(15.0)),
            (TextStyle::Monospace, regular(14.0)),
            (TextStyle::Small, regular(11.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        let (spacing, visuals) = (&mut style.spacing, &mut style.visuals);
        (spacing.item_spacing, spacing.button_padding) = (vec2(8.0, 8.0), vec2(10.0, 4.0));
        (spacing.interact_size.y, spacing.slider_width, spacing.icon_width) = (26.0, 200.0, 20.0);
        (spacing.window_margin, spacing.scroll) = (14.into(), egui::style::ScrollStyle::solid());
        (visuals.window_fill, visuals.panel_fill, visuals.window_corner_radius) = (INK, PANEL, ROUNDING.into());
        (visuals.extreme_bg_color, visuals.weak_text_color) = (Color32::from_rgb(6, 9, 18), Some(FAINT));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (Color32::from_rgb(104, 84, 34), Stroke::new(2.0, ACCENT));
        (visuals.slider_trailing_fill, visuals.error_fg_color, visuals.warn_fg_color) = (true, ALARM, ACCENT);
        let (widgets, bright) = (&mut visuals.widgets, Color32::from_rgb(64, 74, 98));
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.inactive.bg_stroke = Stroke::new(1.0, bright);
        // What has the focus looks `active`, so a player with no pointer can see where they are.
        widgets.active.bg_stroke = Stroke::new(2.0, ACCENT);
        for (widget, fill) in
            [(&mut widgets.inactive, RAISED), (&mut widgets.hovered, bright), (&mut widgets.active, bright)]
        {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, TEXT);
            (widget.corner_radius, widget.expansion) = (6.into(), 0.0);
        }
    });
}
