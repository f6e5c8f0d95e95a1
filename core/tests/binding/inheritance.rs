//! Bindings along `#[base]`.

use graftwork::prelude::*;

use crate::widgets::*;

#[test]
fn three_levels_cost_one_make_and_four_applies_then_nothing() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn((Title("hi".into()), Color(3), Pos(2), Size(1.0), Window::default()));
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 2", "color 3", "title hi"]);
    for _ in 0..100 {
        assert_eq!(tick(&mut app), NOTHING);
    }
    app.world_mut().insert(e, (Title("ho".into()), Color(4), Size(5.0))).unwrap();
    assert_eq!(tick(&mut app), ["size 5", "color 4", "title ho"]);
    app.world_mut().remove::<Panel>(e).unwrap();
    assert_eq!(tick(&mut app), ["destroy 0"]);
}

#[test]
fn a_base_ignores_the_properties_of_derived_types() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn((Widget::default(), Size(1.0), Pos(2), Color(3)));
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 2"]);
    app.world_mut().insert(e, Color(4)).unwrap();
    assert_eq!(tick(&mut app), NOTHING);
}

#[hybrid_component]
#[derive(Default)]
struct Toolbar {
    #[base]
    panel: Panel,
}

#[test]
fn a_derived_type_without_a_binding_has_its_bases() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn((Toolbar::default(), Size(1.0), Pos(2)));
    assert!(app.tick().unwrap_err().to_string().contains("has a `Toolbar`, which also needs `Color`;"));
    app.world_mut().insert(e, Color(3)).unwrap();
    gui(&mut app).resize = Some((0, 9.0));
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 2", "color 3"]);
    assert_eq!(app.world().get::<Size>(e).unwrap().0, 9.0);
}

#[hybrid_component]
#[derive(Default)]
struct Zoomed {
    #[base]
    widget: Widget,
}

#[binding(module = Gui)]
impl Zoomed {
    #[make]
    fn make(&mut self, gui: &mut Gui) -> graftwork::Result<()> {
        gui.note("zoomed");
        self.widget.make(gui)
    }

    #[apply]
    fn set_size(&self, size: &Size, gui: &mut Gui) {
        gui.sizes[self.slot] = size.0 * 2.0;
    }

    #[apply]
    fn set_pos(&self, pos: Option<&Pos>, gui: &mut Gui) {
        gui.note(format!("has pos: {}", pos.is_some()));
    }

    #[read]
    fn size(&self, gui: &Gui) -> Size {
        Size(gui.sizes[self.slot] / 2.0)
    }

    #[destroy]
    fn destroy(&self, gui: &mut Gui) {
        gui.note("unzoomed");
    }
}

#[test]
fn a_derived_step_replaces_its_bases() {
    let (mut app, _) = app();
    let zoomed = app.world_mut().spawn((Zoomed::default(), Size(3.0)));
    let plain = app.world_mut().spawn(widget(3.0));
    assert_eq!(tick(&mut app), ["zoomed", "make 0", "has pos: false", "make 1", "size 3", "pos 0"]);
    assert_eq!(gui(&mut app).sizes, [6.0, 3.0]);
    gui(&mut app).sizes = vec![10.0, 10.0];
    tick(&mut app);
    assert_eq!([zoomed, plain].map(|e| app.world().get::<Size>(e).unwrap().0), [5.0, 10.0]);
    app.world_mut().despawn(zoomed).unwrap();
    assert_eq!(tick(&mut app), ["unzoomed"]);
}
