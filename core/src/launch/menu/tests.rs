use std::time::Duration;

use super::Session;
use super::form::Row;
use crate::Component;
use crate::launch::address::ANY_LOOPBACK_PORT;
use crate::launch::cli::SeatArgs;
use crate::launch::party::{Party, Status};
use crate::launch::window::Opening;
use crate::net::{Game, Link, Player};
use crate::render::ui::{Canvas, Event};
use crate::render::{Host, Key, MouseButton};
use crate::scene::Scene;

#[derive(Component, crate::net::Input, Clone, Default, PartialEq)]
struct Nudge(bool);

const TICK: Duration = Duration::from_millis(17);

fn party(game: &str) -> Party {
    let scene = Scene::from_ron(r#"(version: 1, prefabs: [(name: "player")])"#).unwrap();
    Party::new(Game::new(game, |_| {}).scene(scene).player::<Nudge>("player"))
}

/// A player at the menu, and a server elsewhere.
struct Desk {
    session: Session,
    server: Party,
    address: String,
}

impl Desk {
    fn new(servers_game: &str) -> Self {
        let mut server = party(servers_game);
        server.host(ANY_LOOPBACK_PORT, 4, None, 0).unwrap();
        let seat = SeatArgs { name: "me".into(), ..SeatArgs::default() };
        let mut session = Session::new(party("game"), &seat, Opening::Playing);
        session.advance(TICK).unwrap();
        Self { session, address: server.listening_address().unwrap().to_string(), server }
    }

    fn title(&self) -> &str {
        self.session.form.as_ref().map_or("(playing)", |form| &form.title)
    }

    fn fault(&self) -> &str {
        &self.session.form.as_ref().unwrap().fault
    }

    fn press(&mut self, keys: &[Key]) {
        keys.iter().for_each(|&key| assert!(self.session.intercept(Event::Press(key))));
    }

    fn retype(&mut self, text: &str) {
        self.press(&[Key::Backspace; 40]);
        text.chars().for_each(|character| assert!(self.session.intercept(Event::Type(character))));
    }

    fn click(&mut self, label: &str) {
        self.session.draw(&mut Canvas::default());
        let form = self.session.form.as_ref().unwrap();
        let row = form.rows.iter().position(|&(Row::Field(_, it) | Row::Button(_, it))| it == label).expect(label);
        let spot = form.places[row].at(0.5, 0.5);
        self.session.intercept(Event::Point { pixel: spot, spot });
        self.session.intercept(Event::Click(MouseButton::Left));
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
    assert!(!desk.session.intercept(Event::Press(Key::W)));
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
    assert!(!desk.session.is_left_waiting());
    desk.session.add_lag(Link::default().loss_percent(100.0));
    (0..70).for_each(|_| assert!(desk.session.advance(TICK).unwrap()));
    assert!(desk.session.is_left_waiting());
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
        let mut canvas = Canvas::default();
        canvas.begin_frame(pixels.into());
        desk.session.draw(&mut canvas);
        let places = &desk.session.form.as_ref().unwrap().places;
        assert!(places.len() == 3 && places.iter().all(|place| canvas.area().contains(place.at(1.0, 1.0))));
    }
    let error = desk.session.outcome().unwrap_err().to_string();
    assert!(error.starts_with(&format!("cannot join {}: refused: ", desk.address)), "{error}");
}

#[test]
fn connecting_can_be_cancelled_and_a_silent_server_is_named() {
    let mut desk = Desk::new("game");
    desk.join();
    desk.press(&[Key::Escape]);
    assert_eq!((desk.title(), desk.session.party.status()), ("Join a game", Status::Idle));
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
    assert_eq!((desk.fault(), desk.session.party.status()), ("A name has 1 to 32 characters", Status::Playing));

    desk.retype("host");
    desk.press(&[Key::Enter]);
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Starting", "(playing)"]);
    assert!(desk.session.server_app().is_some());
}

#[test]
fn a_watcher_can_only_resume_or_quit() {
    let mut party = party("game");
    party.host(ANY_LOOPBACK_PORT, 1, Some(("watcher", false)), 0).unwrap();
    let mut desk = Desk { session: Session::new(party, &SeatArgs::default(), Opening::Watching), ..Desk::new("game") };
    assert_eq!([desk.next_screen().to_owned(), desk.next_screen().to_owned()], ["Starting", "(playing)"]);
    desk.press(&[Key::Escape]);
    let labels = desk.session.form.unwrap().rows.into_iter().map(|(Row::Field(_, it) | Row::Button(_, it))| it);
    assert_eq!(labels.collect::<Vec<_>>(), ["Resume", "Quit"]);
}
