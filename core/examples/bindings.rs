//! A component that drives an object of another library.

use graftwork::prelude::*;

#[derive(Default)]
struct Gui {
    widths: Vec<f32>,
} // any object-oriented library

impl Module for Gui {
    // each tick: Begin (make, apply), work, End (read)
    fn work(&mut self, _dt: f32) {
        for width in &mut self.widths {
            *width = width.min(100.0);
        }
    }
}

#[derive(Component, Clone, PartialEq)]
struct Width(f32); // a property: data only

#[hybrid_component]
#[derive(Default)]
struct Widget {
    slot: usize,
} // a main component; one with it as #[base] inherits its properties

#[binding(module = Gui)]
impl Widget {
    #[make]
    fn make(&mut self, gui: &mut Gui) {
        self.slot = gui.widths.len();
        gui.widths.push(0.0);
    }
    #[apply]
    fn set_width(&mut self, width: &Width, gui: &mut Gui) {
        gui.widths[self.slot] = width.0;
    }
    #[read]
    fn width(&self, gui: &Gui) -> Width {
        Width(gui.widths[self.slot])
    }
    #[destroy]
    fn destroy(&mut self, gui: &mut Gui) {
        gui.widths[self.slot] = 0.0;
    }
}

fn main() -> graftwork::Result<()> {
    let mut app = App::new();
    app.add_module(Gui::default()); // afterwards a resource
    let e = app.world_mut().spawn((Widget::default(), Width(250.0)));
    app.tick()?;
    assert_eq!(app.world().get::<Width>(e)?.0, 100.0);
    Ok(())
}
