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
    fn make(&mut self) {}

    #[make]
    fn make_again(&mut self) {}

    #[apply(Width)]
    fn set_width(&mut self, _width: &Width) {}

    #[apply]
    fn set_width_again(&mut self, _width: Option<&Width>) {}

    #[apply]
    #[destroy]
    fn both(&mut self, _transform: &Transform) {}
}

fn main() {}
