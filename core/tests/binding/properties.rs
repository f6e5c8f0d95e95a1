//! Applying and reading.

use graftwork::ErrorKind;
use graftwork::ecs::QueryState;
use graftwork::prelude::*;

use crate::widgets::*;

#[test]
fn only_a_value_that_differs_is_applied() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    app.world_mut().get_mut::<Size>(e).unwrap().0 = 1.0;
    app.world_mut().insert(e, Pos(0)).unwrap();
    assert_eq!(tick(&mut app), NOTHING);
    app.world_mut().get_mut::<Size>(e).unwrap().0 = 2.0;
    assert_eq!(tick(&mut app), ["size 2"]);
    app.world_mut().insert(e, Pos(7)).unwrap();
    assert_eq!(tick(&mut app), ["pos 7"]);
}

#[test]
fn missing_properties_are_one_error_and_the_object_waits_for_them() {
    let (mut app, log) = app();
    let e = app.world_mut().spawn((Window::default(), Pos(2)));
    let error = app.tick().unwrap_err();
    let expected = format!("entity {e} has a `Window`, which also needs `Size`, `Color`, `Title`; add what is missing");
    assert_eq!((error.kind(), error.to_string()), (ErrorKind::Missing, expected));
    assert_eq!(log.take(), NOTHING);
    app.world_mut().insert(e, (Size(1.0), Color(3))).unwrap();
    assert_eq!(tick(&mut app), NOTHING);
    app.world_mut().insert(e, Title("t".into())).unwrap();
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 2", "color 3", "title t"]);
}

#[test]
fn a_scene_reports_missing_properties_without_running() {
    let text = r#"(version: 1, entities: [(name: "w", components: {"Window": (), "Pos": 2})])"#;
    let error = Scene::from_ron(text).unwrap_err().to_string();
    assert_eq!(error.lines().count(), 1, "{error}");
    assert!(["Window", "Size", "Color", "Title"].iter().all(|name| error.contains(name)), "{error}");
}

#[test]
fn losing_required_properties_is_one_error_and_the_object_stays() {
    let (mut app, log) = app();
    let e = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    app.world_mut().remove::<Pos>(e).unwrap();
    app.world_mut().remove::<Size>(e).unwrap();
    let expected = format!("entity {e} has a `Widget`, which also needs `Size`, `Pos`; add what is missing");
    assert_eq!(app.tick().unwrap_err().to_string(), expected);
    assert_eq!(log.take(), NOTHING);
    app.world_mut().insert(e, (Size(5.0), Pos(0))).unwrap();
    assert_eq!(tick(&mut app), ["size 5", "pos 0"]);
}

#[derive(Component, Clone, PartialEq)]
struct Hint(&'static str);

/// A second main component on the same entities, which shares `Size` and has settings of its own.
#[derive(Component, Clone, PartialEq)]
struct Tooltip {
    delay: u8,
}

#[binding(module = Gui)]
impl Tooltip {
    #[apply]
    fn configure(&self, settings: &Self, gui: &mut Gui) {
        gui.note(format!("delay {}", settings.delay));
    }

    #[apply]
    fn set_hint(&self, hint: Option<&Hint>, gui: &mut Gui) {
        gui.note(hint.map_or("no hint", |hint| hint.0));
    }

    #[apply]
    fn fit(&self, size: Option<&Size>, gui: &mut Gui) {
        gui.note(format!("fit {size:?}"));
    }
}

#[test]
fn an_optional_property_is_applied_as_it_comes_and_goes() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(Tooltip { delay: 1 });
    assert_eq!(tick(&mut app), ["delay 1", "no hint", "fit None"]);
    app.world_mut().insert(e, Hint("hello")).unwrap();
    assert_eq!(tick(&mut app), ["hello"]);
    app.world_mut().remove::<Hint>(e).unwrap();
    assert_eq!(tick(&mut app), ["no hint"]);
    app.world_mut().insert(e, Hint("never seen")).unwrap();
    app.world_mut().remove::<Hint>(e).unwrap();
    assert_eq!(tick(&mut app), NOTHING);
}

#[test]
fn a_main_component_can_be_its_own_property() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(Tooltip { delay: 1 });
    tick(&mut app);
    app.world_mut().get_mut::<Tooltip>(e).unwrap().delay = 9;
    assert_eq!(tick(&mut app), ["delay 9"]);
}

#[test]
fn a_read_changes_only_its_own_entity_and_is_not_applied_back() {
    let (mut app, _) = app();
    let [first, second] = [1.0, 2.0].map(|size| app.world_mut().spawn(widget(size)));
    let watcher = QueryState::<Entity, Changed<Size>>::new(app.world_mut()).unwrap();
    let changed = |app: &mut App| watcher.query(app.world_mut()).unwrap().iter().collect::<Vec<_>>();
    tick(&mut app);
    assert_eq!(changed(&mut app), [first, second]);

    gui(&mut app).resize = Some((1, 30.0));
    tick(&mut app);
    assert_eq!([first, second].map(|e| app.world().get::<Size>(e).unwrap().0), [1.0, 30.0]);
    assert_eq!(changed(&mut app), [second]);
    assert_eq!(tick(&mut app), NOTHING);
    assert_eq!(changed(&mut app), []);
}

#[test]
fn a_read_is_no_write_to_another_binding_of_the_module_but_the_games_is() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn((Widget::default(), Size(1.0), Pos(0), Tooltip { delay: 0 }));
    gui(&mut app).resize = Some((0, 30.0));
    tick(&mut app);
    assert_eq!(tick(&mut app), NOTHING);
    app.world_mut().insert(e, Size(4.0)).unwrap();
    assert_eq!(tick(&mut app), ["fit Some(Size(4.0))", "size 4"]);
    app.world_mut().remove::<Tooltip>(e).unwrap();
    gui(&mut app).resize = Some((0, 31.0));
    tick(&mut app);
    assert_eq!(app.world().get::<Size>(e).unwrap().0, 31.0);
}

#[derive(Default)]
struct Mirror(Vec<f32>);

impl Module for Mirror {}

#[derive(Component)]
struct Reflection;

#[binding(module = Mirror)]
impl Reflection {
    #[apply]
    fn show(&self, size: &Size, mirror: &mut Mirror) {
        mirror.0.push(size.0);
    }
}

#[test]
fn a_read_is_a_write_to_another_module() {
    let (mut app, _) = app();
    app.add_module(Mirror::default());
    app.world_mut().spawn((Widget::default(), Size(1.0), Pos(0), Reflection));
    tick(&mut app);
    gui(&mut app).resize = Some((0, 30.0));
    tick(&mut app);
    tick(&mut app);
    assert_eq!(app.world().resource::<Mirror>().unwrap().0, [1.0, 30.0]);
}

#[test]
fn a_write_after_begin_wins_over_the_read() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    gui(&mut app).resize = Some((0, 30.0));
    gui(&mut app).late_write = Some((e, Size(7.0)));
    assert_eq!(tick(&mut app), NOTHING);
    assert_eq!(app.world().get::<Size>(e).unwrap().0, 7.0);
    assert_eq!(tick(&mut app), ["size 7"]);
    assert_eq!(gui(&mut app).sizes, [7.0]);
}

#[test]
fn writing_back_the_value_from_before_a_read_reaches_the_object() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(widget(1.0));
    gui(&mut app).resize = Some((0, 30.0));
    tick(&mut app);
    app.world_mut().get_mut::<Size>(e).unwrap().0 = 1.0;
    assert_eq!(tick(&mut app), ["size 1"]);
}

#[test]
fn a_refused_value_is_reported_once_and_read_over() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    app.world_mut().get_mut::<Size>(e).unwrap().0 = f32::NAN;
    let expected = format!("applying the `Size` of entity {e}: it is not a number");
    assert_eq!(app.tick().unwrap_err().to_string(), expected);
    assert_eq!(app.world().get::<Size>(e).unwrap().0, 1.0);
    assert_eq!(tick(&mut app), NOTHING);
}
