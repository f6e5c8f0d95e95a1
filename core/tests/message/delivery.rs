//! Who gets a message, and when.

use std::time::Duration;

use graftwork::Result;
use graftwork::prelude::*;

use crate::common::*;

#[derive(Message, Clone, Debug, PartialEq)]
pub struct Ping(pub u32);

#[derive(Message, Clone)]
struct Pong(u32);

/// Keeps the number of each `Ping` and `Pong` that it gets.
#[derive(Component, Clone, Default)]
pub struct Ear(pub Vec<u32>);

#[listener]
impl Ear {
    #[on]
    fn ping(&mut self, ping: &Ping) {
        self.0.push(ping.0);
    }

    #[on]
    fn pong(&mut self, pong: &Pong) {
        self.0.push(pong.0);
    }
}

pub fn heard(world: &World, entity: Entity) -> Vec<u32> {
    world.get::<Ear>(entity).unwrap().0.clone()
}

#[test]
fn a_broadcast_reaches_every_subscriber_and_a_directed_message_one() -> Result<()> {
    let mut world = World::new();
    let [a, b, c] = [(); 3].map(|()| world.spawn(Ear::default()));
    world.unsubscribe::<Ear, Ping>(c)?;
    let mut counts_after = |to| {
        world.send(a, to, Ping(0));
        world.deliver();
        [a, b, c].map(|e| heard(&world, e).len())
    };
    assert_eq!(counts_after(To::All), [1, 1, 0]);
    assert_eq!(counts_after(To::Entity(b)), [1, 2, 0]);
    assert_eq!(counts_after(To::Me), [2, 2, 0]);

    world.send(None, To::Me, Ping(0));
    assert_names(world.take_errors(), &["Ping", "To::Me", "no sender"]);
    Ok(())
}

#[derive(Component)]
struct Echo(u32);

#[listener]
impl Echo {
    #[on]
    fn ping(&mut self, ping: &Ping, cx: &mut Context) {
        self.0 += 1;
        cx.send(To::Me, ping.clone());
    }
}

#[test]
fn what_a_handler_sends_waits_for_the_next_delivery() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(Echo(0));
    world.send(e, To::Me, Ping(0));
    (0..10).for_each(|_| world.deliver());
    assert_eq!((world.get::<Echo>(e)?.0, world.waiting_messages()), (10, 1));
    Ok(())
}

#[derive(Component)]
struct Relay;

#[listener]
impl Relay {
    #[on(Ping(1))]
    fn first(&self, cx: &mut Context) {
        cx.send(To::All, Pong(2));
    }
}

#[test]
fn order_is_kept_across_types_addresses_and_senders() -> Result<()> {
    let mut app = App::new();
    let e = app.world_mut().spawn((Ear::default(), Relay));
    app.add_system(move |time: Res<Time>, mut mailbox: Mailbox, mut commands: Commands| {
        if time.tick() == 0 {
            mailbox.send(e, To::Me, Ping(3));
            commands.send(None, To::All, Ping(4));
            mailbox.send(None, To::Entity(e), Pong(5));
        }
    });
    app.world_mut().send(None, To::Entity(e), Ping(1));
    app.tick()?;
    app.tick()?;
    assert_eq!(heard(app.world(), e), [1, 2, 3, 4, 5]);
    Ok(())
}

#[test]
fn a_delayed_message_arrives_on_its_tick_before_those_sent_later() {
    let mut world = World::new();
    let e = world.spawn(Ear::default());
    world.send_after(3, e, To::Me, Ping(31));
    world.send_after(2, e, To::Me, Pong(21));
    world.send_after(3, e, To::Me, Pong(32));
    world.send_after(1, e, To::Me, Ping(11));
    world.deliver();
    world.send(e, To::Me, Ping(22));
    world.send_after(2, e, To::Me, Ping(33));
    assert_eq!((heard(&world, e), world.waiting_messages()), (vec![11], 5));
    world.deliver();
    assert_eq!(heard(&world, e), [11, 21, 22]);
    world.deliver();
    assert_eq!(heard(&world, e), [11, 21, 22, 31, 32, 33]);
}

#[derive(Component)]
struct Fuse;

#[listener]
impl Fuse {
    #[on]
    fn ping(&self, _: &Ping, cx: &mut Context, mut blown: ResMut<u32>) {
        *blown += 1;
        cx.commands().despawn(cx.entity());
    }
}

#[test]
fn commands_apply_before_the_next_handler_and_mail_for_the_dead_is_counted() -> Result<()> {
    let mut world = World::new();
    world.insert_resource(0_u32);
    let (fuse, gone) = (world.spawn(Fuse), world.spawn(Ear::default()));
    world.send(None, To::Entity(gone), Ping(0));
    world.despawn(gone)?;
    let heir = world.spawn(Ear::default());
    assert_eq!(heir.index(), gone.index());
    (0..3).for_each(|n| world.send(None, To::Entity(fuse), Ping(n)));
    world.deliver();
    assert_eq!((*world.resource::<u32>()?, world.dropped_messages(), heard(&world, heir)), (1, 3, vec![]));
    world.take_errors()
}

#[test]
fn a_broadcast_reaches_each_once_while_its_handlers_move_the_rows() -> Result<()> {
    let mut world = World::new();
    world.insert_resource(0_u32);
    world.spawn_batch((0..100).map(|_| Fuse));
    world.send(None, To::All, Ping(0));
    world.deliver();
    assert_eq!((*world.resource::<u32>()?, world.len()), (100, 0));
    world.take_errors()
}

#[test]
fn delivery_follows_ticks_at_any_frame_rate() -> Result<()> {
    for frames_a_second in [20, 240] {
        let mut app = App::new();
        app.world_mut().insert_resource(Vec::<u32>::new());
        let e = app.world_mut().spawn(Ear::default());
        let read =
            |mailbox: Mailbox, mut read: ResMut<Vec<u32>>| read.extend(mailbox.read::<Ping>().map(|ping| ping.0));
        app.add_system(System::new(read).stage(Stage::Input));
        for frame in 0..120 {
            if frame < 100 {
                app.world_mut().send(None, To::Entity(e), Ping(frame));
            }
            app.advance(Duration::from_secs(1) / frames_a_second)?;
            app.draw(0.0)?;
        }
        let all: Vec<_> = (0..100).collect();
        assert_eq!((&heard(app.world(), e), app.world().resource::<Vec<u32>>()?), (&all, &all));
    }
    Ok(())
}

#[test]
fn a_mailbox_reads_every_type_in_order_but_not_in_draw() -> Result<()> {
    let mut app = App::new();
    let e = app.world_mut().spawn(());
    app.add_system(|mailbox: Mailbox, mut commands: Commands| {
        let seen = mailbox.read_all().map(|it| (it.message_type().name(), it.sender(), it.receiver()));
        commands.insert_resource(seen.collect::<Vec<_>>());
    });
    app.world_mut().send(e, To::Me, Pong(0));
    app.world_mut().send(None, To::All, Ping(0));
    app.tick()?;
    let seen: &Vec<(&str, Option<Entity>, To)> = app.world().resource()?;
    assert_eq!(seen, &[("Pong", Some(e), To::Entity(e)), ("Ping", None, To::All)]);

    assert_names(app.add_system(System::new(|_: Mailbox| {}).stage(Stage::Draw)).draw(0.0), &["Draw", "listener"]);
    Ok(())
}

#[test]
fn waiting_messages_and_subscriptions_rewind() -> Result<()> {
    let mut world = World::new();
    let e = world.spawn(Ear::default());
    world.send(e, To::Me, Ping(1));
    world.send_after(2, e, To::Me, Pong(2));
    let (checkpoint, hash) = (world.checkpoint()?, world.state_hash());
    world.unsubscribe::<Ear, Pong>(e)?;
    world.deliver();
    world.send(e, To::Me, Ping(9));
    assert_ne!(world.state_hash(), hash);

    world.restore(&checkpoint)?;
    assert_eq!(world.state_hash(), hash);
    (0..3).for_each(|_| world.deliver());
    assert_eq!(heard(&world, e), [1, 2]);

    #[derive(Message)]
    struct Unique;
    world.send(None, To::All, Unique);
    assert_names(world.checkpoint(), &["Unique", "Clone"]);
    Ok(())
}

#[derive(Component)]
struct Bomb;

#[listener]
impl Bomb {
    #[on]
    fn pong(&self, _: &Pong) {
        panic!("boom");
    }
}

#[test]
fn the_mail_works_on_after_a_handler_panics() {
    let mut world = World::new();
    let (bomb, ear) = (world.spawn(Bomb), world.spawn(Ear::default()));
    world.send(bomb, To::Me, Pong(1));
    assert_eq!(panic_of(|| world.deliver()), "boom");
    world.send(ear, To::Me, Pong(2));
    world.deliver();
    assert_eq!((heard(&world, ear), world.take_errors()), (vec![2], Ok(())));
}
