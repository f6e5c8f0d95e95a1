//! Ids and names.

use graftwork::message::MessageType;
use graftwork::prelude::*;

use crate::common::*;

#[derive(Message)]
enum Msg {
    Heal,
    #[message(name = "Died")]
    Perished,
}

#[messages]
mod door {
    pub struct Opened;
    #[cfg(any())]
    pub struct Jammed;
    #[message(name = "a")]
    pub struct Closed;
}

mod window {
    #[derive(graftwork::Message)]
    pub struct Opened;

    #[derive(graftwork::Message)]
    #[message(name = "a")]
    pub struct Shut;
}

#[derive(Message)]
struct Changed<T>(T);

#[test]
fn an_id_is_the_hash_of_the_path() {
    let paths: Vec<_> = MessageType::of::<Msg>().iter().map(MessageType::path).collect();
    assert_eq!(paths, ["message::ids::Msg::Heal", "message::ids::Msg::Died"]);
    // The published FNV-1a test value for "a".
    assert_eq!(door::Closed.message_id().to_bits(), 0xaf63_dc4c_8601_ec8c);
    assert_ne!(Changed(0_u8).message_id(), Changed(0_i8).message_id());
    assert_eq!(MessageType::of::<Changed<u8>>()[0].name(), "Changed<u8>");
}

#[test]
fn the_generated_enums_list_name_and_convert() {
    assert_eq!(MsgId::ALL.map(MsgId::name), ["Heal", "Perished"]);
    assert_eq!(door::MsgId::ALL, [door::Opened.id(), door::Closed.id()]);
    assert_eq!(MsgId::from_id(Msg::Perished.message_id()), Some(Msg::Perished.id()));
    assert_eq!(MsgId::from_id(door::Opened.message_id()), None);
    assert_eq!(MsgId::Heal.message_id(), Msg::Heal.message_id());
}

#[test]
fn all_are_listed_and_found_by_a_short_name_where_that_is_unambiguous() -> graftwork::Result<()> {
    let all = MessageType::all();
    assert!(all.is_sorted_by_key(|it| it.path()) && all.iter().any(|it| it.id() == window::Opened.message_id()));
    assert_eq!(MessageType::find("Msg::Heal")?.id(), Msg::Heal.message_id());
    assert_eq!(MessageType::find("message::ids::door::Opened")?.id(), door::Opened.message_id());
    assert_names(MessageType::find("Opened"), &["door::Opened", "window::Opened"]);
    assert_names(MessageType::find("Ajar"), &["no message `Ajar`"]);
    Ok(())
}

#[test]
fn two_types_with_one_id_are_an_error_once_a_world_uses_both() {
    let mut world = World::new();
    world.send(None, To::All, door::Closed);
    world.deliver();
    assert_eq!(world.take_errors(), Ok(()));
    world.send(None, To::All, window::Shut);
    world.deliver();
    assert_names(world.take_errors(), &["door::Closed", "window::Shut"]);
}
