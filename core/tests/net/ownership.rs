//! Whose listeners a client's RPC reaches.

use graftwork::net::{ClientId, Lab, Link, Owner, Stats};
use graftwork::prelude::*;

use crate::walkers::*;

#[derive(Message, Clone)]
#[message(net = to_server)]
struct LetGo;

#[derive(Message, Clone)]
#[message(net = to_server)]
struct GiveAway(Entity);

#[messages(net = to_server)]
mod offers {
    #[derive(Clone)]
    #[message(any_owner)]
    pub struct Poke;
}
use offers::Poke;

#[derive(Component, Clone, Default)]
struct Hand(u32);

#[listener]
impl Hand {
    #[on(LetGo)]
    fn let_go(&mut self) {
        self.0 += 1;
    }

    #[on(Poke)]
    fn poke(&mut self) {
        self.0 += 100;
    }

    #[on]
    fn give_away(&mut self, to: &GiveAway, cx: &mut Context) -> graftwork::Result<()> {
        let (entity, owner) = (cx.entity(), *cx.get::<Owner>(to.0)?);
        cx.commands().insert(entity, owner);
        Ok(())
    }
}

/// It is stored apart, and hears everything.
#[derive(Component, Clone, Default)]
#[component(sparse)]
struct Ear(u32);

#[listener]
impl Ear {
    #[on(any)]
    fn hear(&mut self, envelope: &graftwork::message::Envelope<'_>) {
        self.0 += u32::from(envelope.downcast::<LetGo>().is_some());
    }
}

/// Ann's client; and on the server her player, Bob's, a cart that he carries, his connection, and nobody's crate.
fn two_players() -> (Lab, ClientId, [Entity; 5]) {
    let mut lab = Lab::new(&game(), Link::default()).unwrap();
    let (client, _) = (lab.join("ann").unwrap(), lab.join("bob").unwrap());
    let [ann, bob] = ["ann", "bob"].map(|name| player(lab.server(), name));
    let unowned = named(lab.server(), "crate").unwrap();
    let world = lab.server_mut().world_mut();
    let (cart, connection) = (world.spawn_prefab("cart").unwrap(), world.get::<Owner>(bob).unwrap().0);
    world.set_parent(cart, bob).unwrap();
    let entities = [ann, bob, cart, connection, unowned];
    entities.iter().for_each(|&entity| world.insert(entity, (Hand(0), Ear(0))).unwrap());
    settle(&mut lab);
    (lab, client, entities)
}

fn hands(lab: &Lab, entities: [Entity; 5]) -> [u32; 5] {
    entities.map(|entity| lab.server().world().get::<Hand>(entity).unwrap().0)
}

fn send_to(lab: &mut Lab, client: ClientId, entity: Entity, message: impl Message) {
    let to = To::Entity(lab.on_client(client, entity).unwrap());
    lab.client_mut(client).world_mut().send(None, to, message);
}

#[test]
fn a_client_s_broadcast_passes_over_what_another_client_owns() {
    let (mut lab, client, entities) = two_players();
    lab.client_mut(client).world_mut().send(None, To::All, LetGo);
    settle(&mut lab);
    assert_eq!(hands(&lab, entities), [1, 0, 0, 0, 1]);
    assert_eq!(entities.map(|entity| lab.server().world().get::<Ear>(entity).unwrap().0), [1, 0, 0, 0, 1]);
}

#[test]
fn a_client_s_message_to_what_another_client_owns_is_dropped_and_counted() {
    let (mut lab, client, entities @ [ann, bob, cart, _, unowned]) = two_players();
    [ann, bob, cart, unowned].into_iter().for_each(|entity| send_to(&mut lab, client, entity, LetGo));
    settle(&mut lab);
    assert_eq!(hands(&lab, entities), [1, 0, 0, 0, 1]);
    assert_eq!(lab.server().world().resource::<Stats>().unwrap().dropped_messages, 2);
}

#[test]
fn the_nearest_owner_counts_as_the_message_is_handled() {
    let (mut lab, client, entities @ [ann, bob, _, _, unowned]) = two_players();
    lab.server_mut().world_mut().set_parent(ann, bob).unwrap();
    let heir = lab.on_client(client, bob).unwrap();
    send_to(&mut lab, client, unowned, GiveAway(heir));
    [unowned, ann].into_iter().for_each(|entity| send_to(&mut lab, client, entity, LetGo));
    settle(&mut lab);
    assert_eq!(hands(&lab, entities), [1, 0, 0, 0, 0]);
}

#[test]
fn a_message_with_any_owner_reaches_what_another_client_owns() {
    let (mut lab, client, entities @ [_, bob, ..]) = two_players();
    lab.client_mut(client).world_mut().send(None, To::All, Poke);
    send_to(&mut lab, client, bob, Poke);
    settle(&mut lab);
    assert_eq!(hands(&lab, entities), [100, 200, 100, 100, 100]);
}
