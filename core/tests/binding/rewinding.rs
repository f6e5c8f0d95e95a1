//! Bindings across a restore.

use graftwork::prelude::*;

use crate::widgets::*;

#[test]
fn a_module_that_rewinds_hears_nothing_of_a_restore() {
    let (mut app, _) = app();
    let old = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    let checkpoint = app.checkpoint().unwrap();
    app.world_mut().despawn(old).unwrap();
    app.world_mut().spawn(widget(2.0));
    tick(&mut app);
    app.restore(&checkpoint).unwrap();
    assert_eq!(tick(&mut app), NOTHING);
    app.world_mut().despawn(old).unwrap();
    assert_eq!(tick(&mut app), ["destroy 0"]);
}

#[test]
fn what_waited_for_begin_at_a_checkpoint_waits_again() {
    let (mut app, _) = app();
    let old = app.world_mut().spawn(widget(1.0));
    tick(&mut app);
    app.world_mut().insert(old, Pos(4)).unwrap();
    app.world_mut().spawn(widget(2.0));
    let checkpoint = app.checkpoint().unwrap();
    for _ in 0..2 {
        assert_eq!(tick(&mut app), ["pos 4", "make 1", "size 2", "pos 0"]);
        app.restore(&checkpoint).unwrap();
    }
}

#[derive(Default)]
struct Screen {
    made: u32,
    log: Vec<String>,
}

impl Module for Screen {
    const OUTSIDE: bool = true;
}

#[derive(Component, Clone, Default)]
struct Sprite(u32);

#[binding(module = Screen)]
impl Sprite {
    #[make]
    fn make(&mut self, screen: &mut Screen) {
        screen.made += 1;
        self.0 = screen.made;
    }

    #[apply]
    fn place(&self, pos: Option<&Pos>, screen: &mut Screen) {
        screen.log.push(format!("{} at {:?}", self.0, pos.map(|pos| pos.0)));
    }

    #[destroy]
    fn destroy(&self, screen: &mut Screen) {
        screen.log.push(format!("{} gone", self.0));
    }
}

#[test]
fn a_module_that_stays_outside_is_brought_in_line_after_a_restore() {
    let mut app = App::new();
    app.add_module(Screen::default());
    let [_untouched, moved, despawned] = [1, 2, 3].map(|pos| app.world_mut().spawn((Sprite::default(), Pos(pos))));
    let placed_later = app.world_mut().spawn(Sprite::default());
    app.tick().unwrap();
    let checkpoint = app.checkpoint().unwrap();
    let world = app.world_mut();
    world.insert(moved, Pos(20)).unwrap();
    world.insert(placed_later, Pos(40)).unwrap();
    world.spawn((Sprite::default(), Pos(5)));
    world.despawn(despawned).unwrap();
    app.tick().unwrap();

    app.world_mut().resource_mut::<Screen>().unwrap().log.clear();
    app.restore(&checkpoint).unwrap();
    app.tick().unwrap();
    assert_eq!(app.world().resource::<Screen>().unwrap().log, ["5 gone", "2 at Some(2)", "4 at None", "6 at Some(3)"]);
}
