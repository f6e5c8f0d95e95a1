//! Making and destroying.

use graftwork::prelude::*;

use crate::widgets::*;

/// What is logged from `end` on, until the app is gone.
fn log_of(end: impl FnOnce(&mut World, Entity)) -> Vec<String> {
    let (mut app, log) = app();
    let e = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    end(app.world_mut(), e);
    app.tick().unwrap();
    drop(app);
    log.take()
}

#[test]
fn an_object_is_destroyed_exactly_once_however_it_ends() {
    assert_eq!(log_of(|world, e| world.remove::<Widget>(e).unwrap()), ["destroy 0"]);
    assert_eq!(log_of(|world, e| world.despawn(e).unwrap()), ["destroy 0"]);
    assert_eq!(log_of(|world, _| world.clear()), ["destroy 0"]);
    assert_eq!(log_of(|_, _| ()), ["destroy 0"]);
}

#[test]
fn overwriting_the_main_component_destroys_and_makes_anew() {
    let log = log_of(|world, e| world.insert(e, Widget::default()).unwrap());
    assert_eq!(log, ["destroy 0", "make 1", "size 1", "pos 0", "destroy 1"]);
    let log = log_of(|world, e| world.replace(e, (Panel::default(), Color(3))).unwrap());
    assert_eq!(log, ["destroy 0", "make 1", "size 1", "pos 0", "color 3", "destroy 1"]);
}

#[test]
fn an_entity_that_reuses_an_index_gets_an_object_of_its_own() {
    let log = log_of(|world, e| {
        world.despawn(e).unwrap();
        assert_eq!(world.spawn(widget(1.0)).index(), e.index());
    });
    assert_eq!(log, ["destroy 0", "make 1", "size 1", "pos 0", "destroy 1"]);
}

#[test]
fn a_cloned_entity_gets_an_object_of_its_own() {
    let mut log = log_of(|world, e| assert_ne!(world.clone_entity(e).unwrap(), e));
    log[3..].sort();
    assert_eq!(log, ["make 1", "size 1", "pos 0", "destroy 0", "destroy 1"]);
}

#[test]
fn despawning_while_the_module_is_borrowed_destroys_at_the_next_begin() {
    let log = log_of(|world, e| world.resource_scope::<Gui, _>(|world, _| world.despawn(e).unwrap()).unwrap());
    assert_eq!(log, ["destroy 0"]);
}

#[test]
fn spawned_and_despawned_before_a_begin_is_neither_made_nor_destroyed() {
    let (mut app, log) = app();
    let e = app.world_mut().spawn(widget(1.0));
    app.world_mut().despawn(e).unwrap();
    app.tick().unwrap();
    app.world_mut().spawn(widget(1.0));
    drop(app);
    assert_eq!(log.take(), NOTHING);
}

#[test]
fn inserted_twice_before_a_begin_is_made_once() {
    let (mut app, _) = app();
    let e = app.world_mut().spawn(widget(1.0));
    app.world_mut().insert(e, Widget::default()).unwrap();
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 0"]);
}

#[test]
fn entities_from_before_the_module_are_bound() {
    let mut app = App::new();
    app.world_mut().spawn((Panel::default(), Size(1.0), Pos(2), Color(3)));
    app.add_module(Gui::default());
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 2", "color 3"]);
}

#[test]
fn a_failed_make_leaves_nothing_to_apply_read_or_destroy() {
    let (mut app, log) = app();
    app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    gui(&mut app).full = true;
    let e = app.world_mut().spawn(widget(5.0));
    assert_eq!(app.tick().unwrap_err().to_string(), format!("making the `Widget` of entity {e}: there is no room"));
    gui(&mut app).full = false;
    app.world_mut().insert(e, Pos(1)).unwrap();
    assert_eq!(tick(&mut app), NOTHING);
    assert_eq!(app.world().get::<Size>(e).unwrap().0, 5.0);
    app.world_mut().insert(e, Widget::default()).unwrap();
    app.tick().unwrap();
    assert_eq!(log.take(), ["make 1", "size 5", "pos 1"]);
}

#[test]
fn a_second_module_of_one_type_takes_the_objects_over() {
    let (mut app, first_log) = app();
    app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    app.add_module(Gui::default());
    assert_eq!(first_log.take(), ["destroy 0"]);
    assert_eq!(tick(&mut app), ["make 0", "size 1", "pos 0"]);
}
