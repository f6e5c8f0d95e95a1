//! A whole tick with bound objects at rest, against a loop over plain vectors that only reads them.

use std::hint::black_box;

use graftwork::prelude::*;
use harness::task::checksum;
use harness::{Meter, Race, Size, Unit, Workload};

pub const RACES: &[Race] = &[Race {
    workload: Workload {
        name: "bound_at_rest",
        unit: Unit::Nanoseconds,
        operations: OBJECTS,
        size: Size::Fixed,
        target: 0.667,
        peers: &[("a loop by hand", by_hand)],
    },
    ours: bound,
}];

const OBJECTS: usize = 10_000;

#[derive(Default)]
struct Gui {
    widths: Vec<f32>,
    applies: u64,
}

impl Module for Gui {}

#[derive(Component, Clone, PartialEq)]
struct Width(f32);

#[hybrid_component]
#[derive(Default)]
struct Widget {
    slot: usize,
}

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
        gui.applies += 1;
    }

    #[read]
    fn width(&self, gui: &Gui) -> Width {
        Width(gui.widths[self.slot])
    }
}

fn widgets() -> impl Iterator<Item = (Widget, Width)> {
    (0..OBJECTS).map(|index| (Widget::default(), Width(index as f32)))
}

/// Counts the applies too, so a single one at rest fails the race.
fn outcome<'a>(widths: impl Iterator<Item = &'a Width>, gui: &Gui) -> u64 {
    checksum(widths.map(|width| width.0 as i32)).wrapping_add(gui.applies)
}

fn bound(meter: &mut Meter) -> u64 {
    let mut app = App::new();
    app.add_module(Gui::default());
    app.world_mut().spawn_batch(widgets());
    let mut tick = || app.tick().expect("every widget has a width");
    tick();
    meter.repeat(tick);
    outcome(app.world().view::<&Width>().iter(), app.world().resource().expect("it was added"))
}

fn by_hand(meter: &mut Meter) -> u64 {
    let mut gui = Gui::default();
    let (mut widgets, mut widths): (Vec<_>, Vec<_>) = widgets().unzip();
    for (widget, width) in widgets.iter_mut().zip(&widths) {
        widget.make(&mut gui);
        widget.set_width(width, &mut gui);
    }
    meter.repeat(|| {
        let gui = black_box(&gui);
        for (widget, width) in widgets.iter().zip(black_box(&mut widths)) {
            *width = widget.width(gui);
        }
    });
    outcome(widths.iter(), &gui)
}
