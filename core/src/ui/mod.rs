//! A game's own screens, through egui. Only a build with the `render` feature has them.

mod driving;
mod events;
mod gui;
mod page;
mod settings_page;
pub(crate) mod theme;

/// The version of egui that draws the screens.
pub use egui;
pub use gui::Gui;
pub(crate) use gui::Picture;
#[cfg(feature = "net")]
pub(crate) use page::{dialog, wide_button};
pub(crate) use {page::page, settings_page::SettingsPage};
