use super::*;
use crate::Component;
use crate::scene::Scene;

#[derive(Component, crate::net::Input, Clone, Default, PartialEq)]
struct Press(bool);

const TICK: Duration = Duration::from_millis(17);

fn party(name: &str) -> Party {
    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    Party::new(Game::new(name, |_| {}).scene(scene).player::<Press>("player"))
}

/// Runs both until the guest's status changes.
fn next_status(host: &mut Party, guest: &mut Party) -> Status {
    let before = guest.status();
    for _ in 0..2000 {
        host.pass_time(TICK);
        guest.pass_time(TICK);
        if guest.status() != before {
            break;
        }
    }
    guest.status()
}

fn hosting() -> (Party, Host) {
    let mut host = party("game");
    host.host(address::ANY_LOOPBACK_PORT, 4, Some(("host", false)), 0).unwrap();
    let address = Host::Address(host.listening_address().unwrap());
    (host, address)
}

#[test]
fn one_party_can_join_leave_and_join_again_until_the_host_leaves() {
    let ((mut host, address), mut guest) = (hosting(), party("game"));
    for _ in 0..2 {
        guest.leave();
        assert_eq!(guest.status(), Status::Idle);
        guest.join(&address, "guest", false).unwrap();
        assert_eq!((guest.status(), next_status(&mut host, &mut guest)), (Status::Connecting, Status::Playing));
    }
    host.leave();
    assert_eq!(next_status(&mut host, &mut guest), Status::Closed);
}

#[test]
fn a_refusal_a_silent_host_and_a_lost_connection_are_told_apart() {
    let ((mut host, address), mut stranger, mut guest) = (hosting(), party("chess"), party("game"));
    stranger.join(&address, "stranger", false).unwrap();
    assert!(
        matches!(next_status(&mut host, &mut stranger), Status::Refused(why) if why.to_string().contains("other game"))
    );

    guest.join(&address, "guest", false).unwrap();
    assert_eq!(next_status(&mut host, &mut guest), Status::Playing);
    guest.set_lag(Link::default().loss_percent(100.0)).unwrap();
    assert!(matches!(next_status(&mut host, &mut guest), Status::Lost(_)));

    guest.join(&address, "guest", false).unwrap();
    assert!(matches!(next_status(&mut host, &mut guest), Status::Unreachable(_)));
}
