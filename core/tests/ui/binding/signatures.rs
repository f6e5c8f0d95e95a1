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
    fn no_receiver(_gui: &mut Gui) {}

    #[destroy]
    fn by_value(self) {}

    #[read]
    fn mutable_read(&mut self) -> Width {
        Width(0.0)
    }

    #[read]
    fn reads_nothing(&self, _gui: &Gui) {}

    #[read]
    fn reads_a_reference(&self) -> &Width {
        &Width(0.0)
    }

    #[apply]
    async fn later(&self, _width: &Width) {}

    #[apply]
    fn generic<T>(&self, _value: &T) {}
}

fn main() {}
