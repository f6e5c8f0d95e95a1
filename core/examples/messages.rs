//! Messages with generated dispatch, and a notification.
#![allow(dead_code)]

use graftwork::prelude::*;

#[derive(Message)]
struct Damage {
    amount: i32,
}

#[derive(Message)] // generates <Name>Id: `enum MsgId { Heal, Died }`, with `ALL` and `name()`
enum Msg {
    Heal(i32),
    Died,
}

#[messages] // each struct becomes a message, and a variant of `door::MsgId`
mod door {
    pub struct Opened;
    pub struct Closed {
        pub slammed: bool,
    }
}

#[derive(Component)]
struct Health(i32);

#[listener] // generates the dispatch; adding a Health subscribes it
impl Health {
    #[on]
    fn damage(&mut self, damage: &Damage, cx: &mut Context) {
        self.0 -= damage.amount;
        if self.0 <= 0 {
            cx.send(To::All, Msg::Died);
        } // waits for the next delivery
    }

    #[on(Msg::Heal(amount))] // one variant, its fields bound by name; `#[on(manual)]` waits for `subscribe`
    fn heal(&mut self, amount: &i32) {
        self.0 += amount;
    }

    #[on]
    fn closed(&mut self, closed: &door::Closed, cx: &mut Context) -> graftwork::Result<()> {
        let me = cx.entity();
        if let Some(sender) = cx.sender() {
            cx.get_mut::<Health>(sender)?.0 -= 1;
        }
        if closed.slammed {
            cx.commands().despawn(me);
        }
        Ok(())
    }
}

#[notification] // direct calls with typed parameters: no queue, no message
trait Paused {
    fn paused(&mut self, on: bool);
}

#[notification]
impl Paused for Health {
    fn paused(&mut self, _on: bool) {}
}

fn main() -> graftwork::Result<()> {
    let mut world = World::new();
    let (a, b) = (world.spawn(Health(10)), world.spawn(Health(10)));
    world.send(a, To::Entity(b), Damage { amount: 3 });
    world.send(a, To::Me, Msg::Heal(1));
    world.send(None, To::All, Damage { amount: 1 }); // no sender: from the scene
    world.deliver(); // an App does this every tick
    assert_eq!((world.get::<Health>(a)?.0, world.get::<Health>(b)?.0), (10, 6));
    assert_eq!(Msg::Died.id(), MsgId::Died);
    assert_eq!(door::Opened.id(), door::MsgId::Opened);

    world.unsubscribe::<Health, Damage>(b)?; // and `subscribe`
    world.notify::<dyn Paused>(|subscriber| subscriber.paused(true));
    Ok(())
}
