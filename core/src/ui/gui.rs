//! egui's context, and its pass for each frame.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use egui::{ColorImage, Context, FullOutput, RawInput, TextureHandle, TextureOptions, ViewportId};
use glam::Vec2;

use super::events::Inbox;
use super::theme;
use crate::asset::{AssetPath, Assets, Image};
use crate::{Resource, Result};

/// A window is at least this many points wide and high, unless that would make text too small to read.
const LEAST_SIZE: Vec2 = Vec2::new(1024.0, 720.0);
const MAX_TEXTURE_SIDE: usize = 4096;

/// egui, for `Draw` systems. Its points are the pixels of a window 720 high, and grow with the window.
///
/// A click on one of its windows, and typing in one of its text fields, are kept from the game.
///
/// ```
/// use graftwork::prelude::*;
/// use graftwork::ui::{Gui, egui};
///
/// #[system(stage = Draw)]
/// fn shop(gui: Res<Gui>) {
///     egui::Window::new("Shop").show(&gui.context(), |ui| ui.button("Buy"));
/// }
/// ```
#[derive(Clone, Default, Resource)]
#[resource(outside)]
pub struct Gui(pub(super) Rc<RefCell<State>>);

#[derive(Default)]
pub(super) struct State {
    /// Made at the first use, so that a server or a bot loads no font.
    context: Option<Context>,
    is_in_pass: bool,
    pub inbox: Inbox,
    /// What the last frame made.
    pub output: FullOutput,
    /// The changes to textures that the window has yet to get.
    unsent: egui::TexturesDelta,
    /// The window's size in the display's pixels, and the time; `None` in a test.
    window: Option<(Vec2, f64)>,
    takes_input: bool,
    is_typing: bool,
    assets: Option<Assets>,
    /// That of the assets when the textures were made.
    generation: u64,
    textures: HashMap<AssetPath, TextureHandle>,
}

/// A frame's triangles, and the changes to their textures.
pub(crate) struct Picture {
    pub meshes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels: Vec2,
    pub pixels_per_point: f32,
}

impl Gui {
    /// The context to show windows and panels in.
    pub fn context(&self) -> Context {
        let state = &mut *self.0.borrow_mut();
        let context = state.context.get_or_insert_with(|| {
            let context = Context::default();
            theme::apply(&context);
            context
        });
        if !std::mem::replace(&mut state.is_in_pass, true) {
            let pixels = state.window.map_or(Vec2::new(1280.0, 720.0), |(pixels, _)| pixels);
            let size = pixels / scale(pixels);
            let mut input = RawInput {
                screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, size.to_array().into())),
                max_texture_side: Some(MAX_TEXTURE_SIDE),
                time: state.window.map(|(_, seconds)| seconds),
                events: state.inbox.take_for_a_pass(),
                modifiers: state.inbox.modifiers,
                ..RawInput::default()
            };
            input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point = Some(scale(pixels));
            context.begin_pass(input);
        }
        context.clone()
    }

    /// Gives egui the pointer, the keys and the gamepad until the next frame, and the game none. A screen that covers
    /// the game calls it in each frame.
    pub fn take_input(&self) {
        self.0.borrow_mut().takes_input = true;
    }

    /// A PNG, JPEG or WebP file among the game's assets, to give to `ui.add` or to a button.
    ///
    /// # Errors
    /// If it cannot be loaded.
    pub fn image(&self, path: &str) -> Result<egui::Image<'static>> {
        self.texture(&path.parse()?).map(egui::Image::from_texture)
    }

    pub(crate) fn texture(&self, path: &AssetPath) -> Result<egui::load::SizedTexture> {
        let (context, state) = (self.context(), &mut *self.0.borrow_mut());
        if !state.textures.contains_key(path) {
            let image = state.assets.as_ref().unwrap_or(Assets::shared()).load::<Image>(path)?;
            let image = ColorImage::from_rgba_unmultiplied([image.width, image.height], image.pixels.as_flattened());
            state.textures.insert(path.clone(), context.load_texture(path.as_str(), image, TextureOptions::LINEAR));
        }
        Ok((&state.textures[path]).into())
    }

    pub(crate) fn begin_frame(&self, assets: &Assets) {
        self.end_pass();
        let state = &mut *self.0.borrow_mut();
        state.is_typing = state.output.platform_output.ime.is_some();
        (state.takes_input, state.output) = (false, FullOutput::default());
        if state.generation != assets.generation() {
            (state.generation, state.assets) = (assets.generation(), Some(assets.clone()));
            state.textures.clear();
        }
    }

    pub(super) fn end_pass(&self) {
        let state = &mut *self.0.borrow_mut();
        if let (true, Some(context)) = (std::mem::take(&mut state.is_in_pass), &state.context) {
            let mut textures = std::mem::take(&mut state.unsent);
            state.output = context.end_pass();
            state.is_typing = state.output.platform_output.ime.is_some();
            textures.append(std::mem::take(&mut state.output.textures_delta));
            state.unsent = if state.window.is_some() { textures } else { Default::default() };
        }
    }

    /// Returns how many of those pixels make a point.
    pub(crate) fn set_window(&self, pixels: Vec2, seconds: f64) -> f32 {
        self.0.borrow_mut().window = Some((pixels.max(Vec2::ONE), seconds));
        scale(pixels)
    }

    /// Ends the frame. Returns its picture, and the text that was copied.
    pub(crate) fn finish(&self) -> (Picture, Option<String>) {
        let context = self.context();
        self.end_pass();
        let state = &mut *self.0.borrow_mut();
        let (pixels, pixels_per_point) = (state.window.unwrap_or_default().0, state.output.pixels_per_point);
        let meshes = context.tessellate(std::mem::take(&mut state.output.shapes), pixels_per_point);
        let copied = state.output.platform_output.commands.drain(..).find_map(|command| match command {
            egui::OutputCommand::CopyText(text) => Some(text),
            _ => None,
        });
        (Picture { meshes, textures: std::mem::take(&mut state.unsent), pixels, pixels_per_point }, copied)
    }

    /// Whether the last frame asked for every key and the pointer.
    pub(crate) fn has_taken_input(&self) -> bool {
        self.0.borrow().takes_input
    }

    /// Whether a text field had the focus in the last frame.
    pub(crate) fn is_typing(&self) -> bool {
        self.0.borrow().is_typing
    }

    /// Whether a click where the pointer is belongs to egui.
    pub(crate) fn is_under_pointer(&self) -> bool {
        let state = self.0.borrow();
        let Some((context, point)) = state.context.as_ref().zip(state.inbox.pointer) else { return false };
        match context.layer_id_at(point) {
            Some(layer) if layer.order != egui::Order::Background => true,
            _ => context.is_pointer_over_area() && context.pointer_latest_pos() == Some(point),
        }
    }
}

/// It changes in steps, so that dragging the window's edge does not rasterise every letter in each frame.
fn scale(pixels: Vec2) -> f32 {
    (((pixels / LEAST_SIZE).min_element() * 8.0).floor() / 8.0).clamp(0.5, 6.0)
}
