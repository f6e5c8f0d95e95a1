use graftwork::prelude::*;

struct Gui;

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[derive(Component)]
struct Widget;

#[binding]
impl Widget {
    #[make]
    fn make(&mut self, _gui: &mut Gui) {}
}

#[binding(modul = Gui)]
impl Widget {}

#[binding(module = "Gui")]
impl Widget {}

#[binding(module = Gui)]
struct NotAnImpl;

#[binding(module = Gui)]
impl Default for Widget {
    fn default() -> Self {
        Self
    }
}

struct List<T>(T);

#[binding(module = Gui)]
impl<T> List<T> {}

fn main() {}
