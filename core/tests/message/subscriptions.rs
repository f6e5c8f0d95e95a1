//! Subscribing, unsubscribing, disabling.

use graftwork::Result;
use graftwork::prelude::*;

use crate::common::*;
use crate::delivery::{Ear, Ping, heard};

type Act = fn(&mut Context, &[Entity]) -> Result<()>;

/// Counts its pings, and does something on each.
#[derive(Component)]
struct Actor {
    runs: u32,
    act: Act,
}

#[listener]
impl Actor {
    #[on]
    fn ping(&mut self, _: &Ping, cx: &mut Context, cast: Res<Vec<Entity>>) -> Result<()> {
        self.runs += 1;
        (self.act)(cx, &cast)
    }
}

const IDLE: Actor = Actor { runs: 0, act: |_, _| Ok(()) };

/// Three actors, of which the first does `act`.
fn stage(act: Act) -> (World, [Entity; 3]) {
    let mut world = World::new();
    let cast = [Actor { act, ..IDLE }, IDLE, IDLE].map(|actor| world.spawn(actor));
    world.insert_resource(cast.to_vec());
    (world, cast)
}

fn runs_after(world: &mut World, cast: [Entity; 3], addresses: &[To]) -> [u32; 3] {
    addresses.iter().for_each(|to| world.send(None, *to, Ping(0)));
    world.deliver();
    world.take_errors().unwrap();
    cast.map(|e| world.get::<Actor>(e).map_or(0, |actor| actor.runs))
}

#[test]
fn unsubscribing_disabling_and_removing_act_at_once() {
    let acts: [Act; 3] = [
        |cx, cast| cx.unsubscribe::<Actor, Ping>(cast[1]),
        |cx, cast| cx.disable_listener::<Actor>(cast[1]),
        |cx, cast| {
            cx.commands().remove::<Actor>(cast[1]);
            Ok(())
        },
    ];
    for act in acts {
        let (mut world, cast) = stage(act);
        assert_eq!(runs_after(&mut world, cast, &[To::All]), [1, 0, 1]);
        let (mut world, cast) = stage(act);
        assert_eq!(runs_after(&mut world, cast, &cast.map(To::Entity)), [1, 0, 1]);
    }
}

#[test]
fn subscribing_counts_from_the_next_delivery_and_twice_is_once() -> Result<()> {
    let (mut world, cast) = stage(|cx, cast| cast.iter().try_for_each(|e| cx.subscribe::<Actor, Ping>(*e)));
    world.unsubscribe::<Actor, Ping>(cast[1])?;
    world.unsubscribe::<Actor, Ping>(cast[1])?;
    assert_eq!(runs_after(&mut world, cast, &[To::All, To::All, To::Entity(cast[1])]), [2, 0, 2]);
    assert_eq!(runs_after(&mut world, cast, &[To::All]), [3, 1, 3]);
    Ok(())
}

#[test]
fn a_listener_added_during_a_delivery_hears_from_the_next() {
    let (mut world, cast) = stage(|cx, cast| {
        if !cx.has::<Ear>(cast[2]) {
            cx.commands().insert(cast[2], Ear::default());
        }
        Ok(())
    });
    assert_eq!(runs_after(&mut world, cast, &[To::All, To::Entity(cast[2]), To::All]), [2, 2, 3]);
    assert!(heard(&world, cast[2]).is_empty());
    runs_after(&mut world, cast, &[To::All]);
    assert_eq!(heard(&world, cast[2]), [0]);
}

#[derive(Component, Authoring)]
struct Shy(u32);

#[listener]
impl Shy {
    #[on(manual)]
    fn ping(&mut self, _: &Ping) {
        self.0 += 1;
    }
}

#[test]
fn a_manual_handler_waits_to_be_subscribed_and_a_new_instance_starts_afresh() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn((Shy(0), Ear::default()));
    let after = |world: &mut World| {
        world.send(None, To::All, Ping(0));
        world.deliver();
        (world.get::<Shy>(e).unwrap().0, heard(world, e).len())
    };
    assert_eq!(after(&mut world), (0, 1));
    world.subscribe::<Shy, Ping>(e)?;
    assert_eq!(after(&mut world), (1, 2));
    world.disable_listener::<Shy>(e)?;
    assert_eq!(after(&mut world), (1, 3));
    world.enable_listener::<Shy>(e)?;
    assert_eq!(after(&mut world), (2, 4));

    world.unsubscribe::<Ear, Ping>(e)?;
    world.insert(e, (Shy(0), Ear::default()))?;
    assert_eq!(after(&mut world), (0, 1));
    Ok(())
}

#[test]
fn an_exception_goes_with_its_listener_even_within_one_command() {
    let mut world = World::new();
    let e = world.spawn(Ear::default());
    world.commands().run(move |world| world.unsubscribe::<Ear, Ping>(e).and(world.insert(e, Ear::default())));
    world.send(e, To::Me, Ping(1));
    world.deliver();
    assert_eq!(heard(&world, e), [1]);
}

#[test]
fn subscriptions_are_saved() -> Result<()> {
    let (folder, mut world) = (tempfile::tempdir()?, World::new());
    let [_, subscribed, disabled] = [0, 10, 20].map(|count| world.spawn(Shy(count)));
    [subscribed, disabled].into_iter().try_for_each(|e| world.subscribe::<Shy, Ping>(e))?;
    world.disable_listener::<Shy>(disabled)?;
    world.save(folder.path().join("save.ron"))?;

    let mut loaded = World::new();
    Scene::load(folder.path().join("save.ron"))?.spawn(&mut loaded)?;
    loaded.send(None, To::All, Ping(0));
    loaded.deliver();
    assert_eq!(loaded.view::<&Shy>().iter().map(|shy| shy.0).collect::<Vec<_>>(), [0, 11, 20]);
    Ok(())
}

#[test]
fn subscribing_needs_the_listener_and_a_handler() {
    #[derive(Message)]
    struct Unheard;

    let mut world = World::new();
    let e = world.spawn(Ear::default());
    assert_names(world.subscribe::<Shy, Ping>(e), &[&e.to_string(), "`Shy`"]);
    assert_names(world.subscribe::<Ear, Unheard>(e), &["`Ear`", "no handler", "Unheard"]);
}

#[derive(Default)]
struct Manager(Vec<u32>);

#[listener]
impl Manager {
    #[on]
    fn ping(&mut self, ping: &Ping, cx: &mut Context) {
        assert_eq!(cx.entity(), Entity::PLACEHOLDER);
        assert!(cx.resource::<Self>().is_err());
        self.0.push(ping.0);
    }
}

#[test]
fn a_resource_hears_broadcasts() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(());
    let send = |world: &mut World, to, number| {
        world.send(e, to, Ping(number));
        world.deliver();
    };
    send(&mut world, To::All, 0);
    world.insert_resource(Manager::default());
    send(&mut world, To::All, 1);
    send(&mut world, To::Me, 2);
    world.unsubscribe_resource::<Manager, Ping>()?;
    send(&mut world, To::All, 3);
    world.subscribe_resource::<Manager, Ping>()?;
    send(&mut world, To::All, 4);
    world.unsubscribe_resource::<Manager, Ping>()?;
    assert_eq!(world.remove_resource::<Manager>()?.0, [1, 4]);
    send(&mut world, To::All, 5);
    assert_names(world.subscribe_resource::<Manager, Ping>(), &["no resource", "Manager"]);
    world.insert_resource(Manager::default());
    send(&mut world, To::All, 6);
    assert_eq!(world.resource::<Manager>()?.0, [6], "a new one starts afresh");
    world.take_errors()
}
