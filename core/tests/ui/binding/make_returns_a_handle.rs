use graftwork::prelude::*;

struct Gui;

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[derive(Component)]
struct Widget;

#[binding(module = Gui)]
impl Widget {
    #[make]
    fn make(&mut self, _gui: &mut Gui) -> usize {
        0
    }
}

fn main() {}
