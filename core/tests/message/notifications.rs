//! Direct calls.

use graftwork::Result;
use graftwork::prelude::*;

#[notification]
trait Paused {
    fn paused(&mut self, on: bool);

    fn quit(&mut self) {}
}

#[hybrid_component]
#[derive(Default)]
struct Clock(Vec<bool>);

#[notification]
impl Paused for Clock {
    fn paused(&mut self, on: bool) {
        self.0.push(on);
    }
}

#[hybrid_component]
#[derive(Default)]
struct Alarm(#[base] Clock);

#[notification]
impl Paused for Alarm {
    fn quit(&mut self) {
        self.0.0.clear();
    }
}

#[derive(Component, Default)]
#[component(sparse)]
struct Music(bool);

#[notification]
impl Paused for Music {
    fn paused(&mut self, on: bool) {
        self.0 = on;
    }
}

struct Menu(bool);

#[notification]
impl Paused for Menu {
    fn paused(&mut self, on: bool) {
        self.0 = on;
    }
}

#[test]
fn every_component_and_resource_is_called_before_notify_returns() -> Result<()> {
    let mut world = World::new();
    let (plain, derived) = (world.spawn((Clock::default(), Music(false))), world.spawn(Alarm::default()));
    world.insert_resource(Menu(false));
    assert_eq!(world.notify::<dyn Paused>(|subscriber| subscriber.paused(true)), 0);
    assert_eq!([plain, derived].map(|e| world.get::<Clock>(e).unwrap().0.clone()), [[true], [true]]);
    assert!(world.get::<Music>(plain)?.0 && world.resource::<Menu>()?.0);
    assert_eq!(world.waiting_messages(), 0);

    world.notify::<dyn Paused>(|subscriber| subscriber.quit());
    assert_eq!([plain, derived].map(|e| world.get::<Clock>(e).unwrap().0.len()), [1, 0]);
    Ok(())
}

#[notification]
trait Gossip {
    fn hear(&mut self, cx: &mut Context);
}

/// Keeps how many were skipped each time that it passed the news on.
#[derive(Component, Default)]
struct Neighbour(Vec<usize>);

#[notification]
impl Gossip for Neighbour {
    fn hear(&mut self, cx: &mut Context) {
        assert!(cx.sender().is_none_or(|sender| cx.get::<Self>(sender).is_err()));
        let skipped = cx.notify_with::<dyn Gossip>(|other, cx| other.hear(cx));
        self.0.push(skipped);
        cx.commands().spawn(());
    }
}

#[test]
fn one_that_is_already_running_is_skipped_and_counted() {
    let mut world = World::new();
    let both = [(); 2].map(|()| world.spawn(Neighbour::default()));
    assert_eq!(world.notify_with::<dyn Gossip>(|neighbour, cx| neighbour.hear(cx)), 0);
    assert_eq!(both.map(|e| world.get::<Neighbour>(e).unwrap().0.clone()), [[1, 2], [2, 1]]);
    assert_eq!(world.len(), 6);
}

#[derive(Message)]
struct Pause;

#[derive(Component)]
struct Remote(usize);

#[listener]
impl Remote {
    #[on(Pause)]
    fn pause(&mut self, _: &Clock, _: Res<Menu>, cx: &mut Context) {
        self.0 = cx.notify::<dyn Paused>(|subscriber| subscriber.paused(true));
    }
}

#[test]
fn what_a_handler_holds_is_skipped_and_its_neighbours_are_not() -> Result<()> {
    let mut world = World::new();
    world.insert_resource(Menu(false));
    let e = world.spawn((Remote(0), Alarm::default(), Music(false)));
    world.send(e, To::Me, Pause);
    world.deliver();
    assert_eq!((world.get::<Remote>(e)?.0, world.get::<Music>(e)?.0, world.resource::<Menu>()?.0), (2, true, false));
    Ok(())
}
