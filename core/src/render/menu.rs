//! The menu as a game sees it.

use crate::Resource;
#[cfg(feature = "render")]
use crate::{Result, ecs::World, settings::Settings, ui, ui::Gui};

/// The menu that Esc opens in a `Game`, and its pages. While it is open, the game goes on and sees no key.
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct Menu {
    /// Whether one of the launcher's own screens is open, perhaps with a page over it.
    pub(crate) has_screen: bool,
    pub(crate) page: Option<String>,
    /// The titles of this frame's pages.
    pub(crate) pages: Vec<String>,
    /// Whether this frame has drawn a page, which may have closed since.
    #[cfg(feature = "render")]
    pub(crate) has_shown_page: bool,
    /// Whether the open page was opened in the last frame or this one, and so may not have been offered yet.
    is_page_new: bool,
    #[cfg(feature = "render")]
    pub(crate) settings_page: ui::SettingsPage,
}

impl Menu {
    /// The title of the page that every game has.
    pub const SETTINGS: &str = "Settings";

    /// Whether the menu, or a page of it, covers the game.
    pub fn is_open(&self) -> bool {
        self.has_screen || self.page.is_some()
    }

    /// Shows a page, as its button does. It works in a plain `Window` too. A page that is not offered closes again.
    pub fn open_page(&mut self, title: &str) {
        (self.page, self.is_page_new) = (Some(title.to_owned()), true);
    }

    /// Goes back to where the page was opened from.
    pub fn close_page(&mut self) {
        self.page = None;
    }

    /// The titles of the pages that this frame has offered so far.
    pub fn pages(&self) -> &[String] {
        &self.pages
    }

    /// Offers a page for this frame: the menu has a button for it, and while it is open, `contents` fills it. Call it
    /// from a `Draw` system.
    #[cfg(feature = "render")]
    pub fn page<T>(&mut self, gui: &Gui, title: &str, contents: impl FnOnce(&mut egui::Ui) -> T) -> Option<T> {
        self.pages.push(title.to_owned());
        let (made, goes_back) = (self.page.as_deref() == Some(title)).then(|| ui::page(gui, title, contents))?;
        self.has_shown_page = true;
        self.page.take_if(|_| goes_back);
        Some(made)
    }
}

#[cfg(feature = "render")]
pub(super) fn begin_frame(world: &mut World) -> Result<()> {
    let gui = world.resource::<Gui>()?.clone();
    gui.begin_frame(crate::asset::Assets::of(world));
    world.resource_scope(|world, menu: &mut Menu| {
        let is_new = std::mem::take(&mut menu.is_page_new);
        menu.page.take_if(|title| !is_new && !menu.pages.contains(title));
        menu.pages.clear();
        menu.has_shown_page = false;
        let (settings, mut page) = (world.resource_mut::<Settings>()?, std::mem::take(&mut menu.settings_page));
        if menu.page(&gui, Menu::SETTINGS, |ui| page.show(ui, settings)).is_some() {
            menu.settings_page = page;
        }
        Ok(())
    })?
}
