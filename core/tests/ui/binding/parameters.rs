use graftwork::prelude::*;

struct Gui;

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[derive(Component)]
struct Widget;

#[binding(module = Gui)]
impl Widget {
    #[apply]
    fn no_property(&mut self, _gui: &mut Gui) {}

    #[apply]
    fn two_properties(&mut self, _width: &Width, _transform: &Transform) {}

    #[apply]
    fn mutable_property(&mut self, _width: &mut Width) {}

    #[apply]
    fn by_value(&mut self, _width: Width) {}

    #[make]
    fn make(&mut self, _width: &Width) {}

    #[read]
    fn mutable_module(&self, _gui: &mut Gui) -> Width {
        Width(0.0)
    }
}

fn main() {}
