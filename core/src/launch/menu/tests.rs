use std::time::Duration;

use super::WindowSession;
use super::form::{Answers, Choice};
use crate::Component;
use crate::input::{Control, Event};
use crate::launch::local_session::{LocalSession, Status};
use crate::launch::native::address::ANY_LOOPBACK_PORT;
use crate::launch::native::cli::SeatArgs;
use crate::launch::window::Opening;
use crate::net::{Game, Link, Player};
use crate::render::{Key, Menu, Pad, Settings};
use crate::scene::Scene;
use crate::tools::WindowHost;
use crate::window::Router;

#[derive(Component, crate::net::Input, Clone, Default, PartialEq)]
struct Nudge(bool);

const TICK: Duration = Duration::from_millis(17);

fn local_session(game: &str) -> LocalSession {
    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    LocalSession::new(Game::new(game, |_| {}).scene(scene).player::<Nudge>("player"))
}

/// A player at the menu, and a server elsewhere.
struct Desk {
    session: WindowSession,
    router: Router,
    server: LocalSession,
    address: String,
}

impl Desk {
    fn new(servers_game: &str) -> Self {
        let mut server = local_session(servers_game);
        server.host(ANY_LOOPBACK_PORT, 4, None, 0).unwrap();
        let seat = SeatArgs { name: Some("me".into()), ..SeatArgs::default() };
        let mut session = WindowSession::new(local_session("game"), &seat, Opening::Playing);
        session.advance(TICK).unwrap();
        Self { session, router: Router::default(), address: server.listening_address().unwrap().to_string(), server }
    }

    fn title(&self) -> &str {
        self.session.form.as_ref().map_or("(playing)", |form| &form.title)
    }

    fn fault(&self) -> &str {
        &self.session.form.as_ref().unwrap().fault
    }

    /// Routes an event, and draws as a window does until egui has settled.
    fn send(&mut self, event: Event) {
        self.frames();
        self.router.route(&[event], 1.0, &mut self.session).unwrap();
        self.frames();
    }

    fn frames(&mut self) {
        for _ in 0..3 {
            self.session.app().world_mut().insert_resource(self.router.gui.clone());
            self.session.app().draw(1.0).unwrap();
            self.session.draw(&self.router.gui);
        }
        self.router.gui.texts();
    }

    fn press(&mut self, controls: &[impl Into<Control> + Copy]) {
        controls.iter().for_each(|&control| self.send(Event::Press(control.into())));
    }

    fn retype(&mut self, text: &str) {
        self.send(Event::Shortcut(Key::A));
        self.send(Event::Type(text.into()));
    }

    fn click(&mut self, label: &str) {
        self.frames();
        self.router.gui.click(label).unwrap();
        self.frames();
    }

    fn join(&mut self) {
        self.click("Join a game");
        self.retype(&self.address.clone());
        self.press(&[Key::Enter]);
        assert_eq!(self.next_screen(), "Connecting");
    }

    fn next_screen(&mut self) -> &str {
        let before = self.title().to_owned();
        for _ in 0..2000 {
            self.server.pass_time(TICK);
            assert!(self.session.advance(TICK).unwrap());
            if self.title() != before {
                break;
            }
        }
        self.title()
    }
}

#[test]
fn the_keys_alone_play_resume_and_quit() {
    let mut desk = Desk::new("game");
    desk.press(&[Key::Escape, Key::Enter]);
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Starting", "(playing)"]);
    desk.send(Event::Press(Key::W.into()));
    assert!(desk.session.app().world().resource::<crate::render::Keyboard>().unwrap().held(Key::W));
    desk.press(&[Key::Escape]);
    assert_eq!(desk.title(), "Game");
    desk.press(&[Key::Escape]);
    assert_eq!(desk.title(), "(playing)");
    desk.press(&[Key::Escape, Key::Up, Key::Enter]);
    assert_eq!((desk.session.advance(TICK), desk.session.outcome()), (Ok(false), Ok(())));
}

#[test]
fn a_player_joins_under_the_typed_name_and_is_told_when_the_server_stops() {
    let mut desk = Desk::new("game");
    desk.click("Join a game");
    desk.click("Name");
    desk.retype("Ζωή Ли");
    desk.click("Back");
    desk.join();
    assert_eq!(desk.next_screen(), "(playing)");
    assert_eq!(desk.session.app().world().view::<&Player>().iter().map(Player::name).collect::<Vec<_>>(), ["Ζωή Ли"]);
    desk.server.leave();
    assert_eq!(desk.next_screen(), "Disconnected");
    assert_eq!(desk.fault(), "The server has ended the game");
}

#[test]
fn a_lost_connection_says_why_and_can_be_tried_again() {
    let mut desk = Desk::new("game");
    desk.join();
    desk.next_screen();
    assert!(!desk.session.is_server_silent());
    desk.session.add_lag(Link::default().loss_percent(100.0));
    (0..70).for_each(|_| assert!(desk.session.advance(TICK).unwrap()));
    assert!(desk.session.is_server_silent());
    assert_eq!(desk.next_screen(), "Connection lost");
    assert_eq!(desk.fault(), "The server has stopped answering");
    desk.click("Try again");
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Connecting", "(playing)"]);
    assert_eq!(desk.session.outcome(), Ok(()));
}

#[test]
fn a_refusal_says_why_fits_any_window_and_fails_the_run() {
    let mut desk = Desk::new("chess");
    desk.join();
    assert_eq!(desk.next_screen(), "Refused");
    assert!(desk.fault().starts_with("Other game"), "{}", desk.fault());
    desk.session.form.as_mut().unwrap().fault = "Ж".repeat(5000);
    for pixels in [[640.0, 360.0], [320.0, 900.0], [3840.0, 2160.0]] {
        desk.router.gui.set_window(pixels.into(), 1000.0);
        desk.frames();
        let texts = desk.router.gui.texts();
        assert!(["Refused", "Try again", "Menu"].iter().all(|text| texts.iter().any(|it| it == text)), "{pixels:?}");
    }
    let error = desk.session.outcome().unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot join {}: refused: ", desk.address)), "{error}");
}

#[test]
fn connecting_can_be_cancelled_and_a_silent_server_is_named() {
    let mut desk = Desk::new("game");
    desk.join();
    desk.press(&[Key::Escape]);
    assert_eq!((desk.title(), desk.session.local_session.status()), ("Join a game", Status::Idle));
    desk.press(&[Key::Enter]);
    (0..300).for_each(|_| assert!(desk.session.advance(TICK).unwrap()));
    assert_eq!((desk.title(), desk.fault()), ("Cannot connect", "The server does not answer"));
}

#[test]
fn a_bad_answer_is_named_and_costs_no_game() {
    let mut desk = Desk::new("game");
    desk.join();
    desk.next_screen();
    desk.press(&[Key::Escape]);
    desk.click("Host a game");
    desk.click("Listen on");
    for (answer, fault) in [("nowhere", "Write an IP address"), (&*desk.address.clone(), "the port is in use")] {
        desk.retype(answer);
        desk.press(&[Key::Enter]);
        assert!(desk.fault().contains(fault), "{}", desk.fault());
    }
    desk.retype(&ANY_LOOPBACK_PORT.to_string());
    desk.click("Name");
    desk.retype(" ");
    desk.click("Start");
    assert_eq!((desk.fault(), desk.session.local_session.status()), ("A name has 1 to 32 characters", Status::Playing));

    desk.retype("host");
    desk.press(&[Key::Enter]);
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Starting", "(playing)"]);
    assert!(desk.session.server_app().is_some());
}

#[test]
fn a_watcher_cannot_start_a_game() {
    let mut local_session = local_session("game");
    local_session.host(ANY_LOOPBACK_PORT, 1, Some(("watcher", false)), 0).unwrap();
    let mut desk = Desk {
        session: WindowSession::new(local_session, &SeatArgs::default(), Opening::Watching),
        ..Desk::new("game")
    };
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Starting", "(playing)"]);
    desk.press(&[Key::Escape]);
    assert_eq!(desk.router.gui.texts()[2..5], ["Resume", "Settings", "Quit"]);
}

#[test]
fn a_gamepad_alone_plays_and_visits_the_settings() {
    let mut desk = Desk::new("game");
    desk.press(&[Pad::South]);
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Starting", "(playing)"]);
    desk.press(&[Pad::Start, Pad::Up, Pad::LeftStickUp, Pad::South]);
    assert!(desk.router.gui.texts().contains(&"Sensitivity".to_owned()));
    desk.press(&[Pad::East]);
    assert!(desk.title() == "Game" && desk.session.app().world().resource::<Menu>().unwrap().is_open());
    desk.press(&[Pad::Start]);
    assert_eq!(desk.title(), "(playing)");
}

#[test]
fn the_name_on_the_screens_is_the_one_in_the_settings_once_either_changes() {
    let mut desk = Desk::new("game");
    desk.click("Join a game");
    let name = |desk: &mut Desk| desk.session.app().world_mut().resource_mut::<Settings>().unwrap().name.clone();
    assert_eq!(name(&mut desk), "player", "--name is for one run");
    desk.click("me");
    desk.retype("Ada");
    assert_eq!(name(&mut desk), "Ada");
    desk.session.app().world_mut().resource_mut::<Settings>().unwrap().name = "Bo".into();
    desk.click("Bo");
}

#[test]
fn a_game_on_the_local_network_is_a_button() {
    let (gui, mut form) = (crate::ui::Gui::default(), super::screens::join());
    let (mut answers, address) =
        (Answers { texts: Default::default(), is_listed: true }, "192.0.2.7:7979".parse().unwrap());
    let games = [crate::launch::native::discovery::Found { label: "Ada · 1/8".into(), address }];
    let mut frame = || {
        gui.begin_frame(crate::asset::Assets::shared());
        form.show(&gui, &mut answers, &[], &games)
    };
    assert_eq!([frame(), frame()], [None, None]);
    gui.click("Ada · 1/8").unwrap();
    assert_eq!(frame(), Some(Choice::JoinListed(address)));
}

#[test]
fn only_the_world_of_ones_own_server_can_be_edited() {
    let mut desk = Desk::new("game");
    desk.join();
    assert!(desk.session.why_read_only(false).is_some());
    desk.session.local_session.host(ANY_LOOPBACK_PORT, 1, Some(("me", false)), 0).unwrap();
    assert_eq!([false, true].map(|on_server| desk.session.why_read_only(on_server).is_none()), [false, true]);
    desk.session.local_session.record = Some("match.rec".into());
    assert_eq!(desk.session.why_read_only(true), Some("A recording cannot hold an edit"));
}
