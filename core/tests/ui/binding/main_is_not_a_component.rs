use graftwork::prelude::*;

struct Gui;

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[derive(Component)]
struct Widget;

struct Button;

#[binding(module = Gui)]
impl Button {
    #[make]
    fn make(&mut self, _gui: &mut Gui) {}

    #[apply]
    fn set_width(&mut self, _width: &Width, _gui: &mut Gui) {}
}

fn main() {}
