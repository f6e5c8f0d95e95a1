use graftwork::prelude::*;

struct Gui;

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[derive(Component)]
struct Widget;

#[derive(Component, Clone)]
struct Height(f32);

#[binding(module = Gui)]
impl Widget {
    #[apply]
    fn set_height(&mut self, _height: &Height, _gui: &mut Gui) {}

    #[read]
    fn height(&self, _gui: &Gui) -> Height {
        Height(0.0)
    }
}

fn main() {}
