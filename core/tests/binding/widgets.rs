//! A library that logs what is done to it, bound through three levels.

use std::cell::RefCell;
use std::rc::Rc;

use graftwork::prelude::*;
use graftwork::{Error, Result};

/// Shared, so that it can be read after the app is gone.
pub type Log = Rc<RefCell<Vec<String>>>;

#[derive(Clone, Default)]
pub struct Gui {
    pub log: Log,
    pub sizes: Vec<f32>,
    /// What the next `work` does: a slot and its new size.
    pub resize: Option<(usize, f32)>,
    /// What the game writes between the next Begin and End.
    pub late_write: Option<(Entity, Size)>,
    pub full: bool,
}

impl Gui {
    pub fn note(&self, line: impl Into<String>) {
        self.log.borrow_mut().push(line.into());
    }
}

impl Module for Gui {
    fn begin(world: &mut World) -> Result<()> {
        if let Some((entity, size)) = world.resource_mut::<Self>()?.late_write.take() {
            *world.get_mut::<Size>(entity)? = size;
        }
        Ok(())
    }

    fn work(&mut self, _dt: f32) {
        if let Some((slot, size)) = self.resize.take() {
            self.sizes[slot] = size;
        }
    }

    fn save(&self) -> Option<Self> {
        Some(self.clone())
    }

    fn restore(&mut self, saved: &Self) {
        self.clone_from(saved);
    }
}

#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Size(pub f32);

#[derive(Component, Authoring, Clone, Copy, PartialEq)]
pub struct Pos(pub i32);

#[derive(Component, Authoring, Clone, Copy, PartialEq)]
pub struct Color(pub u8);

#[derive(Component, Authoring, Clone, PartialEq)]
pub struct Title(pub String);

#[hybrid_component]
#[derive(Authoring, Clone, Default)]
pub struct Widget {
    #[authoring(skip)]
    pub slot: usize,
}

#[binding(module = Gui)]
impl Widget {
    #[make]
    pub fn make(&mut self, gui: &mut Gui) -> Result<()> {
        if gui.full {
            return Err(Error::other("there is no room"));
        }
        self.slot = gui.sizes.len();
        gui.sizes.push(0.0);
        gui.note(format!("make {}", self.slot));
        Ok(())
    }

    #[apply]
    fn set_size(&self, size: &Size, gui: &mut Gui) -> Result<()> {
        if size.0.is_nan() {
            return Err(Error::other("it is not a number"));
        }
        gui.sizes[self.slot] = size.0;
        gui.note(format!("size {}", size.0));
        Ok(())
    }

    #[apply]
    fn set_pos(&self, pos: &Pos, gui: &mut Gui) {
        gui.note(format!("pos {}", pos.0));
    }

    #[read]
    fn size(&self, gui: &Gui) -> Size {
        Size(gui.sizes[self.slot])
    }

    #[destroy]
    fn destroy(&mut self, gui: &mut Gui) {
        gui.note(format!("destroy {}", self.slot));
    }
}

#[hybrid_component]
#[derive(Authoring, Clone, Default)]
pub struct Panel {
    #[base]
    widget: Widget,
}

#[binding(module = Gui)]
impl Panel {
    #[apply]
    fn set_color(&self, color: &Color, gui: &mut Gui) {
        gui.note(format!("color {}", color.0));
    }
}

#[hybrid_component]
#[derive(Authoring, Clone, Default)]
pub struct Window {
    #[base]
    panel: Panel,
}

#[binding(module = Gui)]
impl Window {
    #[apply]
    fn set_title(&self, title: &Title, gui: &mut Gui) {
        gui.note(format!("title {}", title.0));
    }
}

pub fn app() -> (App, Log) {
    let (mut app, gui) = (App::new(), Gui::default());
    let log = gui.log.clone();
    app.add_module(gui);
    (app, log)
}

pub fn gui(app: &mut App) -> &mut Gui {
    app.world_mut().resource_mut().unwrap()
}

pub fn widget(size: f32) -> (Widget, Size, Pos) {
    (Widget::default(), Size(size), Pos(0))
}

/// Runs a tick, and returns all that was logged since the last call.
#[track_caller]
pub fn tick(app: &mut App) -> Vec<String> {
    app.tick().unwrap();
    gui(app).log.take()
}

pub const NOTHING: [&str; 0] = [];
