use graftwork::prelude::*;

struct Gui;

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[derive(Component)]
struct Widget;

struct Sound;

#[binding(module = Sound)]
impl Widget {
    #[make]
    fn make(&mut self, _sound: &mut Sound) {}

    #[apply]
    fn set_width(&mut self, _width: &Width, _sound: &mut Sound) {}
}

fn main() {}
